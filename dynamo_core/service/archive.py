"""Archiving an event with its whole history, and restoring it: the backup, and the way between databases."""

from typing import IO

from dynamo_core import __version__
from dynamo_core.decision import Assessment
from dynamo_core.errors import DynamoError
from dynamo_core.store import Kind, Store
from dynamo_core.store.archive import ArchiveError, read_archive, write_archive
from dynamo_core.wording import counted

from .ledger import EVENINGS, TODAY, Ledger
from .snapshots import Snapshot, read_snapshot


def archive(ledger: Ledger, event_id: str, target: IO[bytes]) -> int:
    """Returns the revision that the archive reaches."""
    try:
        return write_archive(ledger.store, event_id, target, __version__).revision
    except ArchiveError as error:
        raise DynamoError(f"The archive of '{event_id}' {error} Nothing was written.") from None


def unarchive(ledger: Ledger, name: str, source: IO[bytes], new_id: str | None = None) -> Snapshot:
    try:
        event_id = read_archive(ledger.store, source, new_id, _check_reads)
    except ArchiveError as error:
        raise DynamoError(f"{name} {error} Nothing was restored.") from error
    return ledger.snapshot(event_id)


def restored_summary(now: Snapshot) -> str:
    return (
        f"Restored “{now.event.name}” as '{now.id}', with {counted(len(now.trials), 'trial')} "
        f"and {counted(now.revision, 'revision')} of history."
    )


def _check_reads(store: Store, event_id: str) -> None:
    """Read all that the pages will: the present, each definition, and each result that was shown or decided on."""
    with store.reading(event_id) as book:
        entries, results = book.entries(), [decision.assessment for decision in book.decisions()]
        if len(entries) != book.revision or any(entry.revision != at for at, entry in enumerate(entries, 1)):
            raise DynamoError("Its history has gaps.")
        read_snapshot(book)
    for entry in entries:
        if entry.kind is Kind.DEFINITION:
            with store.reading(event_id, entry.revision) as book:
                book.definition()
        shown = {mark for part in (TODAY, EVENINGS) for mark in store.find_briefing(event_id, entry.revision, part)}
        results += [found.text for mark in shown if (found := store.find_assessment(event_id, mark))]
    for text in set(results):
        Assessment.model_validate_json(text)
