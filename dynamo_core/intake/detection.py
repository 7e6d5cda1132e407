"""A measurement that is `given` a detection must stand beside a hit, and should stand beside every hit."""

from collections.abc import Iterator

from dynamo_core.event import Event, Trials
from dynamo_core.event.detection import undetected, unfounded
from dynamo_core.wording import counted

from .findings import Problem
from .report import Report, rows_in_words
from .tables.table import Table


def check_detections(event: Event, table: Table, trials: Trials, report: Report) -> None:
    for name, outcome in event.outcomes.items():
        if outcome.given:
            _check_pair(name, outcome.given, table, trials, report)


def told_outcomes(event: Event, trials: Trials) -> list[str]:
    """Those of which a file says something. One that holds only misses says that there was nothing to measure."""
    return [name for name in event.outcomes if trials[name].notna().any() or undetected(event, name, trials).all()]


def stranded_measurements(event: Event, merged: Trials) -> Iterator[Problem]:
    for name, given, rows in unfounded(event, merged):
        stored = counted(int(rows.sum()), "stored trial")
        fault = f"It would take the hit in '{given}' from {stored} with a value of '{name}'."
        yield Problem(fault, f"Give '{name}' for the file's hits too, or withdraw the earlier upload.")


def _check_pair(name: str, given: str, table: Table, trials: Trials, report: Report) -> None:
    blank, hits = table.blank(name), trials[given].to_numpy()
    beside_miss = f"There is a value, but '{given}' is a miss.", "Leave it blank for a non-detect, or correct the miss."
    alone = f"There is a value, but '{given}' is not given.", f"Give '{given}' for every trial, the misses included."
    report.problems.add_each(table.rows[~blank & (hits == 0)], lambda row: Problem(*beside_miss, row, name))
    report.problems.add_each(table.rows[~blank & table.blank(given)], lambda row: Problem(*alone, row, name))
    if (unmeasured := blank & (hits == 1)).any():
        fault = f"'{given}' is a hit but '{name}' is blank in {rows_in_words(table.rows[unmeasured])}."
        report.notes.add(Problem(fault, f"Such a trial counts for '{given}' only."))
