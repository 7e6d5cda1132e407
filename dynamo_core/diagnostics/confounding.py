"""Factors that the trials cannot tell apart, from each other or from the day."""

from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np

from dynamo_core.knowledge import Array

from .conflict import Conflict, Kind
from .patterns import MOST_TERMS, Residuals, basis

ENTANGLED = 0.9
"""The share of some contrast's variance that the other explains."""
LEAST_SPARE = 10
"""Trials beyond the columns compared. With fewer, any design looks entangled."""


def confounding(residuals: Residuals) -> Iterator[Conflict]:
    count, days = len(residuals.trials), len(np.unique(residuals.days))
    blocks = {name: _contrasts(residuals.columns((name,))) for name in residuals.fit.design.factors}
    varied = {name: x for name, x in blocks.items() if x.shape[1]}
    judged = {name: x for name, x in varied.items() if count >= 2 * (days + x.shape[1]) + LEAST_SPARE}
    if by_day := tuple(name for name, x in judged.items() if _overlap(x - residuals.within_days(x)) > ENTANGLED):
        yield Conflict(Kind.CONFOUNDED_WITH_DAY, by_day)
    for (first, x), (second, y) in islice(combinations(varied.items(), 2), 10 * MOST_TERMS):
        if count >= 2 * (x.shape[1] + y.shape[1]) + LEAST_SPARE and _overlap(x.T @ y) > ENTANGLED:
            yield Conflict(Kind.CONFOUNDED, (first, second))


def _contrasts(x: Array) -> Array:
    return basis(x - x.mean(axis=0))


def _overlap(projection: Array) -> float:
    """The largest squared canonical correlation."""
    return float(np.linalg.norm(projection, 2) ** 2)
