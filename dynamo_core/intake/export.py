"""Tables written as CSV that a spreadsheet opens safely and that reads back unchanged."""

import csv
import io
from typing import Any

import numpy as np
import pandas as pd

from dynamo_core.event import DAY, TRIAL, Event, Trials

from .sheet import as_text, guard


def template_csv(event: Event, rows: pd.DataFrame | None = None) -> str:
    """The header to fill in, and under it any days and settings in `rows`."""
    table = pd.DataFrame() if rows is None else rows
    return trials_csv(table.reindex(columns=[TRIAL, DAY, *event.factors, *event.outcomes]))


def trials_csv(trials: Trials) -> str:
    """Numbers keep every digit. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(guard(str(name)) for name in trials.columns)
    writer.writerows(zip(*(_written(column) for _, column in trials.items()), strict=True))
    return text.getvalue()


def _written(column: pd.Series) -> Any:
    codes, values = pd.factorize(column)
    cells = [as_text(float(value)) if isinstance(value, float) else guard(str(value)) for value in values.tolist()]
    return np.array([*cells, ""], dtype=object)[codes]
