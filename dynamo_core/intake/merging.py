"""Trial files on disk to one table, as if they were imported in turn."""

from collections.abc import Iterable, Sequence

from dynamo_core.event import Day, Event, Trials, no_trials
from dynamo_core.event.scoring import DAYS_OVER, days_over, is_valid, valid_trials
from dynamo_core.wording import counted

from .builds import labelled
from .files import FilePath, open_upload
from .findings import NO_ANSWERS, Answers, IntakeError, Problem, Question, keyword_answers
from .reading import read_upload
from .repeats.reconcile import Reconciliation, reconcile


def read_trials(event: Event, *paths: FilePath, day: Day | str | None = None, **answers: str | None) -> Trials:
    """The valid trials in some files, none counted twice. Raises `IntakeError` on a problem or an open question.

    A keyword answers the question of that kind: `decimal="comma"`, `dates="dmy"`, `blank_outcomes="skip"`.
    """
    return read_files(event, paths, keyword_answers({**answers, "day": day}))[0]


def read_files(event: Event, paths: Iterable[FilePath], answers: Answers = NO_ANSWERS) -> tuple[Trials, list[str]]:
    """As `read_trials`, and with the files' notes in words, for a caller that can show them."""
    trials, notes = read_all_trials(event, paths, answers)
    valid = valid_trials(trials)
    valid.attrs[DAYS_OVER] = days_over(event, trials)
    return valid, notes


def read_all_trials(event: Event, paths: Iterable[FilePath], answers: Answers = NO_ANSWERS) -> tuple[Trials, list[str]]:
    """As `read_files`, with the pending and no-test trials too, for `days_over` and `spend`."""
    trials = no_trials(event)
    notes: list[str] = []
    sources: list[str] = []
    taken: set[bytes] = set()
    for path in paths:
        upload = open_upload(path)
        reading = read_upload(event, upload, answers)
        if not reading.ready:
            raise _refusal(upload.name, reading.problems, reading.questions, answers)
        outcome = labelled(
            event, reconcile(event, trials, reading.trials, answers, seen=upload.content in taken), answers
        )
        if not outcome.ready:
            raise _refusal(upload.name, outcome.problems, outcome.questions, answers)
        check_spares(upload.name, outcome, sources)
        if outcome.alters:
            taken.add(upload.content)
        trials = outcome.merged
        sources += [upload.name] * len(outcome.new)
        notes += [note.describe(upload.name) for note in reading.notes]
    if excluded := len(trials) - int(is_valid(trials).sum()):
        notes.append(f"Left out as pending or no-test: {excluded:,} of {counted(len(trials), 'trial')}.")
    return trials, notes


def check_spares(name: str, outcome: Reconciliation, sources: Sequence[str | None]) -> None:
    """One answer covers all the files given together, so "replace" would let an afternoon's wipe out the morning's.

    `sources` names, for each known trial, the file that brought it, if that was given together with this one.
    """
    if victim := next(filter(None, (sources[position] for position in outcome.removed.index)), None):
        fault = f"It would replace trials that {victim} brings along with it, so no file was used."
        raise IntakeError(name, [Problem(fault, "Give the files one at a time, or join them into one.")])


def _refusal(source: str, problems: Sequence[Problem], questions: Sequence[Question], answers: Answers) -> IntakeError:
    return IntakeError(source, problems, [question for question in questions if question.answer(answers) is None])
