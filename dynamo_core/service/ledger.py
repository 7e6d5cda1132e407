"""The events in a database: their state at any revision, and the changes to their uploads, days and definitions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from threading import Lock

from dynamo_core.errors import DynamoError
from dynamo_core.event import Day, Event, Plan, day_label, parse_event
from dynamo_core.intake import Answers, Upload, read_definition
from dynamo_core.intake.files import decode
from dynamo_core.intake.findings import NO_ANSWERS
from dynamo_core.store import Batch, Decision, Entry, File, Kind, Store, StoredAssessment, UnknownEventError

from .builds import ends_in_adoption
from .compatibility import check_compatible
from .snapshots import Snapshot, StaleError, check_days, read_snapshot
from .withdrawals import Reversal, batch_numbered, reverse

__all__ = [
    "EVENINGS",
    "TODAY",
    "Batch",
    "Decision",
    "Entry",
    "Kind",
    "Ledger",
    "Reversal",
    "Snapshot",
    "StaleError",
    "StoredAssessment",
    "UnknownEventError",
    "check_days",
    "read_snapshot",
]

SNAPSHOTS_KEPT = 32
TODAY, EVENINGS = "today", "evenings"
"""The parts of a briefing."""


class Ledger:
    """Safe to share between threads. `db` is a path, a URL, or None for the user's own SQLite file."""

    def __init__(self, db: str | None = None) -> None:
        self.store = Store(db)
        self._read = lru_cache(maxsize=SNAPSHOTS_KEPT)(self._read_afresh)
        self._loading: dict[str, Lock] = defaultdict(Lock)

    def close(self) -> None:
        self.store.close()

    def create(
        self,
        event_id: str,
        event_file: Upload,
        plan_files: Sequence[Upload],
        author: str,
        answers: Answers = NO_ANSWERS,
    ) -> Snapshot:
        event = read_definition(event_file, plan_files, answers)
        toml = (decode(event_file.content) or "").replace("\r\n", "\n").replace("\r", "\n")
        with self.store.creating(event_id, author) as book:
            files = [File(file.name, file.content) for file in (event_file, *plan_files)]
            book.define(toml, event.plan_rows, files, event.earlier_rows)
            return read_snapshot(book)

    def events(self) -> list[tuple[str, int]]:
        return self.store.events()

    def revision(self, event_id: str) -> int:
        return self.store.revision(event_id)

    def snapshot(self, event_id: str, revision: int | None = None) -> Snapshot:
        with self.store.reading(event_id, revision) as book:
            name, revision = book.event_id, book.revision
        with self._loading[name]:
            snapshot = self._read(name, revision)
        # pandas copies on write, so a caller's edits to this cheap copy cannot reach the cache.
        return replace(snapshot, trials=snapshot.trials.copy(deep=False), past=name != event_id)

    def _read_afresh(self, event_id: str, revision: int) -> Snapshot:
        """Nobody saw the state between an entry and the choice of build that came with it, so both give the second."""
        with self.store.reading(event_id) as book:
            if revision == book.revision or not ends_in_adoption(replace(book, revision=revision + 1)):
                return read_snapshot(replace(book, revision=revision))
        seen = self.store.find_briefing(event_id, revision, TODAY)
        with self.store.reading(event_id, revision if seen else revision + 1) as book:
            return read_snapshot(book)

    def entries(self, event_id: str) -> list[Entry]:
        with self.store.reading(event_id) as book:
            return book.entries()

    def definitions(self, event_id: str) -> dict[int, Event]:
        """Each version of the event, under the revision that brought it, oldest first."""
        versions = {}
        for entry in self.entries(event_id):
            if entry.kind is Kind.DEFINITION:
                with self.store.reading(event_id, entry.revision) as book:
                    versions[entry.revision] = book.definition()[1]
        return versions

    def batches(self, event_id: str, revision: int | None = None) -> list[Batch]:
        with self.store.reading(event_id, revision) as book:
            return book.batches()

    def batch_file(self, event_id: str, number: int) -> Upload:
        with self.store.reading(event_id) as book:
            return Upload(*book.files(batch_numbered(book, number).revision)[0])

    def withdraw(self, event_id: str, number: int, author: str, reason: str = "") -> Reversal:
        with self.store.writing(event_id, author, reason) as book:
            return reverse(book, number, withdraw=True)

    def restore(self, event_id: str, number: int, author: str, reason: str = "") -> Reversal:
        with self.store.writing(event_id, author, reason) as book:
            return reverse(book, number, withdraw=False)

    def close_day(self, event_id: str, day: Day, author: str, reason: str = "") -> int:
        """Declare a day over. Returns the revision, which stays as it is if the day was closed already."""
        with self.store.writing(event_id, author, reason) as book:
            now = read_snapshot(book)
            if day not in now.closed_by_hand:
                check_days(now.event, now.all_trials, now.closed_by_hand | {day})
                book.set_closed(day, True)
            return book.revision

    def reopen_day(self, event_id: str, day: Day, author: str, reason: str = "") -> int:
        with self.store.writing(event_id, author, reason) as book:
            if day in (now := read_snapshot(book)).closed_by_hand:
                book.set_closed(day, False)
            elif day in now.closed:
                raise DynamoError(f"Nobody closed {day_label(day)}: pending or no-test trials show that it is over.")
            return book.revision

    def revise_plans(
        self,
        event_id: str,
        toml_text: str,
        plan_rows: Mapping[str, Plan],
        author: str,
        reason: str,
        expected_revision: int,
        files: Sequence[Upload] = (),
    ) -> int:
        """Store a new version of the definition, with the `files` it came from. Returns the new revision."""
        event = parse_event(toml_text)
        if missing := [name for name in event.plans if name not in plan_rows]:
            raise DynamoError(f"The plan '{missing[0]}' has no table. Add it, or take the plan out of the event file.")
        with self.store.writing(event_id, author, reason) as book:
            if book.revision != expected_revision:
                raise StaleError("The event has changed since you opened it. Nothing was saved. Reload, and try again.")
            now = read_snapshot(book)
            check_compatible(book, now.event, event)
            if event.earlier_tests.keys() - now.event.earlier_tests.keys():
                raise DynamoError("A revision cannot add an earlier test.")
            check_days(event, now.all_trials, now.closed_by_hand)
            kept = [File(file.name, file.content) for file in files]
            book.define(toml_text, event.with_plan_rows(plan_rows).plan_rows, kept, now.event.earlier_rows)
            return book.revision

    def save_assessment(
        self, event_id: str, fingerprint: str, text: str, *, revision: int, seed: int, program_version: str
    ) -> None:
        self.store.save_assessment(event_id, fingerprint, text, revision, seed, program_version)

    def find_assessment(self, event_id: str, fingerprint: str) -> StoredAssessment | None:
        return self.store.find_assessment(event_id, fingerprint)

    def stage(self, upload: Upload) -> str:
        """Hold a file between its preview and its confirmation, where every app process can find it."""
        return self.store.stage(File(upload.name, upload.content))

    def staged(self, token: str) -> Upload:
        if (file := self.store.staged(token)) is None:
            raise DynamoError("This upload is no longer waiting: files are held for one day. Choose the file again.")
        return Upload(*file)
