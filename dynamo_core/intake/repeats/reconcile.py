"""A file's trials set against those already stored, so that none is counted twice and none is lost as a duplicate."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dynamo_core.event import (
    DAY,
    TRIAL,
    Event,
    Trials,
    censoring,
    censoring_column,
    day_label,
    model_columns,
    no_trials,
)
from dynamo_core.event.names import fold
from dynamo_core.event.scoring import (
    SCORE,
    SCORE_REASON,
    STATUS,
    STATUS_REASON,
    VALID,
    Overruled,
    is_valid,
    scores_of,
    with_scores,
    without_outcome,
)
from dynamo_core.event.stages import stage_columns
from dynamo_core.intake.cells.notation import written
from dynamo_core.intake.detection import stranded_measurements, told_outcomes
from dynamo_core.intake.findings import Answers, Problem, Question
from dynamo_core.intake.limits import MAX_FINDINGS
from dynamo_core.wording import counted

from .matching import Matching
from .overruled import as_the_file_knows, handwork_notes, with_exact_marks
from .pairing import Evidence, Pairs, Row, cells, ids_restart, rows_of


@dataclass(frozen=True)
class Change:
    """A stored trial that a row of the file alters."""

    row: int
    cells: Mapping[str, tuple[Any, Any]]
    """Each altered column's value before and after, with results as they are written. None is a blank."""


