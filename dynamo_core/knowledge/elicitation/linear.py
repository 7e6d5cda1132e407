"""The prior of a regression or a logistic model. Places and spreads are on the scale of x·c."""

import math
from functools import cache, reduce
from typing import Any, TypeAlias

import numpy as np
import scipy
from scipy.special import expit, gammaincinv, iti0k0, logit, ndtri, stdtrit

from dynamo_core.event import Event
from dynamo_core.event.names import INTERCEPT
from dynamo_core.event.outcomes import Logistic, Regression
from dynamo_core.event.terms import Term, coefficients_of, terms_of
from dynamo_core.knowledge.protocol import Array

Keys: TypeAlias = dict[str, Any]
"""The keys of an outcome's table that an answer changes."""

UPPER = 0.9
LEAST_OWN_DOUBT = 0.01  # the intercept's share of the variance of the typical result


def rounded(value: float, digits: int = 6) -> float:
    return float(f"{value:.{digits}g}")


@cache
def _day_quantile() -> float:
    """A day's shift is `day_shift` times a product of two standard normals, whose density is K₀/π."""
    return float(scipy.optimize.brentq(lambda x: 2 / math.pi * iti0k0(x)[1] - (2 * UPPER - 1), 0.1, 5))


class LinearPrior:
    def __init__(self, event: Event, name: str) -> None:
        outcome = event.outcomes[name]
        assert isinstance(outcome, Regression | Logistic)
        self.event, self.outcome = event, outcome
        self.terms, self.coefficients = terms_of(event, name), coefficients_of(event, name)
        self.means = np.array([c.prior_mean(outcome.prior) for c in self.coefficients])
        self.sds = np.array([c.prior_sd(outcome.prior) for c in self.coefficients], dtype=float)
        self.regression = outcome if isinstance(outcome, Regression) else None
        # With σ unknown, each coefficient is Student-t with scale `sd`, whatever `sigma` is.
        self.quantile = float(stdtrit(self.regression.prior.sigma_weight, UPPER) if self.regression else ndtri(UPPER))

    def real(self, place: float) -> float:
        if self.outcome.hit_miss:
            return float(expit(place))
        return math.exp(min(place, 700)) if self.outcome.positive else place

    def place(self, real: float) -> float:
        return float(logit(real)) if self.outcome.hit_miss else math.log(real) if self.outcome.positive else real

    def typical(self, factor: str = "", level: int = 0) -> float:
        """With numbers at mid-range and levels averaged, but for one factor at a level or at the top of its range."""
        return float(self._x(factor, level) @ self.means)

    def with_typical(self, place: float, factor: str = "", level: int = 0) -> Keys:
        levels = self.event.factors[factor].levels if factor else ()
        name = f"{factor}[{levels[level]}]" if levels else factor or INTERCEPT
        mean = self.outcome.prior.mean.get(name, 0.0) + place - self.typical(factor, level)
        return self._prior(mean=self.outcome.prior.mean | {name: rounded(mean, 12)})

    @property
    def doubt(self) -> float:
        """How far off the typical result could be. Levels have no baseline, so doubt of their mean is part of it."""
        return self.quantile * float(np.linalg.norm(self._x() * self.sds))

    @property
    def least_doubt(self) -> float:
        return self.quantile * math.sqrt(self._from_levels(self.sds) / (1 - LEAST_OWN_DOUBT))

    def with_doubt(self, doubt: float) -> Keys:
        return self._prior(sd=self.outcome.prior.sd | {INTERCEPT: self._intercept_sd(doubt, self.sds)})

    def effect(self, term: Term) -> float:
        """How far the term's contrast could be from what is expected: level against level, or end against end."""
        return self.quantile * self._contrast(term) * math.sqrt(np.square(self.sds[self._of(term)]).mean())

    def with_effect(self, term: Term, effect: float) -> Keys:
        """The doubt about the typical result stays as it is, unless levels that differ so much force it wider."""
        own, sd = self._of(term), rounded(effect / self.quantile / self._contrast(term))
        singled = {c.name for c, mine in zip(self.coefficients, own, strict=True) if mine and c.name != c.term}
        kept = {key: value for key, value in self.outcome.prior.sd.items() if key not in singled} | {":".join(term): sd}
        if self._x()[own].any():
            kept[INTERCEPT] = self._intercept_sd(self.doubt, np.where(own, sd, self.sds))
        return self._prior(sd=kept)

    def tuned(self) -> list[str]:
        """The terms with more to them than the questions ask: unequal doubts, or an expected product."""
        return [
            ":".join(term)
            for term in self.terms[1:]
            if np.ptp(self.sds[own := self._of(term)]) > 0 or (len(term) > 1 and self.means[own].any())
        ]

    @property
    def scatter(self) -> float:
        """How far trials in the same conditions stray, if σ is as guessed."""
        assert self.regression
        return self._error_quantile * self.regression.prior.sigma

    def with_scatter(self, scatter: float) -> Keys:
        return self._prior(sigma=rounded(scatter / self._error_quantile))

    @property
    def scatter_interval(self) -> tuple[float, float]:
        assert self.regression
        shape = self.regression.prior.sigma_weight / 2
        low, high = (math.sqrt(shape / max(gammaincinv(shape, level), 1e-300)) for level in (UPPER, 1 - UPPER))
        return self.scatter * low, self.scatter * high

    def with_scatter_weight(self, weight: float) -> Keys:
        """The weight is also the coefficients' degrees of freedom, so their scales move to keep their intervals."""
        ratio = self.quantile / float(stdtrit(weight, UPPER))
        sd = {key: rounded(value * ratio) for key, value in self.outcome.prior.sd.items()}
        return self._prior(sigma_weight=weight, sd=sd)

    @property
    def day_spread(self) -> float:
        return (self.outcome.day_shift or 0.0) * _day_quantile()

    def with_day_spread(self, spread: float) -> Keys:
        return {"day_shift": rounded(spread / _day_quantile())}

    @property
    def worth(self) -> float:
        """How many trials would pin the typical result down as well, day effects aside."""
        variance = (self.doubt / self.quantile) ** 2
        if self.regression:
            return self.regression.prior.sigma**2 / variance
        chance = self.real(self.typical())
        return 1 / max(variance * chance * (1 - chance), 1e-300)

    def on_other_scale(self) -> Keys:
        """Normal for lognormal or the reverse, agreeing to first order about the typical result, which is positive."""
        assert self.regression
        typical, prior = self.real(self.typical()), self.regression.prior
        slope, place = (typical, typical) if self.outcome.positive else (1 / typical, math.log(typical))
        mean = {key: rounded(value * slope) for key, value in prior.mean.items()}
        mean[INTERCEPT] = rounded(place - slope * (self.typical() - self.means[0]), 12)
        sd = {key: rounded(value * slope) for key, value in prior.sd.items()}
        days = {"day_shift": rounded(self.outcome.day_shift * slope)} if self.outcome.day_shift else {}
        return self._prior(mean=mean, sd=sd, sigma=rounded(prior.sigma * slope)) | days

    @property
    def _error_quantile(self) -> float:
        tails = self.regression and self.regression.tails
        return float(stdtrit(tails, UPPER) if tails else ndtri(UPPER))

    def _x(self, factor: str = "", level: int = 0) -> Array:
        def block(name: str) -> Array:
            if count := len(self.event.factors[name].levels):
                return np.eye(count)[level] if name == factor else np.full(count, 1 / count)
            return np.array([float(name == factor)])

        one: Array = np.ones(1)
        return np.concatenate([reduce(np.kron, map(block, term), one) for term in self.terms])

    def _of(self, term: Term) -> Array:
        return np.array([c.term == ":".join(term) for c in self.coefficients])

    def _contrast(self, term: Term) -> float:
        """Two levels differ by two coefficients, the ends of a range by twice one, and a square's middle by one."""
        sizes = (math.sqrt(2) if self.event.factors[name].levels else 1 + term.count(name) % 2 for name in set(term))
        return math.prod(sizes)

    def _from_levels(self, sds: Array) -> float:
        return float(np.square(self._x() * sds)[1:].sum())

    def _intercept_sd(self, doubt: float, sds: Array) -> float:
        others = self._from_levels(sds)
        least = others * LEAST_OWN_DOUBT / (1 - LEAST_OWN_DOUBT)
        return rounded(math.sqrt(max((doubt / self.quantile) ** 2 - others, least)))

    def _prior(self, **keys: Any) -> Keys:
        return {"prior": self.outcome.prior.model_dump(exclude_unset=True) | keys}
