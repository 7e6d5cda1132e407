"""Numbers as a test director reads them."""

import math
from datetime import UTC, datetime

from dynamo_core import wording
from dynamo_core.wording import counted as counted

_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "$": "$", "€": "€", "£": "£"}
_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))


def number(value: float, digits: int = 3) -> str:
    """A vague prior's MTBF or CEP can be beyond what a float holds."""
    return wording.number(value, digits).replace("inf", "∞")


def currency_prefix(currency: str) -> str:
    return _SYMBOLS.get(currency.upper(), f"{currency} ")


def money(amount: float, currency: str, *, signed: bool = False, digits: int = 3) -> str:
    """$1.2M, −$444k, $0.0123."""
    size = float(f"{abs(amount):.{digits}g}")
    scale, suffix = next(((scale, suffix) for scale, suffix in _SUFFIXES if size >= scale), (1.0, ""))
    sign = "−" if amount < 0 and size else "+" if signed and size else ""
    return f"{sign}{currency_prefix(currency)}{number(size / scale, digits)}{suffix}"


def percent(share: float, decimals: int = 0) -> str:
    """A belief is never shown as certain."""
    least = 10.0**-decimals
    if 100 * share > 100 - least / 2:
        return f">{100 - least:.{decimals}f}%"
    return f"<{least:.{decimals}f}%" if 100 * share < least / 2 else f"{100 * share:.{decimals}f}%"


def stated_percent(share: float) -> str:
    """A requirement, with the digits that it was given."""
    return f"{100 * share:.4g}%"


def listed(names: list[str]) -> str:
    if any("," in name for name in names):
        return "; ".join(names)
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def cell(value: object) -> str:
    """A trial's value as it was given."""
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.15g}"
    return "" if value is None else str(value)


def moment(time: datetime) -> str:
    """In UTC, so that everyone on a shared server reads the same record."""
    time = time.astimezone(UTC)
    return f"{time.day} {time:%b %Y, %H:%M} UTC"
