"""When to stop: the Bellman recursion (21), solved by least-squares Monte Carlo.

Go backwards through simulated futures. Each evening, regress what going on turned out to gain on the lead of the best
terminal decision over the runner-up, and go on where the fitted gain exceeds the next day's cost. Intrinsic utilities
are martingales (equation 14), so their next step is pure noise; regressing it out leaves a far cleaner gain.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from dynamo_core.decision.today.payoffs import Belief, Payoffs
from dynamo_core.knowledge import Array

MOST_KNOTS = 12
FUTURES_A_KNOT = 60
STIFFNESS = 20  # futures' worth of evidence against a bend at a knot; less where futures are few and knots far apart


class Standing(NamedTuple):
    """The two best terminal decisions in each future."""

    best: Array
    runner_up: Array
    utility: Array
    lead: Array

    @classmethod
    def of(cls, utilities: Array) -> Self:
        if len(utilities) == 2:
            best = (utilities[1] > utilities[0]).astype(int)
            return cls(best, 1 - best, utilities.max(axis=0), np.abs(utilities[1] - utilities[0]))
        order = np.argsort(-utilities, axis=0, kind="stable")[:2]
        top, second = np.take_along_axis(utilities, order, axis=0)
        return cls(order[0], order[1], top, top - second)

    def contests(self) -> dict[tuple[int, int], Array]:
        """The futures of each pair of best and runner-up."""
        base = int(self.runner_up.max(initial=0)) + 1
        codes = self.best * base + self.runner_up
        return {divmod(int(code), base): np.flatnonzero(codes == code) for code in np.flatnonzero(np.bincount(codes))}


@dataclass(frozen=True)
class Gain:
    """What going on gains before the next day's cost, where two given decisions contend: piecewise linear in the lead,
    and tilted by the doubt that is left in OE."""

    knots: Array
    heights: Array
    tilts: Array
    usual_variance: float

    @classmethod
    def fitted(cls, lead: Array, variance: Array, gained: Array, drift: Array) -> tuple[Self, Array]:
        """The gain, and the part of `gained` that `drift`, a step with mean zero, accounts for."""
        count = min(max(len(lead) // FUTURES_A_KNOT + 1, 2), MOST_KNOTS)
        # Knots crowd where the lead is small, because only there is going on ever right.
        knots = np.unique(np.sort(lead)[np.arange(count) ** 2 * (len(lead) - 1) // (count - 1) ** 2])
        place = np.interp(lead, knots, np.arange(len(knots)))
        hats = np.maximum(1 - np.abs(place - np.arange(len(knots))[:, None]), 0)
        usual = float(variance.mean()) + 1e-30
        drift = drift / (np.abs(drift).mean() + 1e-300)
        basis = np.concatenate([hats, hats * _excess(variance, usual), hats * drift])
        ridge, bending = _penalties(len(knots))
        penalty = ridge + min(STIFFNESS, len(lead) / 75) * bending
        heights, tilts, hedges = np.linalg.solve(basis @ basis.T + penalty, basis @ gained).reshape(3, -1)
        return cls(knots, heights, tilts, usual), hedges @ hats * drift

    def __call__(self, lead: Array, variance: Array) -> Array:
        both = np.interp(lead, self.knots, self.heights + 1j * self.tilts)  # one search among the knots serves the two
        return np.asarray(both.real + both.imag * _excess(variance, self.usual_variance))


@cache
def _penalties(knots: int) -> tuple[Array, Array]:
    bends = np.diff(np.eye(knots), 2, axis=0)
    return np.diag(np.repeat([1e-3, 1.0, 0.1], knots)), np.kron(np.eye(3), bends.T @ bends)


def _excess(variance: Array, usual: float) -> Array:
    return np.minimum(variance / usual - 1, 3)


@dataclass(frozen=True)
class Rule:
    """For each evening but the last, whether to go on. Evening 0 follows the first remaining day."""

    payoffs: Payoffs
    costs: Array
    """Each day's average cost."""
    gains: list[dict[tuple[int, int], Gain]]

    @classmethod
    def learned(cls, payoffs: Payoffs, costs: Array, paths: Belief, *, myopic: bool = False) -> Self:
        """`paths` and `costs` are (days, futures). A `myopic` rule looks only one day ahead, as the paper's did."""
        rule = cls(payoffs, costs.mean(axis=1), [{} for _ in costs[1:]])
        value = payoffs.utilities(paths.at(-1)).max(axis=0)
        for evening in reversed(range(len(costs) - 1)):
            belief, cost = paths.at(evening), rule.costs[evening + 1]
            standing = Standing.of(payoffs.utilities(belief))
            steps = payoffs.slopes @ (paths.merit[:, evening + 1] - belief.merit)
            value -= costs[evening + 1] - cost
            for (best, runner_up), at in standing.contests().items():
                lead, variance = standing.lead[at], belief.variance[at]
                gained = value[at] - steps[best, at] - standing.utility[at]
                gain, noise = Gain.fitted(lead, variance, gained, steps[runner_up, at] - steps[best, at])
                rule.gains[evening][best, runner_up] = gain
                going = (gain(lead, variance) > cost) & (not myopic)
                value[at] = standing.utility[at] + np.where(going, gained - noise - cost, 0)
        return rule

    def goes_on(self, evening: int, belief: Belief) -> Array:
        going = np.zeros(len(belief.variance), dtype=bool)
        if evening < len(self.gains):
            standing = Standing.of(self.payoffs.utilities(belief))
            for contest, at in standing.contests().items():
                if gain := self.gains[evening].get(contest):
                    going[at] = gain(standing.lead[at], belief.variance[at]) > self.costs[evening + 1]
        return going

    def stops(self, paths: Belief) -> Array:
        """The evening on which each future stops."""
        count = paths.variance.shape[1]
        stops, going = np.zeros(count, dtype=int), np.arange(count)
        for evening in range(len(self.costs) - 1):
            going = going[self.goes_on(evening, paths.at(evening, going))]
            stops[going] += 1
        return stops
