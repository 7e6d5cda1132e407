"""Patterns left in the scores: by day, by a term that the model lacks, or in their scatter.

The tests are those of least squares. Each first removes the model's own terms and each day's mean, so that a day's
shift cannot pass for anything else. A pattern must be large enough to matter, as well as beyond chance.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from dynamo_core.event import DAY, Trials
from dynamo_core.event.terms import Term, width_of
from dynamo_core.knowledge import Array
from dynamo_core.knowledge.design import code

from .conflict import ALARM, Conflict, Kind
from .fit import Fit, has, matrix
from .ranks import normal_scores

MOST_TRIALS = 5000
MOST_TERMS = 120
WIDEST_TERM = 64
LEAST_FREEDOM = 8
LEAST_SHARE = 0.02


class Explained(NamedTuple):
    chance: float
    """Of explaining so much by luck."""
    share: float

    def stands_out(self, among: int = 1) -> bool:
        return self.chance * among < ALARM and self.share > LEAST_SHARE


@dataclass(frozen=True, eq=False)
class Residuals:
    """A sample of the scores, less all that the terms and the days can explain."""

    fit: Fit

    @cached_property
    def trials(self) -> Trials:
        return self.fit.trials.head(MOST_TRIALS)

    @cached_property
    def all_scores(self) -> Array:
        return normal_scores(self.fit.day_ranks if self.days.any() else self.fit.ranks)

    @property
    def scores(self) -> Array:
        return self.all_scores[:MOST_TRIALS]

    @cached_property
    def days(self) -> Array:
        """With under two trials a day, the days' means would leave nothing to test, so all count as one."""
        days = np.asarray(pd.factorize(self.trials[DAY], use_na_sentinel=False)[0])
        return days if len(days) >= 2 * len(np.unique(days)) else np.zeros_like(days)

    @cached_property
    def values(self) -> Array:
        return self.unexplained(self.scores[:, None])[:, 0]

    @cached_property
    def freedom(self) -> int:
        return len(self.trials) - len(np.unique(self.days)) - int(self._terms.shape[1])

    @cached_property
    def studentised(self) -> Array:
        """With a variance of 1 at any leverage. NaN where a trial is fitted exactly."""
        room = 1 - 1 / np.bincount(self.days)[self.days] - np.square(self._terms).sum(axis=1)
        variance = room * (self.values @ self.values) / self.freedom
        return np.asarray(self.values / np.sqrt(np.where(variance > 1e-12, variance, np.nan)))

    def columns(self, term: Term) -> Array:
        x = np.ones((len(self.trials), 1))
        for name in term:
            factor = self.fit.event.factors[name]
            settings = code(factor, np.asarray(self.trials[name].array))
            block = np.eye(len(factor.levels))[settings] if factor.levels else settings[:, None]
            x = (x[:, :, None] * block[:, None, :]).reshape(len(x), -1)
        return x

    def within_days(self, x: Array) -> Array:
        return np.asarray(x - pd.DataFrame(x).groupby(self.days).transform("mean").to_numpy())

    def unexplained(self, x: Array) -> Array:
        return without(self._terms, self.within_days(x))

    @cached_property
    def _terms(self) -> Array:
        return basis(self.within_days(matrix(self.fit.design, self.trials)))


def day_shifts(residuals: Residuals) -> Iterator[Conflict]:
    """Factors that the terms leave out are allowed for, since days differ in their conditions too."""
    fit = residuals.fit
    if has(fit.outcome, "day_shift"):
        return
    omitted = (residuals.columns((name,)) for name in fit.event.factors if name not in fit.design.factors)
    x = np.hstack([matrix(fit.design, residuals.trials), *omitted])
    terms, within = basis(x), basis(residuals.unexplained(x))
    before, after = without(terms, residuals.scores), without(within, residuals.values)
    freedom = residuals.freedom - within.shape[1]
    spent = len(terms) - terms.shape[1] - freedom
    if _explained(float(before @ before), float(after @ after), spent, freedom).stands_out():
        yield Conflict(Kind.DAY_SHIFTS)


def missing_term(residuals: Residuals) -> Iterator[Conflict]:
    found = {
        term: _gain(residuals.values, basis(residuals.unexplained(residuals.columns(term))), residuals.freedom)
        for term in islice(_candidates(residuals.fit), MOST_TERMS)
    }
    if best := _clearest(found):
        yield Conflict(Kind.MISSING_TERM, best)


def unequal_scatter(residuals: Residuals) -> Iterator[Conflict]:
    """Levene's test, on square roots, which are nearly normal."""
    if residuals.fit.outcome.hit_miss or residuals.fit.outcome.ignores_factors:
        return
    usable = np.isfinite(residuals.studentised)
    if not usable.any():
        return
    sizes, found = np.sqrt(np.abs(residuals.studentised[usable])), dict[Term, Explained]()
    for name in residuals.fit.event.factors:
        x = residuals.columns((name,))[usable]
        found[name,] = _gain(sizes - sizes.mean(), basis(x - x.mean(axis=0)), residuals.freedom - 1)
    if best := _clearest(found):
        yield Conflict(Kind.UNEQUAL_SCATTER, best)


def basis(x: Array) -> Array:
    """Orthonormal columns with the same span. Coded factors are of order 1, so the tolerance is absolute."""
    vectors, sizes, _ = np.linalg.svd(x, full_matrices=False)
    return np.asarray(vectors[:, sizes > 1e-7])


def without(directions: Array, x: Array) -> Array:
    return np.asarray(x - directions @ (directions.T @ x))


def _candidates(fit: Fit) -> Iterator[Term]:
    factors, used = fit.event.factors, fit.design.factors
    terms: list[Term] = [(name,) for name in factors]
    terms += [(name, name) for name, factor in factors.items() if factor.range]
    terms += combinations(used, 2)
    present = {tuple(sorted(term)) for term in fit.design.terms}
    return (t for t in terms if tuple(sorted(t)) not in present and width_of(fit.event, t) <= WIDEST_TERM)


def _clearest(found: dict[Term, Explained]) -> Term | None:
    clear = [term for term, explained in found.items() if explained.stands_out(among=len(found))]
    return min(clear, key=lambda term: (found[term].chance, -found[term].share), default=None)


def _gain(values: Array, directions: Array, freedom: int) -> Explained:
    spent = directions.shape[1]
    return _explained(float(values @ values), np.square(without(directions, values)).sum(), spent, freedom - spent)


def _explained(before: float, after: float, spent: int, freedom: int) -> Explained:
    """The F test of `spent` more parameters, and the share of variance that they remove."""
    if spent < 1 or freedom < LEAST_FREEDOM or before < 1e-12:
        return Explained(1.0, 0.0)
    noise = max(after, 1e-12 * before) / freedom
    ratio = max(before - after, 0) / spent / noise
    return Explained(float(fdtrc(spent, freedom, ratio)), 1 - noise / (before / (freedom + spent)))
