"""An event at one revision, read from its ledger."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import compress

import pandas as pd

from dynamo_core.errors import DynamoError
from dynamo_core.event import DAY, TRIAL, Day, Event, Trials, day_label, parse_event
from dynamo_core.event.definition import Builds
from dynamo_core.event.detection import unfounded
from dynamo_core.event.scoring import (
    Overruled,
    days_over,
    excluded_trials,
    is_valid,
    valid_trials,
    with_scores,
    without_outcome,
)
from dynamo_core.event.spend import Spend, spend_by_status
from dynamo_core.event.stages import stage_columns
from dynamo_core.intake.repeats.withdrawn import Departed
from dynamo_core.store import Book, Decision, History, Kind, State, decode_trials
from dynamo_core.wording import counted

NUMBERED = "no."


class StaleError(DynamoError):
    """The event has changed since the user looked at it, in a way that matters."""


@dataclass(frozen=True, eq=False)
class Roll:
    """Every trial that stands, whatever its status. The other fields go by its position in `trials`."""

    trials: Trials
    keys: tuple[int, ...]
    batch_numbers: tuple[int, ...]
    overruled: Mapping[int, Overruled] = field(default_factory=dict)
    """For the trials that were scored or corrected by hand."""

    @property
    def names(self) -> list[str]:
        """What a message or a command calls each trial: its id if no other has it, or else its key, as in `no.14`."""
        ids = self.trials[TRIAL].mask(self.trials[TRIAL].duplicated(keep=False)).fillna("").tolist()
        return [name or f"{NUMBERED}{key}" for name, key in zip(ids, self.keys, strict=True)]

    def positions(self, keys: Sequence[int]) -> list[int]:
        places = {key: position for position, key in enumerate(self.keys)}
        if not places.keys() >= set(keys):
            raise StaleError("The trials have just changed. Check the table, and try again.")
        return [places[key] for key in keys]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """An event at one revision."""

    id: str
    revision: int
    event: Event
    trials: Trials
    """The valid ones only."""
    closed: frozenset[Day]
    """The days that a person closed, and those that pending and no-test trials show to be over."""
    batch_numbers: tuple[int, ...]
    """For each of `trials`, the earliest standing upload that gave it its present values."""
    keys: tuple[int, ...]
    """For each of `trials`, the number by which the ledger knows it through every correction."""
    toml: str
    roll: Roll
    closed_by_hand: frozenset[Day]
    tested: bool
    """Trials have been uploaded, even if all are now withdrawn. From then on, a revision needs a reason."""
    build_choices: tuple[Builds, ...] = ()
    """Each `[builds]` that the event has had, oldest first."""
    decision: Decision | None = None
    """The one that has closed the event."""
    departed: tuple[Departed, ...] = ()
    """The withdrawn uploads that took scores or corrections away, latest first."""
    past: bool = False
    """It was asked for as `ID@REVISION`, so it shows what was shown then."""

    @property
    def address(self) -> str:
        """What names this state in a link or a command."""
        return f"{self.id}@{self.revision}" if self.past else self.id

    @property
    def all_trials(self) -> Trials:
        """With their scores, for `as_written` and `trials_csv`, and never for a model."""
        return self.roll.trials.copy(deep=False)

    @property
    def excluded(self) -> pd.DataFrame:
        """The pending and no-test trials: the columns of `trials`, then `status` and `status_reason`."""
        return excluded_trials(self.roll.trials)

    @property
    def spend(self) -> Spend:
        return spend_by_status(self.event, self.roll.trials)


def read_snapshot(book: Book) -> Snapshot:
    (toml, event), history = book.definition(), book.history()
    state = history.state(history.withdrawn)
    columns = [name for batch in book.batches() if not batch.withdrawn for name in batch.columns]
    roll = Roll(
        table_of(event, state, columns),
        tuple(state),
        tuple(trial.batch for trial in state.values()),
        _by_position(history.overruled(state), state),
    )
    valid = is_valid(roll.trials).tolist()
    choices = tuple(filter(None, (parse_event(text).builds for text in book.versions()))) if event.builds else ()
    return Snapshot(
        id=book.event_id,
        revision=book.revision,
        event=event,
        trials=valid_trials(roll.trials),
        closed=days_over(event, roll.trials).and_(history.closed),
        batch_numbers=tuple(compress(roll.batch_numbers, valid)),
        keys=tuple(compress(roll.keys, valid)),
        toml=toml,
        roll=roll,
        closed_by_hand=history.closed,
        tested=bool(history.asserted),
        build_choices=choices,
        decision=book.decisions()[-1] if book.decided else None,
        departed=tuple(_departed(event, history, state)),
    )


def _by_position(overruled: Mapping[int, Overruled], state: State) -> dict[int, Overruled]:
    return {position: overruled[key] for position, key in enumerate(state) if key in overruled}


def _departed(event: Event, history: History, standing: State) -> Iterator[Departed]:
    missing, withdrawn = history.handled - standing.keys(), history.withdrawn
    latest = {entry.batch: entry for entry in history.entries if entry.batch}
    uploaded = [
        entry.revision for entry in history.entries if entry.kind is Kind.BATCH and entry.batch not in withdrawn
    ]
    for number in sorted(withdrawn, reverse=True):
        if missing.isdisjoint(history.asserted[number]):
            continue
        gone = {key: trial for key, trial in history.state(withdrawn - {number}).items() if key not in standing}
        if overruled := {key: past for key, past in history.overruled(gone).items() if key in missing}:
            awaited = latest[number].revision > max(uploaded, default=0)
            yield Departed(number, table_of(event, gone), tuple(gone), _by_position(overruled, gone), awaited)
            missing -= overruled.keys()


def table_of(event: Event, state: State, columns: Sequence[str] = ()) -> Trials:
    """All the trials, with their scores."""
    trials = decode_trials(event, (trial.cells for trial in state.values()), columns)
    return with_scores(trials, [trial.score for trial in state.values()])


def check_days(event: Event, trials: Trials, closed: Collection[Day]) -> None:
    """Refuse a state in which a plan's remaining days could not be worked out."""
    kinds = {isinstance(day, date): day for day in (*trials[DAY].dropna().unique(), *closed)}
    if len(kinds) > 1:
        raise DynamoError(
            f"The event's tested and closed days would mix numbers ({day_label(kinds[False])}) and dates "
            f"({day_label(kinds[True])}). Nothing was changed. Use one or the other, reopening a closed day if need be."
        )
    if event.plans and (undated := int(trials[DAY].isna().sum())):
        raise DynamoError(
            f"An event with a plan needs a day for every trial, and {counted(undated, 'trial')} would have none. "
            "Nothing was changed. Upload those trials again with their day first."
        )


def contradictions(event: Event, trials: Trials) -> Iterator[tuple[int, str]]:
    """Trials that no file could hold, which scores, corrections and withdrawals can piece together.

    Each is a position, and what would be wrong with the trial there.
    """
    faults = [(is_valid(trials) & without_outcome(event, trials), "be valid with no outcome")]
    faults += [(rows, f"have a value of '{name}' but no hit in '{by}'") for name, by, rows in unfounded(event, trials)]
    for outcome, stage in stage_columns(event).items():
        if stage in trials:
            rows = (trials[stage].notna() & (trials[outcome] != 0)).to_numpy()
            faults.append((rows, f"have a failed '{stage}' but no miss in '{outcome}'"))
    return ((int(rows.argmax()), fault) for rows, fault in faults if rows.any())
