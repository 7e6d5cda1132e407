"""Test days, which go by number or by date."""

from collections.abc import Iterable
from datetime import date
from typing import TypeAlias

from .trials import DAY, Trials

Day: TypeAlias = int | date


def day_label(day: Day) -> str:
    """A day as it reads in mid-sentence: "day 3" or "4 Mar 2026"."""
    return f"{day.day} {day:%b %Y}" if isinstance(day, date) else f"day {day}"


def days_of(trials: Trials) -> list[Day]:
    """The days that have trials, in order."""
    return sorted(trials[DAY].dropna().unique())


def day_numbers(days: Iterable[Day]) -> dict[Day, int]:
    """Each day's number: its own, or for the nth date, n."""
    return {day: nth if isinstance(day, date) else day for nth, day in enumerate(sorted(set(days)), start=1)}


def trials_until(trials: Trials, last: Day) -> Trials:
    """What was known on the evening of a day. Trials with no day count as known from the start."""
    days = days_of(trials)
    later = [day for day in days if day_order(day) > day_order(last)]
    return trials[~trials[DAY].isin(later)]


def day_order(day: Day) -> int:
    return day.toordinal() if isinstance(day, date) else day


class DaysOver(frozenset[Day]):
    """The days that are over. `paid` is a later one that has begun, though none of its trials is valid yet."""

    paid: Day | None

    def __new__(cls, days: Iterable[Day] = (), paid: Day | None = None) -> "DaysOver":
        made = super().__new__(cls, days)
        made.paid = paid
        return made

    def and_(self, closed: Iterable[Day]) -> "DaysOver":
        return DaysOver([*self, *closed], self.paid)


def paid_day(closed: Iterable[Day]) -> Day | None:
    return closed.paid if isinstance(closed, DaysOver) else None
