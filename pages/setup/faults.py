"""The event file's own faults, each at the step concerned and in the form's words."""

import re

from dynamo_core.errors import DynamoError
from dynamo_core.event import Event, EventError
from dynamo_core.service.setup.draft import faults_in

from .sitting import CASES, COSTS, FILE, MEASURES, MONEY, PRIOR

_STEPS = {
    r"outcomes\..*\.prior": PRIOR,
    r"factors|outcomes": MEASURES,
    r"requirements|utility\.roll_up": CASES,
    r"decisions": MONEY,
    r"costs|limits|plans|earlier_tests\..*\.file": COSTS,
}
_WORDS = {
    "Give either 'at_most' or 'at_least'.": "Give its threshold: at most, at least, or both.",
    "'range' is [low, high], with low below high.": "The lowest must be below the highest.",
    'With several cases, choose "mean" (good cases offset bad ones) or "all" (none do).': (
        "Choose how the requirements count together."
    ),
    "Add it along with the event file.": "Drop it here.",
    "'at_least'": "“At least”",
    "'at_most'": "“At most”",
    "'levels'": "levels",
    "'profile'": "The share of operation",
    "'weight'": "weight",
    "'limits.trials_per_day'": "“Most trials a day”",
    "'per_trial'": "“Each trial”",
}
_NOUNS = {"factors": "Factor", "outcomes": "Outcome", "decisions": "Decision", "plans": "Plan"}


def step_of(key: str) -> str:
    """A key that no form shows is mended in the event file."""
    return next((step for pattern, step in _STEPS.items() if re.match(pattern, key)), FILE)


def worded(event: Event, key: str, fault: str) -> str:
    if step_of(key) == FILE:
        return f"{key}: {fault}"
    if case := re.match(r"requirements\[(\d+)\]", key):
        return f"“{event.requirements[int(case[1]) - 1].name}”: {_plain(fault)}"
    for table, noun in _NOUNS.items():
        if names := [name for name in getattr(event, table) if f"{key}.".startswith(f"{table}.{name}.")]:
            return f"{noun} “{max(names, key=len)}”: {_plain(fault)}"
    return _plain(fault)


def refusal(error: DynamoError, key: str) -> str:
    """Beside its field, a fault needs no place."""
    if not isinstance(error, EventError) or key.startswith(FILE):
        return str(error)
    return " ".join(dict.fromkeys(_plain(fault) for _, fault in faults_in(error)))


def _plain(fault: str) -> str:
    for written, said in _WORDS.items():
        fault = fault.replace(written, said)
    return fault
