"""Sobol points, which cover a cube more evenly than random ones."""

import numpy as np
import scipy

from .protocol import Array


def sobol_points(dimensions: int, start: int, stop: int, rng: np.random.Generator) -> Array:
    """A stretch of a scrambled sequence, as 32-bit fractions. Stretches that start and stop at powers of 2 balance."""
    engine = scipy.stats.qmc.Sobol(dimensions, bits=32, rng=rng)
    if start:
        engine.fast_forward(start)
    return np.asarray(engine.random(stop - start) * 2.0**32, dtype=np.uint32)
