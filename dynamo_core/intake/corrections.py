"""Values typed to correct a trial, read as the cells of a file are."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dynamo_core.errors import DynamoError
from dynamo_core.event import BUILD, DAY, Event, Trials, censoring_column
from dynamo_core.event.builds import tracks_builds
from dynamo_core.event.names import fold, hint
from dynamo_core.event.scoring import SCORE, SCORE_REASON, STATUS, STATUS_REASON
from dynamo_core.event.stages import stage_columns, stages_of

from .cells.columns import read_columns, read_text
from .cells.days import read_days
from .findings import Answers, IntakeError, Problem
from .repeats.pairing import cells
from .report import Report
from .stages import read_stage_names
from .tables.header import Header
from .tables.sheet import sheet_of
from .tables.table import Table

SOURCE = "The correction"
_ROW = 2


def correctable(event: Event, trials: Trials) -> list[str]:
    """The columns that a person can correct."""
    hidden = {SCORE, SCORE_REASON, *map(censoring_column, event.outcomes)}
    builds = [BUILD] if event.builds and tracks_builds(event) else []
    return [name for name in dict.fromkeys([*trials, *stage_columns(event).values(), *builds]) if name not in hidden]


def read_correction(
    event: Event, columns: Sequence[str], typed: Mapping[str, str], answers: Answers
) -> tuple[dict[str, Any], tuple[Problem, ...]]:
    """The typed cells as `Trials` holds them, with None for a blank, and any notes. Raises `IntakeError`."""
    names = [_column(name, columns) for name in typed]
    if len(set(names)) < len(names):
        raise DynamoError("A column is given twice. Give each once. Nothing was changed.")
    sheet, report = sheet_of(SOURCE, [names, list(typed.values())], ","), Report(answers)
    places = {name: place for place, name in enumerate(names)}
    table = Table(Header(sheet, 0, names, {}, []), np.array([_ROW]), places, {})
    values = _values(event, table, report)
    if not report.ready:
        # There is no file, so no row to point at.
        asked = [
            replace(q, text=q.text.replace(f"row {_ROW}, ", "").replace("does this file use", "is meant"))
            for q in report.unanswered
        ]
        raise IntakeError(SOURCE, [replace(problem, row=None) for problem in report.problems.listed()], asked)
    row = pd.DataFrame(values)
    return {name: cells(row, name)[0] for name in row}, tuple(replace(note, row=None) for note in report.notes.listed())


def _values(event: Event, table: Table, report: Report) -> dict[str, Any]:
    modelled = [name for name in table.known if name in event.factors or name in event.outcomes]
    values = read_columns(event, table, modelled, report)
    stages = {column: stages_of(event)[outcome] for outcome, column in stage_columns(event).items()}
    for name in table.known:
        if name == DAY:
            values[name] = pd.Series(read_days(table, report), dtype=object)
        elif name in stages:
            values[name] = read_stage_names(table.column(name), stages[name], report)
        elif name not in values:
            values[name] = read_text(table.column(name))
        elif name in event.outcomes and event.outcomes[name].censorable:
            values.setdefault(censoring_column(name), [0.0])
    return values


def _column(name: str, columns: Sequence[str]) -> str:
    if found := name if name in columns else next((column for column in columns if fold(column) == fold(name)), None):
        return found
    if fold(name) in (fold(STATUS), fold(STATUS_REASON)):
        raise DynamoError("A trial's status is not corrected but scored. Use `dynamo score`. Nothing was changed.")
    raise DynamoError(f"The trials have no column '{name}'. {hint(name, columns)} Nothing was changed.")
