"""Where trials fall among the model's predictions.

A trial's *rank* is the share of predicted trials that fall below it, and its *score* is Φ⁻¹(rank). Where the model is
right the scores are about standard normal, whatever the model. A hit, a miss or a censored value covers a span of
ranks, and takes one of them at random (Dunn and Smyth's randomised quantile residuals).
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from dynamo_core.knowledge import Array

ROUNDS = 12


class Ranked(NamedTuple):
    ranks: Array
    surprise: Array
    offsets: Array
    """From the centres. For a censored value, the one that has its rank."""


def ranked(offsets: Array, sides: Array, errors: Array, rng: np.random.Generator) -> Ranked:
    """Among sorted draws of the errors."""
    low, high = rank_span((np.searchsorted(errors, offsets) + 0.5) / (len(errors) + 1), sides)
    ranks = rng.uniform(low, high)
    guesses = sides * np.maximum(sides * errors[(ranks * len(errors)).astype(int)], sides * offsets)
    return Ranked(ranks, np.minimum(2 * np.minimum(high, 1 - low), 1), np.where(sides, guesses, offsets))


def ranked_within_days(offsets: Array, sides: Array, draws: Array, days: Array, rng: np.random.Generator) -> Ranked:
    """Each column of `draws` is one day. A day's shift and its censored values are guessed from each other, in turn."""
    errors, completed = np.sort(draws - np.median(draws, axis=0), axis=None), offsets
    for _ in range(ROUNDS if sides.any() else 1):
        shifts = pd.Series(completed).groupby(days).transform("median").to_numpy()
        found = ranked(offsets - shifts, sides, errors, rng)
        completed = found.offsets + shifts
    return found._replace(offsets=completed)


def rank_span(below: Array, sides: Array) -> tuple[Array, Array]:
    """The ranks that each value could have: one, unless it is censored."""
    return np.where(sides < 0, 0, below), np.where(sides > 0, 1, below)


def normal_scores(ranks: Array) -> Array:
    return np.asarray(ndtri(ranks.clip(1e-7, 1 - 1e-7)))
