"""The keys that suit only some models or constructions. One that would be ignored is an error."""

from collections.abc import Iterator

from .definition import Event, Requirement, Utility
from .outcomes import Outcome, TimeToFailure

Fault = tuple[str, str]
"""The key at fault, and what is wrong with it."""

_STATES = {"mtbf": 'a time to failure (model "exponential")', "cep": 'a miss distance (model "rayleigh")'}
_NEEDS = {
    "compliance": ("confidence", "how sure it must be that a case is met, such as 0.9"),
    "mid-term": ("uses", "how many more outcomes will be seen"),
}


def threshold_faults(case: Requirement, name: str, outcome: Outcome) -> Iterator[Fault]:
    key, lowest = next(iter(case.bounds.items()), ("", 0.0))
    own = (outcome.reading_label or "").lower()
    if case.stated_as and case.stated_as != own:
        yield case.stated_as, f"This states {_STATES[case.stated_as]}, which '{name}' is not. Remove it."
    elif case.threshold is None:
        if not outcome.hit_miss:
            yield "", "Give either 'at_most' or 'at_least'."
    elif outcome.hit_miss:
        yield key, f"'{name}' is a hit or a miss, so it has no threshold. Keep only 'probability', the share of hits."
    elif lowest <= 0 and outcome.positive:
        yield key, f"Must be above zero, as '{name}' always is."
    elif lowest <= 0 and outcome.non_negative:
        yield key, f"Must be above zero, as '{name}' is never below it."


def construction_faults(utility: Utility) -> Iterator[Fault]:
    for construction, (key, meaning) in _NEEDS.items():
        given = getattr(utility, key) is not None
        if utility.construction == construction and not given:
            yield f"utility.{key}", f'Missing. The construction "{construction}" needs it: {meaning}.'
        elif utility.construction != construction and given:
            yield f"utility.{key}", f'Only construction = "{construction}" uses this. Set that, or remove this.'


def running_faults(event: Event) -> Iterator[Fault]:
    costs, limits = event.costs, event.limits
    timed = [outcome for outcome in event.outcomes.values() if isinstance(outcome, TimeToFailure)]
    for key, value in (("costs.per_run_time", costs.per_run_time), ("limits.run_length", limits.run_length)):
        if value and not timed:
            yield key, f"This applies only to {_STATES['mtbf']}. Remove it."
    if costs.per_run_time and len(timed) > 1:
        yield "costs.per_run_time", "With several times to failure, a trial has no one running time. Use 'per_trial'."
    if costs.per_run_time and limits.run_length is None and any(outcome.prior.weight <= 1 for outcome in timed):
        yield (
            "limits.run_length",
            "Missing. With a prior 'weight' of 1 or less, a run to failure has no finite expected cost. "
            "Give the time at which a run is stopped.",
        )
    if event.trial_by_trial and costs.per_day and limits.trials_per_day is None:
        yield (
            "costs.per_day",
            "With no plan, nothing says how many trials make a day. "
            "Set 'limits.trials_per_day', add a plan, or move this cost into 'per_trial'.",
        )
