"""A revision of the plans or the builds, which can be previewed before it is saved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dynamo_core.errors import DynamoError
from dynamo_core.event import Plan
from dynamo_core.intake import Upload

from .snapshots import Snapshot

if TYPE_CHECKING:
    from .ledger import Ledger


@dataclass(frozen=True, eq=False)
class Edit:
    """The definition that would follow that of `now`."""

    now: Snapshot
    toml: str
    plan_rows: Mapping[str, Plan]
    what: str
    """Its words in the history, before the person's reason."""
    files: Sequence[Upload] = ()
    routine: bool = False
    """`what` is reason enough."""

    def save(self, ledger: "Ledger", author: str, why: str | None = "") -> None:
        reason = ": ".join(filter(None, [self.what, checked_reason(self.now, why, routine=self.routine)]))
        ledger.revise_plans(self.now.address, self.toml, self.plan_rows, author, reason, self.now.revision, self.files)


def checked_reason(now: Snapshot, reason: str | None, *, routine: bool = False) -> str:
    if not (reason := (reason or "").strip()) and now.tested and not routine:
        raise DynamoError("This event has had trials, so a change needs a reason. Nothing was saved.")
    return reason
