"""Normals that are spread more evenly than chance, in independent replicates so that the error can be measured.

Everything simulated is kept replicate by replicate. The standard error of any figure, a difference included, is then
just the spread of that figure over the replicates.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from dynamo_core.knowledge import Array
from dynamo_core.knowledge.sobol import sobol_points

REPLICATES = 16
SOBOL_DIMENSIONS = 24  # beyond the leading directions, even spacing gains nothing
PRECISION = 3e-4  # the usual standard error, as a share of the stake
COARSEST = 1e-2  # the largest that may be asked for


def generator(*path: int) -> np.random.Generator:
    """A stream that depends only on the seed and on what it is for, never on how much was drawn before."""
    return np.random.default_rng([*path, len(path)])


def first_count(usual: int, precision: float) -> int:
    """How many to start with in a replicate. It is a power of 2, and never so few that their spread says nothing."""
    return usual >> min(int(2 * np.log2(precision / PRECISION)), 3)


def standard_error(replicates: Array) -> Array:
    """Of the mean over the last axis. It is exactly zero where the replicates agree."""
    return np.asarray((replicates - replicates[..., :1]).std(axis=-1, ddof=1) / np.sqrt(replicates.shape[-1]))


@dataclass(frozen=True)
class Stream:
    """An endless supply of standard normal vectors, most even along the first of its `axes`."""

    axes: Array
    """An orthogonal matrix; its columns are in order of importance."""
    path: tuple[int, ...]

    def normals(self, start: int, stop: int) -> Array:
        """(replicates · (stop − start), width), replicate by replicate."""
        width, rng = len(self.axes), generator(*self.path)
        even = min(width, SOBOL_DIMENSIONS)
        shifts = rng.integers(2**32, size=(REPLICATES, 1, even), dtype=np.uint32)
        points = (sobol_points(even, start, stop, rng) ^ shifts).reshape(-1, even)
        normals = ndtri((points + 0.5) / 2.0**32)
        if even < width:
            normals = np.hstack([normals, generator(*self.path, start).standard_normal((len(points), width - even))])
        return np.asarray(normals @ self.axes.T)


def principal_axes(directions: Array) -> Array:
    """An orthogonal matrix whose first columns span what matters most in `directions`, (width, any number)."""
    width = len(directions)
    importance = directions @ directions.T
    # The faint diagonal settles directions of equal importance, so that rounding cannot choose among them.
    importance += np.diag(np.linspace(2, 1, width)) * (1e-4 * importance.trace() / width + 1e-30)
    axes = np.linalg.eigh(importance).eigenvectors[:, ::-1]
    return np.asarray(axes * np.where(np.sqrt(np.arange(2, width + 2)) @ axes < 0, -1, 1))


def gradient(normals: Array, values: Array) -> Array:
    """The least-squares slope of `values`, (..., draws), along each of the normals, (draws, width)."""
    centred = normals - normals.mean(axis=0)
    gram = centred.T @ centred + np.eye(normals.shape[1])
    return np.asarray(np.linalg.solve(gram.astype(float), centred.T @ values.T))


def unit(direction: Array) -> Array:
    length = np.linalg.norm(direction)
    return np.asarray(direction / length) if length > 1e-30 else np.eye(len(direction))[0]


def led(lead: Array, along: Array, rng: np.random.Generator) -> Array:
    """Standard normal vectors whose component on the unit vector `lead` is `along`."""
    lead = lead.astype(np.float32)
    normals = rng.standard_normal((along.size, len(lead)), dtype=np.float32)
    normals += (along.ravel().astype(np.float32) - normals @ lead)[:, None] * lead
    return normals.reshape(*along.shape, len(lead))
