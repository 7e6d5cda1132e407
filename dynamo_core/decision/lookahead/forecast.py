"""A quick estimate of what each future believes, for the stopping rule to act on.

It starts from a closed form that treats the cases as independent, and corrects that by a small regression on settled
futures. An error here costs only a slightly worse rule, and at second order: values come from `settle`.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from dynamo_core.decision.today.merit import Merit
from dynamo_core.decision.today.payoffs import Belief
from dynamo_core.knowledge import Array, Margins

BENDS = np.array([-6, -3, -1, 1, 3], dtype=np.float32)[:, None]
STIFFNESS, CASE_STIFFNESS = 0.02, 0.05  # ridge penalties: how much evidence it takes to move from the closed form


class Clues(NamedTuple):
    """The closed forms, with the futures on the last axis."""

    scores: Array  # (cases, futures)
    odds: Array  # (merits, futures): log-odds of merit
    spreads: Array  # (3, futures): 1, and the variance of the event's OE if the cases moved as one, and apart

    @classmethod
    def of(cls, scoring: Merit, margins: Margins) -> Self:
        scores = scoring.expected_scores(margins)
        merit = scoring.roll_up(scores).clip(1e-9, 1 - 1e-6)
        mean, variance = margins.single()
        # Var[Φ(z)] is an integral over the correlation of two trials (Sheppard's formula). One node is enough.
        correlation, squared = variance / (1 + variance), np.square(mean) / (1 + variance)
        sds = np.exp(-0.5 * squared / (1 + 0.6 * correlation)) * np.sqrt(np.arcsin(correlation) / (2 * np.pi))
        weights = scoring.weights.astype(np.float32)
        spreads = np.stack([np.ones_like(sds[0]), np.square(weights @ sds), np.square(weights) @ np.square(sds)])
        return cls(scores, np.log(merit / (1 - merit)), spreads)

    def features(self, merit: int) -> Array:
        odds = self.odds[merit : merit + 1]
        cases = [self.scores - 0.5] if len(self.scores) > 1 else []
        return np.concatenate([np.ones_like(odds), odds, np.maximum(odds - BENDS, 0), *cases])


@dataclass(frozen=True)
class Forecast:
    merit_weights: Array  # (merits, features)
    variance_weights: Array  # (3,)

    @classmethod
    def fitted(cls, clues: Clues, settled: Belief) -> Self:
        weights = [_logistic_fit(clues.features(k), clues.odds[k], merit) for k, merit in enumerate(settled.merit)]
        scale = np.maximum(clues.spreads.mean(axis=1, dtype=float), 1e-30)
        spreads = clues.spreads / scale[:, None]
        fit = np.linalg.solve(spreads @ spreads.T + 1e-2 * np.eye(len(scale)), spreads @ settled.variance)
        return cls(np.array(weights), fit / scale)

    def towards(self, other: Self, share: float) -> Self:
        return type(self)(
            self.merit_weights + share * (other.merit_weights - self.merit_weights),
            self.variance_weights + share * (other.variance_weights - self.variance_weights),
        )

    def belief(self, clues: Clues) -> Belief:
        shifts = [weights.astype(np.float32) @ clues.features(k) for k, weights in enumerate(self.merit_weights)]
        variance = (self.variance_weights @ clues.spreads).clip(0, 0.25).astype(np.float32)
        return Belief(0.5 + 0.5 * np.tanh((clues.odds + shifts) / 2), variance)


def _logistic_fit(features: Array, offset: Array, target: Array) -> Array:
    """Ridge regression of log-odds, by Newton's method with steps short enough not to overshoot."""
    features = features.astype(float)
    penalty = np.where(np.arange(len(features)) < 2 + len(BENDS), STIFFNESS, CASE_STIFFNESS)
    weights = np.zeros(len(features))
    for _ in range(30):
        fitted = expit(offset + weights @ features)
        curvature = (features * (fitted * (1 - fitted))) @ features.T + np.diag(penalty)
        step = np.linalg.solve(curvature, features @ (target - fitted) - penalty * weights)
        reach = np.abs(step @ features).max()
        weights += step / max(1, reach / 2)
        if reach < 0.05:
            break
    return weights
