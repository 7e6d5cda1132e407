"""Finding the header: the row that holds the names the event declares."""

import difflib
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from dynamo_core.event.names import fold
from dynamo_core.intake.limits import HEADER_WITHIN

from .sheet import Cell, Sheet, as_text, is_numeric

_PUNCTUATION = re.compile(r"[-.()\[\]/#:*]")
_LONGEST_NAME = 400


@dataclass(frozen=True)
class Layout:
    """The columns that a table must have, and may have."""

    required: tuple[str, ...]
    optional: tuple[str, ...]
    words: frozenset[str] = frozenset()
    """The words, folded, that are values in the anchoring columns."""
    alternatives: tuple[str, ...] = ()
    """Required columns of which any one will do."""

    def missing(self, places: Collection[str]) -> list[str]:
        excused = self.alternatives if any(name in places for name in self.alternatives) else ()
        return [name for name in self.required if name not in places and name not in excused]

    def anchors(self, places: Collection[str]) -> list[str]:
        """The columns in which a value shows that a row is data."""
        return [name for name in self.alternatives if name in places] or [self.required[-1]]

    def is_value(self, cell: Cell) -> bool:
        return is_numeric(cell) or fold(as_text(cell)) in self.words

    @cached_property
    def _spellings(self) -> tuple[dict[str, str], dict[str, str]]:
        names = (*self.required, *self.optional)
        bare = [_bare(fold(name)) for name in names]
        distinct = {key: name for key, name in zip(bare, names, strict=True) if key and bare.count(key) == 1}
        return {fold(name): name for name in names}, distinct

    def places(self, cells: Sequence[str]) -> dict[str, list[int]]:
        """Where a row names each column. 'Range (km)' names `range_km`, unless a closer spelling does."""
        by_fold, by_bare = self._spellings
        close: dict[str, list[int]] = {}
        loose: dict[str, list[int]] = {}
        for place, cell in enumerate(cells):
            key = fold(cell[:_LONGEST_NAME]) if cell else ""
            if key in by_fold:
                close.setdefault(by_fold[key], []).append(place)
            elif name := by_bare.get(_bare(key)):
                loose.setdefault(name, []).append(place)
        return loose | close

    def is_header(self, cells: Sequence[str]) -> bool:
        """Whether a row is surely the header. A title such as 'Day, 3' can name one column, but not two."""
        places = self.places(cells)
        return len(places) > 1 and not self.missing(places)


@dataclass(frozen=True)
class Header:
    sheet: Sheet
    index: int
    cells: list[str]
    places: dict[str, list[int]]
    missing: list[str]


def find_header(sheet: Sheet, layout: Layout) -> Header:
    """The first row that is surely the header, or else the one that names most columns."""
    best = Header(sheet, 0, [], {}, list(layout.required))
    for index in range(min(len(sheet.grid), HEADER_WITHIN)):
        cells = sheet.row(index)
        places = layout.places(cells)
        header = Header(sheet, index, cells, places, layout.missing(places))
        if layout.is_header(cells):
            return header
        if _rank(header) > _rank(best):
            best = header
    return best


def _rank(header: Header) -> tuple[int, int, bool]:
    return -len(header.missing), len(header.places), any(header.cells)


def lookalike(name: str, others: Iterable[str]) -> str | None:
    """The one of `others` that may be `name` misspelt, shortened or added to."""
    key = _bare(fold(name))
    keys = {_bare(fold(other[:_LONGEST_NAME])): other for other in others}
    close = difflib.get_close_matches(key, keys, n=1, cutoff=0.65)
    close += [other for other in keys if min(len(key), len(other)) >= 3 and (key in other or other in key)]
    close += [other for other in keys if other and sorted(other) == sorted(key)]
    return keys[close[0]] if close else None


def _bare(folded: str) -> str:
    return _PUNCTUATION.sub("", folded)
