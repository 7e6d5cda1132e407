"""Recognising new rows as trials that left with a withdrawn upload, so that their scores and corrections are kept."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from dynamo_core.event import DAY, TRIAL, Event, Trials, model_columns
from dynamo_core.event.scoring import SCORE, SCORE_REASON, VALID, Overruled
from dynamo_core.intake.findings import Answers
from dynamo_core.wording import counted

from . import questions as ask
from .overruled import Formers, find_rows, placed, undone, with_exact_marks
from .pairing import Evidence, Pairs, Row, ids_restart, rows_of
from .reconcile import Reconciliation


@dataclass(frozen=True, eq=False)
class Departed:
    """The trials that restoring an upload would bring back. `keys` and `overruled` go by position in `trials`."""

    upload: int
    trials: Trials
    keys: tuple[int, ...]
    overruled: Mapping[int, Overruled]
    awaited: bool
    """The next file may well be that upload again, whatever days it gives."""


def with_handwork(event: Event, outcome: Reconciliation, gone: Departed, answers: Answers) -> Reconciliation:
    """With each new row that stands for one of those trials as it was scored and corrected. In doubt, it asks."""
    others = [name for name in outcome.merged if name not in (TRIAL, DAY, SCORE, SCORE_REASON, *model_columns(event))]
    columns, first_new = [TRIAL, DAY, *model_columns(event), *others], len(outcome.merged) - len(outcome.new)
    stored, merged = rows_of(event, gone.trials, others), rows_of(event, outcome.merged, others)
    rows = [row for row in merged[first_new:] if row.position not in outcome.returned]
    restarting, fine = ids_restart(merged), Evidence.of(event, stored, rows) is Evidence.FINE

    def name(trial: Row) -> object:
        return trial.id, trial.day if restarting else None

    # A trial whose id is in use again has been replaced already.
    in_use = {name(trial) for trial in merged[:first_new] if trial.id}
    formers = {
        stored[position]: placed(past, columns)
        for position, past in with_exact_marks(event, gone.overruled).items()
        if name(stored[position]) not in in_use
    }
    pairs = find_rows(stored, rows, formers)
    pairs = {row: trial for row, trial in pairs.items() if not restarting or undone(trial, row, formers).day == row.day}
    if fine or gone.awaited:
        pairs |= _on_other_days(stored, rows, formers, pairs)

    def sure(row: Row, trial: Row) -> bool:
        old, statuses = undone(trial, row, formers), gone.overruled[trial.position].statuses
        if statuses and (row.status or VALID) not in statuses:
            return False
        return (old.day, old.values) == (row.day, row.values) and (fine or (row.id is not None and row.id == old.id))

    if doubtful := [row for row, trial in pairs.items() if not sure(row, trial)]:
        question = ask.withdrawn(gone.upload, [outcome.new[row.position - first_new] for row in doubtful])
        unanswered = outcome.unanswered if question.answer(answers) else (*outcome.unanswered, question)
        outcome = replace(outcome, questions=(*outcome.questions, question), unanswered=unanswered)
        if question.answer(answers) == ask.ADD:
            pairs = {row: trial for row, trial in pairs.items() if sure(row, trial)}
    days, taken = {row.day for row in rows}, set(pairs.values())
    missed = [trial for trial in formers if trial not in taken and (gone.awaited or trial.day in days)]
    return replace(
        outcome,
        merged=_as_left(outcome, columns, pairs, formers, gone.overruled),
        returned={**outcome.returned, **{row.position: gone.keys[trial.position] for row, trial in pairs.items()}},
        notes=(*outcome.notes, *_notes(gone.upload, pairs, missed)),
    )


def _on_other_days(stored: list[Row], rows: list[Row], formers: Formers, found: Pairs) -> Pairs:
    """A wrong day is a common reason to withdraw a file."""
    taken = set(found.values())
    trials = {replace(trial, day=None): trial for trial in stored if trial not in taken}
    left = {replace(row, day=None): row for row in rows if row not in found}
    undated = {twin: formers[trial] for twin, trial in trials.items() if trial in formers}
    pairs = find_rows(list(trials), list(left), undated).items()
    return {left[row]: trials[trial] for row, trial in pairs if undone(trial, row, undated).values == row.values}


def _as_left(
    outcome: Reconciliation, columns: Sequence[str], pairs: Pairs, formers: Formers, overruled: Mapping[int, Overruled]
) -> Trials:
    """A value or a status that the trial never had is the file's news, and stays."""
    merged, untold = outcome.merged.copy(), {place for place, name in enumerate(columns) if name in outcome.untold}
    for row, trial in pairs.items():
        stale = (old for old in formers[trial] if all(row.cells[at] == old[at] for at in old.keys() - untold))
        cells = {columns[place]: trial.cells[place] for old in stale for place in old}
        if (row.status or VALID) in overruled[trial.position].statuses:
            cells |= {SCORE: trial.status, SCORE_REASON: trial.reason}
        for column, cell in cells.items():
            merged.loc[row.position, column] = cell
    return merged


def _notes(upload: int, kept: Collection[Row], missed: Collection[Row]) -> list[str]:
    source = f"from withdrawn upload {upload}"
    stand = f"Scores and corrections made by hand stand for {counted(len(kept), 'trial')} {source}."
    lost = (
        f"No row is taken for {counted(len(missed), 'trial')} {source}, scored or corrected by hand. "
        "New rows do not inherit that."
    )
    return [note for note, trials in ((stand, kept), (lost, missed)) if trials]
