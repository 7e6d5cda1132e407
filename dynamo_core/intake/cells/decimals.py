"""Numbers as people write them, and which mark a file uses for decimals.

A cell is read both ways, with a decimal point and with a decimal comma. Most cells make sense one way only, or mean the
same in both. `1,234` and `1.234` do not, and are settled by the rest of the file or by the user.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import nan
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dynamo_core.intake.findings import Problem
from dynamo_core.intake.report import Report
from dynamo_core.intake.tables.delimited import ONE_COLUMN
from dynamo_core.intake.tables.sheet import Cell, Mask, as_text, quoted
from dynamo_core.intake.tables.table import Column

Floats: TypeAlias = NDArray[np.float64]

POINT, COMMA = "point", "comma"
MINUS_SIGNS = str.maketrans("−–‐‑‒－", "------")

_MARKS = MINUS_SIGNS | str.maketrans("０１２３４５６７８９．，＋\xa0\u202f\u2009'’", "0123456789.,+     ")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?")
_GROUPED = re.compile(r"([+-]?[1-9][0-9]{0,2}([., ])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)([.,])([0-9]*))?")


def both_ways(cell: Cell) -> tuple[float, float]:
    """A cell's number under a decimal point and under a decimal comma: NaN where it has none."""
    if not isinstance(cell, str):
        return cell, cell
    text = cell if cell.isascii() and "'" not in cell else cell.translate(_MARKS).strip()
    point = comma = nan
    if _DECIMAL.fullmatch(text):
        value = float(text.replace(",", "."))
        point, comma = nan if "," in text else value, nan if "." in text else value
    if grouped := _GROUPED.fullmatch(text):
        whole, between, mark, fraction = grouped.groups("")
        value = float(f"{whole.replace(between, '')}.{fraction}")
        point = value if between != "." and mark != "," else point
        comma = value if between != "," and mark != "." else comma
    return point, comma


@dataclass(frozen=True)
class Numbers:
    """A column's distinct values, read both ways."""

    column: Column
    point: Floats
    comma: Floats
    expected: Sequence[float]
    """Sizes that the event gives for this column. They can raise a doubt, and never settle one."""

    @classmethod
    def of(cls, column: Column, expected: Sequence[float]) -> Self:
        readings = np.fromiter(map(both_ways, column.values), dtype=(float, 2), count=len(column.values))
        return cls(column, readings[:, 0], readings[:, 1], expected)

    def under(self, mark: str) -> Floats:
        """Each value, with `mark` deciding those that can be read both ways."""
        first, second = (self.point, self.comma) if mark == POINT else (self.comma, self.point)
        return np.where(np.isnan(first), second, first)

    @property
    def ambiguous(self) -> Mask:
        return (self.point < self.comma) | (self.point > self.comma)

    def only(self, mark: str) -> Mask:
        own, other = (self.point, self.comma) if mark == POINT else (self.comma, self.point)
        return np.isnan(other) & ~np.isnan(own)

    def thousands(self, mark: str) -> Mask:
        """The ambiguous values that `mark` makes the larger of their two readings."""
        return self.ambiguous & (np.abs(self.under(mark)) > np.minimum(np.abs(self.point), np.abs(self.comma)))

    def outsized(self, mark: str) -> Mask:
        """Those of `thousands` that would be nearer the rest of the column as decimals."""
        sure = np.abs(self.under(mark)[~self.ambiguous])
        sure = sure[np.isfinite(sure) & (sure > 0)]
        usual = np.median(sure) if len(sure) else max(map(abs, self.expected), default=np.inf)
        return np.asarray(self.thousands(mark) & (np.abs(self.under(mark)) / 1000**0.5 > usual))


def settle_numbers(columns: Mapping[str, Numbers], separator: str | None, report: Report) -> dict[str, Floats]:
    """Each column's distinct values as numbers, NaN for any that is not one."""
    mark = _decimal_mark(list(columns.values()), separator, report)
    return {name: numbers.under(mark) for name, numbers in columns.items()}


def _decimal_mark(columns: list[Numbers], separator: str | None, report: Report) -> str:
    doubtful = _first([(numbers, numbers.ambiguous) for numbers in columns])
    found = {mark: _first([(numbers, numbers.only(mark)) for numbers in columns]) for mark in (POINT, COMMA)}
    evidence = {mark: example for mark, example in found.items() if example}
    if len(evidence) > 1:
        point, comma = evidence[POINT], evidence[COMMA]
        fault = f"Decimals are written both with a point ({point.cited}) and with a comma ({comma.cited})."
        report.notes.add(Problem(fault, "Both are read as decimals."))
    if doubtful is None:
        return POINT
    if len(evidence) == 1:
        return _by_evidence(columns, *evidence.popitem(), report)
    grouped = _first([(numbers, numbers.thousands(POINT)) for numbers in columns])
    if not evidence and not grouped and separator in (",", ONE_COLUMN) and report.told("decimal") != COMMA:
        return POINT
    return _ask(grouped or doubtful, report)


def _by_evidence(columns: list[Numbers], mark: str, proof: "_Example", report: Report) -> str:
    if outsized := _first([(numbers, numbers.outsized(mark)) for numbers in columns]):
        return _ask(outsized, report)
    if (told := report.told("decimal")) in (POINT, COMMA) and told != mark:
        fault = f"{proof.text} has a decimal {mark}, but the decimal mark was given as a {told}."
        report.problems.add(proof.problem(fault, "Correct the one that is wrong."))
    elif grouped := _first([(numbers, numbers.thousands(mark)) for numbers in columns]):
        fault = f"{grouped.text} is read as {grouped.under(mark)}, as the file has a decimal {mark} ({proof.cited})."
        report.notes.add(grouped.problem(fault, "Others like it are read the same way."))
    return mark


def _ask(example: "_Example", report: Report) -> str:
    text = (
        f"In row {example.row}, column '{example.numbers.column.heading}', {example.text} could be "
        f"{example.under(POINT)} or {example.under(COMMA)}. Which mark does this file use for decimals?"
    )
    choices = {mark: f"A decimal {mark}: {example.text} is {example.under(mark)}" for mark in (POINT, COMMA)}
    return report.ask("decimal", text, choices) or POINT


@dataclass(frozen=True)
class _Example:
    """A cell to cite in a message."""

    numbers: Numbers
    code: int

    @property
    def row(self) -> int:
        return self.numbers.column.first_row(self.code)

    @property
    def text(self) -> str:
        return quoted(self.numbers.column.values[self.code])

    @property
    def cited(self) -> str:
        return f"{self.text} in row {self.row}"

    def under(self, mark: str) -> str:
        return as_text(float(self.numbers.under(mark)[self.code]))

    def problem(self, fault: str, remedy: str) -> Problem:
        return Problem(fault, remedy, self.row, self.numbers.column.heading)


def _first(marked: list[tuple[Numbers, Mask]]) -> _Example | None:
    examples = [_Example(numbers, int(mask.argmax())) for numbers, mask in marked if mask.any()]
    return min(examples, key=lambda example: example.row, default=None)
