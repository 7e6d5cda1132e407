"""One event's part of the ledger: reading it at a revision, and appending to it."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Table, func, insert, select, update

from dynamo_core.errors import DynamoError
from dynamo_core.event import Day, Event, Plan, Trials, parse_event
from dynamo_core.event.scoring import Score

from . import tables
from .cells import day_from_json, day_to_json, decode_plan, encode_plan
from .database import insert_if_absent
from .history import History, withdrawn_batches
from .records import Assertion, Batch, Correction, Decision, Entry, File, Kind, Tally

T = TypeVar("T")


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@dataclass
class Book:
    """An event as it was at `revision`. Nothing up to a revision ever changes, so reading needs no lock."""

    connection: Connection
    event_id: str
    revision: int

    def entries(self) -> list[Entry]:
        query = select(tables.entries).where(self._so_far(tables.entries)).order_by(tables.entries.c.revision)
        return [
            Entry(row.revision, Kind(row.kind), row.author, row.time, row.reason, row.batch, _day(row.day))
            for row in self.connection.execute(query)
        ]

    def definition(self) -> tuple[str, Event]:
        """The event file's text, and the event with the rows of its plans and earlier tests."""
        versions = tables.versions
        latest = select(versions).where(self._so_far(versions)).order_by(versions.c.revision.desc()).limit(1)
        version = self.connection.execute(latest).one()
        event = parse_event(version.toml, f"The stored definition of '{self.event_id}'")

        def rows(table: Table) -> dict[str, Plan]:
            query = select(table.c.name, table.c.cells).where(self._at(table, version.revision))
            return {name: decode_plan(event, cells) for name, cells in self.connection.execute(query)}

        return version.toml, event.with_plan_rows(rows(tables.plans)).with_earlier_rows(rows(tables.earlier_tests))

    def versions(self) -> list[str]:
        """Every text that the event file has had, oldest first."""
        query = select(tables.versions.c.toml).where(self._so_far(tables.versions)).order_by(tables.versions.c.revision)
        return list(self.connection.scalars(query))

    def history(self) -> History:
        entries, said = self.entries(), tables.assertions
        asserted: dict[int, dict[int, str | None]] = {
            entry.batch: {} for entry in entries if entry.batch is not None and entry.kind is Kind.BATCH
        }
        query = select(said.c.batch, said.c.trial, said.c.cells).where(self._so_far(said))
        for batch, trial, cells in self.connection.execute(query.order_by(said.c.revision)).all():
            asserted[batch][trial] = cells
        scored = self._by_entry(tables.scores, Score, "status", "reason")
        corrected = self._by_entry(tables.corrections, Correction, "old_cells", "new_cells")
        return History(entries, asserted, scored, corrected)

    def batches(self) -> list[Batch]:
        entries = self.entries()
        withdrawn, made = withdrawn_batches(entries), {entry.revision: entry for entry in entries}
        batches, names = tables.batches, tables.entry_files
        query = (
            select(batches, names.c.name, names.c.digest)
            .join(names, (names.c.event_id == batches.c.event_id) & (names.c.revision == batches.c.revision))
            .where(self._so_far(batches))
            .order_by(batches.c.number)
        )
        return [_batch(row, made[row.revision], row.number in withdrawn) for row in self.connection.execute(query)]

    def decisions(self) -> list[Decision]:
        """Oldest first. The last one stands, and closes the event, if nothing has come after it."""
        query = select(tables.decisions).where(self._so_far(tables.decisions)).order_by(tables.decisions.c.revision)
        rows = self.connection.execute(query).all()
        entries = self.entries() if rows else []
        return [Decision(entries[row.revision - 1], row.choice, row.assessment) for row in rows]

    @property
    def decided(self) -> bool:
        latest = select(tables.entries.c.kind).where(self._at(tables.entries, self.revision))
        return bool(self.connection.scalar(latest) == Kind.DECISION)

    def files(self, revision: int) -> list[File]:
        """The files that came with an entry."""
        names = tables.entry_files
        query = select(names.c.name, tables.files.c.content).join(tables.files).where(self._at(names, revision))
        return [File(*row) for row in self.connection.execute(query.order_by(names.c.position))]

    def _by_entry(self, table: Table, record: Callable[..., T], *names: str) -> dict[int, dict[int, T]]:
        """A table's rows by revision, then by trial."""
        found: dict[int, dict[int, T]] = {}
        query = select(table.c.revision, table.c.trial, *(table.c[name] for name in names)).where(self._so_far(table))
        for revision, trial, *values in self.connection.execute(query.order_by(table.c.revision, table.c.trial)).all():
            found.setdefault(revision, {})[trial] = record(*values)
        return found

    def _so_far(self, table: Table) -> ColumnElement[bool]:
        return (table.c.event_id == self.event_id) & (table.c.revision <= self.revision)

    def _at(self, table: Table, revision: int) -> ColumnElement[bool]:
        return (table.c.event_id == self.event_id) & (table.c.revision == revision)


