"""Previewing and importing files of trials."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass, replace

from dynamo_core.errors import DynamoError
from dynamo_core.event import Event, Trials, day_label, days_of
from dynamo_core.event.scoring import SCORE, SCORE_REASON, days_over, scores_of, valid_trials
from dynamo_core.intake import (
    Answers,
    IntakeError,
    Problem,
    Question,
    Reading,
    Reconciliation,
    Upload,
    read_upload,
    reconcile,
)
from dynamo_core.intake.builds import choose_builds, labelled
from dynamo_core.intake.merging import check_spares
from dynamo_core.intake.repeats.withdrawn import with_handwork
from dynamo_core.store import Assertion, Batch, Book, BookWriter, File, Tally, digest_of, encode_trials
from dynamo_core.wording import counted

from .builds import adopt_builds
from .ledger import Ledger
from .situation import Situation
from .snapshots import Snapshot, StaleError, check_days, contradictions, read_snapshot


@dataclass(frozen=True, eq=False)
class Preview:
    """What importing a file would do to the event as it is at `revision`."""

    revision: int
    reading: Reading
    reconciliation: Reconciliation | None
    """None until the file itself can be read."""
    problems: tuple[Problem, ...]
    notes: tuple[Problem, ...]
    questions: tuple[Question, ...]
    """All that arose, answered or not."""
    ready: bool
    event: Event
    """As it would be afterwards: a new build changes its `builds`."""

    def situation(self, now: Snapshot) -> Situation:
        """What would be assessed afterwards."""
        trials = self.reconciliation.merged if self.reconciliation else now.all_trials
        return Situation(self.event, valid_trials(trials), days_over(self.event, trials).and_(now.closed_by_hand))


@dataclass(frozen=True)
class Receipt:
    """What importing a file did. A file with nothing to store has no `batch`."""

    file_name: str
    batch: int | None
    revision: int
    new: int
    changed: int
    repeated: int
    removed: int
    notes: tuple[Problem, ...]

    @property
    def summary(self) -> str:
        if self.batch is None:
            why = (
                f"the event already has its {counted(self.repeated, 'trial')}" if self.repeated else "it has no trials"
            )
            return f"Nothing was imported from {self.file_name}: {why}."
        rest = {"corrected": self.changed, "removed": self.removed, "already stored": self.repeated}
        told = "".join(f", {number:,} {effect}" for effect, number in rest.items() if number)
        return f"Imported {self.file_name} as upload {self.batch}: {counted(self.new, 'new trial')}{told}."


def preview(ledger: Ledger, event_id: str, upload: Upload, answers: Answers) -> Preview:
    now = ledger.snapshot(event_id)
    reading = read_upload(now.event, upload, answers)
    return _preview(now, ledger.batches(event_id, now.revision), upload, reading, answers)


def import_uploads(
    ledger: Ledger,
    event_id: str,
    uploads: Sequence[Upload],
    answers: Answers,
    author: str,
    expected_revision: int | None = None,
    around: Callable[[BookWriter, list[Receipt]], AbstractContextManager[object]] = lambda *_: nullcontext(),
) -> list[Receipt]:
    """Import the files in turn: all land, or none. Raises `IntakeError` on a problem or an open question.

    `expected_revision` is that of the preview that the user confirmed. If the event has moved on, a file goes in only
    if it does just what it would have done then, or nothing; otherwise this raises `StaleError`.
    `around` encloses the writing, inside its transaction, and finds the receipts filled in when it ends.
    """
    # Files are read before the lock is taken, so that a slow one holds nobody up.
    start = ledger.snapshot(event_id)
    readings = [read_upload(start.event, upload, answers) for upload in uploads]
    previewed = None if expected_revision is None else ledger.snapshot(event_id, expected_revision)
    receipts: list[Receipt] = []
    with ledger.store.writing(event_id, author) as book, around(book, receipts):
        committed = book.revision
        if previewed and previewed.revision == committed:
            previewed = None
        for upload, reading in zip(uploads, readings, strict=True):
            # Until this transaction has written, its state is one that the ledger may have read already.
            now = ledger.snapshot(event_id, committed) if book.revision == committed else read_snapshot(book)
            if now.toml != start.toml:
                reading = read_upload(now.event, upload, answers)
            found = _preview(now, book.batches(), upload, reading, answers)
            if previewed:
                previewed = _check_still_as_previewed(book, previewed, upload, found, answers)
            if found.reconciliation and found.ready:
                names = {receipt.batch: receipt.file_name for receipt in receipts}
                check_spares(upload.name, found.reconciliation, [names.get(batch) for batch in now.roll.batch_numbers])
            receipts.append(_store(book, now, upload, found, answers))
    return receipts


def _preview(now: Snapshot, batches: Sequence[Batch], upload: Upload, reading: Reading, answers: Answers) -> Preview:
    if not reading.ready:
        return Preview(
            now.revision, reading, None, reading.problems, reading.notes, reading.questions, False, now.event
        )
    digest, days = digest_of(upload.content), tuple(days_of(reading.trials))
    seen = any(batch.digest == digest and batch.days == days and not batch.withdrawn for batch in batches)
    outcome = reconcile(now.event, now.all_trials, reading.trials, answers, seen=seen, overruled=now.roll.overruled)
    outcome = labelled(now.event, outcome, answers)
    for gone in now.departed if outcome.new else ():
        awaited = gone.awaited or batches[gone.upload - 1].digest == digest
        outcome = with_handwork(now.event, outcome, replace(gone, awaited=awaited), answers)
    problems, notes = [*reading.problems, *outcome.problems], [*reading.notes]
    notes += [Problem(note, "") for note in outcome.notes]
    for day in days_of(reading.trials.loc[list(outcome.new)]):
        if day in now.closed_by_hand:
            notes.append(Problem(f"The file adds trials to {day_label(day)}, which is closed.", "They still count."))
    for position, fault in contradictions(now.event, outcome.merged) if outcome.returned else ():
        fault = f"As it was scored and corrected by hand, this trial would {fault}."
        problems.append(Problem(fault, "Mend the row, or say that it is another trial.", outcome.vouched.get(position)))
    try:
        check_days(now.event, outcome.merged, now.closed_by_hand)
    except DynamoError as error:
        problems.append(Problem(str(error), ""))
    questions, ready, event = (*reading.questions, *outcome.questions), outcome.ready and not problems, now.event
    valid = valid_trials(outcome.merged)
    if ready and outcome.alters and (choice := choose_builds(event, now.trials, valid, answers)).questions:
        questions, ready = (*questions, *choice.questions), choice.builds is not None
        event = event.model_copy(update={"builds": choice.builds or event.builds})
    return Preview(now.revision, reading, outcome, tuple(problems), tuple(notes), questions, ready, event)


def _check_still_as_previewed(book: Book, then: Snapshot, upload: Upload, found: Preview, answers: Answers) -> Snapshot:
    """Refuse a file whose effect has changed. Returns `then` as this file would have left it, for the next file."""
    shown = _preview(then, replace(book, revision=then.revision).batches(), upload, found.reading, answers)
    promised, outcome = shown.reconciliation, found.reconciliation
    if promised is None or outcome is None:
        return then
    # A blanket answer must not settle a question that the user never saw, or saw with other numbers.
    asked = all(question in shown.questions for question in found.questions)
    if not asked or (outcome.alters and _effect(promised) != _effect(outcome)):
        raise StaleError(
            f"The event has changed since the preview, and {upload.name} would now do something else. "
            "Nothing was imported. Check the new preview, then confirm again."
        )
    kept = (position for position in range(len(then.roll.keys)) if position not in promised.removed.index)
    overruled = {place: then.roll.overruled[old] for place, old in enumerate(kept) if old in then.roll.overruled}
    roll = replace(then.roll, trials=promised.merged, overruled=overruled)
    return replace(then, event=shown.event, trials=valid_trials(promised.merged), roll=roll)


def _effect(outcome: Reconciliation) -> object:
    return outcome.new, outcome.changed, outcome.returned, sorted(encode_trials(outcome.removed))


def _store(book: BookWriter, now: Snapshot, upload: Upload, found: Preview, answers: Answers) -> Receipt:
    outcome = found.reconciliation
    if outcome is None or not found.ready:
        unanswered = [question for question in found.questions if question.answer(answers) is None]
        raise IntakeError(upload.name, found.problems, unanswered)
    tally = Tally(len(outcome.new), len(outcome.changed), len(outcome.repeated), len(outcome.removed))
    number = None
    if outcome.alters:
        number = book.add_batch(
            File(upload.name, upload.content),
            _assertions(now.roll.keys, book.next_trial(), outcome, found.reading.trials),
            tally,
            days=days_of(found.reading.trials),
            columns=[name for name in _unscored(outcome.merged) if name in found.reading.trials],
            answers=answers,
        )
    if found.event.builds != now.event.builds:
        adopt_builds(book, found.event.builds)
    return Receipt(upload.name, number, book.revision, notes=found.notes, **asdict(tally))


def _unscored(trials: Trials) -> Trials:
    return trials.drop(columns=[SCORE, SCORE_REASON])


def _assertions(known: Sequence[int], first_new: int, outcome: Reconciliation, rows: Trials) -> list[Assertion]:
    removed = {known[position] for position in outcome.removed.index}
    keys = [*(key for key in known if key not in removed), *range(first_new, first_new + len(outcome.new))]
    trials = outcome.merged.iloc[list(outcome.vouched)]
    cells = encode_trials(_unscored(trials), outcome.untold)
    stated = rows[SCORE].to_dict() if SCORE in rows else {}
    said = []
    for (position, row), text, score in zip(outcome.vouched.items(), cells, scores_of(trials), strict=True):
        # A file vouches for a score only if it states it, so that withdrawing the one that did takes it away.
        own = stated.get(row) == score.status or (keys[position] >= first_new and bool(score.reason))
        if position in outcome.returned:
            # It takes its old key, and so its history. No standing upload speaks for it, so this one says everything.
            (whole,) = encode_trials(_unscored(outcome.merged.iloc[[position]]))
            said.append(Assertion(outcome.returned[position], whole, row, score))
        else:
            said.append(Assertion(keys[position], text, row, score if own else None))
    return [*said, *(Assertion(key, None) for key in removed)]
