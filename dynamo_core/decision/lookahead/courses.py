"""What a way of testing on is worth, whether it was followed through simulated futures or solved."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from dynamo_core.decision.assessment import Range
from dynamo_core.decision.sampling import standard_error
from dynamo_core.knowledge import Array


class Weighted(NamedTuple):
    """Values, each with its chance."""

    values: Array
    chances: Array

    def mean(self) -> float:
        return float(self.values @ self.chances / self.chances.sum())

    def range(self) -> Range:
        order = np.argsort(self.values, kind="stable")
        below = np.cumsum(self.chances[order], dtype=float)
        low, high = self.values[order[np.searchsorted(below, below[-1] * (np.array([0.1, 0.9]) - 1e-12))]]
        return Range(mean=self.mean(), low=low, high=high)


class Ending(NamedTuple):
    days: Weighted
    spends: Weighted


@dataclass(frozen=True)
class _Worth:
    gains: Array
    """By replicate: its utility, less that of the best terminal decision today."""
    resolution: float
    """The error that the spread of the replicates does not show."""

    @property
    def gain(self) -> float:
        return float(self.gains.mean())

    def error(self, baseline: Array | float = 0.0) -> float:
        """The standard error of `baseline` + the gain."""
        return float(np.hypot(standard_error(self.gains + baseline), self.resolution))


@dataclass(frozen=True)
class Course(_Worth):
    """One way of testing on, followed through every future."""

    stops: Array
    """For each future, the evening on which it stops; 0 follows the first day. Likewise what it spends, and decides."""
    spends: Array
    decisions: Array
    limits: tuple[float, float] = (-np.inf, np.inf)
    """What theory allows the gain to be. Noise must not say otherwise."""
    lasting_error: float = 0.0
    """The part of `resolution` that more futures would not remove."""
    lasting_margin_error: float = 0.0
    """What that part is for the margin over deciding today: far less, where the decision seldom changes."""

    @property
    def margin_error(self) -> float:
        return float(np.sqrt(max(self.error() ** 2 - self.lasting_error**2, 0) + self.lasting_margin_error**2))

    @property
    def bounded_gain(self) -> float:
        return min(max(self.gain, self.limits[0]), self.limits[1])

    @property
    def further(self) -> tuple[Range, Range]:
        """Days, and spend."""
        return Range.of(self.stops + 1), Range.of(self.spends)


@dataclass(frozen=True)
class SolvedCourse(_Worth):
    find_ending: Callable[[], Ending]
    """Called only on demand: it can take longer than the solution did."""

    @property
    def lasting_error(self) -> float:
        return self.resolution

    @property
    def margin_error(self) -> float:
        return self.error()

    @property
    def bounded_gain(self) -> float:
        return self.gain

    @property
    def spends(self) -> Weighted:
        return self._ending.spends

    @property
    def further(self) -> tuple[Range, Range]:
        return self._ending.days.range(), self.spends.range()

    @cached_property
    def _ending(self) -> Ending:
        return self.find_ending()


AnyCourse: TypeAlias = Course | SolvedCourse


@dataclass(frozen=True)
class PricedPlan:
    next_day_cost: float
    next_option: int
    days_left: int
    one_day: AnyCourse
    whole_plan: AnyCourse
    sequential: AnyCourse

    @property
    def courses(self) -> tuple[AnyCourse, AnyCourse, AnyCourse]:
        return self.one_day, self.whole_plan, self.sequential
