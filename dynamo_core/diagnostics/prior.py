"""Whether the prior could have produced these trials: their level, each term's effect, and their scatter.

Box's check: the same summaries are taken of the trials and of many tests simulated from the prior alone.
"""

from collections.abc import Iterator

import numpy as np

from dynamo_core.event.terms import width_of
from dynamo_core.knowledge import Array, Knowledge

from .conflict import ALARM, Conflict, Kind
from .fit import Fit, conditions_of, has, linear, matrix
from .patterns import LEAST_FREEDOM, basis, without

MOST_TRIALS = 400
DRAWS = 4000
EACH = ALARM / 2


def prior_conflict(fit: Fit, prior: Knowledge, rng: np.random.Generator) -> Iterator[Conflict]:
    rows, outcome = fit.trials.head(MOST_TRIALS), fit.outcome
    draws = prior.outcome_draws(fit.name, conditions_of(fit.event, rows), DRAWS, rng)
    tests = np.column_stack([fit.completed[: len(rows)], draws])  # the real one first
    x = matrix(fit.design, rows)
    tests = tests if outcome.ignores_factors else linear(outcome, tests)
    if side := _side(tests.mean(axis=0)):
        yield Conflict(Kind.PRIOR_LEVEL, size=side)
    if outcome.ignores_factors:
        return
    yield from _effect(fit, x, tests)
    terms = basis(x)
    if not outcome.hit_miss and len(rows) - terms.shape[1] >= LEAST_FREEDOM:
        scatter = np.abs(without(terms, tests)).mean(axis=0)
        # Simulated tests are of one day, so they lack the scatter between days.
        if (side := _side(scatter)) and not (side > 0 and has(outcome, "day_shift")):
            yield Conflict(Kind.PRIOR_SCATTER, size=side)


def _effect(fit: Fit, x: Array, tests: Array) -> Iterator[Conflict]:
    """The column of x whose slope is furthest from the prior's, against the furthest of each simulated test."""
    varied = np.flatnonzero(np.ptp(x, axis=0) > 1e-9)
    if not len(varied):
        return
    slopes = (x - x.mean(axis=0))[:, varied].T @ tests
    offsets = np.abs(slopes - np.median(slopes, axis=1, keepdims=True))
    distances = offsets / np.maximum(np.quantile(offsets, 0.9, axis=1, keepdims=True), 1e-9)
    furthest = distances.max(axis=0)
    if np.mean(furthest >= furthest[0] * (1 - 1e-9)) < EACH:
        owners = [term for term in fit.design.terms for _ in range(width_of(fit.event, term))]
        yield Conflict(Kind.PRIOR_EFFECT, owners[varied[distances[:, 0].argmax()]])


def _side(summaries: Array) -> int:
    """+1 where the first is higher than chance allows, −1 where it is lower."""
    return int(2 * np.mean(summaries >= summaries[0]) < EACH) - int(2 * np.mean(summaries <= summaries[0]) < EACH)
