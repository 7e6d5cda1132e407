"""The optimal rule of a miss-distance or time-to-failure event, as intervals of exposure to look up and to draw.

Everything counts from the state that was solved. Exposure is total running time, or the sum of squared miss distances.

- A miss-distance event, or runs to failure: draw `regions`, with `trials` against `low` to `high`.
- Runs that are cut off: the rule depends on the trials run too. Draw the regions of one step, `failures` against `low`
  to `high`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dynamo_core.event import CONTINUE
from dynamo_core.knowledge import Array

from .gamma import GammaValuation
from .rate_grid import Grid
from .steps import Steps


class Regions(NamedTuple):
    """Intervals of exposure with one decision, an index into `names`."""

    step: Array
    trials: Array
    failures: Array
    decision: Array
    low: Array
    high: Array


@dataclass(frozen=True, eq=False)
class Boundary:
    valuation: GammaValuation
    shape: float
    rate: float
    steps: Steps
    table: Array
    """(regions, 5): step, failures, decision, and the least and most x of `Grid`."""

    @property
    def names(self) -> tuple[str, ...]:
        """What a decision's index means: the terminal decisions as `Payoffs` orders them, then `continue`."""
        return (*self.valuation.payoffs.names, CONTINUE)

    @cached_property
    def regions(self) -> Regions:
        """In order of step, failures and exposure. They leave out only exposures with a chance below 1e-8."""
        step, failures, decision = self._sorted[:, :3].astype(int).T
        trials, (low, high) = self.steps.counts[step], self.rate * np.expm1(self._sorted[:, 3:].T)
        if length := self.valuation.event.limits.run_length:
            low, high = np.maximum(low, (trials - failures) * length), np.minimum(high, trials * length)
        high = np.where(trials == 0, 0, high)
        columns = (step, trials, failures, decision, low, high)
        return Regions(*(column[low <= high] for column in columns))

    def decide(self, step: ArrayLike, failures: ArrayLike, exposure: ArrayLike) -> Array:
        """The optimal decision, as an index into `names`. Past a grid's end it is the decision at that end."""
        state = np.asarray(step) * (self.steps.horizon + 1) + np.asarray(failures)
        states = self._sorted[:, 0] * (self.steps.horizon + 1) + self._sorted[:, 1]
        first = np.searchsorted(states, state)
        known = states[np.minimum(first, len(states) - 1)] == state
        if not np.all(known & (np.asarray(failures) >= 0) & (np.asarray(failures) <= self.steps.horizon)):
            raise ValueError("No such state can be reached.")
        # Complex numbers sort by their real part, and then by their imaginary part.
        x = np.log1p(np.asarray(exposure) / self.rate)
        found = np.searchsorted(states + 1j * self._sorted[:, 3], state + 1j * x, side="right") - 1
        return np.asarray(self._sorted[np.maximum(found, first), 2].astype(int))

    @cached_property
    def _sorted(self) -> Array:
        return np.asarray(self.table[np.lexsort(self.table[:, [3, 1, 0]].T)])


def regions_of(grid: Grid, gains: dict[int, Array], tie: float) -> Array:
    """Rows of `Boundary.table`, from the gain of continuing at each step. A change lies where two utilities cross."""
    if not gains:
        return np.zeros((0, 5))
    valuation, x = grid.valuation, grid.x
    utilities, best = valuation.margins.utilities(grid.belief), valuation.best(grid.belief)
    excess = np.array(list(gains.values())) - tie
    decisions = np.where(excess > 0, len(utilities), best)
    row, cell = np.nonzero(decisions[:, 1:] != decisions[:, :-1])

    ends = np.array([cell, cell + 1])
    going = (excess[row, ends] > 0).any(axis=0)
    lead = np.where(going, excess[row, ends], utilities[best[cell], ends] - utilities[best[cell + 1], ends])
    share = np.divide(lead[0], lead[0] - lead[1], out=np.zeros(len(row)), where=lead[0] != lead[1])
    changes = x[cell] + np.clip(share, 0, 1) * (x[cell + 1] - x[cell])

    rows = np.concatenate([np.arange(len(gains)), row])
    order = np.argsort(rows, kind="stable")
    rows, low = rows[order], np.concatenate([np.full(len(gains), x[0]), changes])[order]
    high = np.where(np.diff(rows, append=-1) == 0, np.roll(low, -1), x[-1])
    decision = np.concatenate([decisions[:, 0], decisions[row, cell + 1]])[order]
    return np.array([np.array(list(gains))[rows], np.full(len(rows), grid.failures), decision, low, high]).T
