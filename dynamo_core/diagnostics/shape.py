"""Whether the errors have the shape that the model gives them."""

from collections.abc import Iterator

import numpy as np
from scipy.special import betainc, chdtr, ndtr

from dynamo_core.event import censoring
from dynamo_core.knowledge import Array

from .conflict import ALARM, Conflict, Kind
from .fit import has
from .patterns import LEAST_FREEDOM, Residuals

LEAST_SKEW = 0.05
LEAST_KURTOSIS = 0.04
NORMAL_KURTOSIS = 0.1226


def shape(residuals: Residuals) -> Iterator[Conflict]:
    """At most one conflict: a skew brings outliers with it, and outliers bring a skew."""
    outcome, errors = residuals.fit.outcome, residuals.studentised
    errors = np.sort(errors[np.isfinite(errors)])
    if outcome.hit_miss or len(errors) < LEAST_FREEDOM:
        return
    if outcome.ignores_factors:
        yield from _spread(residuals)
        return
    count, (skew, kurtosis) = len(errors), _l_moments(errors)
    # The variances of the two ratios in normal samples.
    skewed = abs(skew) > LEAST_SKEW and 2 * ndtr(-abs(skew) / np.sqrt(0.1866 / count + 0.8 / count**2)) < ALARM
    excess = kurtosis - NORMAL_KURTOSIS
    heavy = excess > LEAST_KURTOSIS and ndtr(-excess / np.sqrt(0.0883 / count + 0.68 / count**2)) < ALARM / 4
    wild = (heavy or _has_wild_trial(residuals)) and not has(outcome, "tails")
    if skewed and (not wild or _bulk_leans(errors, skew)):
        yield Conflict(Kind.RIGHT_SKEW if skew > 0 else Kind.LEFT_SKEW)
    elif wild:
        yield Conflict(Kind.OUTLIERS, size=skew if skewed else 0.0)


def _spread(residuals: Residuals) -> Iterator[Conflict]:
    """A model with one parameter ties the scatter to the level, so the scores' variance is a test of it."""
    squares = float(residuals.values @ residuals.values)
    below, ratio = chdtr(residuals.freedom, squares), squares / residuals.freedom
    if 2 * min(below, 1 - below) < ALARM and not 0.8 < ratio < 1.25:
        yield Conflict(Kind.SPREAD, size=ratio - 1)
    elif _has_wild_trial(residuals):
        yield Conflict(Kind.OUTLIERS)


def _has_wild_trial(residuals: Residuals) -> bool:
    """Grubbs's test. It takes in the trials beyond the sample too, since one is enough to mislead."""
    scores, freedom = residuals.all_scores, residuals.freedom
    rest = (scores[len(residuals.trials) :] - scores.mean()) / scores.std()
    # A censored trial's random rank is no evidence, unless its bound is itself far out.
    fit = residuals.fit
    telling = (censoring(fit.trials, fit.name) == 0) | (fit.surprise < ALARM)
    wildest = np.square(np.nan_to_num(np.concatenate([residuals.studentised, rest])))[telling].max(initial=0)
    return bool(len(scores) * betainc((freedom - 1) / 2, 0.5, max(1 - wildest / freedom, 0)) < ALARM)


def _l_moments(ordered: Array) -> tuple[float, float]:
    """Hosking's L-skewness and L-kurtosis."""
    count, below = len(ordered), np.arange(len(ordered))
    weights = np.cumprod([np.ones(count), *((below - k) / (count - 1 - k) for k in range(3))], axis=0)
    b0, b1, b2, b3 = weights @ ordered / count
    scale = 2 * b1 - b0
    return (6 * b2 - 6 * b1 + b0) / scale, (20 * b3 - 30 * b2 + 12 * b1 - b0) / scale


def _bulk_leans(errors: Array, skew: float) -> bool:
    """Whether the middle 80% leans the same way, by more than its own noise."""
    low, middle, high = np.quantile(errors, [0.1, 0.5, 0.9])
    return bool(np.sign(skew) * (high + low - 2 * middle) > (high - low) / np.sqrt(len(errors)))
