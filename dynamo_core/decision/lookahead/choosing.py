"""Which day to run next, when there is a choice: the max over 𝒳 in the paper's equation (21).

Each option is scored by what it would be worth to keep running it until it is best to stop, if the lead of the best
decision were a normal variable. That has no units but the lead's standard deviation, so one table serves every future.
The score only chooses; the simulation prices the result.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np
import scipy
from scipy.linalg import toeplitz
from scipy.special import ndtr

from dynamo_core.decision.today.merit import Merit
from dynamo_core.decision.today.payoffs import Belief, Payoffs
from dynamo_core.event import PlanDay
from dynamo_core.knowledge import Array, Futures, Knowledge, Margins

from .pricing import expected_cost
from .stopping import Standing

IDLE = -1  # no option fits within the limit on trials
HORIZON = 8  # days that a score looks ahead
_LEADS = np.linspace(-5, 5, 161)  # the table's axes, in standard deviations: the lead,
_ODDS = np.linspace(-7, 4, 45)  # the log-odds of the share of the doubt that a day removes,
_COSTS = np.linspace(0, 1, 41)  # and the cube root of a day's cost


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
    knowledge: Knowledge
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
            learned, cost = (1 - left / doubt).clip(1e-12, 1 - 1e-12), expected_cost(event, self.knowledge, day)
            nets = _worth(stakes, np.sqrt(doubt), learned, cost, min(days_left, HORIZON))
            scores[position] = np.where(used + len(day.settings) <= self.allowed, nets, -np.inf)
        return np.where(np.isfinite(scores).any(axis=0), scores.argmax(axis=0), IDLE)


def doubt_after(information: Array) -> Array:
    """(I + information)⁻¹. Under a nearly flat prior the I would be lost to rounding, so it grows to match."""
    floor = 1 + 1e-13 * np.trace(information, axis1=-2, axis2=-1)
    return np.linalg.inv(information + np.multiply.outer(floor, np.eye(information.shape[-1])))


def _worth(stakes: Stakes, spread: Array, learned: Array, cost: float, days: int) -> Array:
    """Of running one day, and then up to `days` in all, over deciding now."""
    net_cost = cost - stakes.imprecision * learned
    place = [stakes.lead / spread, np.log(learned / (1 - learned)), np.cbrt(net_cost / spread)]
    axes = (_LEADS, _ODDS, _COSTS)
    indices = [np.interp(at, axis, np.arange(len(axis))) for at, axis in zip(place, axes, strict=True)]
    return np.asarray(spread * scipy.ndimage.map_coordinates(_gains(days), indices, order=1, mode="nearest") - net_cost)


@cache
def _gains(days: int) -> Array:
    """(leads, odds, costs): the gain of a first day, before its cost, by the Bellman recursion."""
    now, table = np.maximum(_LEADS, 0)[:, None], []
    for odds in np.exp(_ODDS):
        value = np.broadcast_to(now, (len(_LEADS), len(_COSTS)))
        for done in reversed(range(days)):
            # The mean of a piecewise linear value after a normal step is a sum of hinges, each with a closed form.
            step = np.sqrt(1 / (1 + done * odds) - 1 / (1 + (done + 1) * odds))
            z = np.minimum((_LEADS - _LEADS[0]) / step, 8)
            lift = toeplitz(step * (np.exp(-z * z / 2) / np.sqrt(2 * np.pi) - z * ndtr(-z)))[:, 1:-1]
            going = value + lift @ np.diff(value, 2, axis=0) / (_LEADS[1] - _LEADS[0])
            value = np.maximum(now, going - _COSTS**3)
        table.append(going - now)
    return np.stack(table, axis=1)
