"""A database of events."""

import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, bindparam, delete, insert, select

from dynamo_core.errors import DynamoError

from .book import Book, BookWriter
from .database import Database, insert_if_absent
from .records import File, StoredAssessment
from .schema import make_current
from .tables import assessments, briefings, events, staged_files

STAGED_FOR = timedelta(days=1)
MOST_LISTED = 20
_PAST = re.compile(r"(.*)@([0-9]{1,9})")
_EVENT_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
_REVISION = select(events.c.revision).where(events.c.id == bindparam("id"))


class UnknownEventError(DynamoError):
    def __init__(self, event_id: str, known: list[str]) -> None:
        self.event_id, self.known = event_id, known
        listed = ", ".join(known[:MOST_LISTED]) + (", …" if len(known) > MOST_LISTED else "")
        hint = f"The events are: {listed}." if known else "This database has no events yet."
        super().__init__(f"There is no event {event_id!r}. {hint}")


class Store:
    """Every event's ledger, in an SQLite file (a path, or None for the user's own) or PostgreSQL (a URL).

    Guarantees, on both databases, across threads and processes:

    - Append-only. Each change to an event is an entry with an author and a UTC time, and raises the event's
      revision by one. What was read at a revision reads the same for ever.
      Wherever an id is read, `ID@REVISION` names that past state.
    - Atomic. All that is written in one `writing` or `creating` block lands, or none of it.
    - Durable. Once the block has ended, the change is on disk.
    - Serial. `writing` holds the event's lock and starts from its latest revision, so no write rests on a stale read.
      Readers do not wait for it.
    - Exact. Files come back byte for byte, floats bit for bit, and text character for character, NUL included.
    - Current. Opening applies the migrations in one transaction. A database from a newer release, or from another
      program, is refused and left as it is.
    - A failure of the database is a `StoreError` that shows no password. The store works again once it is mended.
    """

    def __init__(self, db: str | None = None) -> None:
        self.database = Database(db)
        try:
            make_current(self.database)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.database.engine.dispose()

    def events(self) -> list[tuple[str, int]]:
        """Each event's id and revision, by id."""
        with self.database.reading() as connection:
            return sorted((row.id, row.revision) for row in connection.execute(select(events)))

    def revision(self, event_id: str) -> int:
        with self.reading(event_id) as book:
            return book.revision

    @contextmanager
    def reading(self, event_id: str, revision: int | None = None) -> Iterator[Book]:
        if past := _PAST.fullmatch(event_id):
            event_id, revision = past[1], int(past[2]) if revision is None else revision
        with self.database.reading() as connection:
            latest = _revision(connection, event_id)
            if revision is not None and not 1 <= revision <= latest:
                raise DynamoError(f"The event '{event_id}' has no revision {revision}. They run from 1 to {latest}.")
            yield Book(connection, event_id, revision or latest)

    @contextmanager
    def writing(self, event_id: str, author: str, reason: str = "") -> Iterator[BookWriter]:
        if _PAST.fullmatch(event_id):
            raise DynamoError(f"'{event_id}' is a past state, which cannot be changed. Go back to the present.")
        with self.database.writing() as connection:
            yield BookWriter(connection, event_id, _revision(connection, event_id, lock=True), author, reason)

    @contextmanager
    def creating(self, event_id: str, author: str) -> Iterator[BookWriter]:
        """A new event, which the block must define."""
        if not _EVENT_ID.fullmatch(event_id):
            raise DynamoError(f"{event_id!r} cannot be an event's id. Use 1 to 64 letters (A to Z), digits, - or _.")
        with self.database.writing() as connection:
            if not insert_if_absent(connection, events, id=event_id, revision=0):
                raise DynamoError(f"There is already an event '{event_id}'. Choose another id. Nothing was changed.")
            yield BookWriter(connection, event_id, 0, author, "")

    def save_assessment(
        self, event_id: str, fingerprint: str, text: str, revision: int, seed: int, program_version: str
    ) -> None:
        """The first text saved under a fingerprint stays: it may have been shown."""
        with self.database.writing() as connection:
            _revision(connection, event_id)
            made = {"revision": revision, "seed": str(seed), "program_version": program_version, "time": _now()}
            insert_if_absent(connection, assessments, event_id=event_id, fingerprint=fingerprint, result=text, **made)

    def find_assessment(self, event_id: str, fingerprint: str) -> StoredAssessment | None:
        query = select(assessments).filter_by(event_id=event_id, fingerprint=fingerprint)
        with self.reading(event_id) as book:
            row = book.connection.execute(query).first()
        return StoredAssessment(row.result, row.revision, int(row.seed), row.program_version, row.time) if row else None

    def save_briefing(self, event_id: str, revision: int, part: str, fingerprints: Sequence[str]) -> None:
        """Note which assessments a revision showed. The first note stays."""
        if not self.find_briefing(event_id, revision, part):
            with self.database.writing() as connection:
                place = {"event_id": event_id, "revision": revision, "part": part}
                insert_if_absent(connection, briefings, **place, fingerprints=" ".join(fingerprints))

    def find_briefing(self, event_id: str, revision: int, part: str) -> list[str]:
        query = select(briefings.c.fingerprints).filter_by(event_id=event_id, revision=revision, part=part)
        with self.database.reading() as connection:
            return str(connection.scalar(query) or "").split()

    def stage(self, file: File) -> str:
        """Hold a file for a day, under a token that cannot be guessed."""
        token = secrets.token_urlsafe(24)
        with self.database.writing() as connection:
            connection.execute(delete(staged_files).where(staged_files.c.time < _now() - STAGED_FOR))
            connection.execute(insert(staged_files).values(token=token, time=_now(), **file._asdict()))
        return token

    def staged(self, token: str) -> File | None:
        query = select(staged_files).where(staged_files.c.token == token, staged_files.c.time >= _now() - STAGED_FOR)
        with self.database.reading() as connection:
            row = connection.execute(query).first()
        return File(row.name, row.content) if row else None


def _now() -> datetime:
    return datetime.now(UTC)


def _revision(connection: Connection, event_id: str, lock: bool = False) -> int:
    query = _REVISION.with_for_update(key_share=True) if lock else _REVISION
    revision: int | None = connection.scalar(query, {"id": event_id}) if _EVENT_ID.fullmatch(event_id) else None
    if revision is None:
        raise UnknownEventError(event_id, sorted(connection.scalars(select(events.c.id))))
    return revision
