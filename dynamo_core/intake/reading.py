"""One uploaded file to checked trials."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dynamo_core.event import BUILD, DAY, TRIAL, Event, Trials, censoring_column, no_trials
from dynamo_core.event.names import fold
from dynamo_core.event.scoring import SCORE, SCORE_REASON
from dynamo_core.event.trials import WEIGHT

from .cells.columns import BLANK_CELL, read_columns, read_text
from .cells.days import given_day, read_days
from .cells.notation import HIT_MISS_WORDS
from .detection import check_detections
from .findings import NO_ANSWERS, Answers, Problem, Question, Upload
from .report import Report, rows_in_words
from .stages import headings_found, read_stages
from .statuses import excused, read_scores, score_headings
from .tables.header import Layout, lookalike
from .tables.table import Table, read_table

_OTHER_NAMES = {DAY: ("date", "testdate", "datum"), TRIAL: ("id", "run", "runid", "testid")}
_TELLS_OF_CENSORING = ("censor", "suspen", "fail", "surviv", "status")


@dataclass(frozen=True)
class Reading:
    """What a file holds, or what stands in the way."""

    trials: Trials
    """Indexed by the file's row numbers. Empty unless `ready`. With scores if the file has them, blanks and all."""
    problems: tuple[Problem, ...]
    notes: tuple[Problem, ...]
    """Worth a look, and no obstacle."""
    questions: tuple[Question, ...]
    """All that arose, answered or not."""
    ready: bool
    needs_day: bool
    """The event needs days and some row has no day, which `answers["day"]` can give. It stays true once answered."""


def read_upload(event: Event, upload: Upload, answers: Answers = NO_ANSWERS) -> Reading:
    """Read a file of trials. A bad file gives problems and questions, never an exception."""
    report = Report(answers)
    trials, needs_day = None, False
    if table := read_table(upload, _layout(event), report):
        _note_lookalikes(table, report)
        scoring = score_headings(event, table, report)
        _check_censoring_columns(event, _unscored(table, scoring), report)
        if not len(table.rows):
            report.notes.add(Problem("There are no trials under the header.", "Check that this is the right file."))
        _note_absent_outcomes(event, table, report)
        table = _with_outcomes(event, table, excused(table, scoring), report)
        needs_day = bool(why_days(event)) and _may_take_day(table)
        trials = _trials(event, _unscored(table, scoring), report).assign(**read_scores(table, scoring, report))
        check_detections(event, table, trials, report)
    return Reading(
        trials if trials is not None and report.ready else no_trials(event),
        report.problems.listed(),
        report.notes.listed(),
        tuple(report.questions),
        report.ready,
        needs_day,
    )


def _layout(event: Event) -> Layout:
    words = HIT_MISS_WORDS if any(outcome.hit_miss for outcome in event.outcomes.values()) else ()
    return Layout((*event.factors, *event.outcomes), (TRIAL, DAY), frozenset(words), tuple(event.outcomes))


def _unscored(table: Table, scoring: dict[str, str]) -> Table:
    return replace(table, others={name: place for name, place in table.others.items() if name not in scoring.values()})


def _trials(event: Event, table: Table, report: Report) -> Trials:
    ids = read_text(table.column(TRIAL)) if TRIAL in table.known else pd.array([None] * len(table.rows), dtype="str")
    columns = {TRIAL: ids, DAY: pd.Series(_days(event, table, report), index=table.rows, dtype=object)}
    columns |= read_columns(event, table, (*event.factors, *event.outcomes), report)
    columns |= read_stages(event, table, columns, report)
    others = [name for name in table.others if name not in headings_found(event, table).values()]
    build = BUILD if BUILD in table.others else next((name for name in table.others if fold(name) == BUILD), None)
    columns |= {BUILD if name == build else name: read_text(table.column(name)) for name in others}
    return pd.DataFrame(columns, index=table.rows)


