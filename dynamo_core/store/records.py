"""What the store takes and gives back."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from dynamo_core.event import Day
from dynamo_core.event.scoring import Score


class Kind(StrEnum):
    """The changes that an event can undergo."""

    DEFINITION = "definition"
    BATCH = "batch"
    WITHDRAWAL = "withdrawal"
    RESTORATION = "restoration"
    SCORING = "scoring"
    CORRECTION = "correction"
    DAY_CLOSED = "day closed"
    DAY_REOPENED = "day reopened"
    DECISION = "decision"
    REOPENING = "reopening"


class File(NamedTuple):
    name: str
    content: bytes


class Assertion(NamedTuple):
    """A batch's word on one trial: it has these cells or, with None, it is removed."""

    trial: int
    cells: str | None
    row: int | None = None
    """The row of the batch's file that says so."""
    score: Score | None = None
    """None if the file gives the trial no status."""


class Correction(NamedTuple):
    """The cells of one trial that a person changed, as `encode_cells` writes them."""

    before: str
    after: str


@dataclass(frozen=True)
class Entry:
    """One change to an event, which brought it to `revision`."""

    revision: int
    kind: Kind
    author: str
    time: datetime
    reason: str
    batch: int | None
    day: Day | None


@dataclass(frozen=True)
class Decision:
    """What the director chose, and the assessment, as JSON, that was in front of them."""

    entry: Entry
    choice: str
    assessment: str


@dataclass(frozen=True)
class Tally:
    """What a file did to an event's trials."""

    new: int = 0
    changed: int = 0
    repeated: int = 0
    removed: int = 0


@dataclass(frozen=True)
class Batch:
    """One stored upload. The counts are as they were when it landed."""

    number: int
    revision: int
    file_name: str
    digest: str
    author: str
    time: datetime
    days: tuple[Day, ...]
    columns: tuple[str, ...]
    new: int
    changed: int
    repeated: int
    removed: int
    withdrawn: bool

    @property
    def counts(self) -> str:
        counts = {"new": self.new, "corrected": self.changed, "removed": self.removed, "repeated": self.repeated}
        return ", ".join(f"{count:,} {effect}" for effect, count in counts.items() if count)

    @property
    def effect(self) -> str:
        return f"withdrawn ({self.counts})" if self.withdrawn else self.counts


@dataclass(frozen=True)
class StoredAssessment:
    text: str
    revision: int
    seed: int
    program_version: str
    time: datetime
