"""Numbers in words, which every layer needs."""

import math


def number(value: float, digits: int = 3) -> str:
    """To some significant digits, with an exponent only where zeros would be hard to count."""
    if not value or not 1e-6 <= abs(value) < 1e9:
        return f"{value:.{digits}g}".replace("-", "−")
    text = f"{value:,.{max(digits - 1 - math.floor(math.log10(abs(value))), 0)}f}"
    return (text.rstrip("0").rstrip(".") if "." in text else text).replace("-", "−")


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"
