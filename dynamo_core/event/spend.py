"""The money that trials have cost, at the event's present prices. It is sunk, and enters no utility."""

import math
from typing import NamedTuple

from .days import days_of
from .definition import Event
from .plan import PlanDay, day_cost
from .scoring import is_valid
from .trials import DAY, Trials


class Spend(NamedTuple):
    total: float
    excluded: float
    """The part that went on pending and no-test trials, with any day that has no others."""


def spend(event: Event, trials: Trials) -> float:
    """Days, trials, levels and running time. A run whose time was not recorded is charged none."""
    costs = event.costs
    timed = (name for name, outcome in event.outcomes.items() if outcome.timed)
    running = math.fsum(float(trials[name].sum()) for name in timed)
    each = day_cost(event, PlanDay(0, trials, begun=True), costs)
    return costs.per_day * _days_paid(event, trials) + each + costs.per_run_time * running


def spend_by_status(event: Event, all_trials: Trials) -> Spend:
    total = spend(event, all_trials)
    return Spend(total, total - spend(event, all_trials[is_valid(all_trials)]))


def _days_paid(event: Event, trials: Trials) -> int:
    """Trials with no day are taken to have filled one day after another, or with no limit on a day, just one."""
    undated = int(trials[DAY].isna().sum())
    a_day = event.limits.trials_per_day or (1 if event.trial_by_trial else max(undated, 1))
    return len(days_of(trials)) + math.ceil(undated / a_day)
