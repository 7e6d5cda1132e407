"""A piece of the hit/miss lattice, and the two recursions that run backwards through it.

After n trials with h hits, knowledge is Beta(a + h, b + n − h), and the next trial hits with p = (a + h)/(a + b + n):

    expected:   x(n, h) = p·x(n+1, h+1) + (1 − p)·x(n+1, h)                     (equation 14)
    Bellman:    u(n, h) = max(stop(n, h), p·u(n+1, h+1) + (1 − p)·u(n+1, h) − cost)     (equations 8 and 9)

Multiplied by w(n, h), the chance of any one path to the state, the average becomes a plain sum, as in Pascal's
triangle. That saves most of the NumPy calls of a row, and is used wherever w fits in floating point.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import comb

from dynamo_core.knowledge import Array

LOG_RANGE = 1000  # of w within a window. A double spans 1400, and money needs the rest.
MOST_SUMMED = 1000  # rows at once: beyond it, binomial coefficients overflow


@dataclass(frozen=True, eq=False)
class Window:
    """The states with `low` to `high` hits after `counts[0]` trials, and all they lead to at the later `counts`.

    Arrays over it are (counts, hits), as wide as the last row. Where an earlier row is shorter, the rest is finite
    and means nothing.
    """

    a: float
    b: float
    low: int
    high: int
    counts: Array

    @cached_property
    def hits(self) -> Array:
        return np.arange(self.low, self.high + self.counts[-1] - self.counts[0] + 1)

    @cached_property
    def last_row(self) -> tuple[Array, Array]:
        """The last row's Beta parameters."""
        return self.a + self.hits, self.b + (self.counts[-1] - self.hits)

    @cached_property
    def totals(self) -> Array:
        return np.asarray(self.a + self.b + self.counts[:, None])

    @cached_property
    def means(self) -> Array:
        return np.asarray(np.minimum((self.a + self.hits) / self.totals, 1))

    @cached_property
    def variances(self) -> Array:
        return np.asarray(self.means * (1 - self.means) / (self.totals + 1))

    def expected(self, last: Array) -> Array:
        """(any, counts, hits): at each state, the expectation of quantities given on the last row as (any, hits)."""
        shape = (len(last), len(self.counts), len(self.hits))
        if self._weights is not None:
            rows = np.empty(shape)
            for values, triangle in zip(last, rows, strict=True):
                _pascal(values * self._weights[-1], triangle)
            return np.divide(rows, self._weights, out=rows)
        rows = np.zeros(shape)
        rows[:, -1] = last
        for row in reversed(range(len(self.counts) - 1)):
            last = self._step_back(last, row)
            rows[:, row, : last.shape[1]] = last
        return rows

    def expected_after(self, trials: int, value_of: Callable[[Array], Array]) -> Array:
        """(any, counts, hits): at each state, the expectation of functions of the mean `trials` later."""
        ahead = replace(self, counts=np.arange(self.counts[0], self.counts[-1] + trials + 1))
        a, rows, width = self.a + ahead.hits, self.counts - self.counts[0], len(self.hits)
        values = value_of(np.minimum(a / (self.totals + trials), 1))
        if trials > MOST_SUMMED or ahead._weights is None:
            return roll_back(values, a, self.totals, trials)
        # Many rows of Pascal's triangle at once. Sums that run on into the next row are cut off.
        sums = np.convolve((values * ahead._weights[rows + trials]).ravel(), comb(trials, np.arange(trials + 1)))
        return np.asarray(sums[trials:].reshape(values.shape)[..., :width] / ahead._weights[rows, :width])

    def gains(self, stop: Array, advantage: Array, costs: Array) -> Array:
        """The utility of continuing less that of stopping, on every row but the last, whose `advantage` is given."""
        gains = np.zeros((len(costs), len(self.hits)))
        utility = stop[-1] + advantage
        for row in reversed(range(len(costs))):
            going = self._step_back(utility, row) - costs[row]
            stopping = stop[row, : len(going)]
            gains[row, : len(going)] = going - stopping
            utility = np.maximum(going, stopping)
        return gains

    def advantages(self, stop: Array, advantage: Array, costs: Array) -> Array:
        """`gains`, but zero where they are negative, and quicker. It overwrites `stop`."""
        if self._weights is None:
            return np.asarray(np.maximum(self.gains(stop, advantage, costs), 0))
        stop[1:] -= np.cumsum(costs)[:, None]
        stop *= self._weights
        utility = np.empty(stop.shape)
        utility[:, -1], utility[-1] = stop[:, -1], stop[-1] + advantage * self._weights[-1]
        later, missed, add, maximum = utility[:0:-1, 1:], utility[-1, :-1], np.add, np.maximum
        for hit, now, stopping in zip(later, utility[-2::-1, :-1], stop[-2::-1, :-1], strict=True):
            missed = maximum(add(hit, missed, now), stopping, out=now)
        utility -= stop
        utility /= self._weights
        return utility[:-1]

    def _step_back(self, values: Array, row: int) -> Array:
        return roll_back(values, self.last_row[0], self.totals[row, 0], self.counts[row + 1] - self.counts[row])

    @cached_property
    def _weights(self) -> Array | None:
        """w, up to a factor. None where it would overflow, or where a step has several trials."""
        rows = len(self.counts)
        if self.counts[-1] - self.counts[0] != rows - 1:
            return None
        a, b = self.last_row
        logs = np.concatenate([[0], np.cumsum(np.log(a[:-1] / b[1:]))])
        least, most = logs.min(), logs.max() + rows * np.log(2)
        if most - least > LOG_RANGE:
            return None
        return _pascal(np.exp(logs - (least + most) / 2), np.empty((rows, len(logs))))


def roll_back(values: Array, a: Array, total: Array | float, trials: int) -> Array:
    """The expectation, from Beta(a, total − a), of values that lie `trials` later. Each trial takes off one column."""
    for trial in reversed(range(trials)):
        rise = values[..., 1:] - values[..., :-1]
        rise *= np.minimum(a[: rise.shape[-1]] / (total + trial), 1)
        rise += values[..., :-1]
        values = rise
    return values


def _pascal(last: Array, rows: Array) -> Array:
    rows[:, -1], rows[-1] = last[-1], last
    missed, add = last[:-1], np.add
    for hit, now in zip(rows[:0:-1, 1:], rows[-2::-1, :-1], strict=True):
        missed = add(hit, missed, now)
    return rows
