"""Failure stages: where in a trial a miss happened, and which stage a decision repairs.

A stage is text beside its outcome. Like a trial's build, it may be blank or have no column.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dynamo_core.errors import DynamoError

from .definition import Decision, Event
from .names import fold, hint
from .suitability import Fault

STAGE = "stage"


class Stage(NamedTuple):
    outcome: str
    place: int
    """Among its outcome's stages."""


def stages_of(event: Event) -> dict[str, tuple[str, ...]]:
    """For each outcome that has any."""
    return {name: outcome.stage_names for name, outcome in event.outcomes.items() if outcome.stage_names}


def stage_columns(event: Event) -> dict[str, str]:
    """By outcome."""
    staged = stages_of(event)
    return {name: STAGE if len(staged) == 1 else f"{name} {STAGE}" for name in staged}


def stage_repaired(event: Event, decision: Decision) -> Stage | None:
    return next(_named(event, decision.repairs_stage), None)


def repaired_stages(event: Event) -> list[Stage]:
    """Those that some decision repairs."""
    return sorted({stage for decision in event.decisions.values() if (stage := stage_repaired(event, decision))})


def repaired_rows(event: Event) -> list[tuple[Stage, int]]:
    """The rows that follow the cases' own in an array of OE: each is a case, with a stage repaired."""
    return [(stage, case) for stage in repaired_stages(event) for case in event.cases_of([stage.outcome])]


def failed_stages(event: Event, table: pd.DataFrame) -> dict[str, Any]:
    """Each stage column, in the event's own spelling, with "" where no stage is given."""
    return {column: _failed(event, table, outcome, column) for outcome, column in stage_columns(event).items()}


def _failed(event: Event, table: pd.DataFrame, outcome: str, column: str) -> Any:
    heading = column if column in table else next((name for name in table if fold(str(name)) == fold(column)), None)
    if heading is None:
        return np.full(len(table), "", dtype=object)
    stages = stages_of(event)[outcome]
    codes, written = pd.factorize(table[heading].astype("str").fillna(""))
    spelt = {"": "", **{fold(stage): stage for stage in stages}}
    if unknown := next((text for text in written if fold(text) not in spelt), None):
        raise DynamoError(f"The trials' column '{column}' holds '{unknown}', not a stage. {hint(unknown, stages)}")
    failed = np.array([spelt[fold(text)] for text in written], dtype=object)[codes]
    if (misplaced := (failed != "") & (pd.to_numeric(table[outcome]).to_numpy(dtype=float) != 0)).any():
        raise DynamoError(
            f"The trials' column '{column}' holds '{failed[misplaced][0]}' for a trial that did not miss."
        )
    return failed


def stage_faults(event: Event) -> Iterator[Fault]:
    taken = {fold(name) for name in (*event.factors, *event.outcomes)}
    for name, column in stage_columns(event).items():
        key, stages = f"outcomes.{name}.stages", stages_of(event)[name]
        if len(stages) < 2:
            yield key, "List at least two stages, in the order in which a trial passes them."
        if len(set(map(fold, stages))) < len(stages):
            yield key, "Two stages are the same, or differ only in letter case or spacing."
        if not event.cases_of([name]):
            yield key, f"Stages are judged by what they cost in OE, so '{name}' needs a requirement of its own."
        if fold(column) in taken:
            yield key, f"This needs the column '{column}', which a factor or an outcome has taken. Rename that."
    for name, decision in event.decisions.items():
        if decision.repairs_stage is not None and (fault := _repair_fault(event, decision.repairs_stage)):
            yield f"decisions.{name}.repairs_stage", fault


def _repair_fault(event: Event, name: str) -> str | None:
    known, found = [stage for stages in stages_of(event).values() for stage in stages], list(_named(event, name))
    if not known:
        return "No outcome has stages. List them as 'stages' in a hit/miss outcome."
    if not found:
        return f"'{name}' is not a stage. {hint(name, known)}"
    if len({stage.outcome for stage in found}) > 1:
        return f"Several outcomes have a stage '{name}'. Give the one to repair a name of its own."
    if measured := event.given(found[0].outcome):
        return f"A stage of '{found[0].outcome}' cannot be repaired, as '{measured[0]}' is given it. Use 'repairs'."
    if event.utility.construction != "intrinsic":
        return 'The repair of a stage is priced only with utility.construction = "intrinsic". Set that, or remove this.'
    return None


def _named(event: Event, name: str | None) -> Iterator[Stage]:
    return (Stage(outcome, stages.index(name)) for outcome, stages in stages_of(event).items() if name in stages)
