"""Bellman recursion from the horizon back to the start, a block of steps at a time.

Only the *advantage*, the optimal utility less that of stopping, is carried from one block to the next. It is zero
outside narrow bands, so a block is solved only in windows about those bands and about what `screening` leaves in doubt.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from dynamo_core.errors import DynamoError
from dynamo_core.knowledge import Array

from .beta import BetaValuation
from .screening import Span, doubtful_spans
from .steps import Steps
from .window import Window

BLOCK = 128  # trials
WIDEST = 2048  # hits in a window's first row
MAX_WORK = 2e9  # states, weighted by effort: some tens of seconds


class Sweep(NamedTuple):
    bands: Array
    """(bands, 3): a step, and the least and most hits of a run of states that continue there."""
    gains: list[Array]
    """For each step that starts within the depth, by hits: the utility of continuing less that of stopping."""


def sweep(valuation: BetaValuation, a: float, b: float, steps: Steps, depth: int) -> Sweep:
    counts = steps.counts
    edges = np.union1d(np.searchsorted(counts, np.arange(0, steps.horizon, _block(valuation))), [len(steps)])
    kept = int(np.count_nonzero(counts[edges[:-1]] <= depth))
    doubts = [[(0, int(count))] for count in counts[edges[1 : kept + 1]]]
    doubts += doubtful_spans(valuation, a, b, steps, edges[kept:])
    _check_work(valuation, counts[edges], doubts)

    advantage, bands = np.zeros(steps.horizon + 1), [np.zeros((0, 3), dtype=int)]
    gains: list[Array] = []
    ahead: list[Span] = []
    for block in reversed(range(len(doubts))):
        first, last = edges[block], edges[block + 1]
        spans = list(_first_row(ahead + doubts[block], counts[first], counts[last]))
        later, advantage, ahead = advantage, np.zeros(counts[first] + 1), []
        for low, high in spans:
            window = Window(a, b, low, high, counts[first : last + 1])
            recursion = window.gains if block < kept else window.advantages
            found = recursion(valuation.stop_over(window), later[low : window.hits[-1] + 1], steps.costs[first:last])
            bands.append(_bands(window, found, valuation.tie) + np.array([first, 0, 0]))
            # Carrying less than a tie keeps rounding from widening the bands, at a loss of that much a block.
            if len(hits := np.flatnonzero(found[0, : high - low + 1] > valuation.tie / 4)):
                advantage[low + hits] = found[0, hits]
                ahead.append((low + int(hits[0]), low + int(hits[-1])))
            if block < kept:
                rows = [row[: count + 1] for row, count in zip(found, window.counts, strict=False) if count <= depth]
                gains = rows + gains
    return Sweep(np.concatenate(bands), gains)


def _block(valuation: BetaValuation) -> int:
    """Shorter blocks keep a window's weights within range where the odds of a hit are long."""
    log_odds = float(np.abs(logit(valuation.merit.required)).max())
    return int(np.clip(300 / max(log_odds, 1), BLOCK // 2, BLOCK))


def _first_row(spans: list[Span], first: int, last: int) -> Iterator[Span]:
    """The states after `first` trials that can lead into spans after `last`, merged, and cut to a handy width."""
    merged: list[list[int]] = []
    for low, high in sorted(spans):
        low, high = max(low - (last - first), 0), min(high, first)
        if merged and low <= merged[-1][1] + 1:
            merged[-1][1] = max(merged[-1][1], high)
        else:
            merged.append([low, high])
    width = max(WIDEST, last - first)
    for low, high in merged:
        yield from ((start, min(start + width - 1, high)) for start in range(low, high + 1, width))


def _bands(window: Window, gains: Array, tie: float) -> Array:
    """The runs of continuing states. A window answers for its first row's hits, and at the lattice's edge, for more."""
    at_edge = window.high == window.counts[0]
    width = len(window.hits) if at_edge else window.high - window.low + 1
    going = np.zeros((len(gains), width + 1), dtype=bool)
    np.greater(gains[:, :width], tie, out=going[:, 1:])
    if at_edge:
        going[:, 1:] &= window.hits <= window.counts[:-1, None]
    flat = np.append(going, False)
    rows, columns = np.divmod(np.flatnonzero(flat[1:] != flat[:-1]), width + 1)
    return np.array([rows[::2], window.low + columns[::2], window.low + columns[1::2] - 1]).T


def _check_work(valuation: BetaValuation, counts: Array, doubts: list[list[Span]]) -> None:
    uses = 0 if valuation.is_cubic else valuation.uses
    states = [
        (last - first) * (sum(high - low for low, high in spans) + (2 * BLOCK + uses / 2) * bool(spans))
        for first, last, spans in zip(counts[:-1].tolist(), counts[1:].tolist(), doubts, strict=True)
    ]
    work = np.cumsum(states) * valuation.effort
    if len(work) and work[-1] > MAX_WORK:
        limit, keys = counts[np.argmax(work > MAX_WORK)], "'max_trials' or 'uses'" if uses else "'max_trials'"
        raise DynamoError(
            f"With this utility and these costs, a decision chart can look about {limit:,} trials ahead, "
            f"not {counts[-1]:,}. Lower {keys}."
        )
