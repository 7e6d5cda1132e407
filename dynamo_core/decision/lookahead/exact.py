"""A plan priced by its decision chart: the exact counterpart of the simulated `Outlook`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Self

import numpy as np

from dynamo_core.decision.charts import Chart, RateChart, steps_of
from dynamo_core.decision.charts.events import chart_from
from dynamo_core.decision.charts.rate import TIE
from dynamo_core.decision.prospect import Preview
from dynamo_core.decision.sampling import REPLICATES, generator
from dynamo_core.decision.today.payoffs import Belief
from dynamo_core.decision.today.unknown import OneUnknown, whole_belief
from dynamo_core.event import Event, PlanDay
from dynamo_core.knowledge import Array, BetaBelief, Futures, GammaBelief, Knowledge

from .courses import Ending, PricedPlan, SolvedCourse, Weighted
from .pricing import Terminal

ENDING_FUTURES = 2**15
PREVIEW_FUTURES, MOST_EVENINGS, NEARLY_ALL = 2048, 150, 0.99


@dataclass(frozen=True)
class ExactOutlook:
    event: Event
    knowledge: Knowledge
    days: Sequence[PlanDay]
    seed: int
    chart: Chart | RateChart

    @classmethod
    def of(cls, event: Event, knowledge: Knowledge, days: Sequence[PlanDay], seed: int) -> Self:
        return cls(event, knowledge, days, seed, chart_from(event, knowledge, steps_of(event, days)))

    @property
    def slow(self) -> bool:
        return isinstance(self.chart, RateChart)

    def priced(self, event: Event, terminal: Terminal) -> PricedPlan:
        solved = self._at_prices(event)
        gains, error, next_day_cost = _figures(solved.chart, terminal)
        one_day, whole_plan, sequential = (
            SolvedCourse(np.full(REPLICATES, gain), error, partial(solved.ending, last))
            for gain, last in zip(gains, (1, len(self.days), None), strict=True)
        )
        return PricedPlan(next_day_cost, 0, len(self.days), one_day, whole_plan, sequential)

    def preview(self, event: Event) -> Preview:
        """Only as far as nearly all futures have stopped, if the plan is long."""
        solved, going = self._at_prices(event), np.ones(PREVIEW_FUTURES, dtype=bool)
        beliefs: list[Belief] = []
        goes_on: list[Array] = []
        for step, futures in enumerate(islice(self._evenings(PREVIEW_FUTURES), MOST_EVENINGS), start=1):
            assert isinstance(futures, OneUnknown)
            beliefs.append(whole_belief(event, futures))
            goes_on.append(solved.goes_on(step, futures))
            going &= goes_on[-1]
            if step >= 20 and going.mean() <= 1 - NEARLY_ALL:
                break
        stops = np.logical_and.accumulate(goes_on).sum(axis=0)
        belief = Belief(*(np.stack(arrays, axis=-2) for arrays in zip(*beliefs, strict=True)))
        return Preview([day.day for day in self.days[: len(beliefs)]], belief, np.array(goes_on), stops)

    def goes_on(self, step: int, futures: Futures) -> Array:
        chart = self.chart
        if isinstance(chart, Chart):
            assert isinstance(futures, BetaBelief)
            return chart.rule.continues(step, np.rint(futures.a - chart.rule.a).astype(int))
        assert isinstance(futures, GammaBelief)
        boundary = chart.boundary
        failures = np.rint(futures.shape - boundary.shape).astype(int)
        return np.asarray(boundary.decide(step, failures, futures.rate - boundary.rate) == len(boundary.names) - 1)

    def ending(self, last: int | None = None) -> Ending:
        """Of running the next step, and then following the chart or else going on to step `last`."""
        if not isinstance(self.chart, Chart):
            return self._simulated_ending(self.chart, last)
        rule = self.chart.rule
        chances = rule.begun.stopping.by_step if last is None else np.arange(len(self.days) + 1) == last
        return Ending(Weighted(np.arange(len(chances)), chances), Weighted(rule.steps.spends, chances))

    def _simulated_ending(self, chart: RateChart, last: int | None) -> Ending:
        rng, futures = generator(self.seed, 11), self.knowledge.futures(ENDING_FUTURES)
        going, (days, spends) = np.arange(ENDING_FUTURES), np.zeros((2, ENDING_FUTURES))
        for step, day in enumerate(self.days[:last], start=1):
            futures = _after(futures, day, rng)
            days[going] = step
            spends[going] += chart.boundary.steps.costs[step - 1] + self.event.costs.per_run_time * futures.run_time
            if last is None:
                if not len(kept := np.flatnonzero(self.goes_on(step, futures))):
                    break
                futures, going = futures.take(kept), going[kept]
        chances = np.full(ENDING_FUTURES, 1 / ENDING_FUTURES)
        return Ending(Weighted(days, chances), Weighted(spends, chances))

    def _evenings(self, count: int) -> Iterator[Futures]:
        rng, futures = generator(self.seed, 12), self.knowledge.futures(count)
        for day in self.days:
            yield (futures := _after(futures, day, rng))

    def _at_prices(self, event: Event) -> Self:
        same = (event.costs, event.decisions) == (self.event.costs, self.event.decisions)
        return self if same else self.of(event, self.knowledge, self.days, self.seed)


def _after(futures: Futures, day: PlanDay, rng: np.random.Generator) -> Futures:
    normals = rng.standard_normal((len(futures), futures.day_width(day.settings)))
    return futures.after(day.settings, normals, int(rng.integers(2**63)))


def _figures(chart: Chart | RateChart, terminal: Terminal) -> tuple[Array, float, float]:
    """Each course's gain over deciding now, the solver's error, and the cost of the next step."""
    assert chart.worth
    worth = np.array([chart.worth.one_day, chart.worth.whole_plan, chart.worth.sequential])
    if isinstance(chart, Chart):
        gains, tie = worth - chart.terminal[:, 0].max(), chart.rule.valuation.tie
        gains[2], error, cost = chart.gain[0], 0.0, float(chart.rule.steps.costs[0])
    else:
        gains, tie = worth - terminal.utilities[terminal.best].mean(), TIE * chart.valuation.scale
        error, cost = min(chart.error, terminal.reach), chart.next_day_cost
    gains[:2] = np.minimum(gains[:2], gains[2])  # rounding must not put a fixed rule ahead of the best one
    return np.where(np.abs(gains) <= tie, 0, gains), error, cost
