"""The stop-or-continue boundary of a miss-distance or time-to-failure event, by Bellman recursion on a grid.

The state is the trials run, the failures among them, and their total exposure. Unless runs are cut off at
`run_length`, every trial counts as a failure. The recursion runs down the failures, and within each down the trials.

The grid's error falls as the square of its spacing. So the start's values are extrapolated from two grids, which are
refined until they agree. Where merit is a martingale (equation 14), what the grid gets wrong of the best decision's
expected utility is known, and is taken out: far from the boundary, a trial is then worth exactly nothing.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from dynamo_core.errors import DynamoError
from dynamo_core.event import Event
from dynamo_core.knowledge import Array

from .boundary import Boundary, regions_of
from .chart import Worth
from .gamma import GammaValuation
from .rate_grid import Grid
from .steps import Steps, check_horizon

MAX_RATE_HORIZON = 1000
MAX_CENSORED_HORIZON = 300
TARGET, TOLERABLE = 1e-4, 3e-4  # the finer grid's error, as a share of the stake
FINEST = 32
TIE = 1e-8  # of the stake


@dataclass(frozen=True, eq=False)
class RateChart:
    valuation: GammaValuation
    boundary: Boundary
    worth: Worth | None
    """None when no step is left."""
    error: float
    """In money: the estimated error of the finer grid. The extrapolated `worth` is closer than that."""
    next_day_cost: float
    """Expected, with running time."""

    @cached_property
    def perfect_information(self) -> float:
        return self.valuation.perfect_information(self.boundary.shape, self.boundary.rate)


class _Pass(NamedTuple):
    """One recursion. `gains` are over stopping at the start: of the optimal rule, and of every step before its cost."""

    gains: Array
    regions: Array


def solve_rate(event: Event, shape: float, rate: float, steps: Steps | Iterable[tuple[int, float]]) -> RateChart:
    """Solve from λ ~ Gamma(shape, rate). The cost of running time comes from the event, and is added to the steps'."""
    valuation, steps = GammaValuation(event), Steps.of(steps)
    if event.limits.run_length:
        check_horizon(steps.horizon, MAX_CENSORED_HORIZON, "With runs that are cut off, a decision chart")
    check_horizon(steps.horizon, MAX_RATE_HORIZON, "This model's decision chart")
    stop = float(valuation.payoffs.utilities(valuation.belief(shape, np.array([rate], dtype=float))).max())
    problem = _Problem(valuation, shape, rate, steps)
    if not len(steps):
        return RateChart(valuation, Boundary(valuation, shape, rate, steps, problem.solved(1).regions), None, 0.0, 0.0)

    (sequential, whole_plan), regions, error = problem.refined()
    (_, one_day), _, day_error = _Problem(valuation, shape, rate, Steps(steps.trials[:1], steps.costs[:1])).refined()
    costs = steps.spends + steps.counts * problem.grid(0, 1).running_cost[0]
    one_day, whole_plan = float(stop + one_day - costs[1]), float(stop + whole_plan - costs[-1])
    worth = Worth(one_day, whole_plan, max(stop + float(sequential), one_day, whole_plan))
    boundary = Boundary(valuation, shape, rate, steps, regions)
    return RateChart(valuation, boundary, worth, max(error, day_error), float(costs[1]))


@dataclass(frozen=True, eq=False)
class _Problem:
    valuation: GammaValuation
    shape: float
    rate: float
    steps: Steps
    splines: "dict[int, scipy.interpolate.CubicSpline]" = field(default_factory=dict)

    def grid(self, failures: int, fineness: int) -> Grid:
        return Grid(self.valuation, self.shape, self.rate, self.steps.horizon, failures, fineness, self.splines)

    def refined(self) -> tuple[Array, Array, float]:
        """The extrapolated gains, and the regions and error of the finest grid."""
        # Over few trials the error at a kink does not average out, so two coarse grids could agree by chance.
        fineness = 16 if self.steps.horizon <= 3 else 4 if self.steps.horizon <= 10 else 2
        stake, coarse = self.valuation.scale, self.solved(fineness // 2)
        while True:
            fine = self.solved(fineness)
            correction = (fine.gains - coarse.gains) / 3
            error = float(np.abs(correction).max())
            if error <= TARGET * stake or fineness == FINEST:
                break
            fineness, coarse = 2 * fineness, fine
        if not error <= TOLERABLE * stake:
            raise DynamoError("The decision chart cannot be made precise enough. Lower 'max_trials'.")
        gains = fine.gains + correction
        return np.where(np.abs(gains) <= TIE * stake, 0, gains), fine.regions, error

    def solved(self, fineness: int) -> _Pass:
        after, values, regions = None, np.zeros(0), []
        for failures in reversed(range(self.steps.horizon + 1)):
            grid = self.grid(failures, fineness)
            values, gains = self._back(grid, after, values)
            regions.append(regions_of(grid, gains, TIE * self.valuation.scale))
            after = grid
        stop = self.valuation.margins.utilities(grid.belief).max(axis=0)[0]
        return _Pass(np.array([gains[0][0], values[0, 1, 0] - stop]), np.concatenate(regions))

    def _back(self, grid: Grid, after: Grid | None, later: Array) -> tuple[Array, dict[int, Array]]:
        """One count of failures: utilities (trials, optimal or never stopping, nodes), and each step's gains."""
        steps, stop = self.steps, self.valuation.margins.utilities(grid.belief).max(axis=0)
        last = steps.horizon if grid.run_length else grid.failures
        values, gains = np.empty((last - grid.failures + 1, 2, len(stop))), {}
        if last == steps.horizon:
            values[-1], gains[len(steps)] = stop, np.full(len(stop), -np.inf)
        if after is None:
            return values, gains
        values[: len(later)] = grid.failing(after, later) - self._defect(grid, after)
        for row, step in self._rows(grid.failures, len(later)):
            if grid.run_length:
                values[row] += grid.surviving(values[row + 1])
            if step is not None:
                gains[step] = values[row, 0] - (stop + steps.costs[step] + steps.trials[step] * grid.running_cost)
                values[row, 0] = stop + np.maximum(gains[step], 0)
        return values, gains

    def _rows(self, failures: int, count: int) -> Iterator[tuple[int, int | None]]:
        """Last first, each row and the step that starts there, if any."""
        return ((row, self._starts.get(failures + row)) for row in reversed(range(count)))

    def _defect(self, grid: Grid, after: Grid) -> Array | float:
        if not self.valuation.is_martingale:
            return 0.0
        merit = grid.belief.merit
        expected = grid.failing(after, after.belief.merit) + (grid.surviving(merit) if grid.run_length else 0)
        slopes = self.valuation.payoffs.slopes[self.valuation.best(grid.belief)]
        return np.asarray((slopes.T * (expected - merit)).sum(axis=0))

    @cached_property
    def _starts(self) -> dict[int, int]:
        return {count: step for step, count in enumerate(self.steps.counts.tolist())}
