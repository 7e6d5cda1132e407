"""Where any stopping rule ends a hit/miss test, exactly: carry each state's chance forward through the lattice."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dynamo_core.knowledge import Array

from .beta import hit_chances
from .steps import Steps
from .window import Window

BLOCK = 128  # trials
NEGLIGIBLE = 1e-16  # chance

GoesOn = Callable[[Window, int], Array]
"""From a window and the step of its first row, whether each state goes on. The last row is not read."""


class Ends(NamedTuple):
    """The states in which the test can end."""

    step: Array
    hits: Array
    chance: Array


def fixed_ends(a: float, b: float, steps: Steps, step: int) -> Ends:
    chances = hit_chances(a, b, int(steps.counts[step]))
    hits = np.flatnonzero(chances > NEGLIGIBLE)
    return Ends(np.full(len(hits), step), hits, chances[hits])


def walked_ends(a: float, b: float, steps: Steps, goes_on: GoesOn) -> Ends:
    edges = np.union1d(np.searchsorted(steps.counts, np.arange(0, steps.horizon, BLOCK)), [len(steps)])
    low, chances, ends = 0, np.ones(1), []
    for first, last in pairwise(edges.tolist()):
        window = Window(a, b, low, low + len(chances) - 1, steps.counts[first : last + 1])
        going, chances = goes_on(window, first), np.pad(chances, (0, len(window.hits) - len(chances)))
        for step, row in zip(range(first, last), going, strict=False):
            ends.append(_ended(step, low, chances * ~row))
            chances = _carried(chances * row, window, range(steps.counts[step], steps.counts[step + 1]))
        if not len(left := np.flatnonzero(chances > NEGLIGIBLE)):
            break
        low, chances = low + int(left[0]), chances[left[0] : left[-1] + 1]
    ends.append(_ended(len(steps), low, chances))
    return Ends(*map(np.concatenate, zip(*ends, strict=True)))


def _ended(step: int, low: int, chances: Array) -> Ends:
    at = np.flatnonzero(chances > NEGLIGIBLE)
    return Ends(np.full(len(at), step), low + at, chances[at])


def _carried(chances: Array, window: Window, trials: range) -> Array:
    for trial in trials:
        hit = chances * window.last_row[0] / (window.a + window.b + trial)
        chances = chances - hit
        chances[1:] += hit[:-1]
    return chances
