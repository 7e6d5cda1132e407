"""A case's OE under a normal regression: Φ((threshold − x·c) / σ), averaged over the operational profile.

The average is the inner loop of every assessment, so each free factor gets the cheapest exact treatment:

- Levels are enumerated.
- A number on which x·c depends linearly adds a uniform error. The sum of those and the normal error has the
  characteristic function exp(−t²/2)·Π sinc(bt), and a short Fourier series inverts it (Gil-Pelaez's formula, by
  the midpoint rule). The work grows with the number of factors, not with their combinations.
- A number that is squared, or multiplied by another, takes Gauss-Legendre nodes: as many as the posterior needs.
- Where that makes too many nodes, Sobol points replace them, and draws take turns among several sets.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import ceil, pi, prod
from typing import Self

import numpy as np
from scipy.special import ndtr

from dynamo_core.event import Factor

from .design import Coded, Design, from_profile
from .protocol import Array
from .sobol import sobol_points

ORDERS = (3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256)
TOLERANCE = 3e-5
MAX_NODES = 1024
SOBOL_NODES, SOBOL_SETS = 512, 16
REACH = 5.2  # standard deviations beyond which a tail counts as empty
NEGLIGIBLE = 3e-6
MAX_FREQUENCIES = 256
CHUNK = 2**15  # elements that stay in the processor's cache


@dataclass(frozen=True)
class Bound:
    """A case on the model's scale: y·sign must stay under threshold·sign."""

    fixed: Coded
    threshold: float
    sign: float


