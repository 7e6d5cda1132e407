"""Where an event stands: the starting point of every assessment, design and rehearsal."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import Self

import numpy as np
import pandas as pd

from dynamo_core.errors import DynamoError
from dynamo_core.event import (
    DAY,
    Day,
    Event,
    PlanDay,
    Trials,
    checked_trials,
    days_of,
    in_case,
    model_columns,
    no_trials,
    remaining_plans,
)
from dynamo_core.event.stages import repaired_stages
from dynamo_core.event.trials import WEIGHT
from dynamo_core.knowledge import Knowledge, prior_knowledge
from dynamo_core.knowledge.design import coded
from dynamo_core.knowledge.staged import with_stage_repairs

from .assessment import CaseResult, Spread, Status
from .basis import Basis
from .lookahead.choosing import Chooser
from .lookahead.simulator import Simulator
from .misses import misses_of
from .sampling import COARSEST, PRECISION
from .today.coverage import Coverage, gaps_of
from .today.merit import Merit
from .today.payoffs import Belief
from .today.present import Present

MOST_SIMULATED = 1000  # steps
MOST_WITH_STAGE_REPAIR = 100


@dataclass(frozen=True)
class Position:
    event: Event
    trials: Trials
    closed: Collection[Day]
    knowledge: Knowledge
    present: Present
    seed: int

    @classmethod
    def of(
        cls,
        event: Event,
        trials: Trials | None = None,
        *,
        seed: int = 0,
        closed: Collection[Day] = (),
        precision: float = PRECISION,
    ) -> Self:
        if seed < 0:
            raise DynamoError("The seed must be zero or more.")
        if not PRECISION <= precision <= COARSEST:
            raise DynamoError(f"The precision is a share of the stake, from {PRECISION} to {COARSEST}.")
        trials = _in_order(checked_trials(event, no_trials(event) if trials is None else trials), event)
        knowledge = with_stage_repairs(event, prior_knowledge(event)).update(trials)
        return cls(event, trials, closed, knowledge, Present.of(knowledge, Merit(event), seed, precision), seed)

    @cached_property
    def plans(self) -> Mapping[str, Sequence[PlanDay]]:
        """The days left of each plan that has any."""
        return {name: days for name, days in remaining_plans(self.event, self.trials, self.closed).items() if days}

    @property
    def trials_left(self) -> float:
        return (self.event.limits.max_trials or math.inf) - len(self.trials)

    @cached_property
    def status(self) -> Status:
        def spread(index: int) -> Spread:
            return Spread(**{name: self.present.oe[name][index] for name in Spread.model_fields})

        coverage = {name: Coverage(self.event, name, self.trials) for name in self.event.outcomes}
        cases = {
            case.name: CaseResult(
                oe=spread(index),
                probability_met=self.present.oe["met"][index],
                trials=int(in_case(self.event, index, self.trials).sum()),
                untested=gaps_of(self.event, case, coverage),
            )
            for index, case in enumerate(self.event.requirements)
        }
        outcomes, build = self.knowledge.summary(), Basis.of(self.event, self.trials)
        misses = misses_of(self.event, self.trials, self.present.draws)
        return Status(
            trials=len(self.trials), outcomes=outcomes, cases=cases, oe=spread(-1), build=build, misses=misses
        )

    def simulator(self, *plans: Sequence[PlanDay]) -> Simulator:
        """For one plan's days or, given several plans, for choosing among them each evening."""
        if self.event.costs.per_run_time and math.isinf(self.knowledge.expected_run_time):
            raise DynamoError("So little is known that a run to failure has no expected cost. Set limits.run_length.")
        if (longest := max(map(len, plans))) > MOST_WITH_STAGE_REPAIR and repaired_stages(self.event):
            raise DynamoError(
                f"The repair of a stage is priced by simulation, up to {MOST_WITH_STAGE_REPAIR} "
                f"{self.event.step_name}s ahead, not {longest:,}. "
                "Lower 'max_trials', or add a plan that groups the trials into fewer days."
            )
        if longest > MOST_SIMULATED:
            raise DynamoError(
                f"Simulation can look {MOST_SIMULATED:,} {self.event.step_name}s ahead, not {longest:,}. "
                "Lower 'max_trials', or add a plan that groups the trials into days."
            )
        days = ([replace(day, settings=self._settings(day)) for day in plan] for plan in plans)
        today = Belief(*(by_replicate.mean(axis=-1, keepdims=True) for by_replicate in self.present.belief))
        chooser = Chooser(self.present.draws.scoring, self.knowledge, today, self.trials_left)
        return Simulator.piloted(chooser, list(zip_longest(*days)), self.seed, self.present.draws.stream)

    def _settings(self, day: PlanDay) -> pd.DataFrame:
        """A day that has begun is named, so that its trials can share the conditions of those already run."""
        settings = _in_order(day.settings, self.event)
        if day.begun and any(outcome.needs_days for outcome in self.event.outcomes.values()):
            return settings.assign(**{DAY: days_of(self.trials)[-1]})
        return settings


def _in_order(table: pd.DataFrame, event: Event) -> pd.DataFrame:
    """Rows in an order that depends only on their values, so that not even rounding depends on the order of upload."""
    factors = coded(event, table)
    measured = [
        table[name].to_numpy() for name in (*model_columns(event), WEIGHT) if name in table and name not in factors
    ]
    return table.take(np.lexsort(keys)) if (keys := [*factors.values(), *measured]) else table
