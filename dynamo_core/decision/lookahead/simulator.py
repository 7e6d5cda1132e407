"""Run many futures through a plan's days, or through a choice of days each evening.

A small pilot comes first. It calibrates the forecasts, and finds the direction of each day's news, along which the
later runs spread their futures evenly.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np

from dynamo_core.decision.sampling import REPLICATES, Stream, generator, gradient, led, principal_axes, unit
from dynamo_core.decision.today.merit import Merit
from dynamo_core.decision.today.mid_term import after_uses
from dynamo_core.decision.today.payoffs import Belief
from dynamo_core.event import PlanDay
from dynamo_core.knowledge import Array, Futures, Knowledge

from . import labelled
from .choosing import IDLE, Chooser
from .forecast import Clues, Forecast
from .reading import Reading, TruthReading, reading_of
from .settle import Settler
from .truth import TruthSettler

PILOT = 512
TRUTH_PILOT = 4096  # a future's truth is a far noisier label than its settled belief

Menu: TypeAlias = Sequence[Sequence[PlanDay | None]]
"""For each remaining day, the options: one for a plan, or each plan's day for choosing among them."""


@dataclass(frozen=True)
class Crowd:
    """Futures on one evening. Choosing sorts them by what they ran; every other array here is in their first order."""

    futures: Futures
    order: Array
    """Which future each of `futures` is."""
    choices: Array
    trials: Array
    belief: Belief
    """As forecast."""

    def in_order(self, values: Array) -> Array:
        """From the order of `futures` to the first order, along the last axis."""
        ordered = np.empty_like(values)
        ordered[..., self.order] = values
        return ordered

    def among(self, wanted: Array) -> tuple[Futures, Array]:
        """The futures where `wanted` is true, and which they are."""
        at = np.flatnonzero(wanted[self.order])
        return self.futures.take(at), self.order[at]

    @property
    def run_time(self) -> Array:
        return np.where(self.choices == IDLE, 0, self.in_order(self.futures.run_time)).astype(np.float32)


@dataclass(frozen=True)
class Step:
    """How to simulate one day, and read the futures after it."""

    news: list[Array]
    """For each option, how far merit moves along each of the day's normals."""
    forecast: Forecast
    settler: Settler
    reading: Reading | None = None
    """Of the construction, if there is one."""

    def settled(self, crowd: Crowd, due: Array, rng: np.random.Generator) -> Belief:
        """Intrinsic merit is settled only where `due`, and is NaN elsewhere. Variance there stays as forecast."""
        merit, variance = np.full_like(crowd.belief.merit, np.nan), crowd.belief.variance.copy()
        count = len(merit) // 2 if self.reading else 0
        if due.any():
            futures, which = crowd.among(due)
            merit[count:, which], variance[which] = self.settler.belief(futures, rng)
        if self.reading:
            read = crowd.belief.merit[:count, crowd.order]
            merit[:count, crowd.order] = self.reading.settled(crowd.futures, read, rng)
        return Belief(merit, variance)


