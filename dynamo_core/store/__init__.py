"""The ledger of every event, in SQLite or PostgreSQL. `Store` states the guarantees."""

from .book import Book, BookWriter, digest_of
from .cells import decode_cells, decode_trials, encode_cells, encode_trials
from .database import StoreError
from .history import History, Standing, State
from .records import Assertion, Batch, Correction, Decision, Entry, File, Kind, StoredAssessment, Tally
from .store import Store, UnknownEventError

__all__ = [
    "Assertion",
    "Batch",
    "Book",
    "BookWriter",
    "Correction",
    "Decision",
    "Entry",
    "File",
    "History",
    "Kind",
    "Standing",
    "State",
    "Store",
    "StoreError",
    "StoredAssessment",
    "Tally",
    "UnknownEventError",
    "decode_cells",
    "decode_trials",
    "digest_of",
    "encode_cells",
    "encode_trials",
]
