"""A day as people write it: a number, or a date in one of the usual spellings."""

import re
import unicodedata
from datetime import date

from dynamo_core.errors import DynamoError
from dynamo_core.event import Day, day_label
from dynamo_core.intake.tables.sheet import Cell, as_text, quoted

DMY, MDY = "dmy", "mdy"
ORDERS = {DMY: "day first", MDY: "month first"}
HOW_TO_WRITE = "Write a day number such as 3, or a date such as 2026-03-25."

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:cut]: month for month, name in enumerate(_NAMES.split(), start=1) for cut in (3, 4, None)}
_NUMBER = re.compile(r"(?:(?:test day|day|d)[ _#-]*)?([0-9]{1,4})(?:[.,]0{1,2})?")
_EXPONENT = re.compile(r"[0-9](?:\.[0-9]*)?e\+?0*[0-3]")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_TIME = re.compile(
    r"(?:t|,? (?:at )?)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)? ?(?:z|utc|gmt)?(?:[+-][\d:]+)?$"
)


def readings(cell: Cell) -> dict[str, Day]:
    """The day that a cell gives under each order of day and month that makes sense of it."""
    text = " ".join(unicodedata.normalize("NFKC", as_text(cell)[:80]).casefold().replace("–", "-").split())
    if number := _NUMBER.fullmatch(text):
        return dict.fromkeys(ORDERS, int(number[1]))
    if _EXPONENT.fullmatch(text):
        return readings(float(text))
    return {order: day for order, parts in _candidates(_parts(text)).items() if (day := _date(*parts))}


def is_ambiguous(found: dict[str, Day]) -> bool:
    return len(set(found.values())) > 1


def either(found: dict[str, Day]) -> str:
    return " or ".join(map(day_label, found.values()))


def parse_day(text: str, dates: str | None = None) -> Day:
    """The day that a user typed. `dates` is `dmy` or `mdy`, for a date that can be read either way."""
    found = readings(text)
    if not found:
        raise DynamoError(f"{quoted(text)} is not a day. {HOW_TO_WRITE}")
    if dates in found:
        return found[dates]
    if is_ambiguous(found):
        raise DynamoError(f"{quoted(text)} could be {either(found)}. Write it as {found[DMY]} or {found[MDY]}.")
    return next(iter(found.values()))


def _parts(text: str) -> list[str]:
    text = _TIME.sub("", _WEEKDAY.sub("", text))
    if re.fullmatch(r"(?:19|20)[0-9]{6}", text):
        return [text[:4], text[4:6], text[6:]]
    text = re.sub(r"(?<=[0-9])(?:st|nd|rd|th)\b(?: of)?", "", text)
    return re.findall(r"[0-9]+|[a-z]+", text) if re.fullmatch(r"[0-9a-z][-/., 0-9a-z]*", text) else []


def _candidates(parts: list[str]) -> dict[str, tuple[str, str, str]]:
    """Year, month and day under each order."""
    if len(parts) != 3:
        return {}
    first, second, third = parts
    if first in _MONTHS:
        return dict.fromkeys(ORDERS, (third, first, second))
    if len(first) == 4:
        return dict.fromkeys(ORDERS, (first, second, third))
    if second in _MONTHS:
        return dict.fromkeys(ORDERS, (third, second, first))
    return {DMY: (third, second, first), MDY: (third, first, second)}


def _date(year: str, month: str, day: str) -> date | None:
    try:
        # Two-digit years turn over where strptime's do.
        century = 0 if len(year) != 2 else 2000 if int(year) < 69 else 1900
        found = date(century + int(year), _MONTHS.get(month) or int(month), int(day))
    except (ValueError, OverflowError):
        return None
    # A spreadsheet shows a small number formatted as a date as one in 1900.
    return found if 1910 <= found.year <= 2200 else None
