"""The table of an event's trials, as every layer passes it.

One row a trial, in a pandas DataFrame with these columns:

- `trial`: its id as text, or missing;
- `day`: Python objects, each an `int`, a `datetime.date` or `None`;
- each factor: a level in the event's own spelling, as text, or a float;
- each outcome: a float, which for hit/miss is 1.0 or 0.0. Of several outcomes, one that was not measured is NaN;
- beside an outcome that can be censored, its `censoring_column`: +1.0 where the true value is above the one given, -1.0
  where it is below, and 0.0 where it is exact. A table that a program builds may leave this column out;
- optionally `build`, as text: see `builds`. `checked_trials` turns it into each trial's weight;
- optionally, for an outcome with stages, the one that failed, as text: see `stages`;
- any others, as text. They are kept, and no model reads them.
"""

import math
from datetime import date, datetime
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from dynamo_core.errors import DynamoError

from .builds import build_names, build_weights
from .definition import Event
from .detection import undetected, unfounded
from .names import BUILD, DAY, TRIAL, hint
from .outcomes import Outcome
from .stages import failed_stages, stage_columns
from .table import LARGEST

__all__ = [
    "DAY",
    "TRIAL",
    "WEIGHT",
    "Trials",
    "censoring",
    "censoring_column",
    "checked_trials",
    "earlier_results",
    "in_case",
    "informing",
    "model_columns",
    "no_trials",
    "total",
    "weights_of",
]

Trials: TypeAlias = pd.DataFrame

WEIGHT = ":weight"


def censoring_column(outcome: str) -> str:
    return f"{outcome}:censored"


def censoring(trials: Trials, outcome: str) -> Any:
    """Each trial's +1, -1 or 0 for an outcome. With no such column, every value is exact."""
    name = censoring_column(outcome)
    return trials[name].to_numpy(dtype=float) if name in trials else np.zeros(len(trials))


def weights_of(trials: Trials) -> Any:
    """The power to which each trial's likelihood is raised: under 1 for one that is discounted."""
    return trials[WEIGHT].to_numpy(dtype=float) if WEIGHT in trials else np.ones(len(trials))


def total(weights: Any) -> float:
    """Their sum, whatever their order, and as a whole number if it is one."""
    found = math.fsum(weights.tolist())
    return int(found) if found.is_integer() else found


def model_columns(event: Event) -> list[str]:
    """Every column that the model reads. Sort, compare and fingerprint trials by these."""
    censorable = [name for name, outcome in event.outcomes.items() if outcome.censorable]
    return [*event.factors, *event.outcomes, *map(censoring_column, censorable)]


def no_trials(event: Event) -> Trials:
    kinds = {TRIAL: "str", DAY: "object"}
    kinds |= {name: "str" if factor.levels else "float64" for name, factor in event.factors.items()}
    kinds |= {name: "float64" for name in model_columns(event) if name not in event.factors}
    return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in kinds.items()})


def informing(event: Event, outcome: str, trials: Trials) -> Any:
    """Which trials tell of an outcome: they measured it, and their build is not dropped."""
    return trials[outcome].notna().to_numpy() & (build_weights(event, trials) > 0)


def in_case(event: Event, case: int, trials: Trials) -> Any:
    """Which trials measured a case's outcome, or failed to detect, at its levels. A fixed number selects nothing."""
    outcome = event.outcome_of(event.requirements[case])
    matches = informing(event, outcome, trials) | (
        undetected(event, outcome, trials) & (build_weights(event, trials) > 0)
    )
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
        measured = table[name].notna().to_numpy() | (len(event.outcomes) == 1)
        columns[name], sides = np.full(len(table), np.nan), np.zeros(len(table))
        columns[name][measured] = _results(table[name][measured], outcome)
        sides[measured] = _sides(table[measured], name, outcome)
        if outcome.censorable:
            columns[censoring_column(name)] = sides
    if np.isnan([columns[name] for name in event.outcomes]).all(axis=0).any():
        raise DynamoError("One of the trials has no outcome at all. Fill in what was measured, or leave it out.")
    if ((builds := build_names(event, table)) != "").any() or event.builds:
        columns |= {BUILD: builds.array, WEIGHT: build_weights(event, table)}
    trials = pd.DataFrame(columns | failed_stages(event, table))
    for name, given, _ in unfounded(event, trials):
        raise DynamoError(f"One of the trials has a value of '{name}', but no hit in '{given}'. Correct one of them.")
    return trials


def earlier_results(event: Event) -> Trials:
    """The results of the event's earlier tests, with their weights. Their days and builds are not this event's."""
    plain, tables = event.model_copy(update={"builds": None}), []
    for name, test in event.earlier_tests.items():
        if name not in event.earlier_rows:
            raise DynamoError(f"The results of the earlier test '{name}' have not been read. Use `load_event`.")
        rows = event.earlier_rows[name]
        tables.append(
            checked_trials(plain, rows.filter([*model_columns(event), *stage_columns(event).values()])).assign(
                **{WEIGHT: test.weight}
            )
        )
    return pd.concat(tables, ignore_index=True).sort_values([*model_columns(event), WEIGHT], ignore_index=True)


def _results(column: pd.Series, outcome: Outcome) -> Any:
    values = _numbers(column, outcome.positive)
    if outcome.hit_miss:
        _require(column, np.isin(values, (0, 1)), "1 for a hit or 0 for a miss")
    if outcome.non_negative:
        _require(column, values >= 0, "zero or more")
    return values


def _sides(table: pd.DataFrame, name: str, outcome: Outcome) -> Any:
    if (column := table.get(censoring_column(name))) is None:
        return np.zeros(len(table))
    sides = _numbers(column, False)
    if outcome.timed:
        _require(column, np.isin(sides, (0, 1)), "0 for an exact value or 1 for one that was exceeded")
    elif outcome.censorable:
        _require(column, np.isin(sides, (-1, 0, 1)), "0 for an exact value, 1 for more than it or -1 for less")
    else:
        _require(column, sides == 0, f"0: the model of '{name}' takes no censored values")
    return sides


def _require(column: pd.Series, usable: Any, needed: str) -> None:
    if not usable.all():
        raise DynamoError(f"The trials' column '{column.name}' holds {column[~usable].iloc[0]}, not {needed}.")


def _levels(column: pd.Series, levels: tuple[str, ...]) -> Any:
    text = column.astype("str")
    if (unknown := ~text.isin(levels)).any():
        level = str(text[unknown].iloc[0])
        raise DynamoError(f"The trials' column '{column.name}' holds '{level}', not a level. {hint(level, levels)}")
    return text.array


def _numbers(column: pd.Series, positive: bool) -> Any:
    values = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    usable = (np.abs(values) <= LARGEST) & (values > 0 if positive else True)
    _require(column, usable, "a number above zero" if positive else "a finite number")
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
