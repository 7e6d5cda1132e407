"""The day of each row, from the file's `day` column or from the user."""

import re
from datetime import date
from typing import Any

from dynamo_core.event import DAY, Day, day_label
from dynamo_core.intake.findings import Problem
from dynamo_core.intake.report import Report
from dynamo_core.intake.tables.sheet import Cell, as_text, quoted
from dynamo_core.intake.tables.table import Column, Table

from .dates import DMY, HOW_TO_WRITE, MDY, ORDERS, either, is_ambiguous, readings

_STORED_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_SHORT_YEAR = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d\d(?!\d)")


def read_days(table: Table, report: Report, given: Day | None = None) -> Any:
    """Each row's day. `given` fills the blanks, and must agree with the rest."""
    column = table.column(DAY)
    if table.header.sheet.separator is None:
        _check_half_converted(column, report)
    found = [readings(value) for value in column.values]
    unread = [value != "" and not days for value, days in zip(column.values, found, strict=True)]
    column.flag(report.problems, unread, lambda code: _not_a_day(column.values[code]))

    order = _order(column, found, report)
    days = [days.get(order or DMY, next(iter(days.values()), None)) for days in found]
    _check_one_kind(column, days, report)
    if order:
        _note_short_year(column, days, report)
        _check_given(column, days, given, report)
    return column.spread([given if day is None else day for day in days])


def given_day(report: Report) -> Day | None:
    """The day that the user gave with the file."""
    if not (text := report.answers.get("day", "").strip()):
        return None
    found = readings(text)
    if not found:
        report.problems.add(Problem(f"The day given, {quoted(text)}, is not a day.", HOW_TO_WRITE))
        return None
    if is_ambiguous(found):
        order = _ask(f"The day given, {quoted(text)},", found, report, scope="day")
        return found[order] if order else None
    return next(iter(found.values()))


def _not_a_day(cell: Cell) -> tuple[str, str]:
    if re.fullmatch(r"[3-6][0-9]{4}(\.[0-9]+)?", as_text(cell)):
        return (
            f"{quoted(cell)} looks like a spreadsheet's code for a date.",
            "Format the column as dates and save again.",
        )
    return f"{quoted(cell)} is not a day.", HOW_TO_WRITE


def _order(column: Column, found: list[dict[str, Day]], report: Report) -> str | None:
    """Whether the day or the month comes first: None until that is known."""
    proofs = {next(iter(days)): code for code, days in reversed(list(enumerate(found))) if len(days) == 1}
    cited = {order: f"{quoted(column.values[code])} in row {column.first_row(code)}" for order, code in proofs.items()}
    if len(proofs) > 1:
        fault = f"Some dates have the day first ({cited[DMY]}) and some the month ({cited[MDY]})."
        report.problems.add(Problem(fault, "Write them all one way, such as 2026-03-25.", column=column.heading))
        return None
    doubtful = next((code for code, days in enumerate(found) if is_ambiguous(days)), None)
    if doubtful is None:
        return DMY
    if not proofs:
        place = f"In row {column.first_row(doubtful)}, column '{column.heading}', {quoted(column.values[doubtful])}"
        return _ask(place, found[doubtful], report)
    order = next(iter(proofs))
    if (told := report.told("dates")) and told in ORDERS and told != order:
        fault = f"The dates were given as {ORDERS[told]}, but {cited[order]} is {ORDERS[order]}."
        report.problems.add(Problem(fault, "Correct the one that is wrong.", column=column.heading))
    return order


def _ask(subject: str, found: dict[str, Day], report: Report, scope: str = "") -> str | None:
    choices = {order: f"{words.capitalize()}: {day_label(found[order])}" for order, words in ORDERS.items()}
    return report.ask("dates", f"{subject} could be {either(found)}. Which comes first?", choices, scope)


def _check_one_kind(column: Column, days: list[Day | None], report: Report) -> None:
    dated, numbered = ([isinstance(day, kind) for day in days] for kind in (date, int))
    if any(dated) and any(numbered):
        few_dates = column.spread(dated, bool).sum() <= column.spread(numbered, bool).sum()
        fault = (
            "is a date, and other rows have day numbers." if few_dates else "is a number, and other rows have dates."
        )
        column.flag(
            report.problems,
            dated if few_dates else numbered,
            lambda code: (f"{quoted(column.values[code])} {fault}", "Use one or the other throughout."),
        )


def _check_half_converted(column: Column, report: Report) -> None:
    """Excel set to one order turns the other's 03/04 into the wrong date, and leaves its 25/03 as text."""
    texts = [as_text(value) for value in column.values]
    stored = [day for text in texts if _STORED_DATE.match(text) and isinstance(day := readings(text).get(DMY), date)]
    swappable = [day for day in stored if day.day != day.month]
    if swappable and all(day.day <= 12 for day in stored) and any(len(readings(text)) == 1 for text in texts):
        fault = f"Only some dates are text, so Excel may have swapped day and month in {day_label(swappable[0])}."
        report.problems.add(Problem(fault, "Check them, and enter all as dates.", column=column.heading))


def _note_short_year(column: Column, days: list[Day | None], report: Report) -> None:
    """In 26-03-04 the year may be the first part, so say how it was read."""
    for code, (value, day) in enumerate(zip(column.values, days, strict=True)):
        if day and _SHORT_YEAR.match(as_text(value)):
            fault, remedy = f"{quoted(value)} is read as {day_label(day)}.", "If it is not, write years in full."
            report.notes.add(Problem(fault, remedy, column.first_row(code), column.heading))
            return


def _check_given(column: Column, days: list[Day | None], given: Day | None, report: Report) -> None:
    for code, day in enumerate(days):
        if given is not None and day is not None and day != given:
            fault = f"This row is for {day_label(day)}, but the day was given as {day_label(given)}."
            remedy = "Give no day, so that the file's own days are used, or correct the file."
            report.problems.add(Problem(fault, remedy, column.first_row(code), column.heading))
            return
