"""Trials and plans as JSON text, which holds every float exactly and reads the same on every database."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

import pandas as pd

from dynamo_core.event import DAY, Day, Event, Plan, Trials, censoring_column, no_trials

_UNTOLD = ""  # no column has this name
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, sort_keys=True).encode


def day_to_json(day: Day | None) -> int | str | None:
    return day.isoformat() if isinstance(day, date) else None if day is None else int(day)


def day_from_json(day: int | str) -> Day:
    return date.fromisoformat(day) if isinstance(day, str) else day


def encode_trials(trials: Trials, untold: Sequence[str] = ()) -> list[str]:
    """One text for each trial, blanks and marks of exact values left out. Equal trials give equal text.

    `completed` fills in the `untold`.
    """
    columns = _columns(trials.drop(columns=list(untold)))
    if untold:
        columns[_UNTOLD] = [list(untold)] * len(trials)
    for name in columns.keys() & set(map(censoring_column, columns)):
        columns[name] = [side or None for side in columns[name]]
    rows = (zip(columns, row, strict=True) for row in zip(*columns.values(), strict=True))
    return [_encode({name: cell for name, cell in row if cell is not None}) for row in rows]


def completed(cells: str, before: str | None) -> str:
    """A trial's cells, with those that its upload said nothing of as they were before."""
    if f'"{_UNTOLD}":[' not in cells:
        return cells
    own, earlier = json.loads(cells), json.loads(before or "{}")
    kept = {name: earlier[name] for name in own.pop(_UNTOLD, ()) if name in earlier}
    return _encode(own | kept)


def encode_cells(cells: Mapping[str, Any]) -> str:
    """Some of one trial's cells. None is a blank, and the mark of an exact value."""
    return _encode({name: day_to_json(cell) if name == DAY else cell for name, cell in cells.items()})


def decode_cells(text: str) -> dict[str, Any]:
    cells: dict[str, Any] = json.loads(text)
    return cells if cells.get(DAY) is None else cells | {DAY: day_from_json(cells[DAY])}


def corrected(cells: str, after: str) -> str:
    return _encode({name: cell for name, cell in (json.loads(cells) | json.loads(after)).items() if cell is not None})


def decode_trials(event: Event, cells: Iterable[str], columns: Sequence[str] = ()) -> Trials:
    """The event's own columns, then `columns` in their order, then any others."""
    rows = json.loads(f"[{','.join(cells)}]")
    names = dict.fromkeys([*no_trials(event), *columns, *sorted(set().union(*rows))])
    exact = {censoring_column(name): 0.0 for name in event.outcomes}
    return _table(event, {name: [row.get(name, exact.get(name)) for row in rows] for name in names})


def encode_plan(plan: Plan) -> str:
    return _encode(list(_columns(plan).items()))


def decode_plan(event: Event, text: str) -> Plan:
    return _table(event, dict(json.loads(text)))


def _columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    columns = {name: table[name].to_numpy(dtype=object, na_value=None).tolist() for name in table}
    return columns | {DAY: [day_to_json(day) for day in columns[DAY]]}


def _table(event: Event, columns: dict[str, list[Any]]) -> pd.DataFrame:
    kinds = no_trials(event).dtypes
    columns[DAY] = [None if day is None else day_from_json(day) for day in columns[DAY]]
    return pd.DataFrame({name: pd.Series(cells, dtype=kinds.get(name, "str")) for name, cells in columns.items()})
