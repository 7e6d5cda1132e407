"""Where the advice changes as the money does. It only re-prices; nothing here simulates."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from dynamo_core.event import CONTINUE, Costs, Event
from dynamo_core.knowledge import Array

from .simulation import Simulation
from .today.payoffs import Payoffs

COST_FACTORS = (1 / 30, 30.0)
ROWS, FINE_ROWS = 11, 161


class Flip(NamedTuple):
    at: float
    below: str
    above: str


def flips(advice: Callable[[float], str], points: Sequence[float], within: float) -> list[Flip]:
    """Where `advice` changes between some rising points. A choice that holds only between two of them can be missed."""

    def between(low: tuple[float, str], high: tuple[float, str]) -> Iterator[Flip]:
        middle = (low[0] + high[0]) / 2
        if low[1] != high[1] and high[0] - low[0] <= 2 * within:
            yield Flip(middle, low[1], high[1])
        elif low[1] != high[1]:
            found = (middle, advice(middle))
            yield from between(low, found)
            yield from between(found, high)

    known = [(point, advice(point)) for point in points]
    return [flip for low, high in pairwise(known) for flip in between(low, high)]


def terminal_ties(simulation: Simulation, event_at: Callable[[float], Event], low: float, high: float) -> list[float]:
    """Where the best terminal decision changes. Going on is likeliest to pay there, so a search must look."""

    return [
        flip.at
        for flip in flips(lambda value: _best_now(simulation, event_at(value)), [low, high], (high - low) / 4000)
    ]


@dataclass(frozen=True)
class VerdictMap:
    """The advice over the cost of testing and the value of a good system: `if_meets` of the boldest decision."""

    values: Array
    stopping: list[str]
    """For each value, the best terminal decision."""
    dearest: Array
    """For each value, the multiple of every test cost up to which going on is advised; 0 where it never is."""

    @classmethod
    def of(cls, simulation: Simulation, event: Event, check_in: Callable[[], None] = lambda: None) -> Self:
        bold, safe = event.decisions[event.boldest], event.decisions[event.safest]
        low, high = safe.if_meets, safe.if_meets + 2.5 * (abs(bold.if_meets - safe.if_meets) or event.stake or 1)
        low = min(low, bold.if_meets)

        def valued(value: float) -> Event:
            decisions = event.decisions | {event.boldest: bold.model_copy(update={"if_meets": float(value)})}
            return event.model_copy(update={"decisions": decisions})

        ties = terminal_ties(simulation, valued, low, high)
        near = [tie + side * (high - low) / 30 for tie in ties for side in (-1, 1)]
        rows = np.unique(np.clip([*np.linspace(low, high, ROWS), bold.if_meets, *ties, *near], low, high))
        dearest = []
        for value in rows:
            check_in()
            dearest.append(_dearest(simulation, valued(value)))
        values = np.unique([*np.linspace(low, high, FINE_ROWS), *rows])
        stopping = [_best_now(simulation, valued(value)) for value in values]
        # The square root is near enough the logarithm of the map's axis, and it can reach zero.
        return cls(values, stopping, np.interp(values, rows, np.sqrt(dearest)) ** 2)


def _best_now(simulation: Simulation, event: Event) -> str:
    payoffs = Payoffs.of(event)
    return payoffs.names[int(payoffs.utilities(simulation.present.belief).mean(axis=1).argmax())]


def _dearest(simulation: Simulation, event: Event) -> float:
    """Newton's method. Gain is convex in the factor and its slope is minus the spend, so each step stays below."""
    factor = COST_FACTORS[0]
    for step in range(8):
        verdict = simulation.weighed(event.model_copy(update={"costs": _scaled(event.costs, factor)}))
        if verdict.contest[0] != CONTINUE or verdict.best_plan is None:
            return factor if step else 0.0
        spend = float(verdict.plans[verdict.best_plan].sequential.spends.mean())
        rise = verdict.contest[2].value / spend if spend else np.inf
        factor *= 1 + rise
        if rise < 0.02 or factor >= COST_FACTORS[1]:
            break
    return min(factor, COST_FACTORS[1])


def _scaled(costs: Costs, factor: float) -> Costs:
    per_level = {
        name: {level: factor * cost for level, cost in extras.items()} for name, extras in costs.per_level.items()
    }
    flat = {name: factor * cost for name, cost in costs if name != "per_level"}
    return costs.model_copy(update={**flat, "per_level": per_level})
