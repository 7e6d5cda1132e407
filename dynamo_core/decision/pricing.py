"""Put money on simulated futures. Everything here is quick enough to follow a slider."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dynamo_core.event import Event, day_cost
from dynamo_core.knowledge import Array

from .outlook import Outlook
from .payoffs import Payoffs
from .present import Present
from .sampling import REPLICATES, standard_error
from .stopping import Rule


@dataclass(frozen=True)
class Terminal:
    """The utilities of deciding today, by replicate."""

    payoffs: Payoffs
    present: Present

    @cached_property
    def utilities(self) -> Array:
        return self.payoffs.utilities(self.present.belief)

    @cached_property
    def ranking(self) -> Array:
        return np.argsort(-self.utilities.mean(axis=1), kind="stable")

    @property
    def best(self) -> int:
        return int(self.ranking[0])

    @cached_property
    def regrets(self) -> Array:
        """(replicates, draws): what today's best decision loses to the right one, for each draw of the truth."""
        intrinsic = self.payoffs.intrinsic(self.present.merit)
        return np.asarray(intrinsic.max(axis=0) - intrinsic[self.best])

    @cached_property
    def perfect_information(self) -> Array:
        return np.asarray(self.payoffs.intrinsic(self.present.belief.merit)[self.best] + self.regrets.mean(axis=1))

    @cached_property
    def chance_wrong(self) -> float:
        return float(np.count_nonzero(self.regrets) / self.regrets.size)

    @cached_property
    def ceiling(self) -> float:
        """The most that any testing could gain."""
        return float((self.perfect_information - self.utilities[self.best]).mean())


@dataclass(frozen=True)
class Course:
    """One way of testing on, followed through every future."""

    gains: Array
    """By replicate: its utility, less that of the best terminal decision today."""
    resolution: float
    """The gain that one more future with a changed decision would add: rarer changes than that go unseen."""
    stops: Array
    spends: Array

    @property
    def gain(self) -> float:
        return float(self.gains.mean())

    def error(self, baseline: Array | float = 0.0) -> float:
        """The standard error of `baseline` + the gain."""
        return float(np.hypot(standard_error(self.gains + baseline), self.resolution))


@dataclass(frozen=True)
class PricedPlan:
    next_day_cost: float
    rule: Rule
    one_day: Course
    whole_plan: Course
    sequential: Course

    @property
    def courses(self) -> tuple[Course, Course, Course]:
        return self.one_day, self.whole_plan, self.sequential


def learn_rule(event: Event, outlook: Outlook) -> Rule:
    costs = [day_cost(event, day, event.costs) for day in outlook.days]
    return Rule.learned(Payoffs.of(event), costs, outlook.training)


def price_plan(terminal: Terminal, outlook: Outlook, rule: Rule) -> PricedPlan:
    count = len(outlook.replicate)
    one_day, whole_plan, learned = (
        _course(terminal, outlook, stops, np.cumsum(rule.costs)[stops])
        for stops in (np.zeros(count, dtype=int), np.full(count, len(rule.costs) - 1), rule.stops(outlook.forecast))
    )
    # Stopping after one day and never stopping are rules too, and at extreme costs they are the best.
    sequential = max(learned, one_day, whole_plan, key=lambda course: course.gain)
    return PricedPlan(rule.costs[0], rule, one_day, whole_plan, sequential)


def _course(terminal: Terminal, outlook: Outlook, stops: Array, spends: Array) -> Course:
    """Decide on the forecast, and be paid on the settled belief."""
    payoffs, today, best = terminal.payoffs, terminal.present.belief, terminal.best
    futures = np.arange(len(stops))
    chosen = payoffs.utilities(outlook.forecast.at(stops, futures)).argmax(axis=0)
    settled = outlook.settled.at(stops, futures)

    def by_replicate(values: Array) -> Array:
        return np.bincount(outlook.replicate, values) * (REPLICATES / len(values))

    # Settled merit averages to today's, so its drift in a replicate is noise, and is taken out.
    slopes = (payoffs.slopes - payoffs.slopes[best])[chosen].T
    switched = (payoffs.floors - payoffs.floors[best])[chosen] + (slopes * settled.merit).sum(axis=0)
    drift = np.array([by_replicate(merit) for merit in settled.merit]) - today.merit
    sharpened = payoffs.penalties[best] * today.variance - by_replicate(payoffs.penalties[chosen] * settled.variance)
    gains = by_replicate(switched - spends) - slopes.mean(axis=1) @ drift + sharpened

    typical_loss = float(terminal.regrets.mean()) / max(terminal.chance_wrong, 1e-12)
    return Course(gains, min(typical_loss / len(stops), terminal.ceiling), stops, spends)
