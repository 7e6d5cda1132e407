"""An event's trials of every status, in a line."""

from collections import Counter

from dynamo_core.event import Event, Trials
from dynamo_core.event.scoring import NO_TEST, PENDING, VALID, scores_of
from dynamo_core.event.spend import spend_by_status

from .formats import money
from .words import as_of


def status_counts(trials: Trials) -> str:
    """'51 valid, 1 pending, 2 no-test'."""
    counts = Counter(score.status for score in scores_of(trials))
    return ", ".join(f"{counts[status]:,} {status}" for status in (VALID, PENDING, NO_TEST) if counts[status])


def roll_summary(event: Event, all_trials: Trials) -> str:
    """How many trials were run, how many count, and what they cost."""
    if all_trials.empty:
        return "No trials yet."
    spent, text = spend_by_status(event, all_trials), f"{as_of(all_trials)}: {status_counts(all_trials)}."
    if not spent.total:
        return text
    wasted = f", {money(spent.excluded, event.currency)} of it on trials that do not count" if spent.excluded else ""
    return f"{text} Spent {money(spent.total, event.currency)}{wasted}."
