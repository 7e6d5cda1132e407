"""The chart of an event as it stands: from what its trials taught, over what is left of a plan."""

from collections.abc import Collection, Sequence

import numpy as np

from dynamo_core.errors import DynamoError
from dynamo_core.event import Day, Event, PlanDay, Trials, checked_trials, day_cost, no_trials, remaining_plans
from dynamo_core.event.names import hint
from dynamo_core.event.plan import SingleTrials
from dynamo_core.knowledge import BetaBelief, GammaBelief, Knowledge, prior_knowledge

from .chart import Chart, solve
from .rate import RateChart, solve_rate
from .steps import Steps, check_horizon


def has_chart(event: Event) -> bool:
    """Whether the event's model has an exact chart. Solving it needs a plan or `max_trials` too."""
    return isinstance(prior_knowledge(event), BetaBelief | GammaBelief)


def chart_for(
    event: Event, trials: Trials | None = None, closed: Collection[Day] = (), plan: str | None = None, depth: int = 0
) -> Chart | RateChart:
    """Starting after these trials, for the named plan or else the first that has days left."""
    trials = checked_trials(event, no_trials(event) if trials is None else trials)
    if len(event.outcomes) > 1:
        raise DynamoError("An event with several outcomes has no decision chart: its state is more than two counts.")
    if any(case.two_sided for case in event.requirements):
        raise DynamoError("A two-sided requirement has no decision chart. Its plans are priced by simulation.")
    if not has_chart(event):
        raise DynamoError("Only a hit/miss, miss-distance or time-to-failure event has a decision chart.")
    if not (plans := remaining_plans(event, trials, closed)):
        raise DynamoError("A decision chart needs to know how far testing can go. Add a plan, or 'limits.max_trials'.")
    if plan is not None and plan not in plans:
        raise DynamoError(f"'{plan}' is not a plan. {hint(plan, plans)}")
    days = next(filter(None, plans.values()), ()) if plan is None else plans[plan]
    return chart_from(event, prior_knowledge(event).update(trials), steps_of(event, days), depth)


def chart_from(event: Event, knowledge: Knowledge, steps: Steps, depth: int = 0) -> Chart | RateChart:
    if isinstance(knowledge, BetaBelief):
        return solve(event, knowledge.a, knowledge.b, steps, depth)
    assert isinstance(knowledge, GammaBelief)
    return solve_rate(event, knowledge.shape, knowledge.rate, steps)


def steps_of(event: Event, days: Sequence[PlanDay]) -> Steps:
    """A plan's remaining days, at the event's costs."""
    if not isinstance(days, SingleTrials) or not days:
        return Steps.of((len(day.settings), day_cost(event, day, event.costs)) for day in days)
    check_horizon(len(days))
    opens = (np.arange(days.numbers.start, days.numbers.stop, days.numbers.step) - days.opener) % days.trials_per_day
    trial = day_cost(event, PlanDay(0, days[0].settings, begun=True), event.costs)
    return Steps(np.ones(len(days), dtype=int), trial + event.costs.per_day * (opens == 0))
