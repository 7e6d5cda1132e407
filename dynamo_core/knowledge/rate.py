"""Times to failure and miss distances: an exponential variable whose rate has a Gamma prior.

    x | λ ~ Exponential(λ),    λ ~ Gamma(shape, rate),    x a time, or the square of a distance

Every trial adds its x to `rate`, and every trial that is not censored adds 1 to `shape`. The next x is Lomax:

    P(x > t) = (1 + t / rate)^−shape
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import bdtr, exprel, gammaincinv, log_ndtr, ndtr, ndtri

from dynamo_core.event import Event, Trials, censoring
from dynamo_core.event.outcomes import MissDistance, TimeToFailure
from dynamo_core.event.trials import total, weights_of

from .design import own_noise
from .groups import lone_information
from .protocol import Array, Information, Margins
from .quantiles import NODES, log_gamma, logit_beta, margins_at_nodes

MOST_GROWTH = 200.0  # in ln(rate): a prior worth almost no trials has quantiles past what a float holds


@dataclass(frozen=True)
class RateModel:
    """What the event fixes."""

    event: Event
    name: str
    outcome: MissDistance | TimeToFailure

    @property
    def run_length(self) -> float | None:
        return self.event.limits.run_length if self.outcome.timed else None

    def oe(self, rates: Array) -> Array:
        """(cases, ...) for each λ."""
        bounds, at_least = self._thresholds
        exponents = -np.multiply.outer(bounds, rates)
        exponents[at_least] = np.exp(exponents[at_least])
        exponents[~at_least] = -np.expm1(exponents[~at_least])
        return np.asarray(exponents)

    @cached_property
    def _thresholds(self) -> tuple[Array, Array]:
        cases = self.event.requirements
        bounds = np.array([case.threshold for case in cases]) ** self.outcome.power
        return bounds, np.array([case.at_least is not None for case in cases])


@dataclass(frozen=True)
class RateKnowledge:
    model: RateModel
    observed: float = 0
    """The trials that were not censored: failures, or shots."""
    exposure: float = 0.0
    """The total running time, or the sum of the squared distances."""

    conjugate = True
    effective_draws = np.inf
    draw_width = 1

    @property
    def shape(self) -> float:
        return self.model.outcome.prior.shape + self.observed

    @property
    def rate(self) -> float:
        return self.model.outcome.prior.rate + self.exposure

    @property
    def draw_cost(self) -> float:
        return 2.0 + len(self.model.event.requirements)

    @property
    def expected_run_time(self) -> float:
        if not self.model.outcome.timed:
            return 0.0
        if self.model.run_length is None:
            return self.rate / (self.shape - 1) if self.shape > 1 else math.inf
        span = math.log1p(self.model.run_length / self.rate)
        return float(self.rate * span * exprel((1 - self.shape) * span))

    def update(self, trials: Trials) -> Self:
        weights = weights_of(trials)
        values = weights * trials[self.model.name].to_numpy(dtype=float) ** self.model.outcome.power
        observed = total(weights[censoring(trials, self.model.name) == 0])
        return replace(self, observed=self.observed + observed, exposure=math.fsum([self.exposure, *values.tolist()]))

    def summary(self) -> dict[str, dict[str, Any]]:
        """The MTBF or CEP has a median, since with few failures it has no mean."""
        outcome, levels = self.model.outcome, {"median": 0.5, "low": 0.9, "high": 0.1}
        reading = {key: outcome.reading_at(float(gammaincinv(self.shape, q)) / self.rate) for key, q in levels.items()}
        return {self.model.name: {"shape": self.shape, "rate": self.rate, str(outcome.reading_label).lower(): reading}}

    def predict(self, case: int, count: int, rng: np.random.Generator) -> Array:
        log_beyond = np.log1p(-(np.arange(count) + 0.5) / count)
        return np.asarray(_lomax(self.shape, self.rate, log_beyond) ** (1 / self.model.outcome.power))

    def coefficient_draws(self, outcome: str, count: int, rng: np.random.Generator) -> Array:
        kind = self.model.outcome
        return (math.log(kind.reading_hazard) - self._log_rates(count, rng)[:, None]) / kind.power

    def outcome_draws(self, outcome: str, conditions: pd.DataFrame, count: int, rng: np.random.Generator) -> Array:
        x = np.exp(-self._log_rates(count, rng)) * rng.standard_exponential((len(conditions), count))
        return np.asarray(x ** (1 / self.model.outcome.power))

    def _log_rates(self, count: int, rng: np.random.Generator) -> Array:
        gammas = log_gamma(np.array([self.shape]), rng.standard_normal((1, count)))[0]
        return np.asarray(np.maximum(gammas, -MOST_GROWTH) - math.log(self.rate))

    def futures(self, count: int) -> "RateFutures":
        return RateFutures(self.model, np.full(count, self.shape), np.full(count, self.rate), np.zeros(count))


@dataclass(frozen=True)
class RateFutures:
    """A larger normal always means longer runs, or wider misses."""

    model: RateModel
    shape: Array  # (futures,)
    rate: Array
    run_time: Array

    def __len__(self) -> int:
        return len(self.shape)

    def day_width(self, settings: pd.DataFrame) -> int:
        return 1 if len(settings) == 1 else 2 if self.model.run_length is None else 3

    def after(self, settings: pd.DataFrame, normals: Array, seed: int) -> Self:
        rng = own_noise(self.model.event, np.random.default_rng(seed))
        observed, exposure = self._day(len(settings), normals.astype(float), rng)
        run_time = exposure if self.model.outcome.timed else np.zeros(len(self))
        return replace(self, shape=self.shape + observed, rate=self.rate + exposure, run_time=run_time)

    def _day(self, trials: int, normals: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """What a day adds to shape and to rate."""
        length = self.model.run_length
        if trials == 1:
            x = _lomax(self.shape, self.rate, log_ndtr(-normals[:, 0]))
            return x < (length or np.inf), np.minimum(x, length or np.inf)
        if length is None:
            # The day's total over `rate` is the odds of a Beta(trials, shape) variable.
            count = np.full(len(self), float(trials))
            growth = logit_beta(count, self.shape, normals[:, None])[:, 0]
            return count, self.rate * np.exp(np.minimum(growth, MOST_GROWTH))
        hazard = length * self._rates(-normals[:, :1])[:, 0]
        failures = _binomial_quantile(trials, -np.expm1(-hazard), ndtr(-normals[:, 1]))
        return failures, length * (trials - failures + _failed_share(failures, hazard, normals[:, 2], rng))

    def draw_oe(self, normals: Array) -> Array:
        return self.model.oe(self._rates(normals[..., 0]))

    believed_oe = draw_oe

    def margins(self) -> Margins:
        shapes, which = np.unique(self.shape, return_inverse=True)
        gammas = np.exp(log_gamma(shapes, np.tile(NODES, (len(shapes), 1))))
        return margins_at_nodes(ndtri(self.model.oe(gammas[which] / self.rate[:, None])))

    def information(self, settings: pd.DataFrame) -> Information:
        ending = -np.expm1(-self.shape * np.log1p((self.model.run_length or np.inf) / self.rate))
        return lone_information(len(settings) * ending / self.shape)

    def gradient(self, sway: Array, at: Array | None = None) -> Array:
        signs = np.array([1 if case.at_least is None else -1 for case in self.model.event.requirements])
        return np.asarray((signs @ (sway * self.margins().sd))[:, None])

    def take(self, chosen: Array) -> Self:
        return replace(self, shape=self.shape[chosen], rate=self.rate[chosen], run_time=self.run_time[chosen])

    def joined(self, others: Sequence[Self]) -> Self:
        parts = [(part.shape, part.rate, part.run_time) for part in (self, *others)]
        return type(self)(self.model, *np.concatenate(parts, axis=1))

    def _rates(self, normals: Array) -> Array:
        return np.asarray(np.exp(log_gamma(self.shape, normals)) / self.rate[:, None])


def _lomax(shape: Array | float, rate: Array | float, log_beyond: Array) -> Array:
    """The x that the next trial exceeds with probability exp(`log_beyond`)."""
    return np.asarray(rate * np.expm1(np.minimum(-log_beyond / shape, MOST_GROWTH)))


def _binomial_quantile(trials: int, chance: Array, levels: Array) -> Array:
    low, high = np.zeros(len(chance), dtype=int), np.full(len(chance), trials)
    for _ in range(trials.bit_length()):
        middle = (low + high) // 2
        enough = bdtr(middle, trials, chance) >= levels
        low, high = np.where(enough, low, middle + 1), np.where(enough, middle, high)
    return high


def _failed_share(failures: Array, hazard: Array, lead: Array, rng: np.random.Generator) -> Array:
    """The failed runs' total time, in run lengths. Each has a normal of its own, and `lead` sets those normals' sum."""
    total, to_share = np.zeros(len(failures)), lead * np.sqrt(failures)
    for left in range(int(failures.max(initial=0)), 0, -1):
        at = np.flatnonzero(failures >= left)
        normal = to_share[at] / left + np.sqrt(1 - 1 / left) * rng.standard_normal(len(failures))[at]
        to_share[at] -= normal
        total[at] -= np.log1p(ndtr(normal.clip(-8, 8)) * np.expm1(-hazard[at])) / hazard[at]
    return total