@dataclass(frozen=True)
class Nodes:
    """A quadrature rule for all cases. Parameters come as columns (1/σ, c/σ), so that margins are linear in them."""

    rows: Array  # (nodes, 1 + coefficients): a node's margin in sigmas, with its linear factors at mid-range
    slopes: Array  # (distinct, linear factors, 1 + coefficients); most nodes share theirs
    slopes_of: Array  # (nodes,)
    weights: Array  # (nodes,)
    starts: Array  # (cases,): where each case's nodes begin

    def oe(self, parameters: Array) -> Array:
        oe = np.empty((len(self.starts), parameters.shape[1]), dtype=np.float32)
        step = max(CHUNK // len(self.rows), 32)
        for start in range(0, parameters.shape[1], step):
            chunk = parameters[:, start : start + step]
            margin = self.rows @ chunk
            met = blurred_normal(margin, self.slopes @ chunk, self.slopes_of) if self.slopes.size else ndtr(margin)
            if len(met) > len(oe):
                met = np.add.reduceat(met * self.weights[:, None], self.starts)
            oe[:, start : start + step] = met
        return oe.clip(0, 1, out=oe)


def blurred_normal(margin: Array, slopes: Array, slopes_of: Array) -> Array:
    """P(ε + Σ b·U ≤ margin), with ε standard normal and each U uniform on [-1, 1]."""
    if max(np.abs(margin).max(), np.abs(slopes).max()) > 1e15:  # past single precision, only ratios matter
        excess = np.maximum(np.abs(slopes).max(axis=1) / 1e9, 1)
        margin, slopes = (margin / excess[slopes_of]).clip(-1e15, 1e15), slopes / excess[:, None]
    slopes = np.abs(slopes, dtype=np.float32)
    reach = np.minimum(REACH + slopes.sum(axis=1), REACH * np.sqrt(1 + np.square(slopes).sum(axis=1) / 3))
    spacing = pi / reach
    shared = slice(None) if len(slopes) == 1 else slopes_of
    phase = np.multiply(margin, spacing[shared], dtype=np.float32).clip(-pi, pi)
    widths = np.maximum(slopes * spacing[:, None], 1e-9)
    decay = -0.5 * np.square(spacing)

    heights = []
    for whole in range(min(ceil(0.85 * REACH / spacing.min()), MAX_FREQUENCIES)):
        k = whole + 0.5
        angles = k * widths
        height = np.divide(np.sin(angles), angles, out=angles).prod(axis=1) * np.exp(k * k * decay) / (pi * k)
        if whole > 4 and np.abs(height).max() < NEGLIGIBLE and np.exp(k * k * decay.max()) < 0.01:
            break
        heights.append(height)

    # Clenshaw's recurrence sums the series with one sine in place of one for each frequency.
    sine = np.sin(phase / 2)
    twice_cosine, product = 2 - 4 * np.square(sine), np.empty_like(phase)
    last, before = np.zeros_like(phase), np.zeros_like(phase)
    for height in reversed(heights):
        np.subtract(np.multiply(twice_cosine, last, out=product), before, out=before)
        before += height[shared]
        last, before = before, last
    return np.asarray(0.5 + sine * (last + before))


@dataclass(frozen=True)
class Profile:
    """The cases of one outcome, ready to be averaged over."""

    rules: tuple[Nodes, ...]

    @classmethod
    def fitted(cls, design: Design, bounds: Sequence[Bound], sample: Array) -> Self:
        """The smallest rule that a finer one confirms, on a sample of parameters from the posterior."""
        cases = [_Case(design, bound) for bound in bounds]
        coarse, coarse_oe = None, None
        for order in ORDERS:
            if max(case.size(order) for case in cases) > MAX_NODES * (1 if coarse is None else 8):
                break
            fine = _nodes([case.gauss(order) for case in cases])
            if not any(case.curved for case in cases):
                return cls((fine,))
            fine_oe = fine.oe(sample)
            if coarse is not None and np.abs(fine_oe - coarse_oe).mean(axis=1).max() < TOLERANCE:
                return cls((coarse,))
            if max(case.size(order) for case in cases) > MAX_NODES:
                break
            coarse, coarse_oe = fine, fine_oe
        return cls(tuple(map(_nodes, zip(*(case.sobol() for case in cases), strict=True))))

    @property
    def cost(self) -> float:
        nodes = self.rules[0]
        return float(len(nodes.rows) * 2 + nodes.slopes.shape[0] * nodes.slopes.shape[1])

    def oe(self, parameters: Array) -> Array:
        """(cases, draws), for parameters (1/σ, c/σ) with one column a draw."""
        if len(self.rules) == 1:
            return self.rules[0].oe(parameters)
        shares = np.array_split(parameters, len(self.rules), axis=1)
        return np.hstack([rule.oe(share) for rule, share in zip(self.rules, shares, strict=True)])

    @cached_property
    def moments(self) -> tuple[Array, Array, Array]:
        """Each case's mean row, the distinct square roots of the rows' covariance, and which root each case has."""
        nodes = self.rules[0]
        means, covariances = [], []
        for at in np.split(np.arange(len(nodes.rows)), nodes.starts[1:]):
            weights, slopes = nodes.weights[at], nodes.slopes[nodes.slopes_of[at]]
            means.append(weights @ nodes.rows[at])
            spread = np.concatenate([(nodes.rows[at] - means[-1])[:, None], slopes / np.sqrt(3)], axis=1)
            spread = (spread * np.sqrt(weights)[:, None, None])[..., 1:].reshape(-1, nodes.rows.shape[1] - 1)
            covariances.append((spread.T @ spread).round(12) + 0.0)
        distinct, root_of = _distinct(np.array(covariances))
        values, vectors = np.linalg.eigh(distinct)
        values = np.where(values > 1e-9, values, 0.0)
        roots = (vectors * np.sqrt(values)[:, None]).mT[:, values.any(axis=0)]
        return np.array(means), roots, root_of


_Part = tuple[Array, Array, Array]
"""One case's rows, slopes and weights."""


class _Case:
    """A case's free factors, sorted by how they are averaged."""

    def __init__(self, design: Design, bound: Bound) -> None:
        self.design, self.bound = design, bound
        free = {name: factor for name, factor in design.factors.items() if name not in bound.fixed}
        self.linear: list[str] = []
        for name, factor in free.items():
            if factor.range and all(sum(part in (name, *self.linear) for part in term) <= 1 for term in design.terms):
                self.linear.append(name)
        self.noded = {name: factor for name, factor in free.items() if name not in self.linear}
        self.curved = any(factor.range for factor in self.noded.values())

    def size(self, order: int) -> int:
        return prod(len(factor.levels) or order for factor in self.noded.values())

    def gauss(self, order: int) -> _Part:
        axes = [axis_of(factor, order) for factor in self.noded.values()]
        grids = np.meshgrid(*(points for points, _ in axes))
        weights = np.prod(np.meshgrid(*(shares for _, shares in axes)), axis=0).ravel()
        return self._part({name: grid.ravel() for name, grid in zip(self.noded, grids, strict=True)}, weights)

    def sobol(self) -> Iterator[_Part]:
        points = sobol_points(max(len(self.noded), 1), 0, SOBOL_NODES * SOBOL_SETS, np.random.default_rng(0))
        for block in np.split(points / 2.0**32, SOBOL_SETS):
            settings = {name: from_profile(self.noded[name], u) for name, u in zip(self.noded, block.T, strict=False)}
            count = SOBOL_NODES if self.noded else 1
            yield self._part(settings, np.full(count, 1 / count))

    def _part(self, settings: Coded, weights: Array) -> _Part:
        centre = self.bound.fixed | settings | dict.fromkeys(self.linear, np.zeros(1))
        x = self.design.matrix(centre, weights.shape)
        slopes = np.zeros((len(x), len(self.linear), 1 + self.design.width))
        for position, name in enumerate(self.linear):
            slopes[:, position, 1:] = self.design.matrix(centre | {name: np.ones(1)}, weights.shape) - x
        return self.bound.sign * np.column_stack([np.full(len(x), self.bound.threshold), -x]), slopes, weights


def axis_of(factor: Factor, order: int) -> tuple[Array, Array]:
    if factor.levels:
        met = np.flatnonzero(factor.shares)
        return met, np.array(factor.shares)[met]
    return _gauss_legendre(order)


@cache
def _gauss_legendre(order: int) -> tuple[Array, Array]:
    points, weights = np.polynomial.legendre.leggauss(order)
    return points, weights / 2


def _nodes(parts: Sequence[_Part]) -> Nodes:
    rows, slopes, weights = zip(*parts, strict=True)
    most = max(part.shape[1] for part in slopes)
    padded = np.concatenate([np.pad(part, ((0, 0), (0, most - part.shape[1]), (0, 0))) for part in slopes])
    starts = np.cumsum([0, *map(len, rows)])[:-1]
    return Nodes(np.concatenate(rows), *_distinct(padded), np.concatenate(weights), starts)


def _distinct(blocks: Array) -> tuple[Array, Array]:
    """The distinct blocks along the first axis, and which of them each block is."""
    seen: dict[bytes, int] = {}
    which = np.array([seen.setdefault(block.tobytes(), len(seen)) for block in blocks])
    return blocks[np.unique(which, return_index=True)[1]], which
