"""When to stop under a construction, whose merit is no martingale and can hide how near a future is to a step.

The recursion is that of `stopping`. But the gain is regressed on the *intrinsic* lead, which moves smoothly with the
evidence, and only the intrinsic merit's next step is taken out as noise.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dynamo_core.decision.today.payoffs import Belief, Payoffs
from dynamo_core.knowledge import Array

from .stopping import Rule, Standing

MOST_KNOTS = 20
FUTURES_A_KNOT = 150


@dataclass(frozen=True)
class GuidedGain:
    """Piecewise linear in the first of the `_signs`, and tilted by each of the others."""

    knots: Array
    centres: Array
    scales: Array
    heights: Array  # (signs, knots)

    @classmethod
    def fitted(cls, signs: Array, gained: Array, drifts: Array) -> tuple[Self, Array]:
        """The gain, and the part of `gained` that `drifts`, steps with mean zero, account for."""
        count = int(np.clip(len(gained) // FUTURES_A_KNOT + 1, 2, MOST_KNOTS))
        knots = np.unique(np.quantile(signs[0], (1 - np.cos(np.linspace(0, np.pi, count))) / 2))
        place = np.interp(signs[0], knots, np.arange(len(knots)))
        hats = np.maximum(1 - np.abs(place - np.arange(len(knots))[:, None]), 0)
        centres = signs[1:].mean(axis=1, keepdims=True)
        scales = signs[1:].std(axis=1, keepdims=True) + 1e-4 * np.abs(centres) + 1e-30
        drifts = drifts / (np.abs(drifts).mean(axis=1, keepdims=True, dtype=float) + 1e-300)
        terms = np.vstack([np.ones(len(gained)), (signs[1:] - centres) / scales, drifts])
        basis = (terms[:, None] * hats).reshape(-1, len(gained))
        ridge = np.repeat([1e-3] + [1.0] * (len(terms) - 1), len(knots))
        fit = np.linalg.solve(basis @ basis.T + np.diag(ridge), basis @ gained).reshape(len(terms), -1)
        return cls(knots, centres, scales, fit[: len(signs)]), (fit[len(signs) :] @ hats * drifts).sum(axis=0)

    def __call__(self, signs: Array) -> Array:
        height, *tilts = (np.interp(signs[0], self.knots, heights) for heights in self.heights)
        return np.asarray(height + (np.array(tilts) * (signs[1:] - self.centres) / self.scales).sum(axis=0))


@dataclass(frozen=True)
class GuidedRule(Rule):
    guided: list[dict[tuple[int, int], GuidedGain]]

    @classmethod
    def learned(cls, payoffs: Payoffs, costs: Array, paths: Belief, *, myopic: bool = False) -> Self:
        rule = cls(payoffs, costs.mean(axis=1), [], [{} for _ in costs[1:]])
        value = payoffs.utilities(paths.at(-1)).max(axis=0)
        for evening in reversed(range(len(costs) - 1)):
            belief, cost = paths.at(evening), rule.costs[evening + 1]
            standing = Standing.of(payoffs.utilities(belief))
            drifts = payoffs.underlying(paths.merit[:, evening + 1] - belief.merit)
            value -= costs[evening + 1] - cost
            for contest, at in standing.contests().items():
                signs, gained = _signs(payoffs, belief.at(at), contest), value[at] - standing.utility[at]
                gain, noise = GuidedGain.fitted(signs, gained, drifts[:, at])
                rule.guided[evening][contest] = gain
                going = (gain(signs) > cost) & (not myopic)
                value[at] = standing.utility[at] + np.where(going, gained - noise - cost, 0)
        return rule

    def goes_on(self, evening: int, belief: Belief) -> Array:
        going = np.zeros(len(belief.variance), dtype=bool)
        if evening < len(self.guided):
            for contest, at in Standing.of(self.payoffs.utilities(belief)).contests().items():
                if gain := self.guided[evening].get(contest):
                    going[at] = gain(_signs(self.payoffs, belief.at(at), contest)) > self.costs[evening + 1]
        return going


def _signs(payoffs: Payoffs, belief: Belief, contest: tuple[int, int]) -> Array:
    """The best decision's intrinsic lead over the runner-up, its actual lead, and the doubt left in OE."""
    (best, runner_up), utilities = contest, payoffs.utilities(belief)
    intrinsic = payoffs.intrinsic(payoffs.underlying(belief.merit))
    return np.array([intrinsic[best] - intrinsic[runner_up], utilities[best] - utilities[runner_up], belief.variance])
