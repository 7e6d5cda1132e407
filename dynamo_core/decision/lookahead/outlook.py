"""Futures of one way of testing on: simulate once, price many times.

One set of futures teaches the stopping rule and another values it, so that the rule cannot profit from hindsight.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np

from dynamo_core.decision.prospect import Preview
from dynamo_core.decision.sampling import PRECISION, REPLICATES, first_count, generator
from dynamo_core.decision.today.payoffs import Belief, Payoffs
from dynamo_core.event import Event, day_cost
from dynamo_core.knowledge import Array

from .choosing import IDLE
from .courses import PricedPlan
from .guided import GuidedRule
from .pricing import Terminal, price_plan
from .simulator import Crowd, Simulator
from .stopping import Rule

TRAINING = 128  # a replicate, like the two counts below
GUIDED_TRAINING = 2**14  # likewise, over all days: a construction leaves more noise to learn through
FIRST = 256
PIECE = 512
MOST_PREVIEWED, MOST_SEARCHED = 8192, 16384
EFFORT = 2**28  # the cap on futures × draws × the cost of a draw
MEMORY = 2**23  # likewise on futures × days, each of which takes about 20 bytes


class Paths(NamedTuple):
    """Each array ends in (days, futures)."""

    merit: Array
    variance: Array
    choices: Array
    run_times: Array

    @classmethod
    def of(cls, evenings: Iterable[tuple[Array, ...]]) -> Self:
        return cls(*(np.stack(arrays, axis=-2) for arrays in zip(*evenings, strict=True)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))

    def first(self, count: int) -> Self:
        return type(self)(*(array[..., :count] for array in self))

    @property
    def belief(self) -> Belief:
        return Belief(self.merit, self.variance)


def kept(crowd: Crowd) -> tuple[Array, ...]:
    """What `Paths` keeps of an evening."""
    return *crowd.belief, crowd.choices, crowd.run_time


def _training(simulator: Simulator) -> int:
    if (days := len(simulator.steps)) == 1:
        return 1  # after the last day there is no rule to learn
    if simulator.scoring.constructed:
        return int(np.clip(2 ** int(np.log2(GUIDED_TRAINING / days)), TRAINING, 1024))
    return TRAINING


@dataclass(frozen=True)
class Outlook:
    """Nothing here depends on money, beyond where the settling effort went and which of several options was chosen."""

    simulator: Simulator
    training: Paths
    valuing: Paths
    settled: Belief
    """For the valuing futures: unbiased, where theirs is only forecast."""
    replicate: Array
    first: int
    """How many valuing futures a replicate starts with."""

    @classmethod
    def begun(cls, simulator: Simulator, precision: float = PRECISION) -> Self:
        """With training futures only; `doubled` adds the first that value a rule."""
        training = Paths.of(map(kept, simulator.run(3, 0, _training(simulator))))
        none = training.first(0)
        return cls(simulator, training, none, none.belief, np.empty(0, dtype=int), first_count(FIRST, precision))

    def costs(self, event: Event, paths: Paths) -> Array:
        """(days, futures), or (days, 1) where every future pays alike."""
        menu = self.simulator.menu
        prices = np.array([[day_cost(event, day, event.costs) if day else 0 for day in (*days, None)] for days in menu])
        costs = prices[:, :1] if len(menu[0]) == 1 else np.take_along_axis(prices, paths.choices.astype(int), axis=1)
        return np.asarray(costs + event.costs.per_run_time * paths.run_times if event.costs.per_run_time else costs)

    def spent(self, event: Event, paths: Paths) -> Array:
        """The costs so far, on each evening. Row by row is several times quicker than `cumsum` down the columns."""
        return np.array(list(accumulate(self.costs(event, paths))))

    def rule(self, event: Event, *, myopic: bool = False) -> Rule:
        kind = GuidedRule if self.simulator.scoring.constructed else Rule
        return kind.learned(Payoffs.of(event), self.costs(event, self.training), self.training.belief, myopic=myopic)

    def priced(self, event: Event, terminal: Terminal) -> PricedPlan:
        return price_plan(event, terminal, self, self.rule(event))

    def preview(self, event: Event) -> Preview:
        # A picture shows noise that costs next to nothing, so it is drawn from a rule that has seen more futures.
        shown = self.valuing.first(MOST_PREVIEWED)
        seen = Paths.joined([self.training, shown])
        rule, belief = replace(self, training=seen).rule(event), shown.belief
        days = [next(day.day for day in options if day) for options in self.simulator.menu]
        going = np.array([rule.goes_on(evening, belief.at(evening)) for evening in range(len(days))])
        return Preview(days, belief, going, self.stops(self.rule(event), self.valuing))

    def reading_error(self, stops: Array) -> float:
        """In mean merit: the most that calibration leaves on any of these evenings."""
        readings = (self.simulator.steps[evening].reading for evening in np.unique(stops).tolist())
        return max((reading.error for reading in readings if reading), default=0.0)

    def last_evenings(self, paths: Paths) -> Array:
        """When each future runs out of days, or of trials."""
        if len(self.simulator.menu[0]) == 1:
            return np.full(paths.choices.shape[1], len(paths.choices) - 1)
        return np.asarray(len(paths.choices) - 1 - (paths.choices[::-1] != IDLE).argmax(axis=0))

    def stops(self, rule: Rule, paths: Paths) -> Array:
        return np.asarray(np.minimum(rule.stops(paths.belief), self.last_evenings(paths)))

    def doubled(self, rule: Rule) -> Self:
        start = len(self.replicate) // REPLICATES
        size = min(max(start, self.first), PIECE)
        starts = range(start, max(2 * start, self.first), size)
        paths, settled = zip(*(self._valued(rule, at, at + size) for at in starts), strict=True)
        return replace(
            self,
            valuing=Paths.joined([self.valuing, *paths]),
            settled=Belief(*(np.concatenate(arrays, axis=-1) for arrays in zip(self.settled, *settled, strict=True))),
            replicate=np.concatenate([self.replicate, *[np.repeat(np.arange(REPLICATES), size)] * len(starts)]),
        )

    def thinned(self) -> Self:
        """As it was before its later doublings."""
        settled = self.settled.at(slice(None), slice(MOST_SEARCHED))
        valuing, replicate = self.valuing.first(MOST_SEARCHED), self.replicate[:MOST_SEARCHED]
        return replace(self, valuing=valuing, settled=settled, replicate=replicate)

    def can_double(self, effort: float) -> bool:
        pairs = [step.settler.pairs for step in self.simulator.steps]
        draws = len(pairs) * len(self.simulator.menu[0]) ** 2 + 4 * (pairs[0] + pairs[len(pairs) // 2] + pairs[-1])
        draws += sum(step.reading.cost for step in self.simulator.steps if step.reading)
        work = 2 * len(self.replicate) * draws * self.simulator.knowledge.draw_cost
        return work <= effort * EFFORT and 2 * self.valuing.merit.size <= effort * MEMORY

    def _valued(self, rule: Rule, start: int, stop: int) -> tuple[Paths, Belief]:
        """A future is settled on three evenings: the first, the last, and the one on which the rule stops. Intrinsic
        merit is a martingale, so each of those is also unbiased for the evenings before it, wherever other prices would
        stop. Constructed merit is not, and is settled every evening."""
        simulator, going = self.simulator, np.ones(REPLICATES * (stop - start), dtype=bool)
        rng, evenings, beliefs = generator(simulator.seed, 5, start), [], []
        for day, (step, crowd) in enumerate(zip(simulator.steps, simulator.run(4, start, stop), strict=True)):
            stopping = going & ~rule.goes_on(day, crowd.belief)
            going &= ~stopping
            beliefs.append(step.settled(crowd, stopping | (day in (0, len(simulator.steps) - 1)), rng))
            evenings.append(kept(crowd))
        merits, variances = zip(*beliefs, strict=True)
        for merit, later in zip(merits[-2::-1], merits[:0:-1], strict=True):
            np.copyto(merit, later, where=np.isnan(merit))
        return Paths.of(evenings), Belief(np.stack(merits, axis=1), np.stack(variances))
