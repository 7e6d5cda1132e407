"""Which rows under a header are data. No row that holds anything is passed over without a note or a problem."""

import re

import numpy as np

from dynamo_core.event import DAY, TRIAL

from .findings import Problem
from .header import Header, Layout
from .report import Report, rows_in_words
from .sheet import BLANK, Cell, Indices, Mask, as_text, quoted

_SUMMARY = re.compile(
    r"(?:(?:grand |sub-? ?)?totals?|sum|summe|gesamt|mean|average|avg|median|count|std\.? ?dev)(?:\s*:.*|\s*\(.*\))?",
    re.IGNORECASE,
)
_NUMERIC = re.compile(r"[-+−<>≤≥=\s]*[.,]?[0-9][0-9.,eE+\-\s]*")
_RULE = re.compile(r"[-=:+_ ]{3,}")


def data_rows(header: Header, layout: Layout, report: Report) -> Indices:
    """The indices of the rows to convert."""
    filled = np.flatnonzero(header.sheet.grid.any(axis=1))
    _pass_over(header, filled[filled < header.index], "is above the header", report)
    rows = filled[filled > header.index]

    repeats = _repeated_headers(header, layout, rows)
    _pass_over(header, rows[repeats], "repeats the header", report)
    rows = rows[~repeats]

    totals = _totals(header, layout, rows)
    report.problems.add_each(rows[totals], lambda index: _total_problem(header, index))
    rows = rows[~totals]

    remarks = _remarks(header, layout, rows)
    _pass_over(header, rows[remarks], "is a remark, not data", report)
    rows = rows[~remarks]

    if header.sheet.separator:
        rows = rows[~_ragged(header, rows, report)]
        _check_swallowed(header, rows, report)
    _check_unnamed(header, rows, report)
    return rows


def _pass_over(header: Header, rows: Indices, reason: str, report: Report) -> None:
    def note(index: int) -> Problem:
        text = ", ".join(filter(None, header.sheet.row(index)))
        return Problem(f"{quoted(text)} {reason}.", "It is passed over.", index + 1)

    report.notes.add_each(rows, note)


def _matching(header: Header, rows: Indices, place: int, pattern: re.Pattern[str]) -> Mask:
    codes, values = header.sheet.grid[rows, place], header.sheet.values
    found = [code for code in np.flatnonzero(np.bincount(codes)).tolist() if pattern.fullmatch(as_text(values[code]))]
    return np.isin(codes, found)


def _repeated_headers(header: Header, layout: Layout, rows: Indices) -> Mask:
    place = header.places[layout.required[-1]][0]
    repeats = np.zeros(len(rows), dtype=bool)
    codes, values = header.sheet.grid[rows, place], header.sheet.values
    words = [code for code in np.flatnonzero(np.bincount(codes)).tolist() if not _is_numeric(values[code])]
    names = [code for code in words if layout.places([as_text(values[code])])]
    for at in np.flatnonzero(np.isin(codes, names)):
        repeats[at] = layout.places(header.sheet.row(rows[at])) == header.places
    return repeats


def _totals(header: Header, layout: Layout, rows: Indices) -> Mask:
    """Rows labelled as a summary. Where a label can sit outside the model's columns, they would pass for trials."""
    first = next(place for place, cell in enumerate(header.cells) if cell)
    model = {places[0] for name, places in header.places.items() if name not in (TRIAL, DAY)}
    lacking = (header.sheet.grid[rows][:, sorted(model)] == BLANK).any(axis=1)
    totals = np.zeros(len(rows), dtype=bool)
    for place in {0, first, *header.places.get(TRIAL, ())}:
        labelled = _matching(header, rows, place, _SUMMARY)
        # 'Average' may be a level, or the weather: then it is a summary only with cells to spare.
        descriptive = place in model or (place not in header.places.get(TRIAL, ()) and labelled.sum() > 2)
        totals |= labelled & lacking if descriptive else labelled
    return totals


def _total_problem(header: Header, index: int) -> Problem:
    label = next(cell for cell in header.sheet.row(index) if _SUMMARY.fullmatch(cell))
    return Problem(f"{quoted(label)} marks a summary of other rows, not a trial.", "Delete this row.", index + 1)


def _remarks(header: Header, layout: Layout, rows: Indices) -> Mask:
    """Comments, ruled lines, and words at the foot of the table."""
    grid, values = header.sheet.grid[rows], header.sheet.values
    filled = (grid != BLANK).sum(axis=1)
    leading = grid[np.arange(len(rows)), (grid != BLANK).argmax(axis=1)]
    marked = [code for code in np.flatnonzero(np.bincount(leading)).tolist() if as_text(values[code])[0] in "#-=:"]
    remarks = np.zeros(len(rows), dtype=bool)
    for at in np.flatnonzero(np.isin(leading, marked) & (filled > 0)).tolist():
        remarks[at] = _is_comment(header, layout, int(rows[at]))
    for at in range(len(rows) - 1, -1, -1):
        if not (remarks[at] or _is_footer(header, rows, at)):
            break
        remarks[at] = True
    return remarks


