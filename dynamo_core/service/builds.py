"""Choosing which build is judged, and how the others count. Each choice is a new version of the definition."""

from typing import TYPE_CHECKING

import tomlkit

from dynamo_core.errors import DynamoError
from dynamo_core.event.definition import Builds
from dynamo_core.intake.builds import stated_builds
from dynamo_core.store import Book, BookWriter, Kind

from .edits import Edit
from .snapshots import Snapshot

if TYPE_CHECKING:
    from .ledger import Ledger

_MOVE_TRIALS = (Kind.BATCH, Kind.SCORING, Kind.CORRECTION, Kind.WITHDRAWAL, Kind.RESTORATION)


def set_builds(
    ledger: "Ledger", now: Snapshot, current: str, earlier: str, discount: str | None, author: str, why: str = ""
) -> str:
    edit = with_choice(now, current, earlier, discount)
    edit.save(ledger, author, why)
    return f"{edit.what}."


def with_choice(now: Snapshot, current: str, earlier: str, discount: str | None) -> Edit:
    if (builds := stated_builds(now.event, current, earlier, discount)) == now.event.builds:
        raise DynamoError("That is already how the builds count. Nothing was changed.")
    return Edit(now, with_builds(now.toml, builds), now.event.plan_rows, reason_for(builds))


def adopt_builds(book: BookWriter, builds: Builds | None) -> str:
    """Enter the choice that the latest entry calls for, in the same transaction. Returns it in words."""
    (toml, event), reason = book.definition(), book.reason
    book.reason = reason_for(builds)
    book.define(with_builds(toml, builds), event.plan_rows, (), event.earlier_rows)
    book.reason = reason
    return reason_for(builds)


def ends_in_adoption(book: Book) -> bool:
    """Whether `adopt_builds` made the last entry. A choice made on its own has the person's reason as well."""
    *_, cause, last = book.entries()
    follows = last.kind is Kind.DEFINITION and cause.kind in _MOVE_TRIALS and cause.author == last.author
    return follows and last.reason == reason_for(book.definition()[1].builds)


def with_builds(toml: str, builds: Builds | None) -> str:
    document = tomlkit.parse(toml)
    document.pop("builds", None)
    if builds:
        document["builds"] = builds.model_dump(exclude_none=True)
    return tomlkit.dumps(document)


def reason_for(builds: Builds | None) -> str:
    """Stored ledgers hold these words, and `ends_in_adoption` goes by them."""
    if builds is None:
        return "Went back to judging the one build that has trials"
    weight = f" to {builds.discount:g}" if builds.discount else ""
    return f"Chose to judge build '{builds.current}', and to {builds.earlier} earlier builds{weight}"
