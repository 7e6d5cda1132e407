"""The ledger in plain words: what each entry did, and what has happened to one trial."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dynamo_core.event import DAY, TRIAL, Event, censoring_column, day_label
from dynamo_core.event.scoring import scores_of
from dynamo_core.figures.chart import Table
from dynamo_core.figures.formats import cell, moment
from dynamo_core.intake import as_written
from dynamo_core.intake.cells.notation import written
from dynamo_core.store import Batch, Correction, Entry, History, Kind, Standing, decode_cells
from dynamo_core.wording import counted

from .ledger import Ledger
from .snapshots import NUMBERED, Snapshot

MOST_NAMED = 4


@dataclass(frozen=True)
class Deed:
    """An entry, what it did, and why."""

    entry: Entry
    text: str
    reason: str


def describe_entries(ledger: Ledger, event_id: str) -> dict[int, str]:
    """By revision: "Scored T-14 no-test", "Corrected T-14: error_m 41 to 14". An entry's reason is not repeated."""
    with ledger.store.reading(event_id) as book:
        history, batches, event = book.history(), book.batches(), book.definition()[1]
        choices = {decision.entry.revision: decision.choice for decision in book.decisions()}
    cells: dict[int, str] = {}
    texts = {}
    for entry in history.entries:
        if entry.kind is Kind.BATCH and entry.batch:
            cells |= {key: said for key, said in history.asserted[entry.batch].items() if said}
        if entry.kind in (Kind.SCORING, Kind.CORRECTION):
            texts[entry.revision] = _handwork(event, history, entry, cells)
        elif entry.kind is Kind.DECISION:
            texts[entry.revision] = f"Decided: {choices[entry.revision]}"
        else:
            texts[entry.revision] = _plain(entry, batches)
    return texts


def trial_history(ledger: Ledger, event_id: str, key: int) -> list[Deed]:
    """Each value and status that a trial has had, oldest first."""
    with ledger.store.reading(event_id) as book:
        history, batches, event = book.history(), book.batches(), book.definition()[1]
    deeds, before = [], None
    for entry, after in history.life_of(key):
        how = _upload(entry, batches) if entry.batch else "Scored" if entry.kind is Kind.SCORING else "Corrected"
        rescored = after and entry.kind is Kind.BATCH and (before is None or before.score != after.score)
        reason = after.score.reason if after and rescored else entry.reason
        deeds.append(Deed(entry, f"{how}: {_step(event, before, after)}", reason))
        before = after
    return deeds


def history_table(ledger: Ledger, event_id: str, key: int) -> Table:
    rows = [
        [moment(deed.entry.time), deed.entry.author, deed.text, deed.reason]
        for deed in trial_history(ledger, event_id, key)
    ]
    return Table(["When", "Who", "What", "Why"], rows)


def roll_table(now: Snapshot) -> Table:
    """Every trial under the name that a command takes, with what the model reads."""
    values = as_written(now.event, now.all_trials)[[DAY, *now.event.factors, *now.event.outcomes]]
    rows = zip(now.roll.names, values.itertuples(index=False), scores_of(now.all_trials), strict=True)
    return Table(["Trial", *values, "Status", "Reason"], [[name, *map(cell, row), *score] for name, row, score in rows])


def scoring_words(names: Sequence[str], status: str) -> str:
    return f"Scored {named(names)} {status}"


def correction_words(event: Event, names: Sequence[str], corrections: Collection[Correction]) -> str:
    changes = [_changes(event, *map(decode_cells, correction)) for correction in corrections]
    if all(change == changes[0] for change in changes):
        return f"Corrected {named(names)}: {_from_to(changes[0])}"
    news = {name: new for change in changes for name, (_, new) in change.items()}
    return f"Corrected {named(names)}: {', '.join(f'{name} to {new}' for name, new in news.items())}"


def _handwork(event: Event, history: History, entry: Entry, cells: dict[int, str]) -> str:
    """`cells` follows each trial's id through the entries."""
    scores, corrections = history.scored.get(entry.revision, {}), history.corrected.get(entry.revision, {})
    names = [decode_cells(cells[key]).get(TRIAL) or f"{NUMBERED}{key}" for key in (*scores, *corrections)]
    cells |= {key: made.after for key, made in corrections.items() if TRIAL in decode_cells(made.after)}
    if scores:
        return scoring_words(names, next(iter(scores.values())).status)
    return correction_words(event, names, corrections.values())


def _plain(entry: Entry, batches: Sequence[Batch]) -> str:
    if entry.batch:
        batch = batches[entry.batch - 1]
        return _upload(entry, batches) + (f": {batch.counts}" if entry.kind is Kind.BATCH else "")
    if entry.day is not None:
        return f"{'Closed' if entry.kind is Kind.DAY_CLOSED else 'Reopened'} {day_label(entry.day)}"
    if entry.kind is Kind.DEFINITION:
        return "Created the event" if entry.revision == 1 else "Changed the definition"
    return "Reopened the event" if entry.kind is Kind.REOPENING else entry.kind.value.capitalize()


def _upload(entry: Entry, batches: Sequence[Batch]) -> str:
    batch = batches[(entry.batch or 0) - 1]
    if entry.kind is Kind.BATCH:
        return f"Uploaded {batch.file_name} (upload {batch.number})"
    return f"{'Withdrew' if entry.kind is Kind.WITHDRAWAL else 'Restored'} upload {batch.number} ({batch.file_name})"


def _step(event: Event, before: Standing | None, after: Standing | None) -> str:
    if after is None:
        return "taken out of the event"
    if before is None:
        values = _shown(event, decode_cells(after.cells))
        return ", ".join([*(f"{name} {value}" for name, value in values.items()), after.score.status])
    parts = [_from_to(_changes(event, decode_cells(before.cells), decode_cells(after.cells)))]
    if before.score != after.score:
        old, new = before.score.status, after.score.status
        parts.append(f"still {new}" if old == new else f"{old} to {new}")
    return ", ".join(filter(None, parts))


def _changes(event: Event, before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, tuple[str, str]]:
    old, new = _shown(event, before), _shown(event, after)
    pairs = {name: (old.get(name, "blank"), new.get(name, "blank")) for name in old | new}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _from_to(changes: Mapping[str, tuple[str, str]]) -> str:
    return ", ".join(f"{name} {old} to {new}" for name, (old, new) in changes.items())


def _shown(event: Event, cells: Mapping[str, Any]) -> dict[str, str]:
    def each() -> Iterator[tuple[str, object]]:
        for name in dict.fromkeys([TRIAL, DAY, *event.factors, *event.outcomes, *cells]):
            if (value := cells.get(name)) is None or name in map(censoring_column, event.outcomes):
                continue
            outcome = event.outcomes.get(name)
            yield name, written(outcome, value, cells.get(censoring_column(name)) or 0.0) if outcome else value

    return {name: cell(value) for name, value in each()}


def named(names: Sequence[str]) -> str:
    if len(names) > MOST_NAMED:
        return f"{counted(len(names), 'trial')} ({', '.join(names[: MOST_NAMED - 1])}, …)"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
