"""The table of an event's trials, as every layer passes it.

One row a trial, in a pandas DataFrame with these columns:

- `trial`: its id as text, or missing;
- `day`: Python objects, each an `int`, a `datetime.date` or `None`;
- each factor: a level in the event's own spelling, as text, or a float;
- each outcome: a float;
- any others, as text. They are kept, and no model reads them.
"""

from datetime import date, datetime
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from dynamo_core.errors import DynamoError

from .definition import Event
from .names import DAY, TRIAL, hint
from .table import LARGEST

__all__ = ["DAY", "TRIAL", "Trials", "checked_trials", "in_case", "no_trials"]

Trials: TypeAlias = pd.DataFrame


def no_trials(event: Event) -> Trials:
    kinds = {TRIAL: "str", DAY: "object"}
    kinds |= {name: "str" if factor.levels else "float64" for name, factor in event.factors.items()}
    kinds |= dict.fromkeys(event.outcomes, "float64")
    return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in kinds.items()})


def in_case(event: Event, case: int, trials: Trials) -> Any:
    """Which trials were run at a case's levels. A number that the case fixes selects nothing: few match exactly."""
    matches = np.ones(len(trials), dtype=bool)
    for name, value in event.conditions(event.requirements[case]).items():
        if event.factors[name].levels:
            matches &= (trials[name] == value).to_numpy()
    return matches


def checked_trials(event: Event, table: pd.DataFrame) -> Trials:
    """The columns that the model reads, from a table that a program built. Refuses what no trial can hold."""
    if missing := [name for name in (*event.factors, *event.outcomes) if name not in table]:
        raise DynamoError(f"The trials have no column named {', '.join(map(repr, missing))}.")
    columns = {DAY: _days(table[DAY]) if DAY in table else np.full(len(table), None)}
    for name, factor in event.factors.items():
        columns[name] = _levels(table[name], factor.levels) if factor.levels else _numbers(table[name], False)
    for name, outcome in event.outcomes.items():
        columns[name] = _numbers(table[name], outcome.positive)
    return pd.DataFrame(columns)


def _levels(column: pd.Series, levels: tuple[str, ...]) -> Any:
    text = column.astype("str")
    if (unknown := ~text.isin(levels)).any():
        level = str(text[unknown].iloc[0])
        raise DynamoError(f"The trials' column '{column.name}' holds '{level}', not a level. {hint(level, levels)}")
    return text.array


def _numbers(column: pd.Series, positive: bool) -> Any:
    values = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    usable = (np.abs(values) <= LARGEST) & (values > 0 if positive else True)
    if not usable.all():
        needed = "a number above zero" if positive else "a finite number"
        raise DynamoError(f"The trials' column '{column.name}' holds {column[~usable].iloc[0]}, not {needed}.")
    return values


def _days(column: pd.Series) -> Any:
    def day(value: object) -> int | date:
        if isinstance(value, date):
            return value.date() if isinstance(value, datetime) else value
        if isinstance(value, Real) and float(value).is_integer():
            return round(float(value))
        raise DynamoError(f"The trials' column '{DAY}' holds {value!r}, not a whole number or a date.")

    codes, values = pd.factorize(column)
    days = [day(value) for value in values]
    if len({type(day) for day in days}) > 1:
        raise DynamoError(f"The trials' column '{DAY}' mixes day numbers and dates. Use one or the other.")
    return np.array([*days, None], dtype=object)[codes]
