"""A database of events with the assessments derived from it, computed once and shared by every viewer."""

import getpass
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from dynamo_core import __version__
from dynamo_core.decision import Assessment, Evening, Simulation, Status, assess
from dynamo_core.errors import DynamoError
from dynamo_core.event import days_of
from dynamo_core.store import StoreError

from .jobs import Job, Jobs
from .ledger import EVENINGS, TODAY, Ledger, Snapshot
from .plans import plans_by_evening
from .situation import Situation

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Briefing:
    """What is known of an event at this instant. Every part belongs to the snapshot's revision."""

    snapshot: Snapshot
    status: Status | None
    assessment: Assessment | None
    evenings: tuple[Evening, ...]
    """From before the first trial to today. The oldest are the last to be filled in."""
    step: str | None
    """What is still being computed."""
    error: str | None

    @property
    def token(self) -> str:
        """It changes whenever there is something new to show."""
        return f"{self.snapshot.revision}/{self.status is not None}/{len(self.evenings)}/{self.step}/{self.error}"


class Workspace:
    def __init__(self, db: str | None = None) -> None:
        self.ledger = Ledger(db)
        self.studies = Jobs(keep=32)
        """What-ifs, designs and rehearsals: nothing here is stored."""
        self.diagnoses = Jobs(keep=8)
        """Model checks, which hold about 8 MB for each measured outcome."""
        self.what_ifs = Jobs(keep=4)
        """The futures that sliders re-price."""
        self._simulations = Jobs(keep=8)
        self._briefings = Jobs(keep=256)
        self._evenings = Jobs(keep=512)
        self._situation = lru_cache(maxsize=16)(lambda *state: Situation.of(self.ledger.snapshot(*state)))

    @property
    def author(self) -> str:
        try:
            return getpass.getuser()
        except (OSError, KeyError):
            return "unknown"

    def situation(self, snapshot: Snapshot) -> Situation:
        """The same one each time, so that a slider does not wait for its fingerprint."""
        return self._situation(snapshot.id, snapshot.revision)

    def simulation(self, situation: Situation) -> Job[Simulation]:
        """The futures of any situation, stored or not. A confirmed upload finds the simulation of its preview here."""

        def run(job: Job[Simulation]) -> Simulation:
            return Simulation.run(situation.event, situation.trials, closed=situation.closed, progress=job.report)

        return self._simulations.ensure(situation.fingerprint, run)

    def assessment(self, snapshot: Snapshot) -> Job[Assessment]:
        def run(job: Job[Assessment]) -> Assessment:
            self._supersede(snapshot)
            if (shown := self._shown(snapshot, TODAY)) and shown[0].trials == len(snapshot.trials):
                return shown[0]
            situation = self.situation(snapshot)
            known = self._stored(snapshot, situation.fingerprint) or self._store(
                snapshot, situation, self.simulation(situation).wait(job).assessment
            )
            self._note(snapshot, TODAY, [situation.fingerprint])
            return known

        return self._briefings.ensure((TODAY, snapshot.address, snapshot.revision), run)

    def briefing(self, event_id: str, patience: float = 0.0) -> Briefing:
        """Starts whatever is missing, and waits for it no longer than `patience` seconds."""
        return self.briefing_on(self.ledger.snapshot(event_id), patience)

    def briefing_on(self, snapshot: Snapshot, patience: float = 0.0) -> Briefing:
        today = self.assessment(snapshot).glance(patience)
        if (assessment := today.result) is None:
            return Briefing(snapshot, today.partial, None, (), today.step if today.running else None, today.error)
        past = self._briefings.ensure(
            (EVENINGS, snapshot.address, snapshot.revision), lambda job: self._history(snapshot, assessment, job)
        ).glance(patience / 2)
        step = past.step if past.running else None
        return Briefing(snapshot, assessment, assessment, past.result or past.partial or (), step, past.error)

    def _supersede(self, now: Snapshot) -> None:
        """Let go of the work on earlier revisions."""
        self._briefings.release(lambda key: key[1] == now.address and key[2] < now.revision)
        self.diagnoses.release(lambda key: key[0] == now.address and key[1] < now.revision)

    def _history(self, snapshot: Snapshot, today: Assessment, job: Job[tuple[Evening, ...]]) -> tuple[Evening, ...]:
        days = days_of(snapshot.trials)
        evenings = [Evening(days[-1] if days else None, today)]
        earlier, fingerprints = [None, *days][:-1], list[str]()
        if shown := self._shown(snapshot, EVENINGS):
            return (*map(Evening, earlier, shown), *evenings)
        planned_on = plans_by_evening(self.ledger, snapshot)
        for day in reversed(earlier):
            job.report("Assessing earlier days", tuple(evenings))
            then = Situation.of(snapshot).on_evening(day, snapshot.build_choices)
            then, assessment = self._first_priced(
                snapshot, [replace(then, event=e) for e in planned_on(then.event, day)]
            )
            evenings.insert(0, Evening(day, assessment))
            fingerprints.insert(0, then.fingerprint)
        self._note(snapshot, EVENINGS, fingerprints)
        return tuple(evenings)

    def _first_priced(self, snapshot: Snapshot, situations: list[Situation]) -> tuple[Situation, Assessment]:
        for then in situations[:-1]:
            with suppress(DynamoError):
                return then, self._evening(snapshot, then)
        return situations[-1], self._evening(snapshot, situations[-1])

    def _evening(self, snapshot: Snapshot, then: Situation) -> Assessment:
        """One computation, and one copy in memory, for all the revisions that share an evening."""

        def run(_job: Job[Assessment]) -> Assessment:
            known = self._stored(snapshot, then.fingerprint)
            return known or self._store(snapshot, then, assess(then.event, then.trials, closed=then.closed))

        return self._evenings.ensure((snapshot.id, then.fingerprint), run).wait()

    def _shown(self, snapshot: Snapshot, part: str) -> list[Assessment]:
        """A past state gives the numbers that it gave then, even if the mathematics has since been upgraded."""
        fingerprints = self.ledger.store.find_briefing(snapshot.id, snapshot.revision, part) if snapshot.past else []
        shown = [known for fingerprint in fingerprints if (known := self._stored(snapshot, fingerprint))]
        return shown if len(shown) == len(fingerprints) else []  # with one missing, the rest would fall on wrong days

    def _stored(self, snapshot: Snapshot, fingerprint: str) -> Assessment | None:
        stored = self.ledger.find_assessment(snapshot.id, fingerprint)
        return Assessment.model_validate_json(stored.text) if stored else None

    def _store(self, snapshot: Snapshot, situation: Situation, assessment: Assessment) -> Assessment:
        with _if_possible():
            self.ledger.save_assessment(
                snapshot.id,
                situation.fingerprint,
                assessment.model_dump_json(),
                revision=snapshot.revision,
                seed=assessment.seed,
                program_version=__version__,
            )
        return assessment

    def _note(self, snapshot: Snapshot, part: str, fingerprints: list[str]) -> None:
        with _if_possible():
            self.ledger.store.save_briefing(snapshot.id, snapshot.revision, part, fingerprints)


@contextmanager
def _if_possible() -> Iterator[None]:
    """An assessment can be computed again, so a full disk must not hold back the verdict."""
    try:
        yield
    except StoreError as error:
        log.warning("An assessment is shown, but could not be kept. %s", error)
