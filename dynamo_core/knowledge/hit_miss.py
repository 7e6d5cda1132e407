"""Hit/miss trials with one chance of a hit: the paper's Beta-Bernoulli model (section II).

    p ~ Beta(a, b),    and after h hits and m misses,    p ~ Beta(a + h, b + m)

The hits among n further trials are beta-binomial.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import betaincinv, expit, ndtr, ndtri

from dynamo_core.event import Trials
from dynamo_core.event.outcomes import HitMissPrior
from dynamo_core.event.trials import total, weights_of

from .groups import lone_information
from .protocol import Array, Information, Margins
from .quantiles import NODES, logit_beta, margins_at_nodes

PIECE = 2**20  # numbers in memory at a time


@dataclass(frozen=True)
class HitMissKnowledge:
    outcome: str
    prior: HitMissPrior
    cases: int
    hits: float = 0
    misses: float = 0

    conjugate = True
    effective_draws = np.inf
    draw_width = 2
    expected_run_time = 0.0

    @property
    def a(self) -> float:
        return self.prior.a + self.hits

    @property
    def b(self) -> float:
        return self.prior.b + self.misses

    @property
    def draw_cost(self) -> float:
        return 3.0 + self.cases

    def update(self, trials: Trials) -> Self:
        hit, weights = trials[self.outcome].to_numpy(dtype=float) != 0, weights_of(trials)
        return replace(self, hits=self.hits + total(weights[hit]), misses=self.misses + total(weights[~hit]))

    def summary(self) -> dict[str, dict[str, Any]]:
        belief = {"a": self.a, "b": self.b, "mean": self.a / (self.a + self.b)}
        return {self.outcome: belief | {"hits": self.hits, "misses": self.misses}}

    def predict(self, case: int, count: int, rng: np.random.Generator) -> Array:
        return ((np.arange(count) + 0.5) / count > self.b / (self.a + self.b)).astype(float)

    def coefficient_draws(self, outcome: str, count: int, rng: np.random.Generator) -> Array:
        return logit_beta(np.array([self.a]), np.array([self.b]), rng.standard_normal((1, count, 2))).T

    def outcome_draws(self, outcome: str, conditions: pd.DataFrame, count: int, rng: np.random.Generator) -> Array:
        return (rng.random((len(conditions), count)) < rng.beta(self.a, self.b, count)).astype(float)

    def futures(self, count: int) -> "HitMissFutures":
        # Futures count in whole trials, so what discounting leaves over goes into their prior.
        prior = self.prior.model_copy(update={"a": self.prior.a + self.hits % 1, "b": self.prior.b + self.misses % 1})
        return HitMissFutures(prior, self.cases, np.full(count, int(self.hits)), np.full(count, int(self.misses)))


@dataclass(frozen=True)
class HitMissFutures:
    prior: HitMissPrior
    cases: int
    hits: Array  # (futures,)
    misses: Array

    @property
    def a(self) -> Array:
        return self.prior.a + self.hits

    @property
    def b(self) -> Array:
        return self.prior.b + self.misses

    @property
    def run_time(self) -> Array:
        return np.zeros(len(self))

    def __len__(self) -> int:
        return len(self.hits)

    def day_width(self, settings: pd.DataFrame) -> int:
        return 1

    def after(self, settings: pd.DataFrame, normals: Array, seed: int) -> Self:
        trials, levels = len(settings), ndtr(normals[:, 0].astype(float))
        a, b, state = self._states()
        hits, step = np.empty(len(self), dtype=int), max(PIECE // (trials + 1), 1)
        for start in range(0, len(a), step):
            at = (start <= state) & (state < start + step)
            below = _beta_binomial_cdf(trials, a[start : start + step], b[start : start + step])
            hits[at] = _quantiles(below, state[at] - start, levels[at])
        return replace(self, hits=self.hits + hits, misses=self.misses + trials - hits)

    def draw_oe(self, normals: Array) -> Array:
        return np.repeat(expit(logit_beta(self.a, self.b, normals))[None], self.cases, axis=0)

    believed_oe = draw_oe

    def margins(self) -> Margins:
        a, b, state = self._states()
        mean, sd = margins_at_nodes(ndtri(betaincinv(a[:, None], b[:, None], ndtr(NODES))))
        return Margins(np.tile(mean[state], (self.cases, 1)), np.tile(sd[state], (self.cases, 1)))

    def information(self, settings: pd.DataFrame) -> Information:
        return lone_information(len(settings) / (self.a + self.b))

    def gradient(self, sway: Array, at: Array | None = None) -> Array:
        return np.asarray((sway * self.margins().sd).sum(axis=0)[:, None])

    def take(self, chosen: Array) -> Self:
        return replace(self, hits=self.hits[chosen], misses=self.misses[chosen])

    def joined(self, others: Sequence[Self]) -> Self:
        hits, misses = np.concatenate([(part.hits, part.misses) for part in (self, *others)], axis=1)
        return replace(self, hits=hits, misses=misses)

    def _states(self) -> tuple[Array, Array, Array]:
        """The distinct a and b, and which pair each future has."""
        base = self.misses.max(initial=0) + 1
        codes, state = np.unique(self.hits * base + self.misses, return_inverse=True)
        return self.prior.a + codes // base, self.prior.b + codes % base, state


def _beta_binomial_cdf(trials: int, a: Array, b: Array) -> Array:
    """(states, trials + 1): the chance of at most each number of hits, from the ratios of neighbouring chances."""
    hits = np.arange(trials)
    steps = np.log((trials - hits) / (hits + 1) * (a[:, None] + hits) / (b[:, None] + (trials - hits - 1)))
    logs = np.column_stack([np.zeros(len(a)), steps.cumsum(axis=1)])
    below = np.exp(logs - logs.max(axis=1, keepdims=True)).cumsum(axis=1)
    return np.asarray(below / below[:, -1:])


def _quantiles(below: Array, row: Array, levels: Array) -> Array:
    """Each level's quantile in its own row of `below`. Lifting each row above the last makes that one search."""
    lifted = below + 2 * np.arange(len(below))[:, None]
    return np.asarray(np.searchsorted(lifted.ravel(), levels + 2 * row) - row * below.shape[1])
