"""Cells that have slipped from their columns, as when a comma is typed in a number or a cell is left out."""

import numpy as np

from dynamo_core.intake.findings import Problem
from dynamo_core.intake.report import Report, rows_in_words

from .header import Header, Layout
from .sheet import BLANK, Indices, Mask, is_numeric, quoted


def ragged_rows(header: Header, rows: Indices, report: Report) -> Mask:
    """The rows of a CSV file whose length casts doubt on a cell that is read."""
    sheet = header.sheet
    lengths, written = sheet.lengths[rows], int(sheet.lengths[header.index])
    width = max(place for place, cell in enumerate(header.cells) if cell) + 1
    read = max(places[0] for places in header.places.values()) + 1
    ragged = sheet.grid[rows, written:].any(axis=1) | (lengths < read)
    if read < width and (lengths != written).any():
        ragged |= _hidden_slips(header, rows, range(read, width))

    report.problems.add_each(rows[ragged], lambda index: _ragged_problem(header, index, width))
    if len(short := rows[~ragged & (lengths < width)]):
        report.notes.add(Problem(f"The last cells are missing in {rows_in_words(short + 1)}.", "They count as blank."))
    return np.asarray(ragged)


def _hidden_slips(header: Header, rows: Indices, unread: range) -> Mask:
    """Columns that nothing checks can absorb a slip. Spare separators and omitted remarks are not slips."""
    sheet, lengths = header.sheet, header.sheet.lengths[rows]
    long = lengths > sheet.lengths[header.index]
    split_number = sheet.where(rows, unread[0], is_numeric) & (sheet.separator == ",")
    slipped = long & ((lengths > lengths.min()) | split_number)
    for place in unread:
        if (lengths <= place).any() and sheet.where(rows, place, is_numeric).any():
            slipped |= lengths <= place
    return np.asarray(slipped)


def _ragged_problem(header: Header, index: int, width: int) -> Problem:
    length = int(header.sheet.lengths[index])
    remedy = "Give it one cell for each column."
    if length > width and header.sheet.separator == ",":
        remedy = "Write numbers with a decimal point and no commas, and put text with a comma in quotation marks."
    return Problem(f"It has {length} cell{'s' * (length != 1)}, and the header has {width}.", remedy, index + 1)


def check_swallowed(header: Header, layout: Layout, rows: Indices, report: Report) -> None:
    """Two stray quotation marks, such as ditto marks, turn the trials between them into one cell."""
    sheet, width = header.sheet, sum(map(bool, header.cells))

    def holds_row(text: str) -> bool:
        lines = [line.split(sheet.separator) for line in text.splitlines()[1:]]
        return any(len(cells) >= width and any(map(layout.is_value, cells)) for cells in lines)

    if codes := [code for code, text in enumerate(sheet.untidied) if "\n" in str(text) and holds_row(str(text))]:
        fault = 'A cell that opens with a quotation mark (") runs on over the rows below it.'
        swallowing = rows[np.isin(sheet.grid[rows], codes).any(axis=1)]
        report.problems.add_each(swallowing, lambda index: Problem(fault, "Remove the stray marks.", index + 1))


def check_unnamed(header: Header, rows: Indices, report: Report) -> None:
    """Numbers under no heading may have slipped there. Left of the table they are only a row count."""
    first = next(place for place, cell in enumerate(header.cells) if cell)
    for place in (place for place, cell in enumerate(header.cells) if not cell):
        used = rows[header.sheet.grid[rows, place] != BLANK]
        numbers = used[header.sheet.where(used, place, is_numeric)] if place > first else used[:0]
        if len(numbers):
            fault = f"Column {_letters(place)} has no name, and holds {quoted(header.sheet.row(numbers[0])[place])}."
            remedy = "Check that the row's cells have not slipped, then name the column or delete it."
            report.problems.add(Problem(fault, remedy, int(numbers[0]) + 1))
        elif len(used):
            report.notes.add(Problem(f"Column {_letters(place)} has no name.", "It is passed over."))


def _letters(place: int) -> str:
    return (_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)
