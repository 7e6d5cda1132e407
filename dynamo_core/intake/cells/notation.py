"""How hits, misses and censored values are written in a cell, in both directions."""

import re
from math import isnan, nan

from dynamo_core.event import Outcome
from dynamo_core.event.names import fold
from dynamo_core.intake.tables.sheet import Cell, as_text

from .decimals import both_ways

HIT_MISS_WORDS = {
    **dict.fromkeys(("hit", "pass", "yes", "true"), 1.0),
    **dict.fromkeys(("miss", "fail", "no", "false"), 0.0),
}

_BOUND = re.compile(r"(?:(?P<above>[>＞]=?|≥)|[<＜]=?|≤)\s*(?P<number>.+)", re.DOTALL)


def hit_or_miss(cell: Cell) -> float:
    """1.0 for a hit, 0.0 for a miss, and NaN for anything else."""
    if isinstance(cell, str) and (word := fold(cell)) in HIT_MISS_WORDS:
        return HIT_MISS_WORDS[word]
    numbers = {number for number in both_ways(cell) if not isnan(number)}
    return 1.0 if numbers == {1} else 0.0 if numbers == {0} else nan


def split_bound(cell: Cell) -> tuple[float, Cell]:
    """A cell's censoring, as in `Trials`, and its number as written. `400+` is the life tables' way to write `>400`."""
    if not isinstance(cell, str):
        return 0.0, cell
    if bound := _BOUND.fullmatch(cell):
        return 1.0 if bound["above"] else -1.0, bound["number"]
    return (1.0, cell[:-1].rstrip()) if cell.endswith("+") and len(cell) > 1 else (0.0, cell)


def written(outcome: Outcome, value: float, side: float = 0.0) -> Cell:
    """A trial's result as a person would write it. A plain measurement stays a number."""
    if isnan(value):
        return value
    if outcome.hit_miss:
        return "hit" if value else "miss"
    return f"{'>' if side > 0 else '<'}{as_text(value)}" if side else value
