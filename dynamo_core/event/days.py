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