def _note_lookalikes(table: Table, report: Report) -> None:
    for name, synonyms in _OTHER_NAMES.items():
        if name in table.known:
            continue
        if close := lookalike(name, table.others) or next((o for o in table.others if fold(o) in synonyms), None):
            remedy = f"If it gives each trial's {'day' if name == DAY else 'id'}, rename it '{name}'."
            report.notes.add(Problem(f"This column is not read as '{name}'.", remedy, column=close))
    if BUILD not in map(fold, table.others) and (close := next((o for o in table.others if BUILD in fold(o)), None)):
        remedy = f"If it gives the build of the system under test, rename it '{BUILD}'."
        report.notes.add(Problem(f"This column is not read as '{BUILD}'.", remedy, column=close))


def _check_censoring_columns(event: Event, table: Table, report: Report) -> None:
    """Many logs tell survivors from failures in a column of its own. Unread, it would turn every run into a failure."""
    for name, outcome in event.outcomes.items():
        remedy = f"A run counts as a failure unless its '{name}' is written as in >400."
        words = _TELLS_OF_CENSORING if outcome.timed else ("censor",)
        if not outcome.timed:
            remedy = f"A value of '{name}' counts as exact unless it is written as in >400 or <0.1."
        for other in table.others:
            if other in (censoring_column(name), WEIGHT, SCORE, SCORE_REASON):
                report.problems.add(Problem("This name is reserved.", "Rename or delete the column.", column=other))
            elif outcome.censorable and any(word in fold(other) for word in words):
                report.notes.add(Problem("This column is kept, but the model does not read it.", remedy, column=other))


def _note_absent_outcomes(event: Event, table: Table, report: Report) -> None:
    for name in event.outcomes:
        if name not in table.known:
            close = lookalike(name, table.others)
            remedy = f"If '{close}' is that column, in the same units, rename it." if close else ""
            report.notes.add(Problem(f"There is no column '{name}', so this file tells nothing of it.", remedy))


def _with_outcomes(event: Event, table: Table, excused: Any, report: Report) -> Table:
    """The table without the rows that have no outcome at all, and no status to excuse it. The user must agree."""
    blanks = {name: table.blank(name) for name in event.outcomes if name in table.known}
    stages = [table.blank(heading) for heading in headings_found(event, table).values()]
    lacking = np.logical_and.reduce([*blanks.values(), *stages, ~excused])
    if not lacking.any():
        return table
    names = " or ".join(f"'{name}'" for name in blanks)
    blank = f"Column {names} is blank" if len(blanks) == 1 else "Every outcome is blank"
    rows, count = rows_in_words(table.rows[lacking]), int(lacking.sum())
    text = f"{blank} in {rows}. Fill in what was measured, or leave out what was not run."
    skip = "Leave that row out" if count == 1 else f"Leave those {count:,} rows out"
    if report.ask("blank-outcomes", text, {"skip": skip}):
        report.notes.add(Problem(f"Left out, as you chose, with no {names}: {rows}.", ""))
    return table.without(lacking)


def why_days(event: Event) -> str | None:
    shifting = any(outcome.needs_days for outcome in event.outcomes.values())
    return "a plan" if event.plans else "a 'day_shift'" if shifting else None


def _may_take_day(table: Table) -> bool:
    return bool(table.blank(DAY).any() if DAY in table.known else len(table.rows))


def _days(event: Event, table: Table, report: Report) -> Any:
    given = given_day(report)
    undated = table.blank(DAY) if DAY in table.known else np.ones(len(table.rows), dtype=bool)
    if undated.any() and not report.answers.get("day", "").strip():
        _report_undated(event, table, undated, report)
    return read_days(table, report, given) if DAY in table.known else np.full(len(table.rows), given)


def _report_undated(event: Event, table: Table, undated: Any, report: Report) -> None:
    rows = table.rows[undated]
    if (reason := why_days(event)) and undated.all():
        fault = f"This event has {reason}, so every trial needs a day."
        dated = next((other for other in table.others if fold(other) in _OTHER_NAMES[DAY]), None)
        column = f"rename the column '{dated}' to 'day'" if dated else "put it in a column named 'day'"
        report.problems.add(Problem(fault, f"Give the day with the file (--day in a terminal), or {column}."))
    elif reason:
        report.problems.add_each(rows, lambda row: Problem(*BLANK_CELL, row, DAY))
    elif not undated.all():
        report.notes.add(Problem(f"There is no day in {rows_in_words(rows)}.", "Such trials count from the start."))
