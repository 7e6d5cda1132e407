"""The events in a database: their state at any revision, and every change to them but an import."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from threading import Lock

from dynamo_core.errors import DynamoError
from dynamo_core.event import DAY, Day, Event, Plan, Trials, day_label, days_of, parse_event
from dynamo_core.event.definition import Builds
from dynamo_core.event.stages import stages_of
from dynamo_core.intake import Answers, Upload, has_restarting_ids, read_definition, reconcile
from dynamo_core.intake.files import decode
from dynamo_core.intake.findings import NO_ANSWERS
from dynamo_core.intake.repeats.questions import count
from dynamo_core.store import (
    Batch,
    Book,
    Decision,
    Entry,
    File,
    History,
    Kind,
    State,
    Store,
    StoredAssessment,
    UnknownEventError,
    decode_trials,
)

__all__ = [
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
]

SNAPSHOTS_KEPT = 32


class StaleError(DynamoError):
    """The event has changed since the user looked at it, in a way that matters."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """An event at one revision."""

    id: str
    revision: int
    event: Event
    trials: Trials
    closed: frozenset[Day]
    batch_numbers: tuple[int, ...]
    """For each trial, the earliest standing upload that gave it its present values."""
    keys: tuple[int, ...]
    """For each trial, the number by which the ledger knows it through every correction."""
    toml: str
    build_choices: tuple[Builds, ...] = ()
    """Each `[builds]` that the event has had, oldest first."""
    decision: Decision | None = None
    """The one that has closed the event."""
    past: bool = False
    """It was asked for as `ID@REVISION`, so it shows what was shown then."""

    @property
    def address(self) -> str:
        """What names this state in a link or a command."""
        return f"{self.id}@{self.revision}" if self.past else self.id


@dataclass(frozen=True)
class Reversal:
    """What withdrawing or restoring an upload did to the trials."""

    revision: int
    added: int
    removed: int
    changed: int
    held: int
    """The upload's trials that stay as they are, because another upload speaks for them too."""
    summary: str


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
        with self.store.reading(event_id, revision) as book:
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
            return Upload(*book.files(_batch(book, number).revision)[0])

    def withdraw(self, event_id: str, number: int, author: str, reason: str = "") -> Reversal:
        return self._reverse(event_id, number, author, reason, withdraw=True)

    def restore(self, event_id: str, number: int, author: str, reason: str = "") -> Reversal:
        return self._reverse(event_id, number, author, reason, withdraw=False)

    def close_day(self, event_id: str, day: Day, author: str, reason: str = "") -> int:
        """Declare a day over. Returns the revision, which stays as it is if the day was closed already."""
        with self.store.writing(event_id, author, reason) as book:
            now = read_snapshot(book)
            if day not in now.closed:
                check_days(now.event, now.trials, now.closed | {day})
                book.set_closed(day, True)
            return book.revision

    def reopen_day(self, event_id: str, day: Day, author: str, reason: str = "") -> int:
        with self.store.writing(event_id, author, reason) as book:
            if day in book.history().closed:
                book.set_closed(day, False)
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
            if _columns(event) != _columns(now.event):
                raise DynamoError("A revision cannot change the event's factors, their levels, or the outcome's model.")
            if stages_of(event) != stages_of(now.event):
                raise DynamoError("A revision cannot change an outcome's stages.")
            if event.earlier_tests.keys() - now.event.earlier_tests.keys():
                raise DynamoError("A revision cannot add an earlier test.")
            check_days(event, now.trials, now.closed)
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

    def _reverse(self, event_id: str, number: int, author: str, reason: str, withdraw: bool) -> Reversal:
        with self.store.writing(event_id, author, reason) as book:
            batch, history, (_, event) = _batch(book, number), book.history(), book.definition()
            if batch.withdrawn == withdraw:
                raise DynamoError(f"{_name(batch)} is {'already' if withdraw else 'not'} withdrawn.")
            before, after = history.state(history.withdrawn), history.state(history.withdrawn ^ {number})
            if rival := _clash(event, history, before, after):
                raise DynamoError(_refusal(batch, *(_batch(book, other) for other in rival)))
            check_days(event, _trials(event, after), history.closed)
            book.set_withdrawn(number, withdraw)
            return _reversal(book.revision, batch, history, before, after)


