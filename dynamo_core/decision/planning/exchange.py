"""Fill days with the trials that cut the expected loss fastest for the money.

The criterion is tr(B·P), with B from `close_calls` and P the doubt left: Bayesian L-optimality. A day is chosen to
maximise the fall in it per unit of cost, by Dinkelbach's method: at a given exchange rate, add and swap trials while
they teach more than they cost; then take the rate that this day achieves, and repeat.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from dynamo_core.decision.lookahead.choosing import doubt_after
from dynamo_core.knowledge import Array

from .candidates import Candidates

MOST_PICKS = 48  # a day; a larger one is filled several trials at a time
BALANCE = 0.05  # a little weight on every parameter, so that factors are not confounded for a trifling gain
VARIETY = 0.003  # how much less a trial counts for each time that it is already in the day


@dataclass(frozen=True)
class Exchange:
    candidates: Candidates
    importance: Array
    """B"""

    @classmethod
    def of(cls, candidates: Candidates, slopes: Array) -> Self:
        importance = slopes.T @ slopes
        return cls(candidates, importance + BALANCE * importance.diagonal().mean() * np.eye(len(importance)))

    def plan(self, size: int, overheads: Array, budget: float) -> Iterator[Array]:
        """Each day's candidates, up to a size a day and a budget of trials in all. A larger overhead, the cost of a day
        as far as this choice is concerned, makes for a fuller day and dearer trials."""
        known = np.zeros_like(self.importance)
        for overhead in overheads:
            if budget < 1:
                return
            day = self.day(known, int(min(size, budget)), overhead)
            known, budget = known + self.candidates.information[day].sum(axis=0), budget - len(day)
            yield day

    def day(self, known: Array, size: int, overhead: float) -> Array:
        best, rate = np.zeros(1, dtype=int), 0.0
        for _ in range(5):
            day = self._filled(known, size, rate)
            fall = self._loss(known) - self._loss(known + self.candidates.information[day].sum(axis=0))
            achieved = fall / (overhead + self.candidates.costs[day].sum() + 1e-300)
            if achieved > rate or not rate:
                best = day
            if achieved <= 1.01 * rate:
                break
            rate = achieved
        return best

    def _filled(self, known: Array, size: int, rate: float) -> Array:
        information, picks = self.candidates.information, min(size, MOST_PICKS)
        lots = np.diff(np.linspace(0, size, picks + 1).round()).astype(int)
        chosen, known = np.full(picks, -1), known.copy()
        # The first pass overrates early picks, as nothing yet competes with them. The second reconsiders each.
        for slot in [*range(picks), *range(picks)]:
            if chosen[slot] >= 0:
                known -= lots[slot] * information[chosen[slot]]
                chosen[slot] = -1
            repeats = np.bincount(chosen[chosen >= 0], minlength=len(information))
            nets = self._falls(known, lots[slot]) * (1 - VARIETY * repeats) - rate * self.candidates.costs
            if nets.max() > 0 or (chosen < 0).all():
                chosen[slot] = nets.argmax()
                known += lots[slot] * information[chosen[slot]]
        return np.repeat(chosen[chosen >= 0], lots[chosen >= 0])

    def _loss(self, known: Array) -> float:
        return float((self.importance * doubt_after(known)).sum())

    def _falls(self, known: Array, lot: int) -> Array:
        """For each candidate, the fall in loss per trial: exact if a trial informs one direction (Sherman-Morrison)."""
        doubt = doubt_after(known)
        both = np.stack([doubt @ self.importance @ doubt, doubt]).reshape(2, -1)
        fall, leverage = both @ self.candidates.information.reshape(len(self.candidates.costs), -1).T
        return np.asarray(fall / (1 + lot * np.maximum(leverage, 0)))
