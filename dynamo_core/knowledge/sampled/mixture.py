"""A symmetric, heavy-tailed error as a few normal ones: F(z) ≈ Σ wⱼ Φ(z / sⱼ).

Logistic and Student-t errors are both scale mixtures of normals. With a short sum, a case's OE is a sum of normal
ones, which `Profile` already averages, and a normal day-to-day shift only widens each part.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, softmax

from dynamo_core.errors import DynamoError
from dynamo_core.knowledge.protocol import Array

TOLERANCE = 5e-5
MOST_PARTS = 16
_Z = np.geomspace(0.02, 1e5, 160)[:, None]


class Mixture(NamedTuple):
    weights: Array
    scales: Array


NORMAL = Mixture(np.ones(1), np.ones(1))


def mixture_for(distribution: Callable[[Array], Array]) -> Mixture:
    """The shortest sum that is within `TOLERANCE` of a distribution function everywhere."""
    tail = distribution(-_Z[:, 0])
    reach = np.log(max(_Z[np.argmax(tail < 3 * TOLERANCE), 0] / 2, 1.5))
    for parts in range(2, MOST_PARTS + 1):
        mixture = _fitted(tail, np.linspace(-0.4, reach, parts))
        if np.abs(ndtr(-_Z / mixture.scales) @ mixture.weights - tail).max() < TOLERANCE:
            return mixture
    raise DynamoError("These tails are too heavy to average over. Raise 'tails'.")


def _fitted(tail: Array, log_scales: Array) -> Mixture:
    from scipy.optimize import least_squares  # slow to import, and most events never need it

    def mixture(values: Array) -> Mixture:
        odds, logs = np.split(values.clip(-40, 40), 2)
        return Mixture(softmax(odds), np.exp(logs))

    def errors(values: Array) -> Array:
        weights, scales = mixture(values)
        return np.asarray((ndtr(-_Z / scales) @ weights - tail) / TOLERANCE)

    def slopes(values: Array) -> Array:
        weights, scales = mixture(values)
        z = _Z / scales
        by_odds, by_scale = ndtr(-z) - (ndtr(-z) @ weights)[:, None], z * np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
        return np.asarray(np.hstack([by_odds * weights, by_scale * weights]) / TOLERANCE)

    return mixture(least_squares(errors, np.concatenate([-log_scales, log_scales]), slopes, max_nfev=100).x)
