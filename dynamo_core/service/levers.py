"""The inputs that a what-if can move, and the event that results."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from dynamo_core.decision.today.merit import softness_of
from dynamo_core.event import Event, Requirement
from dynamo_core.event.toml import checked_event
from dynamo_core.knowledge import Array

STOPS = 121
_ALONG = np.linspace(0, 1, STOPS)
_STRENGTH = "strength"


@dataclass(frozen=True)
class Lever:
    path: tuple[str | int, ...]
    """Where it is in the event file."""
    group: str
    label: str
    stated: float
    span: Array
    """The values that its slider passes through, before rounding."""
    unit: Literal["money", "percent", "times", "plain"] = "money"
    """Money only re-prices the futures that are already simulated. Anything else needs new ones."""

    @property
    def key(self) -> str:
        return ".".join(str(step + 1) if isinstance(step, int) else step for step in self.path)

    @property
    def stops(self) -> list[float]:
        """Round values, with the stated one among them."""
        steps = np.gradient(self.span)
        rounded = (
            round(float(value), -int(np.floor(np.log10(step)))) for value, step in zip(self.span, steps, strict=True)
        )
        return sorted({self.stated, *(value + 0.0 for value in rounded)})


def levers_of(event: Event) -> list[Lever]:
    return money_levers(event) + _other_levers(event)


def _other_levers(event: Event) -> list[Lever]:
    return [*_requirement_levers(event), *_judgement_levers(event), *_evidence_levers(event)]


def money_levers(event: Event) -> list[Lever]:
    return [*_cost_levers(event), *_decision_levers(event), *_level_levers(event)]


def adjusted(event: Event, settings: Mapping[str, float], *, money: bool = True) -> Event:
    """The event with some levers moved, checked like any other. Without `money`, those that are money stay put."""
    levers = money_levers(event)
    priced = {lever.key for lever in levers}
    others = [] if priced.issuperset(settings) else _other_levers(event)
    free = levers + others if money else others
    moved = [lever for lever in free if settings.get(lever.key, lever.stated) != lever.stated]
    return with_levers(event, {lever.path: settings[lever.key] for lever in moved})


def with_levers(event: Event, values: Mapping[tuple[str | int, ...], float]) -> Event:
    if not values:
        return event
    tables: Any = event.model_dump()
    for (*path, name), value in values.items():
        table = tables
        for step in path:
            table = table.setdefault(step, {}) if isinstance(table, dict) else table[step]
        if name == _STRENGTH and path[0] == "outcomes":
            table.update(event.outcomes[str(path[1])].prior.strengthened(max(value, 1e-9)))
        else:
            table[name] = float(value)
    return checked_event(tables, "What-if").with_plan_rows(event.plan_rows).with_earlier_rows(event.earlier_rows)


def _cost(path: tuple[str, ...], group: str, label: str, stated: float, typical: float) -> Lever:
    """Fine near the stated cost, and reaching far beyond it."""
    return Lever(path, group, label, stated, 30 * (stated or typical) * _ALONG**3)


def _typical_trial(event: Event) -> float:
    return event.costs.per_trial or event.costs.per_day / 20 or (event.stake or 1) / 10_000


def _cost_levers(event: Event) -> Iterator[Lever]:
    costs, group = event.costs, "Test costs"
    if not event.trial_by_trial or event.limits.trials_per_day:
        yield _cost(("costs", "per_day"), group, "Each day", costs.per_day, 10 * _typical_trial(event))
    trial = max(_typical_trial(event), costs.per_day / 30)
    yield Lever(("costs", "per_trial"), group, "Each trial", costs.per_trial, 30 * trial * _ALONG**3)
    if costs.per_run_time:
        yield _cost(("costs", "per_run_time"), group, "Each unit of running time", costs.per_run_time, 0)


def _level_levers(event: Event) -> Iterator[Lever]:
    for name, factor in event.factors.items():
        extras = event.costs.per_level.get(name, {})
        typical = max([_typical_trial(event), *extras.values()])
        for level in factor.levels:
            path = ("costs", "per_level", name, level)
            yield Lever(
                path, f"Extra cost of a trial, by {name}", level, extras.get(level, 0.0), 30 * typical * _ALONG**3
            )


def _decision_levers(event: Event) -> Iterator[Lever]:
    reach = 2.5 * max(max(abs(d.if_meets), abs(d.if_fails)) for d in event.decisions.values()) or 1.0
    for name, decision in event.decisions.items():
        path, group, span = ("decisions", name), f"Worth of “{name}”", reach * (2 * _ALONG - 1)
        yield Lever((*path, "if_meets"), group, "If the system is good", decision.if_meets, span)
        yield Lever((*path, "if_fails"), group, "If the system is bad", decision.if_fails, span)
        label = "Cost of imprecision, at ±10 points"
        yield _cost((*path, "imprecision"), group, label, decision.imprecision, reach / 60)


def _reach(case: Requirement, threshold: float) -> float:
    """Neither bound of a band can pass its middle, so the two never cross."""
    return 0.45 * float(np.ptp(list(case.bounds.values()))) if case.two_sided else 0.6 * (abs(threshold) or 1)


def _requirement_levers(event: Event) -> Iterator[Lever]:
    cases = [(("requirements", index), case) for index, case in enumerate(event.requirements)]
    for path, case in cases:
        outcome = event.outcomes[event.outcome_of(case)]
        for key in case.bounds if case.stated_as is None else (case.stated_as,):
            bound = getattr(case, key)
            span = bound + _reach(case, bound) * (2 * _ALONG - 1) * np.abs(2 * _ALONG - 1).clip(0.2)
            span = span[span > 0.1 * bound] if outcome.positive or outcome.non_negative else span
            label = f"{case.name}, {key.upper() if case.stated_as else key.replace('_', ' ')}"
            yield Lever((*path, key), "Thresholds", label, bound, span, "plain")
    for path, case in cases:
        if case.stated_as is None:
            span = 1 / (1 + np.exp(-np.linspace(-2.2, 6, STOPS)))
            yield Lever((*path, "probability"), "Required probabilities", case.name, case.probability, span, "percent")
    for path, case in cases if len(cases) > 1 else ():
        yield Lever((*path, "weight"), "Weights", case.name, case.weight, 10 * (case.weight or 1) * _ALONG**2, "plain")


def _evidence_levers(event: Event) -> Iterator[Lever]:
    group = "Weight of earlier results"
    if event.builds and event.builds.discount is not None:
        yield Lever(("builds", "discount"), group, "Earlier builds", event.builds.discount, _ALONG, "percent")
    for name, test in event.earlier_tests.items():
        yield Lever(("earlier_tests", name, "weight"), group, name, test.weight, 0.01 + 0.99 * _ALONG, "percent")


def _judgement_levers(event: Event) -> Iterator[Lever]:
    group = "Softness and prior"
    if event.utility.shape == "soft":
        stated = float(np.median(softness_of(event)))
        yield Lever(("utility", "softness"), group, "Softness", stated, np.geomspace(0.002, 0.3, STOPS), "percent")
    for name in event.outcomes:
        path = ("outcomes", name, "prior", _STRENGTH)
        label = "Strength of the prior" + (f" for {name}" if len(event.outcomes) > 1 else "")
        yield Lever(path, group, label, 1.0, np.geomspace(0.02, 20, STOPS), "times")
