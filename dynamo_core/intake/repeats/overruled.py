"""Recognising rows that still say what a person has since corrected, so that an old sheet undoes nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from dynamo_core.event import Event, censoring_column
from dynamo_core.event.scoring import Overruled
from dynamo_core.wording import counted

from .matching import Matching
from .pairing import Pairs, Row, ids_conflict, ids_restart, pair

Formers = Mapping[Row, Sequence[Mapping[int, Any]]]
"""For each corrected trial, its former values by their place in `Row.cells`."""


def as_the_file_knows(
    stored: list[Row], rows: list[Row], columns: Sequence[str], overruled: Mapping[int, Overruled]
) -> tuple[list[Row], int]:
    """The stored trials, with a correction undone wherever the file still has the old value, and how many those are.

    Such a row then matches its trial like any repeat, and differs from it only where the file has news.
    """
    stated = any(row.status for row in rows)
    formers = {
        stored[position]: placed(past, columns)
        for position, past in overruled.items()
        # Where the file has statuses, they decide which row goes to a corrected trial and which to its scored twin.
        if past.cells or stated
    }
    if not any(formers.values()):
        return stored, 0
    as_filed = {trial: undone(trial, row, formers) for row, trial in find_rows(stored, rows, formers).items()}
    stale = sum(old.cells != trial.cells for trial, old in as_filed.items())
    return [as_filed.get(trial, trial) for trial in stored], stale


def placed(past: Overruled, columns: Sequence[str]) -> list[dict[int, Any]]:
    places = {name: place for place, name in enumerate(columns)}
    return [{places[name]: cell for name, cell in old.items()} for old in past.cells if old.keys() <= places.keys()]


def with_exact_marks(event: Event, overruled: Mapping[int, Overruled]) -> dict[int, Overruled]:
    """The ledger leaves blank the censoring of an exact value, which a `Row` has as zero."""
    marks = set(map(censoring_column, event.outcomes))

    def marked(old: Mapping[str, Any]) -> dict[str, Any]:
        return {name: cell or 0.0 if name in marks else cell for name, cell in old.items()}

    return {position: past._replace(cells=tuple(map(marked, past.cells))) for position, past in overruled.items()}


def handwork_notes(matching: Matching, stale: int, overruled: Mapping[int, Overruled]) -> Iterator[str]:
    if stale:
        yield f"The file still has old values for {counted(stale, 'trial')} corrected by hand. The corrections stand."
    pairs = (matching.same | matching.changed).items()
    if outdated := sum(row.status in trial.overruled and row.status != trial.status for row, trial in pairs):
        yield f"The file has another status for {counted(outdated, 'trial')} scored by hand. Those scores stand."
    if lost := sum(trial.position in overruled for trial in matching.removed):
        yield f"Replacing removes {counted(lost, 'trial')} scored or corrected by hand. New rows do not inherit that."


def find_rows(stored: list[Row], rows: list[Row], formers: Formers) -> Pairs:
    """The row for each corrected trial: by its id, or else by values that no uncorrected trial accounts for."""
    restarting = ids_restart(stored) or ids_restart(rows)
    named = [row for row in rows if row.id is not None]
    pairs = pair(named, stored, lambda row: (row.id, row.day if restarting else None))
    taken = set(pairs.values())
    rows, free = [row for row in rows if row not in pairs], [trial for trial in stored if trial not in taken]
    untouched = [trial for trial in free if trial not in formers]
    alike = pair((row for row in rows if row.id is None), untouched, _likeness)
    taken = set(alike.values())
    nameless = (trial for trial in untouched if trial.id is None and trial not in taken)
    alike |= pair((row for row in rows if row.id is not None), nameless, _likeness)
    waiting, corrected = [row for row in rows if row not in alike], [trial for trial in free if trial in formers]
    return {row: trial for row, trial in pairs.items() if trial in formers} | _by_values(waiting, corrected, formers)


def _likeness(row: Row) -> object:
    return row.day, row.values


def _by_values(rows: list[Row], trials: list[Row], formers: Formers) -> Pairs:
    """As many pairs as can be made, since one trial's old value may be another's new one."""
    from scipy.optimize import linear_sum_assignment

    # Only rows that agree in what nobody corrected need a closer look.
    corrected = frozenset(place - 2 for trial in trials for old in formers[trial] for place in old)
    near, fits = defaultdict(list), defaultdict[Row, dict[Row, float]](dict)
    for row in rows:
        near[row.day, row.apart_from(corrected)].append(row)
    for trial in trials:
        for day in {None, trial.day, *(old[1] for old in formers[trial] if 1 in old)}:
            for row in near.get((day, trial.apart_from(corrected)), ()):
                old = undone(trial, row, formers)
                if old.values == row.values and row.day in (None, old.day) and not ids_conflict(row, old):
                    closeness = (
                        8 * (old.others == row.others) + 4 * (not row.rescores(trial)) + (old.cells == trial.cells)
                    )
                    fits[row][trial] = 1 + closeness / (16 * len(rows))  # never worth a pair
    if not fits:
        return {}
    worth = [[fit.get(trial, 0.0) for trial in trials] for fit in fits.values()]
    chosen, candidates = zip(*linear_sum_assignment(worth, maximize=True), strict=True), list(fits)
    return {candidates[row]: trials[trial] for row, trial in chosen if worth[row][trial]}


def undone(trial: Row, row: Row, formers: Formers) -> Row:
    cells, said = list(trial.cells), row.cells
    for old in formers[trial]:
        if all(said[place] == value for place, value in old.items()):
            cells = [old.get(place, cell) for place, cell in enumerate(cells)]
    # A row with no id or no day says nothing of them.
    name, day = (own if given is None else cell for own, given, cell in zip(trial.cells[:2], said, cells, strict=False))
    end = 2 + len(trial.values)
    values = tuple(cells[2:end])
    measured = row.measured if values == row.values else trial.measured
    return replace(trial, id=name, day=day, values=values, others=tuple(cells[end:]), measured=measured)
