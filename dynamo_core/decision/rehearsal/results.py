"""A rehearsal as plain data."""

from dynamo_core.decision.assessment import Estimate, Range, Result
from dynamo_core.event import Event

SURE = 0.95
OE_BINS = 40


class Tally(Range):
    most: float
    """In any future."""


class RuleResult(Result):
    label: str
    loss: Estimate
    """Test spend plus the cost of wrong decisions: what the rule falls short of perfect information by."""
    days: Tally
    spend: Tally
    stops_after: list[float]
    """The chance of running 0, 1, 2… days. An exact rehearsal lists only the first 400 of a longer horizon."""
    spend_after: list[float]
    """The average spend of the futures that do."""
    decisions: dict[str, float]
    accepts_bad: float | None
    """Of the systems for which the boldest decision is wrong, the share that get it."""
    rejects_good: float | None
    """Of those for which it is right, the share that get another."""
    accept_curve: list[float]
    """The chance of the boldest decision, at each `true_oe`."""


class Rehearsal(Result):
    plan: str
    trials: int
    futures: int
    """None are needed, and this is 0, where the rehearsal is exact."""
    accepting: str
    """The name of the boldest decision."""
    chance_good: float
    perfect_information: float
    true_oe: list[float]
    rules: dict[str, RuleResult]
    seed: int


def labels(event: Event, best_length: int) -> dict[str, str]:
    """Of the rules that every rehearsal has."""
    return {
        "sequential": "Dynamo's advice",
        "one_day_look_ahead": f"Look one {event.step_name} ahead",
        "sure_95": f"Stop when {SURE:.0%} sure",
        "best_fixed_length": f"Best fixed length: {best_length:,} {event.step_name}{'s' * (best_length != 1)}",
        "whole_plan": "Run the whole plan",
        "decide_now": "Decide now",
    }
