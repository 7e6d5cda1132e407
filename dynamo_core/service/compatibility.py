"""Whether a revised definition can still read every stored trial.

That means every value ever uploaded or corrected: scoring, restoring or withdrawing can bring any of them back.
"""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from dynamo_core.errors import DynamoError
from dynamo_core.event import DAY, TRIAL, Event, Factor, Outcome, censoring_column
from dynamo_core.event.names import fold
from dynamo_core.event.stages import stage_columns, stages_of
from dynamo_core.intake.cells.decimals import both_ways
from dynamo_core.intake.tables.sheet import quoted
from dynamo_core.store import Book, History, Kind
from dynamo_core.store.cells import decode_cells

from .snapshots import contradictions, table_of

_PLAIN = re.compile(r"[+-]?[0-9]*\.?[0-9]+(?:[eE][+-]?[0-9]{1,2})?")


class Stored(NamedTuple):
    place: str
    cells: dict[str, Any]
    whole: bool
    """A correction holds only the cells that it changed."""


def check_compatible(book: Book, before: Event, after: Event) -> None:
    history = book.history()
    if not (rows := list(_stored(history))):
        return
    for fault in (*_column_faults(before, after, rows), *_past_plan_faults(book, after)):
        raise DynamoError(fault)
    if _links(before) != _links(after):
        for withdrawn in {history.withdrawn, frozenset()}:
            for _, fault in contradictions(after, table_of(after, history.state(withdrawn))):
                raise DynamoError(f"A stored trial would {fault}. Undo that change to the outcomes.")


def _links(event: Event) -> object:
    return {name: (outcome.given, outcome.stage_names) for name, outcome in event.outcomes.items()}


def _stored(history: History) -> Iterator[Stored]:
    for number, said in history.asserted.items():
        upload = f"{'withdrawn ' * (number in history.withdrawn)}upload {number}"
        for cells in map(decode_cells, filter(None, said.values())):
            trial = f"trial {quoted(cells[TRIAL])}" if TRIAL in cells else "a trial"
            yield Stored(f"{trial} of {upload}", cells, True)
    for revision, corrections in history.corrected.items():
        for correction in corrections.values():
            yield Stored(f"the correction at revision {revision}", decode_cells(correction.after), False)


def _column_faults(before: Event, after: Event, rows: list[Stored]) -> Iterator[str]:
    columns = {name for row in rows for name in row.cells}
    for name in (*after.factors, *after.outcomes, *stage_columns(after).values()):
        if other := next((other for other in columns if other != name and fold(other) == fold(name)), None):
            yield f"The stored trials have the column '{other}'. Spell '{name}' that way."
    for name, factor in after.factors.items():
        if name not in before.factors or before.factors[name].levels != factor.levels:
            yield from _factor_faults(name, factor, rows)
    lost = [name for name in before.outcomes if name not in after.outcomes and name in columns]
    for name, outcome in after.outcomes.items():
        old = before.outcomes.get(name)
        if old is None and lost and name not in columns:
            yield f"The stored trials hold '{lost[0]}', not '{name}'. An outcome with results cannot be renamed."
        if old and old.hit_miss != outcome.hit_miss and name in columns:
            yield f"'{name}' has stored results, so it cannot change between hit or miss and a measurement."
        if old is None or old.model != outcome.model:
            yield from _outcome_faults(name, outcome, rows)
    if any(o.needs_days for o in after.outcomes.values()) > any(o.needs_days for o in before.outcomes.values()):
        yield from (f"Day effects need a day for every trial, and {row.place} has none." for row in _lacking(DAY, rows))
    yield from _stage_faults(before, after, rows)


def _lacking(name: str, rows: list[Stored]) -> list[Stored]:
    return [row for row in rows if row.cells.get(name) is None and (row.whole or name in row.cells)][:1]


def _values(name: str, rows: list[Stored]) -> dict[Any, str]:
    """Each distinct one, and where it first comes."""
    return {value: row.place for row in reversed(rows) if (value := row.cells.get(name)) is not None}


def _factor_faults(name: str, factor: Factor, rows: list[Stored]) -> Iterator[str]:
    for row in _lacking(name, rows):
        yield f"The factor '{name}' needs a value in every stored trial, and {row.place} has none."
    if factor.range:
        yield from _number_faults(name, _values(name, rows))
        return
    for value, place in _values(name, rows).items():
        if not isinstance(value, str):
            yield f"'{name}' is stored as a number, as in {place}, so it cannot have levels."
        elif value not in factor.levels:
            yield f"The factor '{name}' must keep the level {quoted(value)}, spelt just so: {place} has it."


def _number_faults(name: str, values: dict[Any, str]) -> Iterator[str]:
    """A column that no model read was kept as text, and nobody was asked for its decimal mark."""
    texts = {value: both_ways(value) for value in values if isinstance(value, str)}
    pointed = any(math.isnan(comma) and not math.isnan(point) for point, comma in texts.values())
    for text, (point, comma) in texts.items():
        if not _PLAIN.fullmatch(text) or (abs(point) < abs(comma) and not pointed):
            yield f"'{name}' is stored as text, and {quoted(text)} in {values[text]} is not plainly a number."


def _outcome_faults(name: str, outcome: Outcome, rows: list[Stored]) -> Iterator[str]:
    values = _values(name, rows)
    if faults := list(_number_faults(name, values)):
        yield from faults
        return
    for value, place in ((float(value), place) for value, place in values.items()):
        impossible = value not in (0, 1) if outcome.hit_miss else value <= 0 if outcome.positive else value < 0
        if impossible and (outcome.hit_miss or outcome.positive or outcome.non_negative):
            yield f"A {outcome.model} '{name}' cannot be {value:g}, as it is in {place}."
    for side, place in _values(censoring_column(name), rows).items():
        if side and (not outcome.censorable or (outcome.timed and side < 0)):
            yield f"A {outcome.model} '{name}' cannot be known only as a bound, as it is in {place}."


def _stage_faults(before: Event, after: Event, rows: list[Stored]) -> Iterator[str]:
    for name, column in stage_columns(after).items():
        if (was := stage_columns(before).get(name, column)) != column and _values(was, rows):
            yield f"The stages of '{name}' are stored in the column '{was}', and would be looked for in '{column}'."
        for value, place in _values(column, rows).items():
            if fold(str(value)) not in map(fold, stages_of(after)[name]):
                yield f"'{name}' must keep the stage {quoted(value)}: {place} has it."


def _past_plan_faults(book: Book, after: Event) -> Iterator[str]:
    """The history prices each past evening on the plans of that evening, with today's factors."""
    entries = book.entries()
    began = min(entry.revision for entry in entries if entry.kind is Kind.BATCH)
    versions = [entry.revision for entry in entries if entry.kind is Kind.DEFINITION]
    for revision in versions[sum(version < began for version in versions) - 1 :]:
        for plan, rows in Book(book.connection, book.event_id, revision).definition()[1].plan_rows.items():
            for name in rows.columns.drop(DAY):
                factor, used = after.factors.get(name), rows[name].unique().tolist()
                said = f"The plan '{plan}', on which past days were advised, sets '{name}'"
                if factor is None or bool(factor.levels) != isinstance(used[0], str):
                    yield f"{said}. Keep the factor. To take it out of a model, list what the outcome depends on."
                elif gone := [level for level in used if factor.levels and level not in factor.levels]:
                    yield f"{said} to {quoted(gone[0])}. Keep the level, and give it no share of operation."
