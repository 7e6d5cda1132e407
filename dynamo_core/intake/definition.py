"""An event file and its plan files to an `Event`."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

from dynamo_core.event import DAY, Event, EventError, Trials, model_columns, parse_event
from dynamo_core.event.builds import builds_in, named
from dynamo_core.event.scoring import valid_trials

from .files import FilePath, decode, open_upload
from .findings import NO_ANSWERS, Answers, IntakeError, Problem, Upload, keyword_answers
from .limits import MAX_BYTES
from .plans import read_plan
from .reading import read_upload
from .stages import stage_headings


def load_event(path: FilePath, **answers: str | None) -> Event:
    """The event that a file defines, with its plans. Keywords answer questions on them, as in `read_trials`."""
    return read_definition(*open_definition(path), keyword_answers(answers))


def open_definition(path: FilePath) -> tuple[Upload, list[Upload]]:
    """An event file and the files that it names, from disk. Each goes by its path as the event writes it."""
    event_file = open_upload(path)
    plan_files: dict[str, Upload] = {}
    for key, file in _files(_parse(event_file)).items():
        try:
            content = open_upload(Path(path).parent / _path(file)).content
        except IntakeError as error:
            raise EventError(event_file.name, [(key, str(error))]) from None
        plan_files[_path(file)] = Upload(file, content)
    return event_file, list(plan_files.values())


def read_definition(event_file: Upload, plan_files: Sequence[Upload], answers: Answers = NO_ANSWERS) -> Event:
    """The event that uploaded files define. A question on a plan is scoped by the plan's name."""
    event = _parse(event_file)
    files = _files(event)
    matches = {file: _matches(event, file, plan_files) for file in files.values()}
    faults = [(key, _unmatched(event, key, plan_files)) for key, file in files.items() if len(matches[file]) != 1]
    if faults:
        raise EventError(event_file.name, faults)
    plans = {name: read_plan(event, name, matches[plan.file][0], answers) for name, plan in event.plans.items()}
    earlier = {name: _results(event, matches[test.file][0], answers) for name, test in event.earlier_tests.items()}
    return event.with_plan_rows(plans).with_earlier_rows(earlier)


def _files(event: Event) -> dict[str, str]:
    """The files that an event names, by key."""
    plans = {f"plans.{name}.file": plan.file for name, plan in event.plans.items()}
    return plans | {f"earlier_tests.{name}.file": test.file for name, test in event.earlier_tests.items()}


def _results(event: Event, upload: Upload, answers: Answers) -> Trials:
    """An earlier test's valid trials, which need no days even if this event does: they then count as one day's."""
    outcomes = {n: o.model_copy(update={"day_shift": None}) if o.needs_days else o for n, o in event.outcomes.items()}
    reading = read_upload(event.model_copy(update={"plans": {}, "outcomes": outcomes}), upload, answers)
    if not reading.ready:
        raise IntakeError(upload.name, reading.problems, [q for q in reading.questions if q.answer(answers) is None])
    if (trials := valid_trials(reading.trials)).empty:
        fault = "It has no trials." if reading.trials.empty else "None of its trials is valid."
        raise IntakeError(upload.name, [Problem(fault, "Check that this is the right file.")])
    if len(builds := builds_in(event, trials)) > 1:
        fault = f"It holds several builds ({named([build.name for build in builds])}), which would all count alike."
        raise IntakeError(upload.name, [Problem(fault, "Make each an earlier test of its own, or delete the column.")])
    return trials.filter([DAY, *model_columns(event), *stage_headings(event)])


def _parse(event_file: Upload) -> Event:
    text = decode(event_file.content) if len(event_file.content) <= MAX_BYTES else None
    if text is None:
        raise EventError(
            event_file.name, [("", "It is not an event file. Give the event's .toml file, as plain text.")]
        )
    return parse_event(text.replace("\r\n", "\n").replace("\r", "\n"), event_file.name)


def _matches(event: Event, written: str, files: Sequence[Upload]) -> list[Upload]:
    """The files that a plan's path can mean. A base name will not do when two plans' paths share it."""
    if exact := [file for file in files if _path(file.name) == _path(written)]:
        return list(dict.fromkeys(exact))
    if _shares_name(event, written):
        return []
    return list(dict.fromkeys(file for file in files if _base(file.name) == _base(written)))


def _unmatched(event: Event, key: str, files: Sequence[Upload]) -> str:
    written, kind = _files(event)[key], "plan" if key.startswith("plans") else "trial"
    namesakes = [file for file in files if _base(file.name) == _base(written)]
    if namesakes and (len(namesakes) > 1 or _shares_name(event, written)):
        return f"Several {kind} files have the name of '{written}'. Give each a name of its own."
    given = f" The files given are: {', '.join(file.name for file in files)}." if files else ""
    return f"The {kind} file '{written}' is missing. Add it along with the event file.{given}"


def _shares_name(event: Event, written: str) -> bool:
    return len({_path(file).casefold() for file in _files(event).values() if _base(file) == _base(written)}) > 1


def _path(written: str) -> str:
    return posixpath.normpath(written.replace("\\", "/"))


def _base(written: str) -> str:
    return posixpath.basename(_path(written)).casefold()
