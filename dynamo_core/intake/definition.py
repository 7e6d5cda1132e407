"""An event file and its plan files to an `Event`."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

from dynamo_core.event import Event, EventError, parse_event

from .files import FilePath, decode, open_upload
from .findings import NO_ANSWERS, Answers, IntakeError, Upload, keyword_answers
from .limits import MAX_BYTES
from .plans import read_plan


def load_event(path: FilePath, **answers: str | None) -> Event:
    """The event that a file defines, with its plans. Keywords answer questions on them, as in `read_trials`."""
    return read_definition(*open_definition(path), keyword_answers(answers))


def open_definition(path: FilePath) -> tuple[Upload, list[Upload]]:
    """An event file and its plan files from disk. Each plan file is named by its path as the event writes it."""
    event_file = open_upload(path)
    plan_files: dict[str, Upload] = {}
    for name, plan in _parse(event_file).plans.items():
        try:
            content = open_upload(Path(path).parent / _path(plan.file)).content
        except IntakeError as error:
            raise EventError(event_file.name, [(f"plans.{name}.file", str(error))]) from None
        plan_files[_path(plan.file)] = Upload(plan.file, content)
    return event_file, list(plan_files.values())


def read_definition(event_file: Upload, plan_files: Sequence[Upload], answers: Answers = NO_ANSWERS) -> Event:
    """The event that uploaded files define. A question on a plan is scoped by the plan's name."""
    event = _parse(event_file)
    matches = {name: _matches(event, plan.file, plan_files) for name, plan in event.plans.items()}
    faults = [
        (f"plans.{name}.file", _unmatched(event, event.plans[name].file, plan_files))
        for name, found in matches.items()
        if len(found) != 1
    ]
    if faults:
        raise EventError(event_file.name, faults)
    return event.with_plan_rows({name: read_plan(event, name, found[0], answers) for name, found in matches.items()})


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


def _unmatched(event: Event, written: str, files: Sequence[Upload]) -> str:
    namesakes = [file for file in files if _base(file.name) == _base(written)]
    if namesakes and (len(namesakes) > 1 or _shares_name(event, written)):
        return f"Several plan files have the name of '{written}'. Give each a name of its own."
    given = f" The files given are: {', '.join(file.name for file in files)}." if files else ""
    return f"The plan file '{written}' is missing. Add it along with the event file.{given}"


def _shares_name(event: Event, written: str) -> bool:
    return len({_path(plan.file).casefold() for plan in event.plans.values() if _base(plan.file) == _base(written)}) > 1


def _path(written: str) -> str:
    return posixpath.normpath(written.replace("\\", "/"))


def _base(written: str) -> str:
    return posixpath.basename(_path(written)).casefold()