@dataclass
class BookWriter(Book):
    """An event under its lock. Each change is one entry and one more revision."""

    author: str
    reason: str

    def define(
        self,
        toml: str,
        plan_rows: Mapping[str, Plan],
        files: Sequence[File] = (),
        earlier_rows: Mapping[str, Trials] | None = None,
    ) -> None:
        self._enter(Kind.DEFINITION, files)
        self._insert(tables.versions, [{"toml": toml}])
        for table, named in ((tables.plans, plan_rows), (tables.earlier_tests, earlier_rows or {})):
            listed = enumerate(named.items())
            self._insert(table, [{"position": at, "name": name, "cells": encode_plan(p)} for at, (name, p) in listed])

    def next_trial(self) -> int:
        """The lowest key above every one ever used."""
        return self._highest(tables.assertions, "trial") + 1

    def add_batch(
        self,
        file: File,
        assertions: Sequence[Assertion],
        tally: Tally,
        *,
        days: Sequence[Day] = (),
        columns: Sequence[str] = (),
        answers: Mapping[str, str] | None = None,
    ) -> int:
        number = self._highest(tables.batches, "number") + 1
        self._enter(Kind.BATCH, [file], batch=number)
        batch = {
            "number": number,
            "days": json.dumps([day_to_json(day) for day in days]),
            "headings": json.dumps(list(columns)),
            "answers": json.dumps(dict(answers or {})),
            **{f"{name}_trials": count for name, count in vars(tally).items()},
        }
        self._insert(tables.batches, [batch])
        shared = {"batch": number, "author": self.author}
        rows = [
            {"trial": trial, "cells": cells, "file_row": row, "status": (score or Score()).status, **shared}
            for trial, cells, row, score in assertions
        ]
        self._insert(tables.assertions, rows)
        self._insert(
            tables.scores, [{"trial": said.trial, **said.score._asdict()} for said in assertions if said.score]
        )
        return number

    def score(self, trials: Sequence[int], status: str) -> None:
        self._enter(Kind.SCORING)
        self._insert(tables.scores, [{"trial": trial, "status": status, "reason": self.reason} for trial in trials])

    def correct(self, corrections: Mapping[int, Correction]) -> None:
        self._enter(Kind.CORRECTION)
        rows = [{"trial": trial, "old_cells": old, "new_cells": new} for trial, (old, new) in corrections.items()]
        self._insert(tables.corrections, rows)

    def set_withdrawn(self, batch: int, withdrawn: bool) -> None:
        self._enter(Kind.WITHDRAWAL if withdrawn else Kind.RESTORATION, batch=batch)

    def set_closed(self, day: Day, closed: bool) -> None:
        self._enter(Kind.DAY_CLOSED if closed else Kind.DAY_REOPENED, day=json.dumps(day_to_json(day)))

    def decide(self, choice: str, assessment: str) -> None:
        self._enter(Kind.DECISION)
        self._insert(tables.decisions, [{"choice": choice, "assessment": assessment}])

    def reopen(self) -> None:
        self._enter(Kind.REOPENING)

    def _enter(self, kind: Kind, files: Sequence[File] = (), **subject: object) -> None:
        if self.decided and kind is not Kind.REOPENING:
            raise DynamoError(
                f"The event '{self.event_id}' is closed, because its decision is recorded. Nothing was changed. "
                "A director can reopen it, under Record."
            )
        self.revision += 1
        events = tables.events
        self.connection.execute(update(events).where(events.c.id == self.event_id).values(revision=self.revision))
        entry = {"kind": kind.value, "author": self.author, "time": datetime.now(UTC), "reason": self.reason}
        self._insert(tables.entries, [entry | subject])
        for position, file in enumerate(files):
            digest = digest_of(file.content)
            insert_if_absent(self.connection, tables.files, digest=digest, content=file.content)
            self._insert(tables.entry_files, [{"position": position, "name": file.name, "digest": digest}])

    def _insert(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            place = {"event_id": self.event_id, "revision": self.revision}
            self.connection.execute(insert(table), [{**row, **place} for row in rows])

    def _highest(self, table: Table, name: str) -> int:
        return self.connection.scalar(select(func.max(table.c[name])).where(self._so_far(table))) or 0


def _day(text: str | None) -> Day | None:
    return None if text is None else day_from_json(json.loads(text))


def _batch(row: Any, entry: Entry, withdrawn: bool) -> Batch:
    return Batch(
        number=row.number,
        revision=row.revision,
        file_name=row.name,
        digest=row.digest,
        author=entry.author,
        time=entry.time,
        days=tuple(map(day_from_json, json.loads(row.days))),
        columns=tuple(json.loads(row.headings)),
        new=row.new_trials,
        changed=row.changed_trials,
        repeated=row.repeated_trials,
        removed=row.removed_trials,
        withdrawn=withdrawn,
    )