@dataclass(frozen=True)
class Simulator:
    chooser: Chooser
    menu: Menu
    seed: int
    steps: Sequence[Step] = ()

    @classmethod
    def piloted(cls, chooser: Chooser, menu: Menu, seed: int, stream: Stream) -> Self:
        """`stream` drives draws of the parameters."""
        simulator = cls(chooser, menu, seed)
        simulator = replace(simulator, steps=simulator._pilot(stream))
        return replace(simulator, steps=simulator._recalibrated())

    @property
    def knowledge(self) -> Knowledge:
        return self.chooser.knowledge

    @property
    def scoring(self) -> Merit:
        return self.chooser.scoring

    def run(self, purpose: int, start: int, stop: int) -> Iterator[Crowd]:
        """Each evening's futures: a stretch of every replicate, one after another."""
        along = Stream(self._axes, (self.seed, purpose)).normals(start, stop)
        rng, crowd = generator(self.seed, purpose, start, 0), self._today(len(along))
        for day, (step, lead) in enumerate(zip(self.steps, along.T, strict=True)):
            crowd = self._advanced(crowd, day, step.news, lead, rng)
            yield (crowd := self._read(crowd, step.forecast, step.reading))

    def _today(self, count: int) -> Crowd:
        none = np.zeros(count, dtype=int)
        return Crowd(self.knowledge.futures(count), np.arange(count), none, none, self.chooser.today.at(none))

    def _advanced(self, crowd: Crowd, day: int, news: list[Array], lead: Array, rng: np.random.Generator) -> Crowd:
        options, choices = self.menu[day], np.zeros(len(lead), dtype=int)
        if len(options) > 1:
            belief, used = crowd.belief.at(crowd.order), crowd.trials[crowd.order]
            choices = crowd.in_order(self.chooser.choose(options, crowd.futures, belief, used, len(self.menu) - day))
        parts, orders, trials = [], [], crowd.trials.copy()
        for choice in np.unique(choices):
            futures, which = crowd.among(choices == choice) if len(options) > 1 else (crowd.futures, crowd.order)
            if choice != IDLE and (chosen := options[choice]):
                normals = led(unit(news[choice]), lead[which], rng)
                futures = futures.after(chosen.settings, normals, int(rng.integers(2**63)))
                trials[which] += len(chosen.settings)
            parts.append(futures)
            orders.append(which)
        futures = parts[0].joined(parts[1:]) if parts[1:] else parts[0]
        return Crowd(futures, np.concatenate(orders), choices.astype(np.int8), trials, crowd.belief)

    def _read(self, crowd: Crowd, forecast: Forecast, reading: Reading | None) -> Crowd:
        margins = crowd.futures.margins()
        belief = forecast.belief(Clues.of(self.scoring, margins))
        if reading:
            constructed = reading.merit(crowd.futures, margins)
            belief = belief._replace(merit=np.concatenate([constructed, belief.merit], dtype=np.float32))
        return replace(crowd, belief=Belief(*map(crowd.in_order, belief)))

    def _reading(self, futures: Futures, stream: Stream, rng: np.random.Generator) -> Reading | None:
        if not self.scoring.constructed:
            return None
        if not self.knowledge.conjugate:
            return TruthReading.of(self.scoring, futures, self.knowledge.draw_width, rng)
        return reading_of(self.scoring, futures, stream, len(self.menu) * self.knowledge.draw_cost, rng)

    def _recalibrated(self) -> Sequence[Step]:
        """Readings that learn from truths need more futures than the pilot's. Its error says how many."""
        readings = [step.reading for step in self.steps if isinstance(step.reading, TruthReading)]
        if not readings or (error := max(reading.error for reading in readings)) <= labelled.ERROR:
            return self.steps
        uses, rng = readings[0].uses, generator(self.seed, 16)
        trials = sum(max(len(day.settings) for day in days if day) + sum(map(len, uses)) for days in self.menu)
        most = labelled.most_labelled(self.knowledge, self.scoring, len(self.menu), trials)
        count = min(int(TRUTH_PILOT / REPLICATES * (error / labelled.ERROR) ** 2), most)
        runs = [
            [
                labelled.Labelled.of(after_uses(crowd.futures, uses, rng), self.knowledge.draw_width, rng, crowd.order)
                for crowd in self.run(15, start, start + labelled.PIECE)
            ]
            for start in range(0, count, labelled.PIECE)
        ]
        evenings = zip(self.steps, readings, zip(*runs, strict=True), strict=True)
        return [replace(step, reading=old.recalibrated(labelled.Labelled.joined(own))) for step, old, own in evenings]

    def _pilot(self, stream: Stream) -> list[Step]:
        count, kind = (PILOT, Settler) if self.knowledge.conjugate else (TRUTH_PILOT, TruthSettler)
        rng, crowd = generator(self.seed, 2), self._today(count)
        # Corrections change smoothly from day to day, so a few evenings are calibrated and the rest interpolated.
        calibrated = sorted({min(round(2.5**power) - 1, len(self.menu) - 1) for power in range(12)})
        before, moves, forecasts, settlers, readings = crowd.futures.margins(), [], [], [], []
        for day, options in enumerate(self.menu):
            tried = [self._tried(crowd.futures, before.mean, option, rng) for option in options]
            moves.append([move for _, move in tried])
            if len(options) == 1:
                crowd = replace(crowd, futures=tried[0][0])
            else:
                crowd = self._advanced(crowd, day, [move[:, 0] for _, move in tried], rng.standard_normal(count), rng)
            before = crowd.futures.margins()
            if day in calibrated:
                settler, settled = kind.tuned(self.scoring, crowd.futures, self.knowledge.draw_width, rng)
                settlers.append(settler)
                forecasts.append(Forecast.fitted(Clues.of(self.scoring, before), settled))
            readings.append(self._reading(crowd.futures, stream, rng))
            if len(options) > 1:
                crowd = self._read(crowd, forecasts[-1], readings[-1])

        sway, steps = gradient(before.mean.T.clip(-10, 10), settled.merit.sum(axis=0)), []
        for day, options_moves in enumerate(moves):
            place = np.interp(np.log1p(day), np.log1p(calibrated), range(len(calibrated)))
            forecast = forecasts[int(place)].towards(forecasts[int(np.ceil(place))], place % 1)
            steps.append(Step([move @ sway for move in options_moves], forecast, settlers[round(place)], readings[day]))
        return steps

    @staticmethod
    def _tried(futures: Futures, before: Array, day: PlanDay | None, rng: np.random.Generator) -> tuple[Futures, Array]:
        """The futures after a day, and how each case's margin moves along each of the day's normals."""
        if day is None:
            return futures, np.zeros((1, len(before)))
        normals = rng.standard_normal((len(futures), futures.day_width(day.settings)), dtype=np.float32)
        futures = futures.after(day.settings, normals, int(rng.integers(2**63)))
        return futures, gradient(normals, (futures.margins().mean - before).clip(-10, 10))

    @cached_property
    def _axes(self) -> Array:
        """The total news so far matters more than any one day's, above all at the end and after the first day."""
        sizes = np.array([np.mean([np.linalg.norm(news) for news in step.news]) for step in self.steps]) + 1e-30
        totals = np.triu(np.outer(sizes, np.ones(len(sizes))))
        totals /= np.linalg.norm(totals, axis=0)
        return principal_axes(np.column_stack([totals / np.sqrt(len(sizes)), 2 * totals[:, -1], totals[:, 0] / 3]))
