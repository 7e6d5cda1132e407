"""Finding the table in a file when no event yet says what its columns are called."""

from dynamo_core.intake import Problem, Upload
from dynamo_core.intake.limits import HEADER_WITHIN, UnreadableError, check_bytes
from dynamo_core.intake.report import Report
from dynamo_core.intake.tables.delimited import read_delimited
from dynamo_core.intake.tables.header import Layout
from dynamo_core.intake.tables.sheet import Sheet, is_numeric
from dynamo_core.intake.tables.table import Table, read_table
from dynamo_core.intake.tables.workbook import is_workbook, read_workbook


def sample_table(upload: Upload, report: Report) -> Table | None:
    """Rows that the upload will refuse, such as totals, are left out."""
    try:
        check_bytes(len(upload.content))
        content = upload.content
        sheets = read_workbook(content) if is_workbook(content) else [read_delimited(content, Layout((), ()))]
    except UnreadableError as error:
        report.problems.add(error.problem)
        return None
    if not (names := _headings(max(sheets, key=lambda sheet: int((sheet.grid != 0).sum())))):
        report.problems.add(Problem("No row names the columns.", "Put a heading above each column, and trials below."))
        return None
    table = read_table(upload, Layout(names, (), alternatives=names), report)
    if table and not len(table.rows):
        report.problems.add(Problem("It has no trials under its headings.", "Add a few rows, even made-up ones."))
        return None
    return table


def _headings(sheet: Sheet) -> tuple[str, ...]:
    """The first row of words that is nearly as wide as the table. Titles above it are narrower."""
    rows = [[cell for cell in sheet.row(index) if cell] for index in range(min(len(sheet.grid), HEADER_WITHIN))]
    widest = max(map(len, rows), default=0)
    wide = (row for row in rows if row and len(row) > 0.7 * widest and not row[0].startswith("# "))
    return tuple(dict.fromkeys(next((row for row in wide if not any(map(is_numeric, row))), ())))
