"""The column that says at which stage each miss failed."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from dynamo_core.event import Event
from dynamo_core.event.names import fold, hint
from dynamo_core.event.stages import STAGE, stage_columns, stages_of

from .cells.columns import level_finder
from .findings import Problem
from .report import Report, rows_in_words
from .tables.sheet import as_text, quoted
from .tables.table import Column, Table


def stage_headings(event: Event) -> list[str]:
    return list(stage_columns(event).values())


def headings_found(event: Event, table: Table) -> dict[str, str]:
    """The file's own spelling of each stage column that it has."""
    spelt = {fold(heading): heading for heading in reversed(list(table.others))}
    found = {name: name if name in table.others else spelt.get(fold(name)) for name in stage_headings(event)}
    return {name: heading for name, heading in found.items() if heading}


def read_stages(event: Event, table: Table, results: Mapping[str, Any], report: Report) -> dict[str, Any]:
    """The stage columns that the file has, in the event's own spelling."""
    columns, headings = {}, headings_found(event, table)
    for outcome, name in stage_columns(event).items():
        unstaged = results[outcome] == 0
        if heading := headings.get(name):
            failed = read_stage_names(table.column(heading), stages_of(event)[outcome], report)
            unmeasured = table.blank(outcome) if outcome in table.known else np.ones(len(failed), dtype=bool)
            _check_misplaced(table, heading, pd.notna(failed) & (results[outcome] == 1), "is a hit", report)
            _check_misplaced(table, heading, pd.notna(failed) & unmeasured, f"has no '{outcome}'", report)
            columns[name] = pd.array(failed, dtype="str")
            unstaged &= table.blank(heading)
        if unstaged.any():
            spare = [] if heading else [other for other in table.others if other not in headings.values()]
            report.notes.add(_unstaged(name, rows_in_words(table.rows[unstaged]), spare))
    return columns


def read_stage_names(column: Column, stages: Sequence[str], report: Report) -> Any:
    found = list(map(level_finder(stages), column.values))

    def explain(code: int) -> tuple[str, str]:
        remedy = f"{hint(as_text(column.values[code])[:200], stages)} For a hit or an unknown cause, leave it blank."
        return f"{quoted(column.values[code])} is not one of the stages.", remedy

    unknown = [stage is None and cell != "" for stage, cell in zip(found, column.values, strict=True)]
    column.flag(report.problems, unknown, explain)
    return column.spread(found)


def _check_misplaced(table: Table, name: str, misplaced: Any, reason: str, report: Report) -> None:
    fault, remedy = f"A stage failed, but the trial {reason}.", "Clear the stage, or record the trial as a miss."
    report.problems.add_each(table.rows[misplaced], lambda row: Problem(fault, remedy, row, name))


def _unstaged(name: str, rows: str, spare: Sequence[str]) -> Problem:
    remedy = "Such a miss counts against the system, and tells nothing of where misses come from."
    if close := next((other for other in spare if STAGE in fold(other)), None):
        remedy += f" If '{close}' gives the stage that failed, rename it '{name}'."
    return Problem(f"There is a miss with no '{name}' in {rows}.", remedy)