@dataclass(frozen=True, eq=False)
class Reconciliation:
    """What importing a file would do. Rows go by the file's index. Until it is `ready`, it is only a forecast."""

    merged: Trials
    """All trials afterwards, of any status: the known ones that remain, in their order, then the new ones."""
    removed: Trials
    """The known trials that a replace takes away, under their index in `known`."""
    new: tuple[int, ...] = ()
    repeated: tuple[int, ...] = ()
    """Rows that are already stored and stay as they are, those whose differences the user declined included."""
    changed: tuple[Change, ...] = ()
    named: tuple[int, ...] = ()
    """The repeated rows that give a stored trial its first id."""
    vouched: Mapping[int, int] = field(default_factory=dict)
    """For each trial that the file bears out, its position in `merged` and the row that does so."""
    returned: Mapping[int, int] = field(default_factory=dict)
    """For each new trial that had left with a withdrawn upload, its position in `merged` and its key in the ledger."""
    untold: tuple[str, ...] = ()
    """The model's columns of which the file says nothing, and for which it does not vouch."""
    problems: tuple[Problem, ...] = ()
    questions: tuple[Question, ...] = ()
    """Every question that arose, answered or not. An answer can raise another."""
    unanswered: tuple[Question, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def ready(self) -> bool:
        return not self.problems and not self.unanswered

    @property
    def alters(self) -> bool:
        """Whether there is anything to store."""
        return bool(self.new or self.changed or self.named or len(self.removed))


def reconcile(
    event: Event,
    known: Trials,
    incoming: Trials,
    answers: Answers,
    *,
    seen: bool = False,
    restarting: bool = False,
    overruled: Mapping[int, Overruled] | None = None,
) -> Reconciliation:
    """Set `incoming` against `known`.

    A caller that knows more than the two tables show can say so: `seen`, that this very file is among the uploads
    that make up `known`; `restarting`, that the event's ids start again each day; `overruled`, what people have
    set aside in the known trials, by position.
    """
    known = _with_censoring(event, with_scores(known, scores_of(known)) if SCORE in incoming else known)
    incoming = _spelled_as(known, _with_censoring(event, incoming))
    # An outcome that the file never gives is no part of the comparison, so its stored values stand.
    told = event.only(told_outcomes(event, incoming) or event.outcomes)
    others = [name for name in incoming if name not in (TRIAL, DAY, SCORE, SCORE_REASON, *model_columns(event))]
    stored, rows = rows_of(told, known, others), rows_of(told, incoming, others)
    numbers, columns = incoming.index.tolist(), [TRIAL, DAY, *model_columns(told), *others]

    problems = _mixed_days(stored, rows, numbers) or _ids_twice(stored, rows, numbers)
    if problems:
        return Reconciliation(known, known.iloc[:0], problems=tuple(problems))

    for position, past in (overruled or {}).items():
        stored[position].overruled = past.statuses
    stored, stale = as_the_file_knows(stored, rows, columns, with_exact_marks(event, overruled or {}))
    matching = Matching(stored, rows, Evidence.of(told, stored, rows), answers)
    matching.restarting |= restarting
    matching.run(seen, partial(_describe, told, columns, numbers))
    outcome = _outcome(event, told, known, incoming, matching, columns)
    return replace(outcome, notes=(*outcome.notes, *handwork_notes(matching, stale, overruled or {})))


def has_restarting_ids(event: Event, trials: Trials) -> bool:
    return ids_restart(rows_of(event, trials, ()))


def _outcome(
    event: Event, told: Event, known: Trials, incoming: Trials, matching: Matching, columns: list[str]
) -> Reconciliation:
    numbers = incoming.index.tolist()
    new = sorted(row.position for row in matching.rows)
    named = {row: trial for row, trial in matching.same.items() if trial.id is None and row.id is not None}
    remains = np.ones(len(known), dtype=bool)
    remains[[trial.position for trial in matching.removed]] = False
    places = (remains.cumsum() - 1).tolist()
    vouched = {
        places[trial.position]: numbers[row.position] for row, trial in (matching.same | matching.changed).items()
    }
    vouched |= {place: numbers[position] for place, position in enumerate(new, start=int(remains.sum()))}
    changes = (Change(numbers[row.position], _shown(told, columns, row, old)) for row, old in matching.changed.items())
    untold = [name for name in event.outcomes if name not in told.outcomes]
    merged = _merged(event, known, incoming.iloc[new], matching.changed | named, remains, columns)
    problems = (
        *_erasures(known[~remains], untold),
        *stranded_measurements(event, merged),
        *_unmeasured(event, merged, vouched),
    )
    return Reconciliation(
        merged=merged,
        removed=known[~remains],
        new=tuple(numbers[position] for position in new),
        repeated=tuple(sorted(numbers[row.position] for row in (*matching.same, *matching.skipped))),
        changed=tuple(sorted(changes, key=lambda change: change.row)),
        named=tuple(sorted(numbers[row.position] for row in named)),
        vouched=vouched,
        untold=(*(name for name in model_columns(event) if name not in columns), *_untold_stages(event, known, untold)),
        problems=(*(_needs_day(row, numbers) for row in matching.unplaced), *problems),
        questions=tuple(matching.questions),
        unanswered=tuple(question for question in matching.questions if not question.answer(matching.answers)),
        notes=tuple(_notes(len(named), sum(row.fills_in(trial) for row, trial in matching.changed.items()))),
    )


def _untold_stages(event: Event, known: Trials, untold: list[str]) -> list[str]:
    """A stage goes with its outcome, should the upload that gave both be withdrawn."""
    return [name for outcome, name in stage_columns(event).items() if outcome in untold and name in known]


def _notes(named: int, filled: int) -> Iterator[str]:
    if named:
        yield f"The file gives ids to {counted(named, 'stored trial')} that had none."
    if filled:
        yield f"The file fills in an outcome that {counted(filled, 'stored trial')} lacked."


def _unmeasured(event: Event, merged: Trials, vouched: Mapping[int, int]) -> Iterator[Problem]:
    if SCORE in merged:
        for position in np.flatnonzero(is_valid(merged) & without_outcome(event, merged))[:MAX_FINDINGS].tolist():
            remedy = "Give its outcome, or keep the stored values."
            yield Problem("This would leave a valid trial with no outcome.", remedy, vouched.get(position))


def _erasures(removed: Trials, untold: list[str]) -> Iterator[Problem]:
    for name in untold:
        if held := int(removed[name].notna().sum()):
            fault = (
                f"Replacing would erase '{name}' from {counted(held, 'stored trial')}, and the file does not give it."
            )
            yield Problem(fault, "Add the rows instead, put that column in the file, or withdraw the earlier upload.")


def _merged(event: Event, known: Trials, new: Trials, altered: Pairs, remains: Any, columns: list[str]) -> Trials:
    kinds = no_trials(event).dtypes
    table = {name: cells(known, name) for name in dict.fromkeys([*kinds.index, *known, *columns])}
    for row, trial in altered.items():
        for name, (_, after) in _differences(columns, row, trial).items():
            table[name][trial.position] = after
        if row.rescores(trial):
            table[SCORE][trial.position], table[SCORE_REASON][trial.position] = row.status, row.reason
    kept = np.concatenate([remains, np.ones(len(new), dtype=bool)])
    merged = {name: pd.Series(old + cells(new, name), dtype=kinds.get(name, "str")) for name, old in table.items()}
    if SCORE in merged:
        merged[SCORE] = merged[SCORE].fillna(VALID)
    for outcome, name in stage_columns(event).items():
        if name in merged:  # a file with no such column can still turn a miss into a hit
            merged[name] = merged[name].where(merged[outcome] == 0)
    return pd.DataFrame(merged)[kept].reset_index(drop=True)


def _differences(columns: list[str], row: Row, trial: Row) -> dict[str, tuple[Any, Any]]:
    """A row with no id or no day leaves the stored one as it is."""
    after = (row.id or trial.id, trial.day if row.day is None else row.day, *row.values, *row.others)
    return {name: (old, new) for name, old, new in zip(columns, trial.cells, after, strict=True) if old != new}


def _shown(event: Event, columns: list[str], row: Row, trial: Row) -> dict[str, tuple[Any, Any]]:
    """The differences as a person would see them: `400` to `>400` is one, in the outcome's own column."""
    differences = _differences(columns, row, trial)
    both = [dict(zip(model_columns(event), side.values, strict=True)) for side in (trial, row)]
    for name, outcome in event.outcomes.items():
        companion = censoring_column(name)
        if differences.pop(companion, None) or name in differences:
            old, new = (
                None if values[name] is None else written(outcome, values[name], values.get(companion, 0.0))
                for values in both
            )
            differences[name] = old, new
    shown = {name: differences[name] for name in columns if name in differences}
    if row.rescores(trial):
        scores = {STATUS: (trial.status, row.status), STATUS_REASON: (trial.reason, row.reason)}
        shown |= {name: (old, new) for name, (old, new) in scores.items() if old != new}
    return shown


def _describe(event: Event, columns: list[str], numbers: list[int], row: Row, trial: Row) -> str:
    def shown(cell: object) -> str:
        return "blank" if cell is None else f"{cell:.15g}" if isinstance(cell, float) else f"'{cell}'"

    name, (old, new) = next(item for item in _shown(event, columns, row, trial).items() if item[0] != TRIAL)
    return f"in row {numbers[row.position]}, {name} was {shown(old)} and is now {shown(new)}"


def _with_censoring(event: Event, trials: Trials) -> Trials:
    censorable = [name for name, outcome in event.outcomes.items() if outcome.censorable]
    return trials.assign(**{censoring_column(name): censoring(trials, name) for name in censorable})


def _spelled_as(known: Trials, incoming: Trials) -> Trials:
    """`Notes` in one file and `notes` in the next are one column."""
    spellings = {fold(name): name for name in known if name not in incoming}
    return incoming.rename(columns={name: spellings.pop(fold(name), name) for name in incoming if name not in known})


def _mixed_days(stored: list[Row], rows: list[Row], numbers: list[int]) -> list[Problem]:
    first = next((row.day for row in (*stored, *rows) if row.day is not None), None)
    dated = isinstance(first, date)
    for row in rows:
        if first is not None and row.day is not None and isinstance(row.day, date) != dated:
            kind = "date" if dated else "number"
            fault = f"This event's days go by {kind} ({day_label(first)}), but this row has {day_label(row.day)}."
            return [Problem(fault, f"Give every day as a {kind}.", numbers[row.position], DAY)]
    return []


def _ids_twice(stored: list[Row], rows: list[Row], numbers: list[int]) -> list[Problem]:
    """An id may come twice on a day only where the store already holds it twice, as in an export."""
    first: dict[object, Row] = {}
    again = [row for row in rows if row.id is not None and first.setdefault((row.id, row.day), row) is not row]
    if not again:
        return []
    held = Counter((trial.id, trial.day) for trial in stored)
    problems = []
    for row in again:
        held[row.id, row.day] -= 1
        if held[row.id, row.day] < 1:
            earlier = numbers[first[row.id, row.day].position]
            fault = f"The id '{row.id}' is also in row {earlier}{'' if row.day is None else ', on the same day'}."
            remedy = "Delete one row if they are the same trial, or give each its own id."
            problems.append(Problem(fault, remedy, numbers[row.position], TRIAL))
    return problems


def _needs_day(row: Row, numbers: list[int]) -> Problem:
    fault = f"This event's ids start again each day, so '{row.id}' with no day could be a new trial or a stored one."
    return Problem(fault, "Add a 'day' column, or give the day.", numbers[row.position], TRIAL)
