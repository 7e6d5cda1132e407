"""`assess` as a program calls it: on any table, whatever the scores of its trials."""

from collections.abc import Collection
from functools import partial

from . import decision
from .decision.sampling import PRECISION
from .errors import DynamoError
from .event import Day, Event, Trials
from .event.scoring import DAYS_OVER, NO_TEST, PENDING, SCORE, STATUS, days_over, valid_trials


def assess(
    event: Event,
    trials: Trials | None = None,
    *,
    seed: int = 0,
    closed: Collection[Day] = (),
    precision: float = PRECISION,
) -> decision.Assessment:
    """What the valid trials say of the system, and whether to continue.

    `closed` lists days that ended early. `precision` is the standard error to reach, as a share of the stake.
    """
    assessed = partial(decision.assess, event, seed=seed, precision=precision)
    if trials is None:
        return assessed(closed=closed)
    if SCORE in trials:
        return assessed(valid_trials(trials), closed=days_over(event, trials).and_(closed))
    if (over := trials.attrs.get(DAYS_OVER)) is not None:
        return assessed(trials, closed=over.and_(closed))
    own = STATUS in (*event.factors, *event.outcomes)
    if not own and STATUS in trials and trials[STATUS].astype("str").str.lower().isin((PENDING, NO_TEST)).any():
        raise DynamoError(
            "The table's column 'status' marks some trials as pending or no-test. Read the file with `read_trials`, "
            "which leaves them out, or drop those rows or that column."
        )
    return assessed(trials, closed=closed)
