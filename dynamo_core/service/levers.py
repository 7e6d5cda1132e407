"""The inputs that a what-if can move, and the event that results."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from dynamo_core.event import Event
from dynamo_core.event.toml import checked_event

STEPS = 400


@dataclass(frozen=True)
class Lever:
    path: tuple[str | int, ...]
    """Where it is in the event file."""
    group: str
    label: str
    stated: float
    low: float
    high: float

    @property
    def key(self) -> str:
        return ".".join(map(str, self.path))

    @property
    def step(self) -> float:
        return round_number((self.high - self.low) / STEPS)


def levers_of(event: Event) -> list[Lever]:
    return [*_cost_levers(event), *_decision_levers(event)]


def adjusted(event: Event, settings: Mapping[str, float]) -> Event:
    """The event with some levers moved, checked like any other."""
    tables: Any = event.model_dump()
    for lever in levers_of(event):
        if settings.get(lever.key, lever.stated) != lever.stated:
            table = tables
            for name in lever.path[:-1]:
                table = table.setdefault(name, {}) if isinstance(table, dict) else table[name]
            table[lever.path[-1]] = float(settings[lever.key])
    return checked_event(tables, "What-if").with_plan_rows(event.plan_rows)


def round_number(value: float) -> float:
    """The least of 1, 2, 5, 10, 20, … that is at least `value`."""
    power = math.floor(math.log10(value))
    return next(number for digit in (1, 2, 5, 10) if (number := float(f"{digit}e{power}")) >= value * (1 - 1e-9))


def _cost_levers(event: Event) -> Iterator[Lever]:
    costs, stake = event.costs, event.stake or 1.0

    def lever(path: tuple[str, ...], label: str, stated: float, typical: float) -> Lever:
        return Lever(("costs", *path), "Test costs", label, stated, 0, round_number(8 * max(stated, typical)))

    per_trial = max([costs.per_trial, *(cost for extras in costs.per_level.values() for cost in extras.values())])
    yield lever(("per_day",), "Each day", costs.per_day, costs.per_day or stake / 1000)
    yield lever(("per_trial",), "Each trial", costs.per_trial, max(per_trial, costs.per_day / 20) or stake / 10_000)
    for name, factor in event.factors.items():
        for level in factor.levels if name in costs.per_level or not costs.per_level else ():
            stated = costs.per_level.get(name, {}).get(level, 0.0)
            yield lever(("per_level", name, level), f"Extra for {name} {level}", stated, per_trial or stake / 10_000)


def _decision_levers(event: Event) -> Iterator[Lever]:
    largest = max(max(abs(decision.if_meets), abs(decision.if_fails)) for decision in event.decisions.values())
    reach = round_number(2 * (largest or 1.0))
    for name, decision in event.decisions.items():
        group = f"Decision: {name}"
        yield Lever(("decisions", name, "if_meets"), group, "If the system is good", decision.if_meets, -reach, reach)
        yield Lever(("decisions", name, "if_fails"), group, "If the system is bad", decision.if_fails, -reach, reach)
