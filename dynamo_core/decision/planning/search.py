"""Pick the best of several designed plans by simulation, then judge it on futures that had no say in the choice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dynamo_core.decision.assessment import Assessment
from dynamo_core.decision.lookahead.outlook import Outlook
from dynamo_core.decision.lookahead.pricing import price_plan
from dynamo_core.decision.position import Position
from dynamo_core.decision.sampling import generator
from dynamo_core.decision.simulation import Simulation, precise_terminal
from dynamo_core.errors import DynamoError
from dynamo_core.event import DAY, Plan, PlanDay, day_numbers, days_of
from dynamo_core.event.plan import MAX_PLAN_ROWS

from .candidates import Candidates, close_calls
from .exchange import Exchange

MAX_DAYS = 100
OVERHEADS = ((0.3, 0.3), (1, 1), (4, 1), (4, 4), (10, 2), (20, 6), (100, 100))
"""Multiples of a day's cost, for the first day and the rest. Small days leave more chances to stop, and full ones
finish in time, so drafts try the range."""
JUDGING_ERROR = 1.5e-4  # of the stake: plans differ by less than verdicts do


@dataclass(frozen=True)
class Design:
    name: str
    plan: Plan
    """Its days follow the last that has trials, and each day's rows are in random order."""
    assessment: Assessment
    """Of this plan, under `name`, beside the standing ones."""

    @property
    def next_day(self) -> Plan:
        return self.plan[self.plan[DAY] == self.plan[DAY].iloc[0]]


def design(
    position: Position, days: int, trials_per_day: int, progress: Callable[[str], None] = lambda step: None
) -> Design:
    """The most valuable plan found of at most so many further days and trials a day, given optimal stopping."""
    _check_limits(position, days, trials_per_day)
    progress("Finding the trials that teach most for their cost")
    candidates = Candidates.of(position)
    exchange = Exchange.of(candidates, close_calls(position))
    overhead = max(position.event.costs.per_day, float(np.median(candidates.costs)) * trials_per_day / 4)
    numbered = day_numbers([*days_of(position.trials), *position.closed])
    first = max(numbered.values(), default=0) + 1

    drafts = {}
    for opening, later in OVERHEADS:
        progress("Finding the trials that teach most for their cost")
        picks = list(
            exchange.plan(trials_per_day, overhead * np.array([opening] + [later] * (days - 1)), position.trials_left)
        )
        drafts[tuple(tuple(sorted(day)) for day in picks)] = [
            PlanDay(first + offset, candidates.settings.iloc[day]) for offset, day in enumerate(picks)
        ]
    best = _best(replace(position, seed=position.seed + 1), list(drafts.values()), progress)

    name = f"designed from day {first}"
    options = {name: [best]} | {other: [left] for other, left in position.plans.items() if other != name}
    judged = Simulation.over(position, options, lambda step, _: progress(step), JUDGING_ERROR).assessment
    rng = generator(position.seed, 10)
    rows = [day.settings.iloc[rng.permutation(len(day.settings))].assign(**{DAY: day.day}) for day in best]
    plan = pd.concat(rows, ignore_index=True).astype({DAY: object})
    return Design(name, plan[[DAY, *candidates.settings]], judged)


def _best(position: Position, drafts: list[list[PlanDay]], progress: Callable[[str], None]) -> Sequence[PlanDay]:
    """A race: each round doubles the futures, and drops the drafts that are clearly behind."""
    event, terminal = position.event, precise_terminal(position.event, position.present)
    field = []
    for number, draft in enumerate(drafts if len(drafts) > 1 else (), start=1):
        progress(f"Simulating draft {number} of {len(drafts)}")
        outlook = Outlook.begun(position.simulator(draft))
        field.append((draft, outlook, outlook.rule(event)))
    for _ in range(4):
        if len(field) < 2:
            break
        progress(f"Comparing {len(field)} drafts")
        field = [(draft, outlook.doubled(rule), rule) for draft, outlook, rule in field]
        courses = [price_plan(event, terminal, outlook, rule).sequential for _, outlook, rule in field]
        ranked = sorted(zip(courses, field, strict=True), key=lambda pair: -pair[0].gain)
        leader = ranked[0][0]
        field = [
            entry
            for course, entry in ranked
            if leader.gain - course.gain <= 1.5 * np.hypot(leader.error(), course.error())
        ]
    return field[0][0] if field else drafts[0]


def _check_limits(position: Position, days: int, trials_per_day: int) -> None:
    limits = position.event.limits
    if not 1 <= days <= MAX_DAYS or not 1 <= trials_per_day <= MAX_PLAN_ROWS // days:
        raise DynamoError(
            f"A design has 1 to {MAX_DAYS} days, at least 1 trial a day, and at most {MAX_PLAN_ROWS:,} in all."
        )
    if limits.trials_per_day and trials_per_day > limits.trials_per_day:
        raise DynamoError(
            f"The event allows {limits.trials_per_day} trials a day (limits.trials_per_day), not {trials_per_day}."
        )
    if position.trials_left < 1:
        raise DynamoError(f"The event's limit of {limits.max_trials} trials is reached, so there is nothing to design.")
