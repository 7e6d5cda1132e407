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
    def regret(self) -> float:
        return float(self.regrets.mean())

    @cached_property
    def chance_wrong(self) -> float:
        return float(np.count_nonzero(self.regrets) / self.regrets.size)

    def doubt(self) -> Array:
        """Each case's share of the variance of the lead over the runner-up, were the cases independent."""
        mean, variance = self.present.scores
        slopes = self.payoffs.slopes[self.best] - self.payoffs.slopes[self.ranking[1]]
        shares = np.square(slopes @ self.present.draws.scoring.leverage(mean[:, None])[..., 0]) * variance
        return np.asarray(shares / (shares.sum() or 1))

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
    """For each future, the evening on which it stops; 0 follows the first day. Likewise what it spends, and decides."""
    spends: Array
    decisions: Array

    @property
    def gain(self) -> float:
        return float(self.gains.mean())

    def error(self, baseline: Array | float = 0.0) -> float:
        """The standard error of `baseline` + the gain."""
        return float(np.hypot(standard_error(self.gains + baseline), self.resolution))


@dataclass(frozen=True)
class PricedPlan:
    next_day_cost: float
    next_option: int
    days_left: int
    one_day: Course
    whole_plan: Course
    sequential: Course

    @property
    def courses(self) -> tuple[Course, Course, Course]:
        return self.one_day, self.whole_plan, self.sequential


def price_plan(event: Event, terminal: Terminal, outlook: Outlook, rule: Rule) -> PricedPlan:
    paths = outlook.valuing
    spent, last = outlook.costs(event, paths).cumsum(axis=0), outlook.last_evenings(paths)
    one_day, whole_plan, learned = (
        follow(terminal, outlook, stops, spent) for stops in (np.zeros_like(last), last, outlook.stops(rule, paths))
    )
    # Stopping after one day and never stopping are rules too, and at extreme costs they are the best.
    sequential = max(learned, one_day, whole_plan, key=lambda course: course.gain)

    option, simulator = int(paths.choices[0, 0]), outlook.simulator
    day = simulator.menu[0][option]
    assert day
    running = len(day.settings) * simulator.knowledge.expected_run_time if event.costs.per_run_time else 0
    cost = day_cost(event, day, event.costs) + event.costs.per_run_time * running
    return PricedPlan(cost, option, len(simulator.menu), one_day, whole_plan, sequential)


def follow(terminal: Terminal, outlook: Outlook, stops: Array, spent: Array) -> Course:
    """Stop on these evenings, decide on the forecast, and be paid on the settled belief. `spent` is cumulative."""
    payoffs, today, best = terminal.payoffs, terminal.present.belief, terminal.best
    futures = np.arange(len(stops))
    chosen = payoffs.utilities(outlook.valuing.belief.at(stops, futures)).argmax(axis=0)
    settled = outlook.settled.at(stops, futures)
    spends = np.broadcast_to(spent, outlook.valuing.variance.shape)[stops, futures]

    def by_replicate(values: Array) -> Array:
        return np.bincount(outlook.replicate, values) * (REPLICATES / len(values))

    # Settled merit averages to today's, so its drift in a replicate is noise, and is taken out.
    slopes = (payoffs.slopes - payoffs.slopes[best])[chosen].T
    switched = (payoffs.floors - payoffs.floors[best])[chosen] + (slopes * settled.merit).sum(axis=0)
    drift = np.array([by_replicate(merit) for merit in settled.merit]) - today.merit
    sharpened = payoffs.penalties[best] * today.variance - by_replicate(payoffs.penalties[chosen] * settled.variance)
    gains = by_replicate(switched - spends) - slopes.mean(axis=1) @ drift + sharpened

    typical_loss = terminal.regret / max(terminal.chance_wrong, 1e-12)
    return Course(gains, min(typical_loss / len(stops), terminal.ceiling), stops, spends, chosen)
