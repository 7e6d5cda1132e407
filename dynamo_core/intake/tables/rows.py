"""Which rows under a header are data. No row that holds anything is passed over without a note or a problem."""

import re
from collections.abc import Callable

import numpy as np

from dynamo_core.event import DAY, TRIAL
from dynamo_core.event.names import fold
from dynamo_core.intake.cells.dates import readings
from dynamo_core.intake.findings import Problem
from dynamo_core.intake.limits import HEADER_WITHIN
from dynamo_core.intake.report import Report

from .alignment import check_swallowed, check_unnamed, ragged_rows
from .header import Header, Layout
from .sheet import BLANK, Cell, Indices, Mask, as_text, is_numeric, quoted

_SUMMARY = re.compile(
    r"(?:day \d+ |daily |grand |overall |sub-? ?)?"
    r"(?:totals?|sum|summe|gesamt|mean|average|avg|median|count|min|max|sd|std?\.? ?dev)"
    r"(?: ?[:(].*| (?:day|of|for) .*)?",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-=:+_ ]{3,}")


def data_rows(header: Header, layout: Layout, report: Report) -> Indices:
    """The indices of the rows to convert."""
    filled = np.flatnonzero(header.sheet.grid.any(axis=1))
    _pass_over(header, filled[filled < header.index], "is above the header", report)
    rows = filled[filled > header.index]

    # A row with a number for its outcome (in a plan, for its day) is neither a heading nor a comment.
    anchors = [header.places[name][0] for name in layout.anchors(header.places)]
    wordy = rows[~_in_any(header, rows, anchors, is_numeric)]
    repeats = _repeated_headers(header, layout, wordy, anchors[-1])
    _pass_over(header, repeats, "repeats the header", report)
    rows = rows[~np.isin(rows, repeats)]

    totals = _totals(header, rows)
    report.problems.add_each(rows[totals], lambda index: _total_problem(header, index))
    rows = rows[~totals]
    results = rows[_in_any(header, rows, anchors, layout.is_value)] if layout.words else rows[:0]
    rows = _without_remarks(header, rows, np.setdiff1d(wordy, results), results, report)

    if header.sheet.separator:
        rows = rows[~ragged_rows(header, rows, report)]
        check_swallowed(header, layout, rows, report)
    check_unnamed(header, rows, report)
    return rows


def _in_any(header: Header, rows: Indices, places: list[int], test: Callable[[Cell], bool]) -> Mask:
    return np.asarray(np.any([header.sheet.where(rows, place, test) for place in places], axis=0))


def _pass_over(header: Header, rows: Indices, reason: str, report: Report) -> None:
    def note(index: int) -> Problem:
        text = ", ".join(filter(None, header.sheet.row(index)))
        return Problem(f"{quoted(text)} {reason}.", "It is passed over.", index + 1)

    report.notes.add_each(rows, note)


def _repeated_headers(header: Header, layout: Layout, rows: Indices, anchor: int) -> Indices:
    named = rows[header.sheet.where(rows, anchor, lambda cell: bool(layout.places([as_text(cell)])))]
    if layout.is_value(header.cells[anchor]):
        # Under the heading 'hit', a cell 'hit' is a trial unless other headings are repeated beside it.
        headings = list(map(fold, header.cells))
        several = sum(map(bool, headings)) > 1
        return named[[several and list(map(fold, header.sheet.row(index))) == headings for index in named.tolist()]]
    return named[[layout.places(header.sheet.row(index)) == header.places for index in named.tolist()]]


def _totals(header: Header, rows: Indices) -> Mask:
    """Rows labelled as a summary. 'Average' may also be a level or the weather, but then the row is a whole trial."""
    sheet = header.sheet
    labelled = sheet.where(rows, _leading(header, rows), _is_summary)
    if TRIAL in header.places and header.places[TRIAL][0] > 0:
        labelled |= sheet.where(rows, header.places[TRIAL][0], _is_summary)
    suspects = rows[labelled]
    model = [places[0] for name, places in header.places.items() if name not in (TRIAL, DAY)]
    lacking = (sheet.grid[suspects][:, model] == BLANK).any(axis=1)
    no_levels = np.all([sheet.where(suspects, place, is_numeric) for place in model], axis=0)
    labelled[labelled] = lacking | no_levels
    return labelled


def _is_summary(cell: Cell) -> bool:
    return isinstance(cell, str) and _SUMMARY.fullmatch(cell) is not None


def _total_problem(header: Header, index: int) -> Problem:
    label = next(filter(_is_summary, header.sheet.row(index)))
    remedy = "Delete the row. If it is a trial, fill it in or change that word."
    return Problem(f"{quoted(label)} marks a summary of other rows.", remedy, index + 1)


def _leading(header: Header, rows: Indices) -> Indices:
    """The place of each row's first filled cell."""
    return np.asarray((header.sheet.grid[rows] != BLANK).argmax(axis=1), dtype=np.intp)


def _without_remarks(header: Header, rows: Indices, wordy: Indices, results: Indices, report: Report) -> Indices:
    """Pass over comments, ruled lines, and words at the foot of the table, but never `results`: hits and misses."""
    marked = wordy[header.sheet.where(wordy, _leading(header, wordy), lambda cell: as_text(cell)[0] in "#-=:")]
    remarks = np.isin(rows, [index for index in marked.tolist() if _is_comment(header, index)])
    for at in reversed(range(max(len(rows) - HEADER_WITHIN, 0), len(rows))):
        if rows[at] in results:
            break
        if not remarks[at] and (not _is_footer(header, int(rows[at])) or _is_unfinished(header, rows, at)):
            break
        remarks[at] = True
    _pass_over(header, rows[remarks], "is a remark, not data", report)
    return rows[~remarks]


def _is_comment(header: Header, index: int) -> bool:
    cells = list(filter(None, header.sheet.row(index)))
    return all(map(_RULE.fullmatch, cells)) if len(cells) > 1 else cells[0].startswith("# ")


def _is_footer(header: Header, index: int) -> bool:
    """Words, in too few cells to be a trial. Where one cell can be a trial, a blank row must set them apart."""
    cells = list(filter(None, header.sheet.row(index)))
    if any(is_numeric(cell.partition(" ")[0]) or is_numeric(cell) for cell in cells):
        return False
    if len(header.places) > 1:
        return len(cells) == 1 or 2 * len(cells) < len(header.places)
    return len(cells) == 1 and " " in cells[0] and not header.sheet.grid[index - 1].any()


def _is_unfinished(header: Header, rows: Indices, at: int) -> bool:
    """Whether a row gives a day or repeats a level, so that it is a trial with cells missing."""
    grid, index = header.sheet.grid, rows[at]
    if DAY in header.places and readings(header.sheet.row(index)[header.places[DAY][0]]):
        return True
    places = [places[0] for places in header.places.values() if grid[index, places[0]] != BLANK]
    return any((grid[rows[:at], place] == grid[index, place]).any() for place in places)
