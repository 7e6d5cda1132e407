"""Each day's trials against what was predicted for them the evening before."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dynamo_core.event import DAY, Day, Event, Trials, censoring, days_of
from dynamo_core.knowledge import Array, Knowledge

from .conflict import ALARM, Conflict, Kind
from .fit import conditions_of, judged, quick
from .ranks import rank_span

MOST_DAYS = 20
MOST_TRIALS = 500
DRAWS = 2000
POOR = 0.7


@dataclass(frozen=True, eq=False)
class Forecast:
    """It counts the trials inside their 80% intervals or, since a hit has no interval, the hits."""

    day: Day
    trials: int
    count: float
    """A censored trial counts for its chance of being inside."""
    expected: Array
    """Draws of the count. One day's trials share the evening's doubt, so they vary more than a binomial."""
    from_prior: bool


def forecasts(event: Event, trials: Trials, prior: Knowledge, rng: np.random.Generator) -> dict[str, list[Forecast]]:
    """For each outcome, over the latest days."""
    days, found = days_of(trials)[-MOST_DAYS:], {name: list[Forecast]() for name in event.outcomes}
    earlier = trials[~trials[DAY].isin(days)]
    knowledge, seen = prior.update(earlier), earlier[list(event.outcomes)].count()
    for nth, day in enumerate(days):
        todays = trials[trials[DAY] == day]
        evening = knowledge if knowledge.conjugate else quick(prior, knowledge, trials[~trials[DAY].isin(days[nth:])])
        for name in event.outcomes:
            if len(rows := judged(todays, name).head(MOST_TRIALS)):
                count, expected = _counts(event, name, rows, evening, rng)
                found[name].append(Forecast(day, len(rows), count, expected, not seen[name]))
                seen[name] += len(rows)
        knowledge = knowledge.update(todays)
    return found


def poor_coverage(days: Sequence[Forecast]) -> Iterator[Conflict]:
    """The first day tests only the prior, which has a check of its own."""
    if not (days := [day for day in days if not day.from_prior]):
        return
    inside, trials = sum(day.count for day in days), sum(day.trials for day in days)
    if inside < POOR * trials and np.mean(np.sum([day.expected for day in days], axis=0) <= inside) < ALARM:
        yield Conflict(Kind.POOR_COVERAGE, size=inside / trials)


def _counts(
    event: Event, name: str, rows: Trials, knowledge: Knowledge, rng: np.random.Generator
) -> tuple[float, Array]:
    draws, values = knowledge.outcome_draws(name, conditions_of(event, rows), DRAWS, rng), rows[name].to_numpy()
    if event.outcomes[name].hit_miss:
        return float(values.sum()), draws.sum(axis=0)
    least, most = rank_span((draws < values[:, None]).mean(axis=1), censoring(rows, name))
    overlap = (most.clip(0.1, 0.9) - least.clip(0.1, 0.9)) / np.maximum(most - least, 1e-12)
    inside = np.where(most > least, overlap, np.abs(least - 0.5) <= 0.4)
    low, high = np.quantile(draws, [0.1, 0.9], axis=1, keepdims=True)
    return float(inside.sum()), ((low <= draws) & (draws <= high)).sum(axis=0)
