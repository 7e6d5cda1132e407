"""Trials posted by a program, which may send a request again when it has not heard the answer."""

import csv
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeAlias

from pydantic import TypeAdapter

from dynamo_core.errors import DynamoError
from dynamo_core.event import DAY, TRIAL
from dynamo_core.intake import Answers, IntakeError, Upload, read_upload
from dynamo_core.intake.limits import UnreadableError, check_extent
from dynamo_core.intake.tables.sheet import guard
from dynamo_core.store import BookWriter, digest_of
from dynamo_core.store.postings import Posting, add_posting, find_posting

from .imports import Receipt, import_uploads
from .ledger import Ledger

Cell: TypeAlias = str | bool | int | float | None

ROWS_FILE = "posted-rows.csv"
_RECEIPT = TypeAdapter(Receipt)


class ConflictError(DynamoError):
    """The request is sound, but clashes with an earlier one or with the state of the event."""


class _AnsweredError(Exception):
    def __init__(self, receipt: Receipt) -> None:
        self.receipt = receipt


def rows_file(rows: Sequence[Mapping[str, Cell]]) -> Upload:
    """Rows as the CSV file that the intake reads and the ledger keeps."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    try:
        check_extent(len(rows), len(names))
    except UnreadableError as error:
        raise IntakeError(ROWS_FILE, [error.problem]) from None
    text = io.StringIO()
    table: list[Sequence[Cell]] = [names, *([row.get(name) for name in names] for row in rows)]
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_written, cells) for cells in table)
    return Upload(ROWS_FILE, text.getvalue().encode("utf-8-sig"))


def post_trials(
    ledger: Ledger, event_id: str, upload: Upload, answers: Answers, author: str, key: str | None = None
) -> tuple[Receipt, bool]:
    """The receipt, and whether it is that of an earlier request with the same `key`."""
    if key is None:
        around = _unless_added_before
    else:
        around = partial(_once, _digest(author, key), _digest(digest_of(upload.content), sorted(answers.items())))
    try:
        try:
            (receipt,) = import_uploads(ledger, event_id, [upload], answers, author, around=around)
        except IntakeError as error:
            asked = {question.kind for question in error.questions}
            if asked != {"repeats"} or not _one_new_id(ledger, event_id, upload, answers):
                raise
            (receipt,) = import_uploads(
                ledger, event_id, [upload], {"repeats": "add", **answers}, author, around=around
            )
    except _AnsweredError as earlier:
        return earlier.receipt, True
    except IntakeError:
        raise
    except DynamoError as error:
        if type(error) is DynamoError and ledger.snapshot(event_id).decision:
            raise ConflictError(str(error)) from None
        raise
    return receipt, False


@contextmanager
def _once(key: str, request: str, book: BookWriter, receipts: list[Receipt]) -> Iterator[None]:
    if earlier := find_posting(book, key):
        if earlier.request != request:
            raise ConflictError(
                "This Idempotency-Key came earlier with other trials or answers. Nothing was imported. "
                "Give each new request a key of its own."
            )
        raise _AnsweredError(_RECEIPT.validate_json(earlier.receipt))
    yield
    add_posting(book, key, Posting(request, _RECEIPT.dump_json(receipts[0]).decode()))


@contextmanager
def _unless_added_before(book: BookWriter, receipts: list[Receipt]) -> Iterator[None]:
    """With no key, a retry looks just like more trials with the same values. Either guess could be a wrong number."""
    yield
    if receipts[0].new <= receipts[0].removed:
        return
    *earlier, added = book.batches()
    for batch in earlier:
        if (batch.digest, batch.days) == (added.digest, added.days) and not batch.withdrawn:
            raise ConflictError(
                f"The same trials are already stored as upload {batch.number}, so nothing was imported. If these are "
                "more trials with the same values, give them ids, or send an Idempotency-Key header."
            )


def _one_new_id(ledger: Ledger, event_id: str, upload: Upload, answers: Answers) -> bool:
    """A lone trial under an id of its own is new, even if its values equal another's."""
    now = ledger.snapshot(event_id)
    trials, stored = read_upload(now.event, upload, answers).trials, now.all_trials
    if len(trials) != 1 or trials[TRIAL].isna().any() or trials[TRIAL].isin(stored[TRIAL]).any():
        return False
    # It could still be a stored trial that has no id, unless their days tell them apart.
    days = stored.loc[stored[TRIAL].isna(), DAY]
    return bool(days.empty or (trials[DAY].notna().all() and days.notna().all() and not days.isin(trials[DAY]).any()))


def _written(cell: Cell) -> str:
    return "" if cell is None else guard(cell) if isinstance(cell, str) else json.dumps(cell)


def _digest(*parts: object) -> str:
    return digest_of(json.dumps(parts).encode())
