"""Cells to values, by what the event declares for each column. Each kind of column has one function here."""

from collections.abc import Callable, Iterable, Sequence
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from dynamo_core.event import Event
from dynamo_core.event.definition import LARGEST
from dynamo_core.event.names import fold, hint

from .decimals import MINUS_SIGNS, Floats, Numbers, both_ways, settle_numbers
from .report import Report
from .sheet import Cell, as_text, quoted, tidy
from .table import Column, Table

BLANK_CELL = "The cell is blank.", "Fill it in: every row needs its own value, even under a merged cell."


def read_columns(event: Event, table: Table, names: Iterable[str], report: Report) -> dict[str, Any]:
    """The named factors and outcomes, typed as in `Trials`."""
    columns = {name: table.column(name) for name in names}
    # One decimal mark holds for the whole file, so its numbers are settled together.
    written = {name: Numbers.of(column, sizes) for name, column in columns.items() if (sizes := _sizes(event, name))}
    numbers = settle_numbers(written, table.header.sheet.separator, report)

    values = {}
    for name, column in columns.items():
        if name in event.outcomes:
            values[name] = _measurements(column, numbers[name], event.outcomes[name].positive, report)
        elif span := event.factors[name].range:
            values[name] = _settings(column, numbers[name], span, report)
        else:
            values[name] = _levels(column, event.factors[name].levels, report)
    return values


def read_text(column: Column) -> Any:
    return pd.array(column.spread([as_text(value) or None for value in column.values]), dtype="str")


def _sizes(event: Event, name: str) -> Sequence[float]:
    """Numbers that the event gives in a column's units. A column that holds no numbers has none."""
    if name in event.factors:
        return event.factors[name].range or ()
    return [case.threshold for case in event.requirements if event.outcome_of(case) == name] or [np.inf]


def _measurements(column: Column, numbers: Floats, positive: bool, report: Report) -> Any:
    _check_numbers(column, numbers, report, _not_a_measurement)
    if positive:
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


def _not_a_measurement(cell: Cell) -> tuple[str, str]:
    if as_text(cell).startswith((">", "<", "≥", "≤")):
        fault = f"{quoted(cell)} is a censored value, which the normal and lognormal models do not support."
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
