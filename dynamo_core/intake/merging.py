"""Trial files on disk to one table, as if they were imported in turn."""

from collections.abc import Iterable, Sequence

from dynamo_core.event import Day, Event, Trials, no_trials

from .files import FilePath, open_upload
from .findings import NO_ANSWERS, Answers, IntakeError, Problem, Question, keyword_answers
from .reading import read_upload
from .reconcile import reconcile


def read_trials(event: Event, *paths: FilePath, day: Day | str | None = None, **answers: str | None) -> Trials:
    """The trials in some files, none counted twice. Raises `IntakeError` on a problem or an open question.

    A keyword answers the question of that kind: `decimal="comma"`, `dates="dmy"`, `blank_outcomes="skip"`.
    """
    return read_files(event, paths, keyword_answers({**answers, "day": day}))[0]


def read_files(event: Event, paths: Iterable[FilePath], answers: Answers = NO_ANSWERS) -> tuple[Trials, list[str]]:
    """As `read_trials`, and with the files' notes in words, for a caller that can show them."""
    trials, notes = no_trials(event), []
    for path in paths:
        upload = open_upload(path)
        reading = read_upload(event, upload, answers)
        if not reading.ready:
            raise _refusal(upload.name, reading.problems, reading.questions, answers)
        reconciled = reconcile(event, trials, reading.trials, answers)
        if not reconciled.ready:
            raise _refusal(upload.name, reconciled.problems, reconciled.questions, answers)
        trials = reconciled.merged
        notes += [note.describe(upload.name) for note in reading.notes]
    return trials, notes


def _refusal(source: str, problems: Sequence[Problem], questions: Sequence[Question], answers: Answers) -> IntakeError:
    return IntakeError(source, problems, [question for question in questions if question.answer(answers) is None])
