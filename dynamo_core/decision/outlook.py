"""Futures of one plan: simulate once, price many times.

Three sets are simulated. A small pilot calibrates the forecasts and finds the direction of each day's news. A training
set teaches the stopping rule. A third set values it, so that the rule cannot profit from having seen its own futures.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from dynamo_core.event import PlanDay
from dynamo_core.knowledge import Array, Futures, Knowledge

from .forecast import Clues, Forecast
from .merit import Merit
from .payoffs import Belief
from .sampling import REPLICATES, Stream, generator, gradient, led, principal_axes, unit
from .settle import Settler
from .stopping import Rule

PILOT = 512
TRAINING = 128  # a replicate, like the counts below
FIRST = 256
PIECE = 512
EFFORT = 2**28  # the cap on futures × days × the cost of a draw


@dataclass(frozen=True)
class Evening:
    """How to simulate one day of the plan, and read the futures after it."""

    day: PlanDay
    news: Array
    """How far merit moves along each of the day's normals."""
    forecast: Forecast
    settler: Settler


@dataclass(frozen=True)
class Simulator:
    knowledge: Knowledge
    scoring: Merit
    evenings: list[Evening]
    seed: int

    @classmethod
    def piloted(cls, knowledge: Knowledge, scoring: Merit, days: Sequence[PlanDay], seed: int) -> Self:
        rng, futures = generator(seed, 2), knowledge.futures(PILOT)
        # Corrections change smoothly from day to day, so a few evenings are calibrated and the rest interpolated.
        calibrated = sorted({min(round(2.5**power) - 1, len(days) - 1) for power in range(9)})
        before, steps, forecasts, settlers = futures.margins().mean, [], [], []
        for index, day in enumerate(days):
            normals = rng.standard_normal((PILOT, futures.day_width(day.settings)), dtype=np.float32)
            futures = futures.after(day.settings, normals, int(rng.integers(2**63)))
            margins = futures.margins()
            steps.append(gradient(normals, (margins.mean - before).clip(-10, 10)))
            before = margins.mean
            if index in calibrated:
                settler, settled = Settler.tuned(scoring, futures, knowledge.draw_width, rng)
                settlers.append(settler)
                forecasts.append(Forecast.fitted(Clues.of(scoring, margins), settled))
        sway = gradient(before.T.clip(-10, 10), settled.merit.sum(axis=0))

        evenings = []
        for index, day in enumerate(days):
            place = np.interp(np.log1p(index), np.log1p(calibrated), range(len(calibrated)))
            forecast = forecasts[int(place)].towards(forecasts[int(np.ceil(place))], place % 1)
            evenings.append(Evening(day, steps[index] @ sway, forecast, settlers[round(place)]))
        return cls(knowledge, scoring, evenings, seed)

    def run(self, purpose: int, start: int, stop: int) -> Iterator[tuple[Futures, Belief]]:
        """Each evening's futures and their forecasts: a stretch of every replicate, one after another."""
        along = Stream(self._axes, (self.seed, purpose)).normals(start, stop)
        rng = generator(self.seed, purpose, start, 0)
        futures = self.knowledge.futures(len(along))
        for evening, lead in zip(self.evenings, along.T, strict=True):
            normals = led(unit(evening.news), lead, rng)
            futures = futures.after(evening.day.settings, normals, int(rng.integers(2**63)))
            yield futures, evening.forecast.belief(Clues.of(self.scoring, futures.margins()))

    @cached_property
    def _axes(self) -> Array:
        """The total news so far matters more than any one day's, above all at the end and after the first day."""
        sizes = np.array([np.linalg.norm(evening.news) for evening in self.evenings]) + 1e-30
        totals = np.triu(np.outer(sizes, np.ones(len(sizes))))
        totals /= np.linalg.norm(totals, axis=0)
        return principal_axes(np.column_stack([totals / np.sqrt(len(sizes)), 2 * totals[:, -1], totals[:, 0] / 3]))

    def training(self) -> Belief:
        return _by_day([belief for _, belief in self.run(3, 0, TRAINING)])

    def settled(self, rule: Rule, start: int, stop: int) -> tuple[Belief, Belief]:
        """Forecast and settled beliefs, (days, futures).

        A future is settled on three evenings: the first, the last, and the one on which the rule stops. Merit is a
        martingale, so each of those is also unbiased for the evenings before it, wherever other prices would stop.
        """
        rng, going = generator(self.seed, 5, start), np.ones(REPLICATES * (stop - start), dtype=bool)
        forecasts, settled = [], []
        for index, (futures, forecast) in enumerate(self.run(4, start, stop)):
            stopping = going & ~rule.goes_on(index, forecast)
            going &= ~stopping
            due = np.flatnonzero(stopping | (index in (0, len(self.evenings) - 1)))
            belief = Belief(np.full_like(forecast.merit, np.nan), forecast.variance.copy())
            if len(due):
                belief.merit[:, due], belief.variance[due] = self.evenings[index].settler.belief(futures.take(due), rng)
            forecasts.append(forecast)
            settled.append(belief)
        for belief, later in zip(settled[-2::-1], settled[:0:-1], strict=True):
            np.copyto(belief.merit, later.merit, where=np.isnan(belief.merit))
        return _by_day(forecasts), _by_day(settled)


@dataclass(frozen=True)
class Outlook:
    """A plan's simulated futures. Nothing here depends on money, beyond where the settling effort went."""

    simulator: Simulator
    training: Belief  # (days, futures)
    forecast: Belief
    settled: Belief
    replicate: Array  # (futures,)

    @classmethod
    def begun(cls, simulator: Simulator) -> Self:
        """With training futures only; `doubled` adds the first that value a rule."""
        training = simulator.training()
        none = training.at(slice(None), slice(0))
        return cls(simulator, training, none, none, np.empty(0, dtype=int))

    @property
    def days(self) -> list[PlanDay]:
        return [evening.day for evening in self.simulator.evenings]

    def doubled(self, rule: Rule) -> Self:
        start = len(self.replicate) // REPLICATES
        size = min(max(start, FIRST), PIECE)
        starts = range(start, max(2 * start, FIRST), size)
        forecasts, settled = zip(*(self.simulator.settled(rule, at, at + size) for at in starts), strict=True)
        return replace(
            self,
            forecast=_joined([self.forecast, *forecasts]),
            settled=_joined([self.settled, *settled]),
            replicate=np.concatenate([self.replicate, *[np.repeat(np.arange(REPLICATES), size)] * len(starts)]),
        )

    def can_double(self, effort: float) -> bool:
        pairs = [evening.settler.pairs for evening in self.simulator.evenings]
        draws = len(pairs) + 4 * (pairs[0] + pairs[len(pairs) // 2] + pairs[-1])
        work = 2 * len(self.replicate) * draws * self.simulator.knowledge.draw_cost
        return work <= effort * EFFORT and 2 * self.forecast.merit.size <= 2**23


def _by_day(beliefs: Sequence[Belief]) -> Belief:
    return Belief(np.stack([b.merit for b in beliefs], axis=1), np.stack([b.variance for b in beliefs]))


def _joined(beliefs: Sequence[Belief]) -> Belief:
    return Belief(*(np.concatenate(arrays, axis=-1) for arrays in zip(*beliefs, strict=True)))
