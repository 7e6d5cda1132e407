"""Names as people type them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

DAY = "day"
TRIAL = "trial"
BUILD = "build"
INTERCEPT = "intercept"


def fold(name: str) -> str:
    """The form in which two spellings of a column or level agree: letter case, spaces and underscores aside."""
    return re.sub(r"[\s_\u200b\ufeff]+", "", unicodedata.normalize("NFKC", name)).casefold()


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is probably a typo of."""
    folded = {fold(other): other for other in known}
    close = difflib.get_close_matches(fold(name), folded, n=1)
    return folded[close[0]] if close else None


def hint(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    names = list(known)
    if close := nearest(name, names):
        return f"Did you mean '{close}'?"
    if not names:
        return "There are none to choose from."
    return f"Choose from: {', '.join(names[:20])}{', …' if len(names) > 20 else ''}."
