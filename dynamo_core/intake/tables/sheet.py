"""A grid of cells, whichever kind of file it came from.

Each distinct value is held once and the grid holds its number, so that later steps convert a value once however
often it occurs.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dynamo_core.intake.limits import check_extent

Cell: TypeAlias = str | float
"""Text, or a number that a workbook stored as one."""

Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

BLANK = 0

_FORMULA = re.compile(r"['\s]*[=+\-@]")
_NUMERIC = re.compile(r"[-+−<>≤≥=\s]*[.,]?[0-9][0-9.,eE+\-\s]*")
_INVISIBLE = " \u200b\ufeff\x1a"


@dataclass(frozen=True)
class Sheet:
    name: str
    values: Sequence[Cell]
    untidied: Sequence[Cell]
    grid: NDArray[np.int32]
    """Each cell's place in `values`. A spreadsheet shows `grid[0]` as row 1."""
    lengths: Indices
    """How many cells each row had as written."""
    separator: str | None
    """None in a workbook."""

    def row(self, index: int) -> list[str]:
        return [as_text(self.values[code]) for code in self.grid[index].tolist()]

    def where(self, rows: Indices, place: int | Indices, test: Callable[[Cell], bool]) -> Mask:
        """Which rows pass a test of their cell at a place."""
        codes = self.grid[rows, place]
        passes = np.zeros(len(self.values), dtype=bool)
        distinct = np.flatnonzero(np.bincount(codes))
        passes[distinct] = [test(self.values[code]) for code in distinct.tolist()]
        return np.asarray(passes[codes])


def sheet_of(name: str, rows: Iterable[Sequence[Cell]], separator: str | None = None) -> Sheet:
    lengths: list[int] = []
    codes: defaultdict[Cell, int] = defaultdict(count(BLANK + 1).__next__, {"": BLANK})
    cells = np.fromiter(map(codes.__getitem__, chain.from_iterable(_measured(rows, lengths))), dtype=np.int32)
    values = [tidy(value) if isinstance(value, str) else value for value in codes]
    cells[np.array([value == "" for value in values])[cells]] = BLANK

    written = np.array(lengths, dtype=np.intp)
    grid = np.full((len(written), written.max(initial=1)), BLANK, dtype=np.int32)
    grid[np.arange(grid.shape[1]) < written[:, None]] = cells
    return Sheet(name, values, list(codes), grid, written, separator)


def _measured(rows: Iterable[Sequence[Cell]], lengths: list[int]) -> Iterator[Sequence[Cell]]:
    width = 0
    for number, row in enumerate(rows, start=1):
        lengths.append(len(row))
        if len(row) > width or number % 1024 == 0:
            width = max(width, len(row))
            check_extent(number, width)
        yield row
    check_extent(len(lengths), width)


def guard(text: str) -> str:
    """Text that a spreadsheet will not take for a formula. `tidy` undoes it."""
    return f"'{text}" if _FORMULA.match(text) else text


def tidy(text: str) -> str:
    text = text.strip().strip(_INVISIBLE)
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def as_text(cell: Cell) -> str:
    """A cell as text, with every digit of a number and no `.0` on a whole one."""
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def is_numeric(cell: Cell) -> bool:
    """Whether a cell is meant as a number, readable or not."""
    return not isinstance(cell, str) or _NUMERIC.fullmatch(cell) is not None


def quoted(cell: Cell) -> str:
    """A cell as a message shows it: on one line, and short."""
    text = " ".join(as_text(cell)[:200].split())
    text = "".join(letter if letter.isprintable() else "?" for letter in text)
    return f"'{text}'" if len(text) <= 60 else f"'{text[:59]}…'"
