"""Trials scored valid, pending or no-test. Only valid trials reach a model; all of them took up a test day.

A table of *all* trials is `Trials` with two more columns, `SCORE` and `SCORE_REASON`, and a pending or no-test trial
in it may have no outcome. `valid_trials` turns it into what the mathematics takes.
"""

from collections.abc import Collection, Iterator, Mapping
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .days import Day, DaysOver, day_order, days_of
from .definition import Event
from .plan import calendar_places
from .trials import DAY, Trials

VALID, PENDING, NO_TEST = STATUSES = "valid", "pending", "no-test"
STATUS, STATUS_REASON = "status", "status_reason"
"""The headings that people see."""
SCORE, SCORE_REASON = ":status", ":status_reason"
"""The same columns among the program's own, where a user's `status` may stand beside them."""
DAYS_OVER = "days over"
"""Where a table of valid trials keeps, among its `attrs`, what the others showed of the calendar."""


class Score(NamedTuple):
    status: str = VALID
    reason: str = ""


class Overruled(NamedTuple):
    """What a person has set aside in one trial, and an old sheet may still say."""

    cells: tuple[Mapping[str, Any], ...] = ()
    """Former values, each of one column, or of an outcome and its censoring."""
    statuses: frozenset[str] = frozenset()


def is_valid(trials: Trials) -> Any:
    if SCORE not in trials:
        return np.ones(len(trials), dtype=bool)
    return ~trials[SCORE].isin((PENDING, NO_TEST)).to_numpy()


def valid_trials(trials: Trials) -> Trials:
    return trials[is_valid(trials)].drop(columns=[SCORE, SCORE_REASON], errors="ignore").reset_index(drop=True)


def excluded_trials(trials: Trials) -> pd.DataFrame:
    """The pending and no-test trials, with `status` and `status_reason`. A user's own `status` is `status (2)`."""
    names = {SCORE: STATUS, SCORE_REASON: STATUS_REASON, STATUS: f"{STATUS} (2)", STATUS_REASON: f"{STATUS_REASON} (2)"}
    return trials[~is_valid(trials)].rename(columns=names).reset_index(drop=True)


def scores_of(trials: Trials) -> list[Score]:
    if SCORE not in trials:
        return [Score()] * len(trials)
    return list(map(Score, trials[SCORE].fillna(VALID).tolist(), trials[SCORE_REASON].fillna("").tolist()))


def with_scores(trials: Trials, scores: Collection[Score]) -> Trials:
    columns = {SCORE: [score.status for score in scores], SCORE_REASON: [score.reason or None for score in scores]}
    return trials.assign(**{name: pd.array(cells, dtype="str") for name, cells in columns.items()})


def without_outcome(event: Event, trials: Trials) -> Any:
    return trials[list(event.outcomes)].isna().all(axis="columns").to_numpy()


def days_over(event: Event, trials: Trials) -> DaysOver:
    """The days that all the trials show to be over, where the valid ones alone would not. They count as closed.

    So a day that was run keeps its place in a plan's calendar and is paid for once.
    """
    valid = is_valid(trials)
    if valid.all() or not (event.plans or event.trial_by_trial) or not (tested := days_of(trials)):
        return DaysOver()
    latest, seen = tested[-1], days_of(trials[valid])
    over = set(days_of(trials[~valid]))
    if unseen := latest not in seen:
        over |= {*seen[-1:], *_skipped(event, seen, latest)}
    if _is_full(event, tested, int((trials[DAY] == latest).sum())):
        return DaysOver(over)
    return DaysOver(over - {latest}, latest if unseen else None)


def _is_full(event: Event, tested: list[Day], run: int) -> bool:
    """Whether the last day has as many trials as any plan gives it."""
    if event.trial_by_trial:
        return run >= (event.limits.trials_per_day or 1)
    for plan in event.plan_rows.values():
        place = calendar_places(sorted(plan[DAY].unique()), tested)[tested[-1]]
        if run < sum(day_order(day) == place for day in plan[DAY].tolist()):
            return False
    return True


def _skipped(event: Event, seen: list[Day], latest: Day) -> Iterator[Day]:
    """The planned days after the last valid trial and before `latest`, named as the trials name their days."""
    plans = [sorted(plan[DAY].unique()) for plan in event.plan_rows.values()]
    if isinstance(latest, date) and not all(isinstance(day, date) for days in plans for day in days):
        return  # the nth date is day n, so none can be skipped
    first = day_order(seen[-1]) if seen else -np.inf
    for days in plans:
        for nth, day in enumerate(days, start=1):
            named = day if isinstance(day, date) == isinstance(latest, date) else nth
            if first < day_order(named) < day_order(latest):
                yield named