def read_snapshot(book: Book) -> Snapshot:
    (toml, event), history = book.definition(), book.history()
    state = history.state(history.withdrawn)
    columns = [name for batch in book.batches() if not batch.withdrawn for name in batch.columns]
    trials, batches = _trials(event, state, columns), tuple(trial.batch for trial in state.values())
    choices = tuple(filter(None, (parse_event(text).builds for text in book.versions()))) if event.builds else ()
    decision = book.decisions()[-1] if book.decided else None
    return Snapshot(
        book.event_id, book.revision, event, trials, history.closed, batches, tuple(state), toml, choices, decision
    )


def check_days(event: Event, trials: Trials, closed: Collection[Day]) -> None:
    """Refuse a state in which a plan's remaining days could not be worked out."""
    kinds = {isinstance(day, date): day for day in (*days_of(trials), *closed)}
    if len(kinds) > 1:
        raise DynamoError(
            f"The event's tested and closed days would mix numbers ({day_label(kinds[False])}) and dates "
            f"({day_label(kinds[True])}). Nothing was changed. Use one or the other, reopening a closed day if need be."
        )
    if event.plans and (undated := int(trials[DAY].isna().sum())):
        raise DynamoError(
            f"An event with a plan needs a day for every trial, and {count(undated, 'trial')} would have none. "
            "Nothing was changed. Upload those trials again with their day first."
        )


def _trials(event: Event, state: State, columns: Sequence[str] = ()) -> Trials:
    return decode_trials(event, (trial.cells for trial in state.values()), columns)


def _columns(event: Event) -> object:
    """What stored trials were checked against."""
    levels = {name: set(factor.levels) for name, factor in event.factors.items()}
    return levels, {name: outcome.model for name, outcome in event.outcomes.items()}


def _batch(book: Book, number: int) -> Batch:
    batches = book.batches()
    if not 1 <= number <= len(batches):
        raise DynamoError(
            f"The event '{book.event_id}' has no upload {number}. It has {count(len(batches), 'upload')}."
        )
    return batches[number - 1]


def _name(batch: Batch) -> str:
    return f"Upload {batch.number} ({batch.file_name})"


def _clash(event: Event, history: History, before: State, after: State) -> tuple[int, int] | None:
    """Two uploads that may hold the same trial in `after`, the earlier first.

    Trials that come back are safe beside strangers only if, uploaded now, they would all be new with nothing to ask.
    """
    restarting = has_restarting_ids(event, _trials(event, before))

    def overlap(group: State, others: State) -> bool:
        outcome = reconcile(event, _trials(event, others), _trials(event, group), {}, restarting=restarting)
        return not outcome.ready or len(outcome.new) < len(group) or bool(history.rivals(group, others))

    def suspect(among: State, rest: State) -> int:
        batches: dict[int, State] = defaultdict(dict)
        for key, trial in among.items():
            batches[trial.batch][key] = trial
        return next((n for n in sorted(batches, reverse=True) if overlap(rest, batches[n])), max(batches))

    for group, others in history.strangers(before, after):
        if overlap(group, others):
            first, second = sorted((suspect(group, others), suspect(others, group)))
            return first, second
    return None


def _refusal(batch: Batch, earlier: Batch, later: Batch) -> str:
    blocking = earlier if later == batch else later
    return (
        f"{_name(batch)} cannot be {'restored' if batch.withdrawn else 'withdrawn'}: trials could then be counted "
        f"twice, once from {_name(earlier).replace('U', 'u', 1)} and once from {_name(later).replace('U', 'u', 1)}. "
        f"Nothing was changed. Withdraw upload {blocking.number} first, or upload the file that is right, "
        "and say how it relates to the stored trials."
    )


def _reversal(revision: int, batch: Batch, history: History, before: State, after: State) -> Reversal:
    added, removed = len(after.keys() - before.keys()), len(before.keys() - after.keys())
    both = before.keys() & after.keys()
    changed = {key for key in both if before[key].cells != after[key].cells}
    held = len((both - changed) & history.asserted[batch.number].keys())
    effects = {
        "brought back": added,
        "taken out": removed,
        "changed": len(changed),
        "left in place by another upload": held,
    }
    told = ", ".join(f"{count(number, 'trial')} {effect}" for effect, number in effects.items() if number)
    summary = f"{_name(batch)} is {'restored' if batch.withdrawn else 'withdrawn'}: {told or 'no trial is affected'}."
    return Reversal(revision, added, removed, len(changed), held, summary)
