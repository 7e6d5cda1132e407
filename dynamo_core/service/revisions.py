"""Revising a stored event's definition. Each revision is a new version, and the old ones stay."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dynamo_core.errors import DynamoError
from dynamo_core.event import Event, EventError, parse_event
from dynamo_core.event.builds import build_weights
from dynamo_core.event.scoring import days_over, valid_trials
from dynamo_core.figures.setup.definition import event_changes
from dynamo_core.intake import Answers, Upload, open_upload
from dynamo_core.intake.files import decode
from dynamo_core.store import Book, Entry, File, Kind

from .compatibility import check_compatible
from .edits import Edit, checked_reason
from .ledger import Ledger
from .setup.draft import Draft
from .setup.files import EVENT_FILE, named_files, read_draft
from .situation import Situation
from .snapshots import Snapshot, StaleError, check_days, read_snapshot, table_of

_STAMP = re.compile(r"\A# Printed from ([\w-]+)@([0-9]{1,9})\b.*\n")


@dataclass(frozen=True)
class Version:
    number: int
    entry: Entry
    changes: list[str]


@dataclass(frozen=True, eq=False)
class Proposal:
    """A revision that could be saved, as of `now`."""

    now: Snapshot
    situation: Situation
    changes: list[str]


class StaleDefinitionError(StaleError):
    """Someone else has revised the definition since this edit began."""


def versions(ledger: Ledger, now: Snapshot) -> list[Version]:
    """Oldest first."""
    entries, events = ledger.entries(now.id), ledger.definitions(f"{now.id}@{now.revision}")
    pairs = zip(events.items(), [None, *events.values()], strict=False)
    return [
        Version(number, entries[revision - 1], event_changes(before, event) if before else [])
        for number, ((revision, event), before) in enumerate(pairs, start=1)
    ]


def check_fresh(ledger: Ledger, event_id: str, draft: Draft) -> None:
    with ledger.store.reading(event_id) as book:
        _check_fresh(book, draft)


def propose(ledger: Ledger, event_id: str, draft: Draft) -> Proposal:
    event = read_draft(ledger, draft)
    with ledger.store.reading(event_id) as book:
        return _proposal(book, draft, event)


def propose_edit(ledger: Ledger, edit: Edit, begun: int) -> Proposal:
    """`begun` is the revision at which the person asked for it."""
    now = edit.now
    event = parse_event(edit.toml).with_plan_rows(edit.plan_rows).with_earlier_rows(now.event.earlier_rows)
    with ledger.store.reading(now.id, now.revision) as book:
        return _proposal(book, Draft(edit.toml, f"{now.id}@{begun}"), event)


def revise(ledger: Ledger, event_id: str, draft: Draft, author: str, reason: str, seen: int) -> int:
    """`seen` is the revision at which the effect was shown. Returns the new revision."""
    event = read_draft(ledger, draft)
    files: Sequence[Upload] = [Upload(EVENT_FILE, draft.toml.encode()), *map(ledger.staged, draft.staged.values())]
    with ledger.store.writing(event_id, author, reason.strip()) as book:
        proposal = _proposal(book, draft, event)
        if not proposal.changes and draft.toml == proposal.now.toml:
            raise DynamoError("This is the definition as it stands, so there is nothing to save.")
        checked_reason(proposal.now, reason)
        if book.revision != seen:
            raise StaleError("The trials have changed since the effect was shown. Nothing was saved. Check it again.")
        book.define(draft.toml, event.plan_rows, [File(file.name, file.content) for file in files], event.earlier_rows)
        return book.revision


def stamped(now: Snapshot, toml: str) -> str:
    """An event file that says which state it was taken from, so that a stale edit of it can be refused."""
    return f"# Printed from {now.id}@{now.revision}. `dynamo revise` reads this line.\n{toml}"


def unstamped(text: str) -> str:
    return _STAMP.sub("", text)


def draft_from_disk(ledger: Ledger, now: Snapshot, path: Path, answers: Answers) -> Draft:
    """A file that the event file names is read from beside it or, if it is not there, kept as it is stored."""
    if (text := decode(open_upload(path).content)) is None:
        raise EventError(path.name, [("", "It is not an event file. Give the event's .toml file, as plain text.")])
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    stamp, event = _STAMP.match(text), parse_event(text, path.name)
    source = f"{now.id}@{stamp[2] if stamp and stamp[1] == now.id else now.revision}"
    beside = {file: path.parent / file.replace("\\", "/") for file in named_files(event).values()}
    staged = {file: ledger.stage(open_upload(place)) for file, place in beside.items() if place.exists()}
    return Draft(unstamped(text), source, staged, answers=dict(answers))


def _check_fresh(book: Book, draft: Draft) -> None:
    event_id, _, opened = draft.source.rpartition("@")
    if event_id != book.event_id:
        raise DynamoError("This draft is not of this event. Nothing was saved.")
    for entry in book.entries()[int(opened) :]:
        if entry.kind is Kind.DEFINITION:
            why = f" (“{entry.reason}”)" if entry.reason else ""
            raise StaleDefinitionError(
                f"{entry.author} has revised the definition{why} since this edit began, so it cannot be saved. "
                "Start from the current definition, and make your changes again."
            )


def _proposal(book: Book, draft: Draft, event: Event) -> Proposal:
    _check_fresh(book, draft)
    now, history = read_snapshot(book), book.history()
    check_compatible(book, now.event, event)
    trials = table_of(event, history.state(history.withdrawn))
    check_days(event, trials, now.closed_by_hand)
    build_weights(event, valid_trials(trials))
    situation = Situation(event, valid_trials(trials), days_over(event, trials).and_(now.closed_by_hand))
    return Proposal(now, situation, event_changes(now.event, event))