def _is_comment(header: Header, layout: Layout, index: int) -> bool:
    sheet = header.sheet
    if _is_numeric(sheet.values[sheet.grid[index, header.places[layout.required[-1]][0]]]):
        return False
    cells = list(filter(None, sheet.row(index)))
    return all(map(_RULE.fullmatch, cells)) if len(cells) > 1 else cells[0].startswith("# ")


def _is_footer(header: Header, rows: Indices, at: int) -> bool:
    """A few words, in too few cells to be a trial. Where one cell can be a trial, a blank row must set them apart."""
    cells = list(filter(None, header.sheet.row(rows[at])))
    if _is_numeric(cells[0]) or any(map(_is_numeric, cells[1:])):
        return False
    if sum(map(bool, header.cells)) > 2 * len(cells) or (len(cells) == 1 and len(header.places) > 1):
        return True
    return not cells[0][0].isdigit() and " " in cells[0] and rows[at] - rows[0] > at


def _ragged(header: Header, rows: Indices, report: Report) -> Mask:
    """Rows whose cells may have slipped sideways, as when a comma is typed in a number or a cell is left out."""
    sheet = header.sheet
    lengths, written = sheet.lengths[rows], int(sheet.lengths[header.index])
    width = max(place for place, cell in enumerate(header.cells) if cell) + 1
    last_read = max(places[0] for places in header.places.values())
    ragged = sheet.grid[rows, written:].any(axis=1) | (lengths <= last_read)
    if last_read < width - 1:
        # A slip can hide in the columns that nothing checks, unless every row ends in the same spare separators.
        ragged |= (lengths > written) & (lengths != lengths.min(initial=sheet.grid.shape[1]))
        for place in range(max(last_read + 1, lengths.min(initial=width)), width):
            if _matching(header, rows, place, _NUMERIC).any():
                ragged |= lengths <= place

    def problem(index: int) -> Problem:
        length = int(sheet.lengths[index])
        remedy = "Give it one cell for each column."
        if length > written and sheet.separator == ",":
            remedy = "Write numbers with a decimal point and no commas, and put text with a comma in quotation marks."
        return Problem(f"It has {length} cell{'s' * (length != 1)}, and the header has {width}.", remedy, index + 1)

    report.problems.add_each(rows[ragged], problem)
    if len(short := rows[~ragged & (lengths < width)]):
        report.notes.add(Problem(f"The last cells are missing in {rows_in_words(short + 1)}.", "They count as blank."))
    return np.asarray(ragged)


def _check_swallowed(header: Header, rows: Indices, report: Report) -> None:
    """Two stray quotation marks, such as ditto marks, turn the trials between them into one cell."""
    sheet, width = header.sheet, sum(map(bool, header.cells))

    def holds_row(text: str) -> bool:
        lines = [line.split(sheet.separator) for line in text.splitlines()[1:]]
        return any(len(cells) >= width and any(map(_is_numeric, cells)) for cells in lines)

    if codes := [code for code, text in enumerate(sheet.values) if "\n" in str(text) and holds_row(str(text))]:
        fault = 'A cell that opens with a quotation mark (") runs on over the rows below it.'
        swallowing = rows[np.isin(sheet.grid[rows], codes).any(axis=1)]
        report.problems.add_each(swallowing, lambda index: Problem(fault, "Remove the stray marks.", index + 1))


def _check_unnamed(header: Header, rows: Indices, report: Report) -> None:
    """Numbers under no heading may have slipped there. Left of the table they are only a row count."""
    first = next(place for place, cell in enumerate(header.cells) if cell)
    for place in (place for place, cell in enumerate(header.cells) if not cell):
        used = rows[header.sheet.grid[rows, place] != BLANK]
        numbers = used[_matching(header, used, place, _NUMERIC)] if place > first else used[:0]
        if len(numbers):
            fault = f"Column {_letters(place)} has no name, and holds {quoted(header.sheet.row(numbers[0])[place])}."
            remedy = "Check that the row's cells have not slipped, then name the column or delete it."
            report.problems.add(Problem(fault, remedy, int(numbers[0]) + 1))
        elif len(used):
            report.notes.add(Problem(f"Column {_letters(place)} has no name.", "It is passed over."))


def _letters(place: int) -> str:
    return (_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def _is_numeric(cell: Cell) -> bool:
    return not isinstance(cell, str) or _NUMERIC.fullmatch(cell) is not None
