"""A plan's table: `day`, and the controllable factors that it sets."""

from collections.abc import Iterator

import pandas as pd

from dynamo_core.event import DAY, TRIAL, Event, Plan
from dynamo_core.event.plan import MAX_PLAN_DAYS, MAX_PLAN_ROWS

from .cells.columns import BLANK_CELL, level_finder, read_columns
from .cells.days import read_days
from .findings import Answers, IntakeError, Problem, Upload
from .report import Report
from .tables.header import Layout, lookalike
from .tables.sheet import as_text
from .tables.table import Table, read_table


def read_plan(event: Event, name: str, upload: Upload, answers: Answers) -> Plan:
    report = Report(answers, scope=name)
    table = read_table(upload, Layout((DAY,), (*event.factors, *event.outcomes, TRIAL)), report)
    plan = _plan(event, table, report) if table else None
    if plan is None or not report.ready:
        raise IntakeError(upload.name, report.problems.listed(), report.unanswered)
    return plan


def _plan(event: Event, table: Table, report: Report) -> Plan | None:
    if len(table.rows) > MAX_PLAN_ROWS:
        report.problems.add(Problem(f"It plans more than the limit of {MAX_PLAN_ROWS:,} trials.", "Shorten it."))
        return None
    if not len(table.rows) and not report.problems:
        report.problems.add(Problem("The plan has no trials.", "Add one row for each planned trial."))
    for problem in _column_problems(event, table):
        report.problems.add(problem)
    report.problems.add_each(table.rows[table.blank(DAY)], lambda row: Problem(*BLANK_CELL, row, DAY))

    days = pd.Series(read_days(table, report), dtype=object)
    if days.nunique() > MAX_PLAN_DAYS:
        report.problems.add(Problem(f"It plans more than the limit of {MAX_PLAN_DAYS} days.", "Shorten it."))
    planned = [name for name, factor in event.factors.items() if factor.controllable and name in table.known]
    return pd.DataFrame({DAY: days, **read_columns(event, table, planned, report)})


def _column_problems(event: Event, table: Table) -> Iterator[Problem]:
    row = table.header.index + 1
    for name, factor in event.factors.items():
        if name in table.known and not factor.controllable:
            remedy = "Delete the column, or remove 'controllable = false' from the event file."
            yield Problem("This factor is not controllable, so a plan cannot set it.", remedy, row, name)
        elif name not in table.known and factor.controllable and (close := _stand_in(event, name, table)):
            fault = f"This looks like the factor '{name}', which would otherwise be left unplanned."
            yield Problem(fault, f"Rename it '{name}', or delete it if it is something else.", row, close)


def _stand_in(event: Event, factor: str, table: Table) -> str | None:
    """An ignored column with nearly a factor's name, or with nothing but its levels."""
    if close := lookalike(factor, table.others):
        return close
    find = level_finder(event.factors[factor].levels)
    for name in table.others:
        values = table.column(name).values
        if all(map(find, values)) and not all(as_text(value).isdigit() for value in values):
            return name
    return None
