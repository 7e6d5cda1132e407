"""A plan against the trials that were run, and what to do with the ones that were not."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import chain, count, islice, repeat

import pandas as pd

from .days import Day, day_numbers, day_order, days_of
from .definition import Event
from .plan import Plan, calendar_places, unrun_rows
from .trials import DAY, Trials


@dataclass(frozen=True)
class DayProgress:
    day: Day
    planned: int
    run: int
    over: bool
    missed: pd.DataFrame
    """The rows of a day that is over, and that no trial stands for."""


def plan_progress(event: Event, plan: Plan, trials: Trials, closed: Collection[Day] = ()) -> list[DayProgress]:
    """Every day that has a plan or a trial, in order."""
    planned = dict(iter(plan.groupby(DAY, sort=True)))
    place = calendar_places(list(planned), [*days_of(trials), *closed])
    tested = {place[day]: (day, rows) for day, rows in trials.groupby(DAY, sort=True)}
    latest, shut = max(tested, default=float("-inf")), {place[day] for day in closed}

    days = {at: DayProgress(day, 0, len(rows), True, plan.iloc[:0]) for at, (day, rows) in tested.items()}
    for day, rows in planned.items():
        at = day_order(day)
        done = tested[at][1] if at in tested else trials.iloc[:0]
        over = at < latest or at in shut or len(done) >= len(rows)
        missed = rows.iloc[:0]
        if over and len(done) < len(rows):
            missed = rows.loc[unrun_rows(event, rows.drop(columns=DAY), done).index] if len(done) else rows
        days[at] = DayProgress(day, len(rows), len(done), over, missed)
    return [days[at] for at in sorted(days)]


def carried_over(event: Event, plan: Plan, trials: Trials, closed: Collection[Day], *, extra_day: bool) -> Plan:
    """The plan with its missed rows moved to its next days, as far as `trials_per_day` allows, or to extra days."""
    if not any(isinstance(day, date) for day in days_of(trials)):
        # Numbered trials count the plan's dates, and emptying a date would shift that count.
        plan = plan.assign(**{DAY: plan[DAY].map(day_numbers(plan[DAY])).astype(object)})
    days = plan_progress(event, plan, trials, closed)
    missed = pd.concat([day.missed for day in days])
    limit, after = event.limits.trials_per_day, day_after(plan, trials, closed)
    room = [(day.day, limit - day.planned if limit else len(missed)) for day in days if not (day.over or extra_day)]
    extra = (after + timedelta(days=n) if isinstance(after, date) else after + n for n in count())
    spaces = chain(room, zip(extra, repeat(limit or max(day.planned for day in days))))
    targets = islice((day for day, space in spaces for _ in range(space)), len(missed))
    moved = missed.assign(**{DAY: pd.Series(list(targets), index=missed.index, dtype=object)})
    return pd.concat([plan.drop(index=missed.index), moved]).sort_values(DAY, kind="stable", ignore_index=True)


def day_after(plan: Plan, trials: Trials, closed: Collection[Day]) -> Day:
    """The first day past all that are planned, tested or closed, as the plan would name it."""
    planned = sorted(plan[DAY].unique())
    places = calendar_places(planned, [*days_of(trials), *closed]).values()
    last = int(max([*map(day_order, planned), *(at for at in places if abs(at) != float("inf"))], default=0))
    return date.fromordinal(last) + timedelta(days=1) if planned and isinstance(planned[0], date) else last + 1
