"""Gamma and Beta variables from standard normals, rising with them, and several times quicker than inverting.

Each Gamma shape has a table of log quantiles, read by cubic interpolation. A Beta variable is a ratio of two Gamma
ones, so that a hit/miss event needs a table for each count of hits and of misses, not one for each pair.
"""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import gammainccinv, gammaincinv, gammaln, log_ndtr, ndtr

from .protocol import Array, Margins

REACH, STEP = 8.0, 0.125
SMALLEST_TABULATED = 0.2  # below this shape the quantiles bend too sharply, and are found one by one

NODES = np.sqrt(3) * np.array([-1.0, 0.0, 1.0])
"""The three normals of Gauss-Hermite quadrature."""
_WEIGHTS = np.array([1, 4, 1]) / 6

_GRID = np.arange(-REACH - STEP, REACH + 2.5 * STEP, STEP)
_CUBIC = np.linalg.inv(np.vander([-1.0, 0.0, 1.0, 2.0]))


def log_gamma(shape: Array, normals: Array) -> Array:
    """ln x for x ~ Gamma(shape, 1), at the normals' quantiles. `shape` is (futures,) and `normals` (futures, draws)."""
    shapes, which = np.unique(shape, return_inverse=True)
    place = (normals.astype(float).clip(-REACH, REACH) + REACH) / STEP
    cell = place.astype(np.intp)
    fraction = place - cell
    cell += which[:, None] * (len(_GRID) - 3)
    first, *rest = np.concatenate([_cubics(value) for value in shapes.tolist()], axis=1)
    logs: Array = first[cell]
    for coefficients in rest:
        logs = logs * fraction + coefficients[cell]
    if (sharp := shape < SMALLEST_TABULATED).any():
        logs[sharp] = _exact(shape[sharp, None], normals[sharp].astype(float).clip(-REACH, REACH))
    return logs


def logit_beta(a: Array, b: Array, normals: Array) -> Array:
    """ln(p / (1 − p)) for p ~ Beta(a, b). `normals` is (futures, draws, 2).

    The pair is rotated so that the first normal raises p and the second hardly moves it: stratifying one is enough.
    """
    cos, sin = np.sqrt(b / (a + b))[:, None], np.sqrt(a / (a + b))[:, None]
    along, across = normals[..., 0], normals[..., 1]
    return np.asarray(log_gamma(a, cos * along + sin * across) - log_gamma(b, cos * across - sin * along))


def margins_at_nodes(probits: Array) -> Margins:
    """The normal belief that matches Φ⁻¹(OE), given at each of the `NODES` along the last axis."""
    probits = probits.clip(-7, 7)
    mean = probits @ _WEIGHTS
    return Margins(mean, np.sqrt(np.square(probits - mean[..., None]) @ _WEIGHTS + 1e-12))


@lru_cache(maxsize=4096)
def _cubics(shape: float) -> Array:
    """(4, cells): the cubic through each cell's four nearest quantiles, highest power first."""
    return np.asarray(_CUBIC @ sliding_window_view(_exact(np.array(shape), _GRID), 4).T)


def _exact(shape: Array, normals: Array) -> Array:
    shape, normals = np.broadcast_arrays(shape, normals)
    x, low = np.empty(normals.shape), normals < 0
    x[low] = gammaincinv(shape[low], ndtr(normals[low]))
    x[~low] = gammainccinv(shape[~low], ndtr(-normals[~low]))
    # Where x underflows, its distribution function is x^shape / Γ(shape + 1).
    near_zero = (log_ndtr(normals) + gammaln(shape + 1)) / shape
    return np.where(x > 1e-100, np.log(np.fmax(x, 1e-100)), near_zero)
