"""A solved chart together with where the event stands on it: what the chart figures and their words are drawn from."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaincinv

from dynamo_core.decision import charts
from dynamo_core.decision.charts.valuation import Valuation
from dynamo_core.event import Event
from dynamo_core.knowledge import Array


@dataclass(frozen=True, eq=False)
class Lattice:
    """A hit/miss chart. It starts before today, so that the path so far lies on it."""

    event: Event
    chart: charts.Chart
    path: Array
    """(2, trials + 1): the hits and the misses, before the first trial and after each."""
    step: int = 0
    """How many of the chart's steps are past."""
    plan: str | None = None

    @classmethod
    def untested(cls, event: Event, chart: charts.Chart) -> "Lattice":
        return cls(event, chart, np.zeros((2, 1), dtype=int))

    @property
    def origin(self) -> Array:
        """The hits and misses at the chart's corner."""
        return np.asarray(self.path[:, -1 - self.chart.rule.steps.counts[self.step]])

    @cached_property
    def here(self) -> int:
        """Today's index among the chart's states."""
        return int(np.searchsorted(self.chart.step, self.step) + self.path[0, -1] - self.origin[0])

    @property
    def choice(self) -> str:
        return self.chart.names[int(self.chart.decision[self.here])]

    @property
    def gain(self) -> float | None:
        """Of going on over stopping, today. None with no step left."""
        return None if np.isnan(gain := self.chart.gain[self.here]) else float(gain)

    @property
    def next_cost(self) -> float:
        return float(self.chart.rule.steps.costs[self.step : self.step + 1].sum())

    @property
    def split(self) -> dict[str, tuple[float, float]]:
        """Each terminal decision's utility today, and its cost of imprecision."""
        parts = self.chart.terminal[:, self.here].tolist(), self.chart.cost_of_imprecision[:, self.here].tolist()
        return dict(zip(self.chart.names, zip(*parts, strict=True), strict=False))

    @property
    def alethophobic(self) -> bool:
        return bool(self.chart.alethophobic.any())


@dataclass(frozen=True, eq=False)
class Frontier:
    """A miss-distance or time-to-failure chart. It starts today, where the path ends."""

    event: Event
    chart: charts.RateChart
    path: Array
    """(2, trials + 1): the failures, or shots, and the exposure, before the first trial and after each."""
    plan: str | None = None

    @property
    def gain(self) -> float | None:
        worth = self.chart.worth
        return None if worth is None else worth.sequential - max(utility for utility, _ in self.split.values())

    @property
    def choice(self) -> str:
        names, valuation = self.chart.boundary.names, self.chart.valuation
        going = (self.gain or 0) > valuation.tie
        return names[-1 if going else valuation.best(valuation.belief(self._shape, np.array([self._rate])))[0]]

    @property
    def next_cost(self) -> float:
        return self.chart.next_day_cost

    @cached_property
    def split(self) -> dict[str, tuple[float, float]]:
        utilities, costs = (part[:, 0].tolist() for part in self.split_at(0, np.zeros(1)))
        return dict(zip(self.chart.boundary.names, zip(utilities, costs, strict=True), strict=False))

    def reading(self, failures: ArrayLike, exposures: ArrayLike) -> Array:
        """The MTBF or CEP after so many further failures and so much exposure: the median, as on the live view."""
        # Going back to a prior that is worth next to nothing, rounding can leave either at zero or below.
        shape, rate = np.maximum(self._shape + np.asarray(failures), 1e-30), self._rate + np.asarray(exposures)
        outcome = self.chart.valuation.outcome
        spacing = np.maximum(rate, 0) / np.maximum(gammaincinv(shape, 0.5), 1e-100)
        return np.asarray((outcome.reading_hazard * spacing) ** (1 / outcome.power))

    def split_at(self, failures: int, exposures: Array) -> tuple[Array, Array]:
        """(decisions, exposures) twice: the utilities and costs of imprecision, so much further on."""
        payoffs, state = self.chart.valuation.payoffs, (self._shape + failures, self._rate + exposures)
        utilities = payoffs.utilities(charts.rate_belief(self.event, *state))
        costs = payoffs.intrinsic(charts.intrinsic_rate_belief(self.event, *state).merit) - utilities
        return utilities, np.where(np.abs(costs) <= 1e-9 * self.chart.valuation.scale, 0.0, costs)

    @cached_property
    def feared(self) -> Array:
        """(2, any): a sample of the further failures and exposures at which the utility punishes learning."""
        found = [np.zeros((2, 0))]
        if self.event.utility.construction != "intrinsic":
            regions = self.chart.boundary.regions
            counts = np.unique(regions.failures)
            for count in counts[:: len(counts) // 30 + 1].tolist():
                row = regions.failures == count
                ends = self._rate + np.array([regions.low[row].min(), regions.high[row].max()])
                exposures = np.unique(np.geomspace(ends[0], min(ends[1], 50 * ends[0] * (1 + count)), 80)) - self._rate
                exposures = exposures[(self.split_at(count, exposures)[1] < 0).any(axis=0)]
                found.append(np.array([np.full(len(exposures), count), exposures]))
        return np.hstack(found)

    @property
    def alethophobic(self) -> bool:
        return bool(self.feared.size) or any(cost < 0 for _, cost in self.split.values())

    @property
    def _shape(self) -> float:
        return self.chart.boundary.shape

    @property
    def _rate(self) -> float:
        return self.chart.boundary.rate


Standing: TypeAlias = Lattice | Frontier


def intrinsic_twin(event: Event) -> Event:
    """The event whose utility agrees with this one's when the truth is known, and never punishes learning."""
    return Valuation(event).intrinsic.event
