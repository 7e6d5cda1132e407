"""Exact beliefs about a hit probability p ~ Beta(a, b), which is the OE of every case.

    intrinsic       E[S(p)]
    instantaneous   S(E[p])
    mid-term        E[S(E[p | `uses` more outcomes])], a sum over the beta-binomial
    compliance      the roll-up of the cases with P(p ≥ probability) ≥ `confidence`

Under each, merit rises with a hit and falls with a miss.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, expit, logit

from dynamo_core.decision.today.payoffs import Belief
from dynamo_core.errors import DynamoError
from dynamo_core.event import Event
from dynamo_core.knowledge import Array

from .quadrature import CHUNK, beta_means, beta_row_means
from .valuation import Valuation
from .window import Window

MAX_WEIGHT = 1e10  # of a + b: beyond it, rounding swamps the difference that a trial makes
MAX_USES = 100_000
SHARING = 512  # states of a row that share their quadrature


def terminal_belief(event: Event, a: ArrayLike, b: ArrayLike) -> Belief:
    """Merit under the event's construction, and Var[p], in the broadcast shape of `a` and `b`."""
    return BetaValuation(event).belief(a, b)


def intrinsic_belief(event: Event, a: ArrayLike, b: ArrayLike) -> Belief:
    """The same for the intrinsic part of the event's utility, which `Payoffs.intrinsic` prices."""
    return BetaValuation(Valuation(event).intrinsic.event).belief(a, b)


def utility_curves(event: Event, p: ArrayLike) -> dict[str, Array]:
    """Each terminal decision's utility for a known hit probability, as in the paper's Figure 2."""
    known = BetaValuation(Valuation(event).intrinsic.event)
    return dict(zip(known.payoffs.names, known.payoffs.intrinsic(known.of(np.asarray(p, dtype=float))), strict=True))


def hit_chances(a: Array | float, b: Array | float, trials: int) -> Array:
    """The beta-binomial chances of 0 to `trials` hits, on the last axis."""
    hits = np.arange(trials)
    return _from_ratios((trials - hits) / (hits + 1) * (a + hits) / (b + (trials - 1 - hits)))


