"""The optimal rule for a hit/miss event over its whole horizon, and what following it leads to."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dynamo_core.event import CONTINUE
from dynamo_core.knowledge import Array

from .beta import BetaValuation
from .steps import Steps

NEGLIGIBLE = 1e-18  # chance


class Run(NamedTuple):
    """So many more hits in a row, or misses, end the test with this decision."""

    trials: int
    decision: str


@dataclass(frozen=True, eq=False)
class Stopping:
    """How the test ends. `chances` is (steps run, terminal decision), from no steps to all."""

    names: tuple[str, ...]
    steps: Steps
    chances: Array

    @property
    def by_step(self) -> Array:
        return np.asarray(self.chances.sum(axis=1))

    def quantile(self, share: float) -> int:
        """The fewest steps within which this share of tests end: an index into `steps.counts` and `steps.spends`."""
        ended = np.cumsum(self.by_step)
        return int(np.searchsorted(ended, share * ended[-1]))


@dataclass(frozen=True, eq=False)
class Rule:
    """A state is the number of steps run from Beta(a, b), and the hits among their trials."""

    valuation: BetaValuation
    a: float
    b: float
    steps: Steps
    bands: Array
    """(bands, 3), in any order: a step, and the least and most hits of a run of states that continue there."""

    @property
    def names(self) -> tuple[str, ...]:
        """What a decision's index means: the terminal decisions as `Payoffs` orders them, then `continue`."""
        return (*self.valuation.payoffs.names, CONTINUE)

    @cached_property
    def begun(self) -> "Rule":
        """The rule that runs the first step whatever it is worth, and is optimal from then on."""
        return self if self.continues(0, 0) else replace(self, bands=np.vstack([self.bands, [0, 0, 0]]))

    def continues(self, step: ArrayLike, hits: ArrayLike) -> Array:
        return np.asarray(np.searchsorted(self._edges, self._key(step, hits), side="right") % 2 == 1)

    def decide(self, step: ArrayLike, hits: ArrayLike) -> Array:
        """The optimal decision, as an index into `names`."""
        step, hits = np.broadcast_arrays(step, hits)
        if np.any((step < 0) | (step > len(self.steps))) or np.any((hits < 0) | (hits > self.steps.counts[step])):
            raise ValueError("No such state can be reached.")
        decisions = np.full(step.shape, len(self.names) - 1)
        stops = ~self.continues(step, hits)
        states, which = np.unique(self._key(step[stops], hits[stops]), return_inverse=True)
        step, hits = np.divmod(states, self.steps.horizon + 2)
        belief = self.valuation.belief(self.a + hits, self.b + (self.steps.counts[step] - hits))
        decisions[stops] = self.valuation.best(belief)[which]
        return decisions

    def runs(self, step: int = 0, hits: int = 0) -> tuple[Run, Run]:
        """The shortest run of hits that ends the test from a state, and that of misses. Both are 0 if it has ended."""
        later = np.arange(step, len(self.steps) + 1)
        trials = self.steps.counts[later] - self.steps.counts[step]

        def along(path: Array) -> Run:
            end = int(self.continues(later, path).argmin())
            return Run(int(trials[end]), self.names[int(self.decide(later[end], path[end]))])

        return along(hits + trials), along(np.full(len(later), hits))

    @cached_property
    def stopping(self) -> Stopping:
        """The exact distribution of the end, from carrying each state's chance forward."""
        low, chances, ends = 0, np.ones(1), []
        for step, count in enumerate(self.steps.counts.tolist()):
            hits = np.arange(low, low + len(chances))
            going, possible = self.continues(step, hits), chances > NEGLIGIBLE
            ending = possible & ~going
            ends.append((self._key(step, hits[ending]), chances[ending]))
            if not len(left := np.flatnonzero(possible & going)):
                break
            low, chances = low + left[0], (chances * going)[left[0] : left[-1] + 1]
            for trial in range(count, self.steps.counts[step + 1]):
                hit = chances * (self.a + np.arange(low, low + len(chances))) / (self.a + self.b + trial)
                chances = np.append(chances - hit, 0)
                chances[1:] += hit
        keys, shares = map(np.concatenate, zip(*ends, strict=True))
        steps_run, hits = np.divmod(keys, self.steps.horizon + 2)
        table = np.zeros((len(self.steps) + 1, len(self.names) - 1))
        np.add.at(table, (steps_run, self.decide(steps_run, hits)), shares)
        return Stopping(self.names[:-1], self.steps, table)

    def _key(self, step: ArrayLike, hits: ArrayLike) -> Array:
        return np.asarray(np.asarray(step, dtype=np.int64) * (self.steps.horizon + 2) + np.asarray(hits))

    @cached_property
    def _edges(self) -> Array:
        step, low, high = self.bands.T
        return np.sort(np.concatenate([self._key(step, low), self._key(step, high + 1)]))
