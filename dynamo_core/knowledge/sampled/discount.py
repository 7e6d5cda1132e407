"""A discounted day, whose trials share a shift: the likelihood of the whole day is raised to its power, W.

Discounting each trial given the shift would hardly discount a long day, whose mean is blurred by τ more than by σ. With
g(s) the log density of the shift s and the day's trials, the day should count for (∫ exp g)^W. `Target` has W·g(s)
instead. Where g is near −P·(s − s̄)²/2 and a constant, adding

    (1 − W)·ln(τ√P) + W·[ln Σ wₖ·exp(zₖ²/2 + g(s̄ + zₖ/√P)) − g(s) − P·(s − s̄)²/2]

puts that right, and leaves s a normal that nothing depends on. The zₖ are Gauss-Hermite nodes. For uncensored normal
errors the bracket is zero.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logsumexp

from dynamo_core.knowledge.protocol import Array

from .likelihood import Likelihood, Measurements
from .model import Evidence, Point

NODES, NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(7)


@dataclass(frozen=True)
class DiscountedDays:
    likelihood: Likelihood
    days: Array
    """Their positions among all days."""
    trials: Evidence
    """Theirs alone, with weights as shares of their day's power."""
    informations: Array
    """By day, about its shift, in units of σ. Then the terms of σ²·P·s̄: a constant, and a slope along c."""
    pulls: Array
    slopes: Array

    @classmethod
    def of(cls, likelihood: Likelihood, evidence: Evidence, information: Array, pull: Array) -> Self:
        """Each trial's likelihood is near a normal one about x·c + s = pull / information."""
        days = np.flatnonzero(evidence.powers < 1)
        power = evidence.powers[evidence.day] if len(days) else np.ones(len(evidence.y))
        x, y, side, weight, day = (
            column[power < 1] for column in (*evidence[:3], evidence.weight / power, evidence.day)
        )
        trials = Evidence(x, y, side, weight, np.searchsorted(days, day), evidence.powers[days], None)
        information, pull = (information / power)[power < 1], (pull / power)[power < 1]
        return cls(likelihood, days, trials, *map(trials.by_day, (information, pull, information[:, None] * x)))

    @property
    def cost(self) -> int:
        """Of a correction, in trials."""
        quadratic = self.likelihood == Measurements() and not self.trials.side.any()
        return 0 if quadratic else (len(NODES) + 1) * len(self.trials.y)

    def correction(self, point: Point) -> Array:
        """(draws,)"""
        powers, shifts = self.trials.powers, point.shifts[self.days] / np.sqrt(self.trials.powers[:, None])
        precision = self.informations[:, None] / np.square(point.sigma) + 1 / np.square(point.tau)
        logs = (1 - powers) @ np.log(point.tau * np.sqrt(precision))
        if not self.cost:
            return np.asarray(logs)
        centre = (self.pulls[:, None] - self.slopes @ point.coefficients) / (np.square(point.sigma) * precision)
        location = self.trials.x @ point.coefficients
        at_nodes = [
            np.log(weight) + node**2 / 2 + self._joint(point, location, centre + node / np.sqrt(precision))
            for node, weight in zip(NODES, NODE_WEIGHTS, strict=True)
        ]
        drawn = self._joint(point, location, shifts) + precision * np.square(shifts - centre) / 2
        return np.asarray(logs + powers @ (logsumexp(at_nodes, axis=0) - drawn))

    def _joint(self, point: Point, location: Array, shifts: Array) -> Array:
        """g, as (days, draws)."""
        trials = self.trials
        logs = self.likelihood.log_density(trials.y, trials.side, location + shifts[trials.day], point.sigma)
        return np.asarray(trials.by_day(trials.weight[:, None] * logs) - np.square(shifts / point.tau) / 2)
