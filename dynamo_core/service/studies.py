"""Questions that take a while and store nothing: what-ifs, designs, rehearsals and model checks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dynamo_core.decision import Position, Simulation
from dynamo_core.decision.planning import Design, design
from dynamo_core.decision.rehearsal import Rehearsal, rehearse
from dynamo_core.decision.sensitivity import Flip, VerdictMap, flips, terminal_ties
from dynamo_core.diagnostics import Diagnosis, diagnose
from dynamo_core.event import Event

from .jobs import Job
from .ledger import Snapshot
from .levers import Lever, adjusted, money_levers, with_levers
from .situation import Situation
from .workspace import Workspace

FICKLE = 2.0  # seconds: the next move of a slider makes its marks useless
MOST_MARKED = 40  # levers


@dataclass(frozen=True)
class Sensitivity:
    flips: dict[str, list[Flip]]
    """For the key of each money lever."""
    map: VerdictMap | None = None


@dataclass(frozen=True)
class WhatIf:
    workspace: Workspace
    stated: Situation
    settings: Mapping[str, float]

    @cached_property
    def event(self) -> Event:
        return adjusted(self.stated.event, self.settings)

    @cached_property
    def simulation(self) -> Job[Simulation]:
        """Shared by every what-if that differs only in money, and with the live view if that is all that differs."""
        event = adjusted(self.stated.event, self.settings, money=False)
        situation = self.stated if event is self.stated.event else replace(self.stated, event=event)

        def run(job: Job[Simulation]) -> Simulation:
            return self.workspace.simulation(situation).wait(job).nimble(job.report)

        return self.workspace.what_ifs.ensure(situation.fingerprint, run)

    def sensitivity(self) -> Job[Sensitivity]:
        def run(job: Job[Sensitivity]) -> Sensitivity:
            simulation, found = self.simulation.wait(job).thinned(), {}
            for lever in money_levers(self.stated.event)[:MOST_MARKED]:
                found[lever.key] = self._flips(simulation, lever, job)
                job.report("Finding where the advice flips", Sensitivity(dict(found)))
            return Sensitivity(found, VerdictMap.of(simulation, self.event, lambda: job.report("Mapping the advice")))

        return self.workspace.studies.ensure(self._key, run, FICKLE)

    def leave(self) -> None:
        """The sliders have moved on, so their repricing should not share the processor with these marks."""
        self.workspace.studies.drop(self._key)

    @property
    def _key(self) -> tuple[object, ...]:
        return ("sensitivity", self.stated.fingerprint, *sorted(self.settings.items()))

    def _flips(self, simulation: Simulation, lever: Lever, job: Job[Sensitivity]) -> list[Flip]:
        """Searched by position along the slider, so that a mark is as exact as the slider is."""
        stops = lever.stops
        positions = np.arange(len(stops))

        def value_at(position: float) -> float:
            return float(np.interp(position, positions, stops))

        def event_at(position: float) -> Event:
            return with_levers(self.event, {lever.path: value_at(position)})

        def advice(position: float) -> str:
            job.report("Finding where the advice flips")
            return simulation.weighed(event_at(position)).contest[0]

        here = float(np.interp(self.settings.get(lever.key, lever.stated), stops, positions))
        ties = terminal_ties(simulation, event_at, 0, len(stops) - 1)
        found = flips(advice, sorted({0, here, *ties, len(stops) - 1}), 0.25)
        return [flip._replace(at=value_at(flip.at)) for flip in found]


def designed(workspace: Workspace, situation: Situation, days: int, trials_per_day: int) -> Job[Design]:
    key = ("design", situation.fingerprint, days, trials_per_day)
    return workspace.studies.ensure(key, lambda job: design(_position(situation), days, trials_per_day, job.report))


def rehearsed(workspace: Workspace, situation: Situation, plan: str | None) -> Job[Rehearsal]:
    key = ("rehearsal", situation.fingerprint, plan)
    return workspace.studies.ensure(key, lambda job: rehearse(_position(situation), plan, job.report))


def diagnosed(workspace: Workspace, snapshot: Snapshot) -> Job[dict[str, Diagnosis]]:
    """By revision, since outliers are named by trial id and a fingerprint ignores those."""
    key = snapshot.id, snapshot.revision
    return workspace.diagnoses.ensure(key, lambda job: diagnose(snapshot.event, snapshot.trials, job.report))


def _position(situation: Situation) -> Position:
    return Position.of(situation.event, situation.trials, closed=situation.closed)
