"""All that a report tells, as of one revision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from dynamo_core.decision import Assessment, Evening
from dynamo_core.diagnostics import Diagnosis
from dynamo_core.diagnostics.levels import Bounds, Level
from dynamo_core.event import Event, Trials
from dynamo_core.event.spend import Spend

from ..chart import Table
from ..record import Ruling


class Change(NamedTuple):
    """An entry of the ledger, in words."""

    revision: int
    time: datetime
    author: str
    lines: Sequence[str]
    reason: str


class Alternative(NamedTuple):
    """The event under another prior, with its assessment or the reason that it has none."""

    event: Event
    assessment: Assessment | str


@dataclass(frozen=True, eq=False)
class Report:
    event_id: str
    revision: int
    time: datetime
    """Of the revision. A report does not say when it was made, so that the same state gives the same file."""
    event: Event
    trials: Trials
    assessment: Assessment
    previous: Evening | None
    ruling: Ruling | None
    levels: Mapping[Level, Bounds]
    weak: Alternative
    sceptical: Alternative
    diagnoses: Mapping[str, Diagnosis] | str
    """Or why the model could not be checked."""
    excluded: Table
    amendments: Sequence[Change]
    """Scores, corrections, withdrawals, and uploads that changed or removed trials."""
    definitions: Sequence[Change]
    decisions: Sequence[Change]
    """Those that were reopened, and their reopening."""
    previous_revision: int
    """That of the last upload before the latest day's."""
    spend: Spend
    program_version: str
    assessed_by: str
    """The release that computed the assessment, which for a past state may be an earlier one."""

    @property
    def title(self) -> str:
        return "Final report" if self.ruling else "Daily brief"
