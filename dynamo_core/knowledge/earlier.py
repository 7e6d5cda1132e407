"""The results of earlier tests, in the form that knowledge updates on."""

import pandas as pd

from dynamo_core.event import DAY, Event, Trials
from dynamo_core.event.trials import earlier_results

EARLIER_DAY = ":earlier day"
"""Numbers the days of all the earlier tests. None of them is a day of this event."""


def earlier_trials(event: Event) -> Trials:
    """With their days, if those matter. A test's trials that have no day count as one day, which trusts them least."""
    results = earlier_results(event)
    if not any(outcome.needs_days for outcome in event.outcomes.values()):
        return results
    days = [
        earlier_results(event.model_copy(update={"earlier_tests": {name: test}}).with_earlier_rows({name: rows}))
        for name, test in event.earlier_tests.items()
        for rows in _by_day(event.earlier_rows[name])
    ]
    return pd.concat([rows.assign(**{EARLIER_DAY: number}) for number, rows in enumerate(days)], ignore_index=True)


def _by_day(trials: Trials) -> list[Trials]:
    return [rows for _, rows in trials.groupby(DAY, dropna=False)] if DAY in trials else [trials]
