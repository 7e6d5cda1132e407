"""The columns in which a file scores its trials, told apart from a user's own column named `status`."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from dynamo_core.event import Event, Trials
from dynamo_core.event.names import fold
from dynamo_core.event.scoring import NO_TEST, PENDING, SCORE, SCORE_REASON, STATUS, STATUS_REASON, VALID, is_valid

from .cells.columns import read_text
from .findings import Problem
from .report import Report, rows_in_words
from .tables.sheet import Cell, as_text, quoted
from .tables.table import Column, Table

PLAIN = STATUS, STATUS_REASON
PREFIXED = f"dynamo_{STATUS}", f"dynamo_{STATUS_REASON}"
"""For an event that has a `status` of its own. Beside these, the plain headings are the user's."""
HOW_TO_SCORE = "Write valid, pending or no-test, or leave it blank."

_SPELLINGS = {"valid": VALID, "pending": PENDING, "notest": NO_TEST, "nt": NO_TEST}
_PUNCTUATION = re.compile(r"[-‐‑–—./]")


def status_meant(cell: Cell) -> str | None:
    return _SPELLINGS.get(_PUNCTUATION.sub("", fold(as_text(cell)[:200])))


def score_headings(event: Event, table: Table, report: Report) -> dict[str, str]:
    """The file's headings for `SCORE` and `SCORE_REASON`. None, if its `status` is about something else."""
    names = PREFIXED if _find(PREFIXED[0], table.others) else PLAIN
    status, reason = (_find(name, table.others) for name in names)
    if status is None:
        return {}
    column = table.column(status)
    unknown = [cell != "" and status_meant(cell) is None for cell in column.values]
    if names is PLAIN and any(unknown) and not any(map(status_meant, column.values)):
        if not any(outcome.timed for outcome in event.outcomes.values()):  # which have a note of their own
            fault = "This column is kept, but scores no trial: every row counts."
            report.notes.add(Problem(fault, f"To score trials with it: {HOW_TO_SCORE.lower()}", column=status))
        return {}
    _flag_unknown(column, unknown, report)
    return {SCORE: status} | ({SCORE_REASON: reason} if reason else {})


def excused(table: Table, headings: dict[str, str]) -> Any:
    """Which rows are pending or no-test, and so may have no outcome."""
    if SCORE not in headings:
        return np.zeros(len(table.rows), dtype=bool)
    column = table.column(headings[SCORE])
    return column.spread([status_meant(cell) in (PENDING, NO_TEST) for cell in column.values], bool)


def read_scores(table: Table, headings: dict[str, str], report: Report) -> dict[str, Any]:
    """A blank status stays missing: it says nothing of a stored trial."""
    if SCORE not in headings:
        return {}
    column, reason = table.column(headings[SCORE]), headings.get(SCORE_REASON)
    if (unexplained := excused(table, headings) & table.blank(reason or SCORE_REASON)).any():
        fault = f"No reason is given for the status in {rows_in_words(table.rows[unexplained])}."
        report.notes.add(Problem(fault, f"To put one on the record, add a column named '{STATUS_REASON}'."))
    return {
        SCORE: pd.array(column.spread(list(map(status_meant, column.values))), dtype="str"),
        SCORE_REASON: read_text(table.column(reason)) if reason else pd.array([None] * len(table.rows), dtype="str"),
    }


def with_score_headings(trials: Trials) -> pd.DataFrame:
    """The scores under headings that read back as they are meant. If every trial is valid there is no need of them."""
    if SCORE not in trials:
        return trials
    own = [name for name in trials if fold(name) in map(fold, PLAIN)]
    if is_valid(trials).all() and not any(_mistakable(trials[name].dropna().unique()) for name in own):
        return trials.drop(columns=[SCORE, SCORE_REASON])
    return trials.rename(columns=dict(zip((SCORE, SCORE_REASON), PREFIXED if own else PLAIN, strict=True)))


def _mistakable(cells: Iterable[object]) -> bool:
    """Release 0.1.0 kept a `status` column as text, and its trials count whatever that says."""
    return any(status_meant(str(cell)) for cell in cells)


def _find(name: str, headings: Collection[str]) -> str | None:
    return next((heading for heading in headings if fold(heading) == fold(name)), None)


def _flag_unknown(column: Column, unknown: Sequence[bool], report: Report) -> None:
    remedy = f"{HOW_TO_SCORE} If the column is not meant to score trials, rename it."
    column.flag(report.problems, unknown, lambda code: (f"{quoted(column.values[code])} is not a status.", remedy))
