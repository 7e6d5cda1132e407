"""A grid of Gamma states for each count of failures, and the expectation over one more trial.

A state is the shape α = shape + failures, and x = ln(1 + exposure/rate). A trial that runs to failure adds 1 to α and
an exponential variate of rate α to x. So for utilities v that are linear between nodes, its expectation is exactly

    F(x) = v(x) + ∫ v′(y) exp(−α(y − x)) dy   over y > x,

one backward recursion along the grid. A run that is cut off at x′ survives with chance q = exp(−α(x′ − x)), and then

    E[v after the trial] = F(x) − q·F(x′) + q·(v at x′ with no further failure).

Where merit jumps, the grid has a node on each side; and again at every whole number of runs before it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from scipy.linalg.lapack import dtbtrs
from scipy.special import betaincinv, exprel

from dynamo_core.decision.today.payoffs import Belief
from dynamo_core.errors import DynamoError
from dynamo_core.knowledge import Array

from .gamma import GammaValuation

UNLIKELY = 1e-8  # the chance of passing either end of a grid
FLAT = 1e9  # past this many thresholds of exposure for each failure, merit no longer changes
NODES = 12  # for each unit of the scale on which the utility changes, at a fineness of 1
SMOOTH_USES = 5  # so many uses leave even a step with four continuous derivatives
GAP = 1e-10  # either side of a jump


@dataclass(frozen=True, eq=False)
class Grid:
    """The states with so many further failures, in a test of `horizon` trials from Gamma(shape, rate)."""

    valuation: GammaValuation
    shape: float
    rate: float
    horizon: int
    failures: int
    fineness: int
    splines: "dict[int, scipy.interpolate.CubicSpline]"
    """Merit by failures, shared by the grids of every fineness."""

    @property
    def alpha(self) -> float:
        return self.shape + self.failures

    @property
    def run_length(self) -> float | None:
        return self.valuation.event.limits.run_length

    @cached_property
    def x(self) -> Array:
        """With no failures, the first node is the start."""
        jumps = np.concatenate([self.valuation.jumps(self.alpha), self.valuation.jumps(self.alpha + 1)])
        runs = np.arange(self.horizon + 1) * self.run_length if self.run_length else np.zeros(1)
        marks = np.subtract.outer(np.outer(jumps, [1 - GAP, 1 + GAP]), runs).ravel() / self.rate
        marks = np.log(marks[marks > 0])
        if not self.failures:  # all that can be reached
            marks = np.concatenate([marks, np.log1p(runs / self.rate)])
        return np.union1d(self._spread, marks[(marks > self._spread[0]) & (marks < self._spread[-1])])

    @cached_property
    def belief(self) -> Belief:
        """Where merit is smooth, a spline through a few nodes saves most of its quadrature."""
        valuation, rates = self.valuation, self.rate * np.exp(self.x)
        if not self.failures or not (valuation.construction == "intrinsic" or valuation.uses >= SMOOTH_USES):
            return valuation.belief(self.alpha, rates)
        if self.failures not in self.splines:
            knots = self._spread[:: 2 * self.fineness]
            merit = valuation.merit_of(self.alpha, self.rate * np.exp(knots))
            self.splines[self.failures] = scipy.interpolate.CubicSpline(knots, merit, axis=1)
        return Belief(self.splines[self.failures](self.x), valuation.variance_of(self.alpha, rates))

    @cached_property
    def running_cost(self) -> Array:
        """The expected cost of the time that one more trial runs."""
        if not (price := self.valuation.event.costs.per_run_time):
            return np.zeros(len(self.x))
        rates = self.rate * np.exp(self.x)
        if self.run_length:
            return np.asarray(price * rates * self._run * exprel((1 - self.alpha) * self._run))
        if self.alpha <= 1:
            raise DynamoError("A run to failure has no finite expected cost here. Set 'limits.run_length'.")
        return np.asarray(price * rates / (self.alpha - 1))

    def failing(self, after: "Grid", values: Array) -> Array:
        """The part of the expectation in which the trial fails, from values (..., nodes) on the next grid."""
        widths = np.diff(after.x)
        flat = values.reshape(-1, len(after.x))
        rises = np.diff(flat, append=flat[:, -1:])
        bands = np.array([np.append(0, -np.exp(-self.alpha * widths)), np.ones(len(after.x))])
        integrals = dtbtrs(bands, (rises * np.append(exprel(-self.alpha * widths), 0)).T, diag="U")[0].T

        def at(x: Array) -> Array:
            cell, share = after._locate(x)
            left = self.alpha * (1 - share) * widths[cell]
            before = np.exp(-self.alpha * np.maximum(after.x[0] - x, 0))
            rise = share + before * (1 - share) * exprel(-left)
            return np.asarray(
                flat.take(cell, axis=1)
                + rises.take(cell, axis=1) * rise
                + integrals.take(cell + 1, axis=1) * (before * np.exp(-left))
            )

        failing = at(self.x) - self._survival * at(self.x + self._run) if self.run_length else at(self.x)
        return failing.reshape(*values.shape[:-1], len(self.x))

    def surviving(self, values: Array) -> Array:
        """The part in which it is cut off, from values on this grid."""
        cell, below, above = self._cut_off
        return np.asarray(values.take(cell, axis=-1) * below + values.take(cell + 1, axis=-1) * above)

    def _locate(self, x: Array) -> tuple[Array, Array]:
        cell = np.clip(np.searchsorted(self.x, x) - 1, 0, len(self.x) - 2)
        return cell, np.clip((x - self.x[cell]) / (self.x[cell + 1] - self.x[cell]), 0, 1)

    @cached_property
    def _run(self) -> Array:
        """What a whole run adds to x."""
        return np.asarray(np.log1p((self.run_length or 0) / self.rate * np.exp(-self.x)))

    @cached_property
    def _survival(self) -> Array:
        return np.exp(-self.alpha * self._run)

    @cached_property
    def _cut_off(self) -> tuple[Array, Array, Array]:
        cell, share = self._locate(self.x + self._run)
        return cell, self._survival * (1 - share), self._survival * share

    @cached_property
    def _spread(self) -> Array:
        """Nodes that crowd about the foci, with a spacing that grows with the distance from them."""
        low, high = self._range
        foci, width = self.valuation.foci(self.alpha)
        foci = np.unique(foci) - np.log(self.rate)
        probes = np.add.outer(foci, width * np.sinh(np.linspace(-16, 16, 321))).ravel()
        probes = np.union1d(probes[(probes > low) & (probes < high)], np.linspace(low, high, 33))
        distance = np.abs(np.subtract.outer(foci, (probes[1:] + probes[:-1]) / 2)).min(axis=0)
        units = np.append(0, np.cumsum(np.diff(probes) / np.hypot(width, distance / 2)))
        cells = int(np.ceil(max(units[-1], 2))) * NODES * self.fineness
        return np.asarray(np.interp(np.linspace(0, units[-1], cells + 1), units, probes))

    @property
    def _range(self) -> tuple[float, float]:
        """The exposure at the nth failure has exp(−x) ~ Beta(shape, n). Cut-off runs go on until the next one."""
        last = self.failures + bool(self.run_length)
        low = -np.log1p(-min(betaincinv(self.failures, self.shape, UNLIKELY), 1 - 1e-15)) if self.failures else 0.0
        high = -np.log(max(betaincinv(self.shape, last, UNLIKELY), 1e-200)) if last else 0.0
        high = min(high, np.log1p(FLAT * (self.alpha + 1) * self.valuation.thresholds.max() / self.rate))
        if self.run_length:
            high = min(high, np.log1p((self.horizon + 1) * self.run_length / self.rate))
        high = max(high, 1e-9)
        return min(low, high * 0.99), high
