"""Tables written as CSV that a spreadsheet opens safely and that reads back unchanged."""

import re
from typing import Any

import numpy as np
import pandas as pd

from dynamo_core.event import BUILD, DAY, TRIAL, Event, Trials, censoring, censoring_column

from .cells.notation import written
from .stages import stage_headings
from .statuses import with_score_headings
from .tables.sheet import as_text, guard

_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def template_csv(event: Event, rows: pd.DataFrame | None = None) -> str:
    """The header to fill in, and under it any days and settings in `rows`."""
    table = pd.DataFrame() if rows is None else rows
    table = table.reindex(columns=[TRIAL, DAY, *event.factors, *event.outcomes, *stage_headings(event)])
    return trials_csv(event, table.assign(**{BUILD: event.builds.current}) if event.builds else table)


def as_written(event: Event, trials: Trials) -> pd.DataFrame:
    """The table to show a person: `hit` and `miss` for 1 and 0, and `>400` in place of the censoring column."""
    table = with_score_headings(trials).drop(columns=list(map(censoring_column, event.outcomes)), errors="ignore")
    for name, outcome in event.outcomes.items():
        measured = name in trials and not isinstance(trials[name].dtype, pd.StringDtype)  # not an excluded `status`
        if measured and (outcome.hit_miss or outcome.timed or censoring(trials, name).any()):
            results = zip(trials[name].to_numpy(dtype=float).tolist(), censoring(trials, name).tolist(), strict=True)
            table[name] = np.array([written(outcome, value, side) for value, side in results], dtype=object)
    return table


def trials_csv(event: Event, trials: Trials) -> str:
    """Numbers keep every digit. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    table = as_written(event, trials)
    rows = zip(*(_written(column) for _, column in table.items()), strict=True)
    banner = [(_cell(f"# {event.marking}"),)] if event.marking else []
    return "\n".join(map(",".join, [*banner, tuple(map(_cell, table.columns)), *rows])) + "\n"


def _written(column: pd.Series) -> Any:
    codes, values = pd.factorize(column)
    return np.array([*map(_cell, values.tolist()), ""], dtype=object)[codes]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return as_text(float(value))
    # Python 3.11's csv.writer leaves a bare carriage return unquoted, which splits the row.
    text = guard(str(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
