"""From an upload to named columns of cells: which sheet, which header, and which column is which."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dynamo_core.intake.findings import Problem, Upload
from dynamo_core.intake.limits import HEADER_WITHIN, UnreadableError, check_bytes
from dynamo_core.intake.report import Report, Tally

from .delimited import read_delimited
from .header import Header, Layout, find_header, lookalike
from .rows import data_rows
from .sheet import BLANK, Cell, Indices, Mask, Sheet, quoted
from .workbook import is_workbook, read_workbook


@dataclass(frozen=True)
class Column:
    """A column's distinct values in order of appearance, and which of them each row holds."""

    heading: str
    values: Sequence[Cell]
    codes: Indices
    rows: Indices

    def spread(self, by_value: ArrayLike | Sequence[object], dtype: Any = object) -> Any:
        """One result a row, from one a distinct value."""
        return np.asarray(by_value, dtype=dtype)[self.codes]

    def first_row(self, code: int) -> int:
        return int(self.rows[np.argmax(self.codes == code)])

    def flag(self, tally: Tally, by_value: ArrayLike, explain: Callable[[int], tuple[str, str]]) -> None:
        """Report each row that holds a marked value. `explain` gives the fault and remedy for a value's code."""
        tally.add_each(
            np.flatnonzero(self.spread(by_value, bool)),
            lambda at: Problem(*explain(int(self.codes[at])), int(self.rows[at]), self.heading),
        )


@dataclass(frozen=True)
class Table:
    header: Header
    rows: Indices
    """The rows that hold data, numbered from 1."""
    known: Mapping[str, int]
    others: Mapping[str, int]

    def column(self, name: str) -> Column:
        sheet, place = self.header.sheet, self._place(name)
        codes, distinct = pd.factorize(sheet.grid[self.rows - 1, place])
        return Column(self.header.cells[place], [sheet.values[code] for code in distinct.tolist()], codes, self.rows)

    def blank(self, name: str) -> Mask:
        if name not in self.known and name not in self.others:
            return np.ones(len(self.rows), dtype=bool)
        return np.asarray(self.header.sheet.grid[self.rows - 1, self._place(name)] == BLANK)

    def without(self, left_out: Mask) -> Self:
        return replace(self, rows=self.rows[~left_out])

    def _place(self, name: str) -> int:
        return self.known[name] if name in self.known else self.others[name]


def read_table(upload: Upload, layout: Layout, report: Report) -> Table | None:
    """The table in a file, or None when `report` says why there is none."""
    try:
        header = _choose([find_header(sheet, layout) for sheet in _sheets(upload, layout)], report)
    except UnreadableError as error:
        report.problems.add(error.problem)
        return None
    if header is None:
        return None
    for problem in _header_problems(header):
        report.problems.add(problem)
    if report.problems:
        return None
    known = {name: places[0] for name, places in header.places.items()}
    return Table(header, data_rows(header, layout, report) + 1, known, _others(header, report))


def _sheets(upload: Upload, layout: Layout) -> list[Sheet]:
    content = upload.content
    check_bytes(len(content))
    sheets = read_workbook(content) if is_workbook(content) else [read_delimited(content, layout)]
    if filled := [sheet for sheet in sheets if sheet.grid.any()]:
        return filled
    raise UnreadableError("The file is empty.", "Check that it was saved, and that it is the right one.")


def _choose(headers: list[Header], report: Report) -> Header | None:
    by_name = {header.sheet.name: header for header in headers}
    fitting = [name for name, header in by_name.items() if not header.missing]
    told = report.told("sheet")
    if len(fitting) > 1:
        text = f"{len(fitting)} sheets hold the event's columns. Which one should be read?"
        chosen = report.ask("sheet", text, {name: f"Read only the sheet '{name}'" for name in fitting})
    elif told and told in by_name:
        chosen = told
    elif told and headers[0].sheet.separator is None:
        raise UnreadableError(f"No sheet named {quoted(told)} holds anything.", f"Choose from: {', '.join(by_name)}.")
    else:
        chosen = fitting[0] if fitting else max(by_name, key=lambda name: len(by_name[name].places))
    if chosen is None:
        return None
    if rest := [f"'{name}'" for name in by_name if name != chosen]:
        report.notes.add(Problem(f"Only the sheet '{chosen}' is read, not {', '.join(rest)}.", ""))
    return by_name[chosen]


def _header_problems(header: Header) -> Iterator[Problem]:
    taken = {place for places in header.places.values() for place in places}
    spare = [cell for place, cell in enumerate(header.cells) if cell and place not in taken]
    if not header.places:
        seen = f" Row {header.index + 1} holds {', '.join(map(quoted, spare[:8]))}." if spare else ""
        yield Problem(
            f"None of the first {HEADER_WITHIN} rows names the columns: {', '.join(header.missing)}.{seen}",
            "Put the names above the data, in cells of their own or between commas, semicolons or tabs.",
        )
        return
    for name in header.missing:
        close = lookalike(name, spare)
        remedy = f"If {quoted(close)} is that column, in the same units, rename it." if close else "Add it."
        yield Problem(f"There is no column named '{name}'.", remedy, header.index + 1)
    for name, places in header.places.items():
        if len(places) > 1:
            yield Problem(f"{len(places)} columns have this name.", "Rename all but one.", header.index + 1, name)


def _others(header: Header, report: Report) -> dict[str, int]:
    """The columns that no model reads, each under a name of its own."""
    taken = {places[0] for places in header.places.values()}
    others: dict[str, int] = {}
    for place, heading in enumerate(header.cells):
        if not heading or place in taken:
            continue
        name, copy = heading, 1
        while name in others or name in header.places:
            copy += 1
            name = f"{heading} ({copy})"
        if name != heading:
            report.notes.add(Problem("Another column has this name.", f"It is kept as '{name}'.", column=heading))
        others[name] = place
    return others
