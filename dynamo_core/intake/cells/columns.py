"""Cells to values, by what the event declares for each column. Each kind of column has one function here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from dynamo_core.event import Event, Outcome, censoring_column, model_columns
from dynamo_core.event.names import fold, hint
from dynamo_core.event.table import LARGEST
from dynamo_core.intake.report import Report
from dynamo_core.intake.tables.sheet import Cell, as_text, quoted, tidy
from dynamo_core.intake.tables.table import Column, Table

from .decimals import MINUS_SIGNS, Floats, Numbers, both_ways, settle_numbers
from .notation import hit_or_miss, split_bound

BLANK_CELL = "The cell is blank.", "Fill it in: every row needs its own value, even under a merged cell."


def read_columns(event: Event, table: Table, names: Sequence[str], report: Report) -> dict[str, Any]:
    """The named factors and outcomes, typed as in `Trials`. An outcome may be blank, or have no column."""
    measured = {name: ~table.blank(name) for name in names if name in event.outcomes}
    present = (name for name in names if name in table.known)
    columns = {name: (table.without(~measured[name]) if name in measured else table).column(name) for name in present}
    # One decimal mark holds for the whole file, so its numbers are settled together.
    bounds = {name: _bounds(column, event.outcomes[name]) for name, column in columns.items() if name in event.outcomes}
    bare = columns | {name: column for name, (_, column) in bounds.items()}
    written = {name: Numbers.of(column, sizes) for name, column in bare.items() if (sizes := _sizes(event, name))}
    numbers = settle_numbers(written, table.header.sheet.separator, report)

    values = {}
    for name, column in columns.items():
        if (outcome := event.outcomes.get(name)) and outcome.hit_miss:
            values[name] = _hits(column, report)
        elif outcome:
            values[name] = _measurements(column, numbers[name], outcome, report)
            if outcome.timed:
                sides, run_length = bounds[name][0], event.limits.run_length
                values[censoring_column(name)] = _censoring(column, numbers[name], sides, run_length, report)
            elif bounds[name][0].any():
                values[censoring_column(name)] = column.spread(bounds[name][0], float)
        elif span := event.factors[name].range:
            values[name] = _settings(column, numbers[name], span, report)
        else:
            values[name] = _levels(column, event.factors[name].levels, report)
    for name, rows in measured.items():
        values[name] = _among(rows, values.get(name, ()), np.nan)
        if event.outcomes[name].timed or censoring_column(name) in values:
            values[censoring_column(name)] = _among(rows, values.get(censoring_column(name), ()), 0.0)
    return {name: values[name] for name in model_columns(event) if name in values}


def _among(rows: Any, values: Any, elsewhere: float) -> Floats:
    spread = np.full(len(rows), elsewhere)
    spread[rows] = values
    return spread


def read_text(column: Column) -> Any:
    return pd.array(column.spread([as_text(value) or None for value in column.values]), dtype="str")


def _sizes(event: Event, name: str) -> Sequence[float]:
    """Numbers that the event gives in a column's units. A column that holds no numbers has none."""
    if name in event.factors:
        return event.factors[name].range or ()
    if event.outcomes[name].hit_miss:
        return ()
    cases = [case for case in event.requirements if event.outcome_of(case) == name]
    return [bound for case in cases for bound in case.bounds.values()] or [np.inf]


def _hits(column: Column, report: Report) -> Any:
    results = [hit_or_miss(cell) for cell in column.values]
    remedy = "Write hit/miss, 1/0, pass/fail, yes/no or true/false, with one row for each trial."
    column.flag(
        report.problems,
        np.isnan(results),
        lambda code: (f"{quoted(column.values[code])} is neither a hit nor a miss.", remedy),
    )
    return column.spread(results, float)


def _bounds(column: Column, outcome: Outcome) -> tuple[Floats, Column]:
    """Each distinct value's censoring, and the column without those marks."""
    if not outcome.censorable:
        return np.zeros(len(column.values)), column
    parts = [split_bound(cell) for cell in column.values]
    return np.array([side for side, _ in parts]), replace(column, values=[number for _, number in parts])


def _censoring(column: Column, numbers: Floats, sides: Floats, run_length: float | None, report: Report) -> Any:
    column.flag(
        report.problems,
        (sides < 0) & ~np.isnan(numbers),
        lambda code: (
            f"{quoted(column.values[code])} is a failure at an unknown time, which this model does not support.",
            "Give the time of the failure, or your best estimate of it. Leaving the run out would bias the result.",
        ),
    )
    column.flag(
        report.notes,
        (sides == 0) & (numbers == (run_length or np.nan)),
        lambda code: (
            f"{quoted(column.values[code])} counts as a failure at the very end of the planned run.",
            f"If the run ended with no failure, write >{as_text(column.values[code])}.",
        ),
    )
    return column.spread(sides, float)


