"""An event's definition in plain words, and the difference between two."""

from collections.abc import Iterator, Mapping
from typing import Any

from dynamo_core.event import DAY, Decision, Event, Factor, Outcome, Requirement
from dynamo_core.figures.formats import counted, money, number, stated_percent
from dynamo_core.figures.words import requirement

from .questions import questions

MODELS = {
    "lognormal": "An error or other size above zero, skewed (lognormal)",
    "normal": "A measurement with even scatter (normal)",
    "logistic": "Hit or miss, depending on conditions (logistic)",
    "bernoulli": "Hit or miss, alike in all conditions",
    "rayleigh": "A miss distance, for a CEP",
    "exponential": "A time to failure, for an MTBF",
}
SHAPES = {
    "soft": "A near miss earns part of the credit",
    "step": "All or nothing at the requirement",
    "linear": "Credit in proportion to OE (linear)",
    "quadratic": "Credit as OE squared (quadratic)",
    "cubic": "Credit as an S-curve of OE (cubic)",
}
ROLL_UPS = {"mean": "Good cases offset bad ones", "all": "Every case must be met"}
COSTS = {"per_day": "Each test day", "per_trial": "Each trial", "per_run_time": "Each unit of running time"}
LIMITS = {"max_trials": "Most trials in all", "trials_per_day": "Most trials a day", "run_length": "A run stops after"}

Statements = dict[str, str]


def described(event: Event) -> dict[str, Statements]:
    """Under each heading, what is said of each thing."""
    sections = {
        "Requirements": {case.name: _case(event, case) for case in event.requirements},
        "Scoring": dict(_scoring(event)),
        "Outcomes": {name: _outcome(outcome) for name, outcome in event.outcomes.items()},
        "Factors": {name: _factor(factor) for name, factor in event.factors.items()},
        "Money": {name: _decision(event, decision) for name, decision in event.decisions.items()},
        "Costs and limits": dict(_costs(event)),
        **{f"Prior of {name}": {q.label: q.text for q in questions(event, name)} for name in event.outcomes},
        "Plans": {name: plan.file for name, plan in event.plans.items()},
        "Earlier tests": {name: f"{t.file}, at a weight of {t.weight:g}" for name, t in event.earlier_tests.items()},
        "Event": {"Name": event.name, "Currency": event.currency, "Marking": event.marking or "none"},
    }
    return {title: statements for title, statements in sections.items() if statements}


def event_changes(before: Event, after: Event) -> list[str]:
    """A sentence for each difference, in the rows of plans and earlier tests too where both events have them."""
    old, new = described(before), described(after)
    changes = [line for title in new | old for line in _differences(title, old.get(title), new.get(title))]
    for name in (name for name in after.outcomes if name in before.outcomes):
        title, was, now = f"Prior of {name}", before.outcomes[name], after.outcomes[name]
        if _belief(was) != _belief(now) and old[title] == new[title]:
            changes.append(f"{title}: changed in a detail that only the event file shows.")
    changes += _row_changes("Plans", before.plan_rows, after.plan_rows)
    changes += _row_changes("Earlier tests", before.earlier_rows, after.earlier_rows)
    unexplained = not changes and before.model_dump_json() != after.model_dump_json()
    return ["Changed in an order or a detail that only the event file shows."] if unexplained else changes


def plan_size(rows: Any) -> str:
    days = rows[DAY].nunique()
    return counted(len(rows), "trial") + (f" over {counted(days, 'day')}" if days else "")


def _belief(outcome: Outcome) -> object:
    return outcome.prior, getattr(outcome, "day_shift", None)


def _differences(title: str, old: Statements | None, new: Statements | None) -> Iterator[str]:
    if title.startswith("Prior") and not (old and new):
        return
    old, new = old or {}, new or {}
    for label in new | old:
        if label not in old:
            yield f"{title}: added “{label}”: {new[label]}."
        elif label not in new:
            yield f"{title}: removed “{label}”, which was {old[label]}."
        elif old[label] != new[label]:
            was, now = old[label].split("; "), new[label].split("; ")
            gone, come = ("; ".join(part for part in a if part not in b) for a, b in ((was, now), (now, was)))
            told = f"{gone} → {come}" if gone and come else f"no longer {gone}" if gone else f"now {come or new[label]}"
            yield f"{title}, “{label}”: {told}."


def _row_changes(title: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for name, rows in new.items():
        if name in old and not rows.sort_index(axis=1).equals(old[name].sort_index(axis=1)):
            yield f"{title}, “{name}”: other rows, {plan_size(old[name])} → {plan_size(rows)}."


def _joined(*parts: object) -> str:
    return "; ".join(str(part) for part in parts if part)


def _case(event: Event, case: Requirement) -> str:
    where = ", ".join(f"{name} {v if isinstance(v, str) else number(v, 6)}" for name, v in case.where.items())
    weight = case.weight != 1 and f"weight {case.weight:g}"
    return _joined(requirement(event, case), where and f"at {where}", weight, case.mandatory and "mandatory")


def _scoring(event: Event) -> Iterator[tuple[str, str]]:
    utility, builds = event.utility, event.builds
    yield "Each case", _joined(SHAPES[utility.shape], utility.softness and f"softness {utility.softness:g}")
    if utility.roll_up:
        yield "The cases together", ROLL_UPS[utility.roll_up]
    if utility.construction != "intrinsic":
        sure = utility.confidence and f"{stated_percent(utility.confidence)} sure"
        yield "Construction", _joined(utility.construction, sure, utility.uses and counted(utility.uses, "use"))
    if builds:
        yield "Builds", f"judging {builds.current}; a trial of any other has a weight of {builds.weight:g}"


def _outcome(outcome: Outcome) -> str:
    tails = getattr(outcome, "tails", None)
    return _joined(
        MODELS[outcome.model],
        outcome.given and f"only after a hit in {outcome.given}",
        not outcome.ignores_factors
        and outcome.terms is not None
        and f"depends on {', '.join(outcome.terms) or 'none'}",
        outcome.needs_days and "days may differ",
        tails and f"wild trials count for less (tails {tails:g})",
        outcome.stage_names and f"stages {', '.join(outcome.stage_names)}",
    )


def _factor(factor: Factor) -> str:
    values = " to ".join(number(end, 9) for end in factor.range) if factor.range else ", ".join(factor.levels)
    profile = factor.profile and f"met in {', '.join(map(stated_percent, factor.shares))} of operation"
    return _joined(values, profile, not factor.controllable and "measured, not planned")


def _decision(event: Event, decision: Decision) -> str:
    repaired = ", ".join(filter(None, [*decision.repairs, decision.repairs_stage]))
    return _joined(
        f"{_sum(event, decision.if_meets)} if the system is good",
        f"{_sum(event, decision.if_fails)} if it is bad",
        decision.imprecision and f"imprecision costs {_sum(event, decision.imprecision)}",
        repaired and f"repairs {repaired}, with a chance of {stated_percent(decision.repair_chance or 0)}",
    )


def _costs(event: Event) -> Iterator[tuple[str, str]]:
    yield from ((label, _sum(event, cost)) for key, label in COSTS.items() if (cost := getattr(event.costs, key)))
    for name, extras in event.costs.per_level.items():
        yield from ((f"Extra at {name} {level}", _sum(event, cost)) for level, cost in extras.items())
    yield from ((label, number(most, 9)) for key, label in LIMITS.items() if (most := getattr(event.limits, key)))


def _sum(event: Event, amount: float) -> str:
    return money(amount, event.currency, digits=9)
