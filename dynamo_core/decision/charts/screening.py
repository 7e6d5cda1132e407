"""Find where going on might pay, so that the sweep can skip the rest of the lattice.

Take a state, and all that it can lead to within a block of steps. Stopping is optimal in all of them if

1. it is optimal in those on the block's last row;
2. one terminal decision is best in all of them; and
3. no trial raises that decision's expected utility by more than it costs.

The sweep sees to the first. Merit rises with hits and falls with misses, so throughout it lies between its values at
the two ends of that last row, and bisection along the row settles the second. For the third, a trial moves the mean of
p with a variance v ≤ 1/(4(a + b + 1)²). That lowers the expected Var[p] by v. It moves expected merit by nothing if
intrinsic (equation 14); by at most v/2 times its curvature if smooth; and never by more than its range.
"""

import numpy as np

from dynamo_core.decision.today.payoffs import Belief
from dynamo_core.knowledge import Array

from .beta import BetaValuation
from .steps import Steps

RESOLUTION = 8  # hits
MAX_SPANS = 64  # for each block: past this, doubt is everywhere and sweeping is quicker than bisecting

Span = tuple[int, int]
"""The least and most hits, both included."""


def doubtful_spans(valuation: BetaValuation, a: float, b: float, steps: Steps, edges: Array) -> list[list[Span]]:
    """For each block, which runs from one of `edges` to the next, the spans of its last row that may fail 2 or 3."""
    spans: list[list[Span]] = [[] for _ in edges[1:]]
    if not spans:
        return spans
    first, last = steps.counts[edges[:-1]], steps.counts[edges[1:]]
    if valuation.uses and valuation.payoffs.slopes.shape[1] > 1:  # these merits need not keep to one curve
        return [[(0, int(count))] for count in last]
    prices = np.minimum.reduceat(steps.costs / steps.trials, edges[:-1])

    def merit(block: Array, hits: Array) -> Array:
        return valuation.belief(a + hits, b + (last[block] - hits)).merit

    block, low, high = np.arange(len(last)), np.zeros_like(last), last
    least, most = merit(block, low), merit(block, high)
    while len(block):
        doubt = ~_settled(valuation, least, most, a + b + first[block], (last - first)[block], prices[block])
        split = doubt & (high - low > RESOLUTION) & (len(block) < MAX_SPANS * len(last))
        for index, *span in np.array([block, low, high]).T[doubt & ~split].tolist():
            spans[index].append((span[0], span[1]))
        block, low, high, least, most = (values[..., split] for values in (block, low, high, least, most))
        middle = (low + high) // 2
        between = merit(block, middle)
        block, low, high = np.tile(block, 2), np.hstack([low, middle]), np.hstack([middle, high])
        least, most = np.hstack([least, between]), np.hstack([between, most])
    return spans


def _settled(valuation: BetaValuation, least: Array, most: Array, total: Array, trials: Array, price: Array) -> Array:
    """Whether 2 and 3 hold for merit from `least` to `most`, in blocks of `trials` that start at a + b = `total`."""
    payoffs, states = valuation.margins, np.arange(len(total))
    utilities = payoffs.intrinsic(least)
    best = utilities.argmax(axis=0)
    rise = np.abs(most - least).T

    falls = (np.minimum(payoffs.slopes[best] - payoffs.slopes[:, None], 0) * rise).sum(axis=2)
    falls -= np.maximum(payoffs.penalties[best] - payoffs.penalties[:, None], 0) / (4 * (total + 1))
    leads = (utilities[best, states] - utilities + falls >= 0).all(axis=0)
    # Neighbouring spans share an end, and must agree about a tie there.
    leads &= payoffs.utilities(Belief(most, np.zeros(len(total)))).argmax(axis=0) == best

    variance = 1 / (4 * (total + 1) ** 2)
    drift = payoffs.penalties[best] * variance
    if valuation.construction != "intrinsic":
        # A state leads to at most `trials` spans.
        moves = np.minimum(rise * trials[:, None], (valuation.curvature * variance / 2)[:, None])
        drift += (np.abs(payoffs.slopes[best]) * moves).sum(axis=1)
    return np.asarray(leads & (drift <= price))
