"""What a test event is: factors, outcomes, requirements, decisions, costs, plans and the table of its trials."""

from .checks import CHOOSING, CONTINUE
from .days import Day, day_label, day_numbers, day_order, days_of, trials_until
from .definition import Costs, Decision, Event, Factor, Requirement, Utility
from .names import BUILD
from .outcomes import Outcome
from .plan import TRIAL_BY_TRIAL, Plan, PlanDay, day_cost, remaining_days, remaining_plans
from .toml import EventError, parse_event
from .trials import DAY, TRIAL, Trials, censoring, censoring_column, checked_trials, in_case, model_columns, no_trials

__all__ = [
    "BUILD",
    "CHOOSING",
    "CONTINUE",
    "DAY",
    "TRIAL",
    "TRIAL_BY_TRIAL",
    "Costs",
    "Day",
    "Decision",
    "Event",
    "EventError",
    "Factor",
    "Outcome",
    "Plan",
    "PlanDay",
    "Requirement",
    "Trials",
    "Utility",
    "censoring",
    "censoring_column",
    "checked_trials",
    "day_cost",
    "day_label",
    "day_numbers",
    "day_order",
    "days_of",
    "in_case",
    "model_columns",
    "no_trials",
    "parse_event",
    "remaining_days",
    "remaining_plans",
    "trials_until",
]