def _measurements(column: Column, numbers: Floats, outcome: Outcome, report: Report) -> Any:
    _check_numbers(column, numbers, report, lambda cell: _not_a_measurement(cell, outcome))
    if outcome.non_negative:
        column.flag(
            report.problems,
            (numbers < 0) & (numbers >= -LARGEST),
            lambda code: (f"{quoted(column.values[code])} is below zero, as no time or distance is.", "Correct it."),
        )
    if outcome.positive:
        remedy = "Correct it. If such values are real, the event needs the 'normal' model."
        column.flag(
            report.problems,
            (numbers <= 0) & (numbers >= -LARGEST),
            lambda code: (f"{quoted(column.values[code])} is not above zero, as a lognormal outcome must be.", remedy),
        )
    return column.spread(numbers, float)


def _settings(column: Column, numbers: Floats, span: tuple[float, float], report: Report) -> Any:
    _check_numbers(column, numbers, report, _not_a_number)
    low, high = span
    column.flag(
        report.notes,
        ((numbers < low) | (numbers > high)) & (np.abs(numbers) <= LARGEST),
        lambda code: (
            f"{quoted(column.values[code])} is outside the factor's range, {as_text(low)} to {as_text(high)}.",
            "It is used as it is; check the value and its units.",
        ),
    )
    return column.spread(numbers, float)


def _check_numbers(column: Column, numbers: Floats, report: Report, explain: Callable[[Cell], tuple[str, str]]) -> None:
    column.flag(report.problems, np.isnan(numbers), lambda code: explain(column.values[code]))
    column.flag(
        report.problems,
        np.abs(numbers) > LARGEST,
        lambda code: (f"{quoted(column.values[code])} is beyond the limit of ±{LARGEST:g}.", "Correct it."),
    )


def _not_a_number(cell: Cell) -> tuple[str, str]:
    if cell == "":
        return BLANK_CELL
    return f"{quoted(cell)} is not a number.", "Write the number alone, with no unit or remark."


def _not_a_measurement(cell: Cell, outcome: Outcome) -> tuple[str, str]:
    if outcome.timed:
        remedy = "Write the time of the failure alone, or for a run that ended with none, its length as in >400."
        return f"{quoted(cell)} is not a time.", remedy
    if split_bound(cell)[0] and not outcome.censorable:
        fault = f"{quoted(cell)} is a censored value, which the {outcome.model} model does not support."
        return fault, "Give the measured value. Leaving the trial out, or using the bound, would bias the result."
    if not any(map(str.isdigit, as_text(cell).replace("#DIV/0", ""))):
        return f"{quoted(cell)} is not a number.", "Give the measured value, or clear the cell if there is none."
    return _not_a_number(cell)


def _levels(column: Column, levels: Sequence[str], report: Report) -> Any:
    found = list(map(level_finder(levels), column.values))

    def explain(code: int) -> tuple[str, str]:
        cell = column.values[code]
        if cell == "":
            return BLANK_CELL
        return f"{quoted(cell)} is not one of this factor's levels.", _offer(as_text(cell)[:200], levels)

    column.flag(report.problems, [level is None for level in found], explain)
    return pd.array(column.spread(found), dtype="str")


def _offer(text: str, levels: Sequence[str]) -> str:
    # 'Type 4' is as near to 'Type 1' as to 'Type 3', so a short list helps more than a guess.
    return f"Choose from: {', '.join(levels)}." if len(levels) <= 8 else hint(text, levels)


def level_finder(levels: Sequence[str]) -> Callable[[Cell], str | None]:
    """A function from a cell to the one level that it can mean."""
    spelt = {fold(level): level for level in levels}
    for level in levels:
        spelt.setdefault(fold(tidy(level).translate(MINUS_SIGNS)), level)
    numeric = [(number, level) for level in levels if not isnan(number := both_ways(level)[0])]

    def find(cell: Cell) -> str | None:
        if isinstance(cell, str) and (level := spelt.get(fold(cell)) or spelt.get(fold(cell.translate(MINUS_SIGNS)))):
            return level
        numbers = both_ways(cell)
        equal = [level for number, level in numeric if number in numbers]
        return equal[0] if len(equal) == 1 else None

    return find
