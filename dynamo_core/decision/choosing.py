"""Which day to run next, when there is a choice: the max over 𝒳 in the paper's equation (21).

Each option is scored by its knowledge gradient: what running it once or a few times would gain, if the lead of the
best decision moved like a normal variable, less its cost. The score only chooses; the simulation prices the result.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr

from dynamo_core.event import PlanDay, day_cost
from dynamo_core.knowledge import Array, Futures, Margins

from .merit import Merit
from .payoffs import Belief, Payoffs
from .stopping import Standing

IDLE = -1  # no option fits within the limit on trials
REPEATS = (1, 2, 4, 8)


class Stakes(NamedTuple):
    """What hangs on each future's doubt."""

    lead: Array  # of the best decision over the runner-up
    sway: Array  # (cases, futures): how the lead moves with each case's Φ⁻¹(OE)
    imprecision: Array  # what the best decision loses to it

    @classmethod
    def of(cls, scoring: Merit, payoffs: Payoffs, margins: Margins, belief: Belief) -> Self:
        standing, step = Standing.of(payoffs.utilities(belief)), 0.25 * margins.sd + 1e-3
        above, below = (scoring.expected_scores(Margins(margins.mean + s, margins.sd)) for s in (step, -step))
        slopes = (payoffs.slopes[standing.best] - payoffs.slopes[standing.runner_up]).T
        sway = (slopes[:, None] * scoring.leverage((above + below) / 2)).sum(axis=0) * (above - below) / (2 * step)
        return cls(standing.lead, sway, payoffs.penalties[standing.best] * belief.variance)


@dataclass(frozen=True)
class Chooser:
    scoring: Merit
    today: Belief
    """With one future."""
    allowed: float
    """The trials that the event's limit leaves."""

    def choose(
        self, options: Sequence[PlanDay | None], futures: Futures, belief: Belief, used: Array, days_left: int
    ) -> Array:
        """For each future, the position of its best option. A plan that has ended is None."""
        event = self.scoring.event
        stakes = Stakes.of(self.scoring, Payoffs.of(event), futures.margins(), belief)
        slopes = futures.gradient(stakes.sway)
        doubt = np.square(slopes).sum(axis=1) + 1e-200
        scores = np.full((len(options), len(futures)), -np.inf)
        for position, day in enumerate(options):
            if day is None:
                continue
            matrices, groups = futures.information(day.settings)
            left = (slopes * groups.times(doubt_after(matrices), slopes)).sum(axis=1)
            learned, cost = (1 - left / doubt).clip(1e-12, 1), day_cost(event, day, event.costs)
            nets = [
                _gain(stakes, doubt, k * learned / (1 + (k - 1) * learned)) - k * cost
                for k in REPEATS
                if k <= days_left
            ]
            scores[position] = np.where(used + len(day.settings) <= self.allowed, np.max(nets, axis=0), -np.inf)
        return np.where(np.isfinite(scores).any(axis=0), scores.argmax(axis=0), IDLE)


def doubt_after(information: Array) -> Array:
    """(I + information)⁻¹. Under a nearly flat prior the I would be lost to rounding, so it grows to match."""
    floor = 1 + 1e-13 * np.trace(information, axis1=-2, axis2=-1)
    return np.linalg.inv(information + np.multiply.outer(floor, np.eye(information.shape[-1])))


def _gain(stakes: Stakes, doubt: Array, learned: Array) -> Array:
    spread = np.sqrt(doubt * learned)
    z = np.minimum(stakes.lead / spread, 30)
    return np.asarray(spread * (np.exp(-z * z / 2) / np.sqrt(2 * np.pi) - z * ndtr(-z)) + stakes.imprecision * learned)
