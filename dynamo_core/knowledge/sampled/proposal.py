"""A multivariate Student-t distribution that stands in for a posterior, and the weights that correct for it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg

from dynamo_core.knowledge.protocol import Array
from dynamo_core.knowledge.quantiles import log_gamma


@dataclass(frozen=True)
class Proposal:
    """Points are columns."""

    mean: Array  # (width, 1)
    root: Array
    dof: float

    @classmethod
    def standard(cls, width: int) -> Self:
        # With fewer degrees of freedom than dimensions, most draws would be at the wrong distance from the centre.
        return cls(np.zeros((width, 1)), np.eye(width), width + 4.0)

    @classmethod
    def fitted(cls, points: Array, weights: Array) -> Self:
        """Correlations shrink by the share of them that noise would explain."""
        width, mean = len(points), (points @ weights)[:, None]
        covariance = ((points - mean) * weights) @ (points - mean).T
        sds = np.sqrt(covariance.diagonal()) + 1e-9
        linked = (covariance - np.diag(covariance.diagonal())) / np.outer(sds, sds)
        kept = max(1 - width * (width - 1) / effective_size(weights) / (np.square(linked).sum() + 1e-300), 0)
        return cls(mean, sds[:, None] * np.linalg.cholesky(np.eye(width) + min(kept, 1 - 1e-9) * linked), width + 4.0)

    def points(self, normals: Array) -> Array:
        """From (width + 1, draws) standard normals."""
        stretch = np.sqrt(self.dof / 2) * np.exp(-log_gamma(np.array([self.dof / 2]), normals[:1]) / 2)
        return np.asarray(self.mean + self.root @ normals[1:] * stretch)

    def log_density(self, points: Array) -> Array:
        return np.asarray(-(self.dof + len(points)) / 2 * np.log1p(self._distance(points) / self.dof))

    def stepped(self, points: Array, stride: Array, rng: np.random.Generator) -> Array:
        """A Crank-Nicolson step, reversible under this distribution. A stride of 1 all but forgets the start."""
        stretch = np.sqrt((self.dof + self._distance(points)) / rng.chisquare(self.dof + len(points), points.shape[1]))
        noise = self.root @ rng.standard_normal(points.shape) * stretch
        return np.asarray(self.mean + np.sqrt(1 - np.square(stride)) * (points - self.mean) + stride * noise)

    def _distance(self, points: Array) -> Array:
        inverse = linalg.solve_triangular(self.root, np.eye(len(points)), lower=True)
        return np.asarray(np.square(inverse @ (points - self.mean)).sum(axis=0))


def normalised(log_weights: Array) -> Array:
    weights = np.exp(log_weights - log_weights.max())
    return np.asarray(weights / weights.sum())


def effective_size(weights: Array) -> float:
    """How many independent draws these normalised weights are worth."""
    return float(1 / np.square(weights).sum())
