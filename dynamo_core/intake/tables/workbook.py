"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, time

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum

from dynamo_core.intake.limits import MAX_CELLS, MAX_EXPANDED_BYTES, MAX_SHEETS, UnreadableError, check_extent

from .sheet import Cell, Sheet, sheet_of

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_FILLED_PAST_Z = re.compile(rb' r="([A-Z]{2,7})[0-9]+"[^>/]*>')
_FILLED_PAST_A_MILLION = re.compile(rb' r="[A-Z]+([0-9]{7,10})"[^>/]*>')
_FILLED_FAR_DOWN = re.compile(rb' r="[A-Z]+([0-9]{5,10})"[^>/]*>')


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


def read_workbook(content: bytes) -> list[Sheet]:
    try:
        if content.startswith(_ZIP):
            _check_archive(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            return list(_sheets(book))
    except PasswordError:
        raise UnreadableError("The workbook is protected by a password.", "Save a copy without one.") from None
    except _DAMAGE:
        raise UnreadableError(
            "It is damaged, protected or not a workbook.", "Open it in Excel and save it again as xlsx or CSV."
        ) from None


def _check_archive(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_EXPANDED_BYTES:
            raise UnreadableError(
                f"Unpacked, it is larger than the limit of {MAX_EXPANDED_BYTES // 10**6} MB.",
                "Save the table alone as CSV.",
            )
        for part in archive.infolist():
            if "worksheets/" in part.filename:
                _check_corner(archive.read(part))


def _check_corner(xml: bytes) -> None:
    """Calamine allocates the whole rectangle, so one stray cell in a far corner would exhaust memory."""
    check_extent(max((int(match[1]) for match in _FILLED_PAST_A_MILLION.finditer(xml)), default=1), 1)
    if letters := {match[1] for match in _FILLED_PAST_Z.finditer(xml)}:
        columns = max(sum((letter - 64) * 26**place for place, letter in enumerate(name[::-1])) for name in letters)
        check_extent(max((int(match[1]) for match in _FILLED_FAR_DOWN.finditer(xml)), default=1), columns)


def _sheets(book: CalamineWorkbook) -> Iterator[Sheet]:
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    cells = 0
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.end is None:
            continue
        rows, columns = sheet.end[0] + 1, sheet.end[1] + 1
        check_extent(rows, columns)
        cells += rows * columns
        if cells > MAX_CELLS or len(names) > MAX_SHEETS:
            raise UnreadableError(
                f"The workbook has more than the limit of {MAX_SHEETS} sheets or {MAX_CELLS:,} cells.",
                "Save the table's sheet as a file of its own.",
            )
        yield sheet_of(name, _rows(sheet))


def _rows(sheet: CalamineSheet) -> Iterator[list[Cell]]:
    for row in sheet.to_python(skip_empty_area=False, preserve_errors=True):
        yield [value if isinstance(value, str | float) else _cell(value) for value in row]


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return float(value)
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
