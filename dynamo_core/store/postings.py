"""What each post with an idempotency key was answered. It is written with its batch, under the event's lock."""

from typing import NamedTuple

from sqlalchemy import Column, ForeignKey, String, Table, insert, select

from .book import BookWriter
from .tables import AnyText, metadata

postings = Table(
    "postings",
    metadata,
    Column("event_id", String(64), ForeignKey("events.id"), primary_key=True),
    Column("key", String(64), primary_key=True),
    Column("request", String(64), nullable=False),
    Column("receipt", AnyText, nullable=False),
)


class Posting(NamedTuple):
    request: str
    """A digest of all that was asked."""
    receipt: str


def find_posting(book: BookWriter, key: str) -> Posting | None:
    query = select(postings.c.request, postings.c.receipt).filter_by(event_id=book.event_id, key=key)
    row = book.connection.execute(query).first()
    return Posting(*row) if row else None


def add_posting(book: BookWriter, key: str, posting: Posting) -> None:
    book.connection.execute(insert(postings).values(event_id=book.event_id, key=key, **posting._asdict()))
