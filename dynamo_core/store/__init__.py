"""The ledger of every event, in SQLite or PostgreSQL. `Store` states the guarantees."""

from .book import Book, BookWriter, digest_of
from .cells import decode_trials, encode_trials
from .database import StoreError
from .history import History, State
from .records import Assertion, Batch, Decision, Entry, File, Kind, StoredAssessment, Tally
from .store import Store, UnknownEventError

__all__ = [
    "Assertion",
    "Batch",
    "Book",
    "BookWriter",
    "Decision",
    "Entry",
    "File",
    "History",
    "Kind",
    "State",
    "Store",
    "StoreError",
    "StoredAssessment",
    "Tally",
    "UnknownEventError",
    "decode_trials",
    "digest_of",
    "encode_trials",
]
