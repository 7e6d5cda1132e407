"""Numbers and lists as people type them into a form. What could be read in two ways is refused."""

import csv
import math
import re
from collections.abc import Iterable
from decimal import Decimal

from dynamo_core.errors import DynamoError
from dynamo_core.event.table import LARGEST
from dynamo_core.figures.formats import currency_prefix
from dynamo_core.intake.cells.decimals import MINUS_SIGNS, both_ways
from dynamo_core.intake.tables.sheet import quoted

_POWERS = {"k": 3, "thousand": 3, "m": 6, "million": 6, "b": 9, "bn": 9, "billion": 9, "t": 12}
_SCALED = re.compile(r"(.*?)\s*([a-z]*)", re.DOTALL)
_LONGEST = 60


def read_number(text: str) -> float:
    """A point marks decimals, and so does a comma unless it parts thousands. No letters: 40m may be metres."""
    if not (text := text.strip()):
        raise DynamoError("Enter a number.")
    point, comma = both_ways(text) if len(text) <= _LONGEST else (math.nan, math.nan)
    value = comma if math.isnan(point) else point
    if not math.isfinite(value):
        raise DynamoError(f"{quoted(text)} is not a number. Write one like 2500 or 0.75, with no unit.")
    if value and not 1 / LARGEST <= abs(value) <= LARGEST:
        raise DynamoError(f"Its size must be from {1 / LARGEST:g} to {LARGEST:g}. Use another unit.")
    if abs(point) < abs(comma) and text.endswith("0"):
        raise _two_ways(text, point, comma)
    return tidy(value)


def read_money(text: str, currency: str) -> float:
    """Also 1.2M, 40k, −$3 million and (3M)."""
    bare = text.translate(MINUS_SIGNS).casefold()
    for mark in (currency, currency_prefix(currency).strip()):
        bare = re.sub(rf"(?<![a-z]){re.escape(mark.casefold())}(?![a-z])\s*", "", bare)
    bare = bare.strip()
    bare = f"-{bare[1:-1].strip()}" if bare[:1] + bare[-1:] == "()" else re.sub(r"^-\s+", "-", bare)
    digits, suffix = _SCALED.fullmatch(bare[:_LONGEST]).groups()  # type: ignore[union-attr]
    point, comma = both_ways(digits)
    if (suffix and suffix not in _POWERS) or len(bare) > _LONGEST or not any(map(math.isfinite, (point, comma))):
        raise DynamoError(f"Enter a sum in {currency}, like 20,000 or 1.2M or -500k.")
    if abs(point) > abs(comma) if suffix else abs(point) < abs(comma):
        raise _two_ways(digits, point, comma)
    value = comma if math.isnan(point) else point
    return tidy(float(Decimal(repr(value)).scaleb(_POWERS.get(suffix, 0))))


def read_share(text: str) -> float:
    """80%, 80 and 0.8 are the same."""
    if not text.strip():
        raise DynamoError("Enter a percentage, like 80%.")
    marked = text.strip().endswith("%")
    value = read_number(text.strip().removesuffix("%"))
    if value == 1 and not marked:
        raise DynamoError("That could be 1% or 100%. Add the % sign.")
    share = float(Decimal(repr(value)).scaleb(-2)) if marked or value > 1 else value
    if not 0 < share < 1:
        raise DynamoError("It must be above 0% and below 100%: no test can show certainty.")
    return share


def read_count(text: str) -> int:
    if not isinstance(value := read_number(text), int) or value < 1:
        raise DynamoError("Enter a whole number, 1 or more.")
    return value


def read_positive(text: str) -> float:
    if (value := read_number(text.strip().removeprefix("±"))) <= 0:
        raise DynamoError("It must be above zero.")
    return value


def read_multiple(text: str) -> float:
    if text.strip().endswith("%"):
        raise DynamoError("Give a factor: 1.2 means up to 20% more, and 2 means from half to double.")
    if (value := read_number(text.strip().strip("x×"))) <= 1:
        raise DynamoError("A factor is above 1: 1.2 means up to 20% more, and 2 means from half to double.")
    return value


def read_list(text: str) -> list[str]:
    """Names between commas. One that holds a comma goes in quotation marks."""
    try:
        cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    except csv.Error:
        raise DynamoError("That is too long to be a list of names.") from None
    return [cell.strip() for cell in cells if cell.strip()]


def list_text(names: Iterable[str]) -> str:
    return ", ".join('"' + name.replace('"', '""') + '"' if {*name} & {*',"'} else name for name in names)


def number_text(value: float | None) -> str:
    return "" if value is None else f"{value:,.15g}" if abs(value) >= 10_000 else f"{value:.15g}"


def money_text(value: float) -> str:
    return f"{value:,.15g}"


def share_text(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.12g}%"


def tidy(value: float) -> float:
    """A whole number is written as one."""
    return int(value) if float(value).is_integer() and abs(value) < 1e15 else value


def _two_ways(text: str, point: float, comma: float) -> DynamoError:
    return DynamoError(f"{quoted(text)} could be {point:.15g} or {comma:.15g}. Write it as one of those.")
