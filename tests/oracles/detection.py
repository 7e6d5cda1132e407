"""Detect, then measure, by weighting draws from the prior. It shares no code with the product.

The one factor, `range`, is on [-1, 1]. `seen` is the detector, and `error` the measurement.
"""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import expit, logit, ndtr, stdtr

NODES, NODE_WEIGHTS = np.polynomial.legendre.leggauss(10)
SHIFTS, SHIFT_WEIGHTS = np.polynomial.hermite_e.hermegauss(7)


class Systems(NamedTuple):
    outcome: dict
    odds: np.ndarray  # (intercept and slope, systems)
    line: np.ndarray
    sigma: np.ndarray
    tau: np.ndarray

    @classmethod
    def drawn(cls, tables, count, rng):
        def coefficients(prior, scale):
            means = np.array([[prior["mean"]["intercept"]], [prior["mean"]["range"]]])
            return means + scale * prior["sd"]["default"] * rng.standard_normal((2, count))

        seen, outcome = tables["outcomes"]["seen"]["prior"], tables["outcomes"]["error"]
        odds = np.outer([1, 0], logit(rng.beta(seen["a"], seen["b"], count))) if "a" in seen else coefficients(seen, 1)
        prior = outcome["prior"]
        scale = np.sqrt(prior["sigma_weight"] / rng.chisquare(prior["sigma_weight"], count))
        tau = np.abs(outcome.get("day_shift", 0) * rng.standard_normal(count))
        return cls(outcome, odds, coefficients(prior, scale), prior["sigma"] * scale, tau)

    def detection(self, x):
        return expit(self.odds[0] + self.odds[1] * x)

    def scaled(self, value):
        return np.log(value) if self.outcome["model"] == "lognormal" else value

    def residual(self, y, x, shift=0):
        return (y - self.line[0] - self.line[1] * x - shift * self.tau) / self.sigma

    def below(self, z):
        return stdtr(self.outcome["tails"], z) if "tails" in self.outcome else ndtr(z)

    def likelihood(self, trials, rng):
        """Of one day's trials."""
        total, shift = np.ones(len(self.sigma)), rng.standard_normal(len(self.sigma))
        error = stats.t(self.outcome["tails"]) if "tails" in self.outcome else stats.norm
        for trial in trials.to_dict("records"):
            total *= self.detection(trial["range"]) if trial["seen"] else 1 - self.detection(trial["range"])
            if not np.isnan(trial["error"]):
                z = self.residual(self.scaled(trial["error"]), trial["range"], shift)
                total *= error.sf(z) if trial.get("error:censored") else error.pdf(z) / self.sigma
        return total / total.sum()

    def resampled(self, weights, count, rng):
        chosen = np.searchsorted(np.cumsum(weights), (np.arange(count) + rng.random()) / count)
        return Systems(self.outcome, *(values[..., chosen] for values in self[1:]))

    def chances(self, case):
        """(nodes, systems): of detecting, and of then meeting the case's bounds."""
        x, met = NODES[:, None], 0
        shifts = zip(SHIFTS, SHIFT_WEIGHTS / SHIFT_WEIGHTS.sum(), strict=True) if self.tau.any() else [(0, 1)]
        for shift, weight in shifts:
            met += weight * self.below(self.residual(self.scaled(case["at_most"]), x, shift))
            if "at_least" in case:
                met -= weight * self.below(self.residual(self.scaled(case["at_least"]), x, shift))
        return self.detection(x), met

    def oe(self, case):
        return average(np.multiply(*self.chances(case)))


def average(by_node):
    return NODE_WEIGHTS @ by_node / 2


def whole_plan(systems, payoffs, ranges, futures, rng):
    """The mean and standard error of the best decision's worth after these trials, for normal errors.

    `payoffs` is each system's worth if accepted. Rejecting is worth nothing.
    """
    truths, logs = rng.integers(len(payoffs), size=futures), np.zeros((futures, len(payoffs)), dtype=np.float32)
    for x in ranges:
        chance, centre = systems.detection(x), systems.line[0] + systems.line[1] * x
        seen = rng.random(futures) < chance[truths]
        y = centre[truths] + systems.sigma[truths] * rng.standard_normal(futures)
        precision = systems.sigma**-2
        detected = np.log(chance / systems.sigma) - precision * centre**2 / 2
        by_system = np.stack([np.log1p(-chance), detected, precision * centre, -precision / 2])
        logs += np.column_stack([~seen, seen, seen * y, seen * y**2]).astype(np.float32) @ by_system.astype(np.float32)
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    expected = weights @ payoffs.astype(np.float32) / weights.sum(axis=1)
    # The expected payoff is a martingale, which takes out much of the noise.
    worths = (np.abs(expected) + payoffs.mean()) / 2
    return worths.mean(), worths.std() / np.sqrt(futures)