@dataclass(frozen=True, eq=False)
class BetaValuation(Valuation):
    def __post_init__(self) -> None:
        if self.uses > MAX_USES and not self.is_cubic:
            raise DynamoError(f"'uses' can be at most {MAX_USES:,} here. Lower it, or choose the intrinsic utility.")

    def belief(self, a: ArrayLike, b: ArrayLike) -> Belief:
        """At any states."""
        a, b = np.broadcast_arrays(np.asarray(a, dtype=float), np.asarray(b, dtype=float))
        if not np.all((a > 0) & (b > 0) & (a + b <= MAX_WEIGHT)):
            raise DynamoError(f"The prior's 'a' and 'b' must be above 0, and add up to at most {MAX_WEIGHT:,.0f}.")
        merit = self._merit(a.ravel(), b.ravel()) if a.size else self.of(a.ravel())
        return Belief(merit.reshape(len(merit), *a.shape), np.asarray(a * b / (a + b) ** 2 / (a + b + 1)))

    def merit_over(self, window: Window) -> Array:
        """Merit throughout a window. What is a martingale is evaluated only on the last row."""
        if self.construction == "intrinsic":
            return window.expected(self._intrinsic_row(*window.last_row))
        if self.construction == "compliance":
            return self.complies(window.expected(_tails_along(*window.last_row, self.merit.required)))
        if not self.uses:
            return self.of(window.means)
        if self.is_cubic:
            return self._by_moments(window.means, window.totals)
        return window.expected_after(self.uses, self.of)

    def belief_over(self, window: Window) -> Belief:
        return Belief(self.merit_over(window), window.variances)

    def stop_over(self, window: Window) -> Array:
        """The most of `margins.utilities` throughout a window. Most of a sweep's time would go on that array."""
        payoffs, merit = self.margins, self.merit_over(window)
        varies = payoffs.slopes.any(axis=1) | (payoffs.penalties > 0)
        stop = payoffs.floors[~varies].max(initial=-np.inf)
        for index in np.flatnonzero(varies):
            floor, slopes, penalty = payoffs.floors[index], payoffs.slopes[index], payoffs.penalties[index]
            utility = merit[0] * slopes[0] if len(slopes) == 1 else np.tensordot(slopes, merit, 1)
            utility += floor - penalty * window.variances if penalty else floor
            stop = np.maximum(utility, stop, out=utility)
        return np.asarray(stop) if varies.any() else np.full(merit.shape[1:], stop)

    def perfect_information(self, a: float, b: float) -> float:
        known = self.known
        edges, state = np.concatenate([known._edges, logit(known._switches)]), (np.array([a]), np.array([b]))
        return float(beta_means(lambda _, x: known.informed(known.of(expit(x))), *state, edges, self.cases)[0, 0])

    def chances_wrong(self, a: Array | float, b: Array | float) -> Array:
        """(decisions, ...): that with p known, another decision would prove better."""
        known = self.known
        edges = np.concatenate([[0], known._switches, [1]])
        below = betainc(a, b, edges.reshape(-1, *[1] * np.ndim(a)))
        return np.asarray(known.wrong(known.of((edges[1:] + edges[:-1]) / 2)) @ np.diff(below, axis=0))

    def case_figures(self, a: float, b: float) -> tuple[Array, Array]:
        """Each case's mean OE, and its chance of being met."""
        return np.full(self.cases, a / (a + b)), betainc(b, a, 1 - self.merit.required)

    @cached_property
    def known(self) -> "BetaValuation":
        """The valuation of a system whose p is known."""
        return BetaValuation(self.intrinsic.event, self.money)

    @cached_property
    def _switches(self) -> Array:
        return self.switches(self.of, np.union1d(np.linspace(0, 1, 1001), self.bends))

    @property
    def effort(self) -> float:
        """Roughly the work of a state in `merit_over`, where the simplest is 1."""
        return (1 + self.cases) / 2 + (0 if self.is_cubic else self.uses / 4)

    def of(self, p: Array) -> Array:
        """Merit, were the hit probability known."""
        return self.merit_at(np.broadcast_to(p, (self.cases, *p.shape)))

    def _merit(self, a: Array, b: Array) -> Array:
        if self.construction == "compliance":
            return self.complies(_tails(a, b, self.merit.required))
        if self.construction == "instantaneous":
            return self.of(a / (a + b))
        if self.is_cubic:
            return self._by_moments(a / (a + b), a + b)
        if self.uses:
            return _in_pieces(self._after_uses, a, b, max(CHUNK // (self.uses * self.cases), 1))
        if self.shape == "step":
            return self._by_jumps(lambda levels: _tails(a, b, levels))
        return beta_means(lambda _, x: self.of(expit(x)), a, b, self._edges, self.cases)

    def _intrinsic_row(self, a: Array, b: Array) -> Array:
        if self.is_cubic:
            return self._by_moments(a / (a + b), a + b)
        if self.shape == "step":
            return self._by_jumps(lambda levels: _tails_along(a, b, levels))
        return _in_pieces(lambda a, b: beta_row_means(self.of, a, b, self._edges, self.cases), a, b, SHARING)

    def _by_moments(self, mean: Array, total: Array) -> Array:
        """Two points with the first three moments of p, or of its mean after `uses`, average a cubic exactly."""
        learned = self.uses / (total + self.uses) if self.uses else 1.0
        variance = mean * (1 - mean) * (learned / (total + 1))
        skew = (0.5 - mean) * ((1 + learned) / (total + 2))  # half the third central moment over the second
        spread = np.sqrt(skew * skew + variance)
        below, above = self.of(mean + skew - spread), self.of(mean + skew + spread)
        return np.asarray(below + (above - below) * (0.5 - 0.5 * skew / spread))

    def _by_jumps(self, tails: Callable[[Array], Array]) -> Array:
        levels, floor, jumps = self._staircase
        return np.asarray(floor + jumps @ tails(levels))

    def _after_uses(self, a: Array, b: Array) -> Array:
        a, b = a[:, None], b[:, None]
        later = self.of((a + np.arange(self.uses + 1)) / (a + b + self.uses))
        return np.asarray((later * hit_chances(a, b, self.uses)).sum(axis=-1))

    @cached_property
    def _staircase(self) -> tuple[Array, Array, Array]:
        """Merit under the step shape: where it jumps, its floor, and each jump."""
        levels = np.unique(self.merit.required)
        merit = self.of(np.concatenate([[0], levels]))
        return levels, merit[:, :1], np.diff(merit)

    @cached_property
    def _edges(self) -> Array:
        bends = np.unique(self.bends)
        return np.asarray(logit(bends[(bends > 1e-300) & (bends < 1 - 1e-16)]))


def _tails(a: Array, b: Array, levels: Array) -> Array:
    """(levels, states): P(p ≥ level)."""
    return np.asarray(betainc(b, a, 1 - levels[:, None]))


def _tails_along(a: Array, b: Array, levels: Array) -> Array:
    """`_tails` along a row. Turning a miss into a hit adds xᵃ(1 − x)ᵇ⁻¹ / (a·B(a, b)), so only the ends are needed."""
    ends = _tails(a[[0, -1]], b[[0, -1]], levels)
    if len(a) < 3:
        return ends[:, : len(a)]
    shares = _from_ratios((levels / (1 - levels))[:, None] * (b[1:-1] / a[1:-1]))
    return np.hstack([ends[:, :1], ends[:, :1] + (ends[:, 1:] - ends[:, :1]) * np.cumsum(shares, axis=1)])


def _from_ratios(ratios: Array) -> Array:
    """Terms that add up to 1 along the last axis, from the ratio of each to the one before."""
    logs = np.zeros((*ratios.shape[:-1], ratios.shape[-1] + 1))
    np.cumsum(np.log(ratios), axis=-1, out=logs[..., 1:])
    terms = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return np.asarray(terms / terms.sum(axis=-1, keepdims=True))


def _in_pieces(function: Callable[[Array, Array], Array], a: Array, b: Array, size: int) -> Array:
    return np.hstack([function(a[start : start + size], b[start : start + size]) for start in range(0, len(a), size)])
