"""Put money on simulated futures. Everything here is quick enough to follow a slider."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from dynamo_core.decision.charts.valuation import TIE
from dynamo_core.decision.sampling import REPLICATES
from dynamo_core.decision.today.payoffs import Payoffs
from dynamo_core.decision.today.present import Hindsight, Present
from dynamo_core.event import Event, PlanDay, day_cost
from dynamo_core.knowledge import Array, Knowledge

from .courses import Course, PricedPlan
from .stopping import Rule

if TYPE_CHECKING:
    from .outlook import Outlook


@dataclass(frozen=True)
class Terminal:
    """The utilities of deciding today, by replicate."""

    payoffs: Payoffs
    present: Present

    @cached_property
    def utilities(self) -> Array:
        return self.payoffs.utilities(self.present.belief)

    @cached_property
    def intrinsic(self) -> Array:
        """The utilities with no construction and no cost of imprecision."""
        return self.payoffs.intrinsic(self.payoffs.underlying(self.present.belief.merit))

    @cached_property
    def ranking(self) -> Array:
        """Rounding must not break a tie."""
        means = self.utilities.mean(axis=1)
        return np.argsort(np.where(means.max() - means <= TIE * self.stake, -np.inf, -means), kind="stable")

    @property
    def best(self) -> int:
        return int(self.ranking[0])

    @property
    def stake(self) -> float:
        return float(np.abs(self.payoffs.slopes).max())

    @cached_property
    def hindsight(self) -> Hindsight:
        return self.present.hindsight(self.payoffs, self.best)

    @cached_property
    def perfect_information(self) -> Array:
        return np.asarray(self.intrinsic[self.best] + self.hindsight.regrets)

    @property
    def regret(self) -> float:
        return float(self.hindsight.regrets.mean())

    @property
    def chance_wrong(self) -> float:
        return self.hindsight.chance_wrong

    def sample_error(self, slopes: Array) -> float:
        """The most that a posterior which is itself a sample leaves in any of these multiples of merit."""
        if np.isinf(draws := self.present.draws.knowledge.effective_draws):
            return 0.0
        return float(np.sqrt(((slopes @ self.present.merit_covariance) * slopes).sum(axis=-1).max() / draws))

    def sample_error_of(self, paid: Array) -> float:
        """Likewise in the mean of what futures are paid, each on its own truth."""
        draws = self.present.draws.knowledge.effective_draws
        return 0.0 if np.isinf(draws) else float(paid.std() / np.sqrt(draws))

    def doubt(self) -> Array:
        """Each case's share of the variance of the best decision's lead over its rivals, were the cases independent.

        A rival counts by how near its lead is, in standard deviations.
        """
        mean, variance = self.present.scores
        leverage = self.present.draws.scoring.leverage(mean[:, None])[..., 0]
        parts = np.square((self.payoffs.slopes[self.best] - self.payoffs.slopes) @ leverage) * variance
        leads, spreads = (self.utilities[self.best] - self.utilities).mean(axis=1), parts.sum(axis=1) + 1e-100
        nearness = np.where(parts.any(axis=1), -np.square(leads) / spreads / 2, -1e300)
        shares = np.exp(nearness - nearness.max()) @ (parts / np.sqrt(spreads)[:, None])
        return np.bincount(self.present.draws.scoring.cases, shares / (shares.sum() or 1))

    @cached_property
    def ceiling(self) -> float:
        """What knowing the truth would gain."""
        return float((self.perfect_information - self.utilities[self.best]).mean())

    @property
    def reach(self) -> float:
        """The most that any testing could gain. Under a construction, some evidence can be worth more than all."""
        return np.inf if self.present.draws.scoring.constructed else max(self.ceiling, 0.0)


def expected_cost(event: Event, knowledge: Knowledge, day: PlanDay) -> float:
    """Of running a day next, running time included."""
    running = len(day.settings) * knowledge.expected_run_time if event.costs.per_run_time else 0
    return day_cost(event, day, event.costs) + event.costs.per_run_time * running


def price_plan(event: Event, terminal: Terminal, outlook: "Outlook", rule: Rule) -> PricedPlan:
    paths = outlook.valuing
    spent, last = outlook.spent(event, paths), outlook.last_evenings(paths)
    one_day, whole_plan, learned = (
        follow(terminal, outlook, stops, spent) for stops in (np.zeros_like(last), last, outlook.stops(rule, paths))
    )
    # Stopping after one day and never stopping are rules too, and at extreme costs they are the best.
    sequential = max(learned, one_day, whole_plan, key=lambda course: course.gain)
    if sequential.gain - learned.gain <= 2 * learned.error():
        # A lead within the noise is no reason to describe another rule's days and spend.
        sequential = replace(sequential, stops=learned.stops, spends=learned.spends)

    option, simulator = int(paths.choices[0, 0]), outlook.simulator
    day = simulator.menu[0][option]
    assert day
    cost = expected_cost(event, simulator.knowledge, day)
    return PricedPlan(cost, option, len(simulator.menu), one_day, whole_plan, sequential)


def follow(terminal: Terminal, outlook: "Outlook", stops: Array, spent: Array, chosen: Array | None = None) -> Course:
    """Stop on these evenings, decide on the forecast or as `chosen`, and be paid on the settled belief.

    `spent` is cumulative.
    """
    payoffs, today, best = terminal.payoffs, terminal.present.belief, terminal.best
    futures = np.arange(len(stops))
    if chosen is None:
        chosen = payoffs.utilities(outlook.valuing.belief.at(stops, futures)).argmax(axis=0)
    settled = outlook.settled.at(stops, futures)
    spends = np.broadcast_to(spent, outlook.valuing.variance.shape)[stops, futures]

    def by_replicate(values: Array) -> Array:
        return np.bincount(outlook.replicate, values) * (REPLICATES / len(values))

    # Settled intrinsic merit averages to today's, so its drift in a replicate is noise, and is taken out.
    slopes = (payoffs.slopes - payoffs.slopes[best])[chosen].T
    switched = (payoffs.floors - payoffs.floors[best])[chosen] + (slopes * payoffs.paid(settled.merit)).sum(axis=0)
    drift = np.array([*map(by_replicate, payoffs.underlying(settled.merit))]) - payoffs.underlying(today.merit)
    sharpened = payoffs.penalties[best] * today.variance - by_replicate(payoffs.penalties[chosen] * settled.variance)
    gains = by_replicate(switched - spends) - slopes.mean(axis=1) @ drift + sharpened

    if outlook.simulator.scoring.constructed:
        # Nor is constructed merit expected to stay as it is, even where the decision does.
        moved = np.array([*map(by_replicate, settled.merit)]) - today.merit
        gains += payoffs.slopes[best] @ (payoffs.paid(moved) - drift)
        lasting = float(np.hypot(terminal.stake * outlook.reading_error(stops), terminal.sample_error(payoffs.slopes)))
        resolution = float(np.hypot(terminal.stake / len(stops), lasting))
        return Course(gains, resolution, stops, spends, chosen, lasting_error=lasting, lasting_margin_error=lasting)

    # Changes of decision rarer than one future go unseen.
    resolution = min(terminal.regret / max(terminal.chance_wrong, 1e-12) / len(stops), terminal.reach)
    # Information is worth no less than nothing, and no more than the truth.
    spend = float(spends.mean())
    lasting = terminal.sample_error(np.vstack([payoffs.slopes, payoffs.slopes - payoffs.slopes[best]]))
    resolution = float(np.hypot(resolution, lasting))
    in_margin = terminal.sample_error_of(switched - spends - payoffs.penalties[chosen] * settled.variance)
    return Course(gains, resolution, stops, spends, chosen, (-spend, terminal.ceiling - spend), lasting, in_margin)
