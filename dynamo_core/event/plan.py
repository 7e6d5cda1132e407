"""A test plan, and the part of it that is still to run."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TypeAlias, overload

import numpy as np
import pandas as pd

from dynamo_core.errors import DynamoError

from .days import Day, day_numbers, day_order, days_of, paid_day
from .definition import Costs, Event
from .trials import DAY, Trials

MAX_PLAN_DAYS = 400
MAX_PLAN_ROWS = 100_000
TRIAL_BY_TRIAL = "trial by trial"

Plan: TypeAlias = pd.DataFrame
"""One row a planned trial: `day`, and the controllable factors that the plan sets, typed as in `Trials`."""


@dataclass(frozen=True)
class PlanDay:
    """A day's unrun trials. A day that has begun has already cost its `per_day`."""

    day: Day
    settings: pd.DataFrame
    begun: bool = False
    paid: bool = False
    """It has begun with pending or no-test trials alone, which tell nothing of its conditions."""


_ONE_TRIAL = pd.DataFrame(index=range(1))


@dataclass(frozen=True)
class SingleTrials(Sequence[PlanDay]):
    """The steps of the plan `trial by trial`, made on demand. A step's `day` is its trial's number in the event."""

    numbers: range
    opener: int
    """The number of a trial that opens a test day, and so pays `per_day`."""
    trials_per_day: int

    def __len__(self) -> int:
        return len(self.numbers)

    @overload
    def __getitem__(self, at: int) -> PlanDay: ...
    @overload
    def __getitem__(self, at: slice) -> "SingleTrials": ...
    def __getitem__(self, at: int | slice) -> "PlanDay | SingleTrials":
        if isinstance(at, slice):
            return replace(self, numbers=self.numbers[at])
        number = self.numbers[at]
        return PlanDay(number, _ONE_TRIAL, begun=(number - self.opener) % self.trials_per_day != 0)


def day_cost(event: Event, day: PlanDay, costs: Costs) -> float:
    """The expected cost of a day, running time aside. Levels that the plan leaves open come as in operation."""
    trials = len(day.settings)
    total = (0.0 if day.begun or day.paid else costs.per_day) + trials * costs.per_trial
    for name, extras in costs.per_level.items():
        factor = event.factors[name]
        if name in day.settings:
            total += sum(extras.get(level, 0.0) for level in day.settings[name].tolist())
        else:
            shares = zip(factor.levels, factor.shares, strict=True)
            total += trials * sum(extras.get(level, 0.0) * share for level, share in shares)
    return total


def remaining_plans(event: Event, trials: Trials, closed: Collection[Day] = ()) -> dict[str, Sequence[PlanDay]]:
    """Every plan's days still to run, the implicit plan included. A finished plan has none."""
    if not event.trial_by_trial:
        return {name: remaining_days(event, plan, trials, closed) for name, plan in event.plan_rows.items()}
    a_day, first = event.limits.trials_per_day or 1, len(trials) + 1
    numbers = range(first, (event.limits.max_trials or 0) + 1)
    return {TRIAL_BY_TRIAL: SingleTrials(numbers, first - _run_today(trials, a_day, closed), a_day)}


def _run_today(trials: Trials, a_day: int, closed: Collection[Day]) -> int:
    """The trials of a day that is still open. Trials with no days are taken to have filled one day after another."""
    if (paid := paid_day(closed)) is not None and paid not in closed:
        return 1
    if not (tested := days_of(trials)):
        return len(trials) % a_day
    run = int((trials[DAY] == tested[-1]).sum())
    return 0 if run >= a_day or tested[-1] in closed else run


def remaining_days(event: Event, plan: Plan, trials: Trials, closed: Collection[Day] = ()) -> list[PlanDay]:
    """The days still to run, cut short by the event's limit on trials.

    A day is over when it has as many trials as planned, when a later day has trials, or when it is `closed`.
    """
    if trials[DAY].isna().any():
        raise DynamoError("This event has a plan, so every trial needs a day. Add a 'day' column, or give the day.")
    planned = {day: rows.drop(columns=DAY) for day, rows in plan.groupby(DAY, sort=True)}
    tested, paid = days_of(trials), [] if (day := paid_day(closed)) is None else [day]
    place = calendar_places(list(planned), [*tested, *closed, *paid])
    latest = place[tested[-1]] if tested else -np.inf
    shut = {place[day] for day in closed}

    days = []
    for day, rows in planned.items():
        if day_order(day) < latest or day_order(day) in shut:
            continue
        if day_order(day) > latest:
            days.append(PlanDay(day, rows, paid=day_order(day) in map(place.get, paid)))
        elif len(done := trials[trials[DAY] == tested[-1]]) < len(rows):
            days.append(PlanDay(day, unrun_rows(event, rows, done), begun=True))
    return days if event.limits.max_trials is None else _cut(days, event.limits.max_trials - len(trials))


def calendar_places(planned: list[Day], tested: list[Day]) -> dict[Day, float]:
    """Where each test day falls in the plan's calendar, in `day_order`. The nth date is day n, either way round."""
    numbers = day_numbers(tested)
    if not planned or not isinstance(planned[0], date):
        return dict(numbers)
    calendar = [-np.inf, *map(day_order, planned), np.inf]
    return {
        day: day_order(day) if isinstance(day, date) else calendar[min(max(day, 0), len(planned) + 1)]
        for day in numbers
    }


def unrun_rows(event: Event, rows: pd.DataFrame, done: Trials) -> pd.DataFrame:
    """Strike from the plan the row most like each trial run, exact matches first: settings drift on the range."""
    names = list(rows.columns)
    if not names:
        return rows.iloc[len(done) :]
    done = done.sort_values(names)
    planned, run = (pd.MultiIndex.from_frame(_numbered(table[names])) for table in (rows, done))
    rows, done = rows[~planned.isin(run)], done[~run.isin(planned)]

    if done.empty or rows.empty:
        return rows
    struck = np.zeros(len(rows), dtype=bool)
    struck[list(_nearest(event, rows, done[names]))] = True
    return rows[~struck]


def _nearest(event: Event, rows: pd.DataFrame, done: pd.DataFrame) -> Iterator[int]:
    """The place of a row for each trial, the earlier of equals. Each distinct setting is compared just once."""
    queues = [places.tolist()[::-1] for places in rows.groupby(list(rows.columns)).indices.values()]
    heads, used_up = np.array([queue.pop() for queue in queues]), np.zeros(len(queues))
    columns = [(event.factors[name].range, rows[name].to_numpy()[heads]) for name in rows.columns]
    for trial in done.itertuples(index=False):
        distance = used_up.copy()
        for (span, settings), value in zip(columns, trial, strict=True):
            # Another level is further off than any number in range.
            distance += np.abs(settings - value) / (span[1] - span[0]) if span else len(columns) * (settings != value)
        tied = np.flatnonzero(distance == distance.min())
        at = tied[heads[tied].argmin()]
        yield heads[at]
        if queues[at]:
            heads[at] = queues[at].pop()
        else:
            used_up[at] = np.inf


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    """Tell repeats apart, so that two planned and one run leaves one."""
    repeat = table.groupby(list(table.columns)).cumcount().rename(DAY)
    return pd.concat([table, repeat], axis="columns")


def _cut(days: list[PlanDay], allowed: int) -> list[PlanDay]:
    kept = []
    for day in days:
        if allowed <= 0:
            break
        kept.append(replace(day, settings=day.settings.iloc[:allowed]))
        allowed -= len(day.settings)
    return kept
