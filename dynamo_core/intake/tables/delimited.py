"""CSV and its relatives. The separator is the one under which some row holds the columns that the event names."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from dynamo_core.intake.files import decode
from dynamo_core.intake.limits import HEADER_WITHIN, MAX_COLUMNS, UnreadableError, check_cells

from .header import Layout
from .sheet import Sheet, sheet_of, tidy

ONE_COLUMN = "\0"
"""The separator of a file with one column, where a comma can only be part of a number."""

_SEPARATORS = ",;\t|"
_DECLARATION = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(?:\r\n|\r|\n)', re.IGNORECASE)
_OPENING = 200_000


def read_delimited(content: bytes, layout: Layout) -> Sheet:
    text = decode(content)
    if text is None:
        raise UnreadableError("It is not a table that Dynamo can read.", "Save it as 'CSV UTF-8' or as xlsx.")
    # Excel hides this line, so it is not counted as a row.
    if declared := _DECLARATION.match(text):
        text = text[declared.end() :]
    separator = _separator(text[:_OPENING], layout, declared[1] if declared else "")
    check_cells(text.count(separator))  # a row is split whole, before its length can be checked
    return sheet_of("", _rows(text, separator), separator)


def _separator(opening: str, layout: Layout, declared: str) -> str:
    fits = {mark: _fit(opening, mark, layout) for mark in declared + _SEPARATORS if mark in opening}
    best = max(fits, key=fits.__getitem__, default=ONE_COLUMN)
    whole_lines = _fit(opening, ONE_COLUMN, layout)
    return best if best in fits and fits[best] > whole_lines else ONE_COLUMN


def _fit(opening: str, separator: str, layout: Layout) -> tuple[int, int]:
    """How many columns the likeliest header names under a separator, and how many cells it has."""
    best = (0, 0)
    rows = csv.reader(io.StringIO(opening, newline=""), delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):
        for row in islice(rows, HEADER_WITHIN):
            best = max(best, (len(layout.places([tidy(cell) for cell in row[:MAX_COLUMNS]])), len(row)))
            if layout.is_header(row[:MAX_COLUMNS]):
                break
    return best


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    # Strict, or an unclosed quotation mark would swallow the trials after it.
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    done = 0
    try:
        for row in rows:
            yield row
            done += 1
    except csv.Error:
        raise UnreadableError(
            'A quotation mark (") opens a cell and does not close it, or the cell is far too long.',
            "Remove the mark, or close it at the very end of the cell.",
            done + 1,
        ) from None
