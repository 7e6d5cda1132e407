"""What the API takes and gives, besides the assessment."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, RootModel

from dynamo_core.intake import Problem, Question
from dynamo_core.service.posting import Cell

Row = dict[str, Cell]


class Model(BaseModel):
    model_config = ConfigDict(defer_build=True, use_attribute_docstrings=True)


class Rows(RootModel[Annotated[list[Row], Field(fail_fast=True)] | Row]):
    """A trial or a list of trials, each with the columns of a trial file."""

    model_config = ConfigDict(defer_build=True, strict=True, allow_inf_nan=False)


class Health(Model):
    status: str = "ok"


class EventSummary(Model):
    id: str
    name: str
    revision: int
    """Every change raises it. `ID@REVISION` names that state for ever."""
    marking: str | None
    trials: int
    """The number of valid ones."""
    decision: str | None
    """The director's, which has closed the event."""


class Events(Model):
    events: list[EventSummary]


class Trials(Model):
    revision: int
    marking: str | None
    trials: list[Row]
    """The valid ones, written as in a trial file."""
    excluded: list[Row]
    """The pending and no-test ones, with their `status` and `status_reason`."""


class ModelWarning(Model):
    finding: str
    remedy: str


class Warnings(Model):
    revision: int
    summary: str
    """It also tells an event with no conflict from one with too few trials to check."""
    warnings: list[ModelWarning]


class Imported(Model):
    model_config = ConfigDict(extra="allow")

    summary: str
    file_name: str
    batch: int | None
    """The upload's number, or null if there was nothing to store."""
    revision: int
    new: int
    changed: int
    repeated: int
    removed: int
    notes: list[Problem]
    replayed: bool
    """This is the answer to an earlier request with the same Idempotency-Key. Nothing more was stored."""


class Staged(Model):
    name: str
    token: str


class Pulse(Model):
    revision: int | str
    token: str
    """It changes whenever there is something new to show."""
    footing: str
    """It changes when the page must be laid out afresh."""
    pause: float
    """Seconds to wait before asking again."""
    visitor: str


class Refusal(Model):
    error: str
    problems: list[Problem] = Field(default_factory=list)
    questions: list[Question] = Field(default_factory=list)
    """Answer each in the query, as `KIND=CHOICE`."""
