"""The text of an event file to an `Event`, or to a list of what is wrong with it."""

import re
import tomllib
from collections.abc import Iterable
from itertools import islice
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from dynamo_core.errors import DynamoError

from .checks import faults
from .definition import Event
from .names import hint
from .outcomes import MODELS
from .suitability import Fault

MAX_CHARACTERS = 1_000_000
MAX_NESTING = 100
MAX_FAULTS = 200
LONGEST_FAULT = 2000

# tomllib's time and memory grow with the square of a dotted key's length.
_DEEP_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_NESTING}}}""")
_TOO_DEEP = f"It is nested more than the limit of {MAX_NESTING} deep. Check that this is the right file."

_WORDING = {
    "missing": "Missing. Add it.",
    "float_type": "Must be a number, with no quotes, not {input!r}.",
    "int_type": "Must be a whole number, not {input!r}.",
    "bool_type": "Must be true or false, not {input!r}.",
    "string_type": "Must be text in quotes, not {input!r}.",
    "finite_number": "Must be a finite number.",
    "greater_than": "Must be above {gt:g}, not {input!r}.",
    "greater_than_equal": "Must be at least {ge:g}, not {input!r}.",
    "less_than": "Must be below {lt:g}, not {input!r}.",
    "less_than_equal": "Must be at most {le:g}, not {input!r}.",
    "literal_error": "Must be {expected}, not {input!r}.",
    "tuple_type": "Must be a list in square brackets.",
    "dict_type": "Must be a table of keys and values.",
    "model_type": "Must be a table of keys and values.",
    "model_attributes_type": "Must be a table of keys and values.",
    "string_too_short": "Cannot be empty.",
    "string_too_long": "Takes at most {max_length} characters.",
    "too_short": "Needs at least {min_length}.",
    "too_long": "Takes at most {max_length}.",
    "value_error": "{error}",
}


class EventError(DynamoError):
    """An event file cannot be used. Each line names a key and the remedy."""

    def __init__(self, source: str, found: Iterable[Fault]) -> None:
        shown = list(islice(found, MAX_FAULTS + 1))
        if len(shown) > MAX_FAULTS:
            shown[-1] = "", "… and more. Correct these first."
        lines = (f"{source}, {key}: {fault}" if key else f"{source}: {fault}" for key, fault in shown)
        super().__init__("\n".join(dict.fromkeys(map(_abridged, lines))))


def _abridged(line: str) -> str:
    """The middle goes, where a long value would be, so that the key and the remedy stay."""
    half = LONGEST_FAULT // 2
    return line if len(line) <= LONGEST_FAULT else f"{line[:half]}…{line[-half:]}"


def parse_event(text: str, source: str = "event file") -> Event:
    """The event that `text` defines, without its plans' rows. `source` names the file in messages."""
    return checked_event(toml_tables(text, source), source)


def toml_tables(text: str, source: str) -> dict[str, Any]:
    if len(text) > MAX_CHARACTERS:
        raise EventError(source, [("", f"It is longer than the limit of {MAX_CHARACTERS:,} characters.")])
    if _DEEP_KEY.search(text):
        raise EventError(source, [("", _TOO_DEEP)])
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise EventError(source, [("", _TOO_DEEP)]) from None
    except ValueError as error:
        raise EventError(source, [("", f"It is not valid TOML. {error}.")]) from None


def checked_event(tables: dict[str, Any], source: str) -> Event:
    try:
        event = Event.model_validate(tables)
    except ValidationError as error:
        details = error.errors()
        # pydantic also calls a list too short when it has dropped the list's faulty entries.
        parents = {detail["loc"][:depth] for detail in details for depth in range(len(detail["loc"]))}
        raise EventError(source, (_fault(detail) for detail in details if detail["loc"] not in parents)) from None
    if found := list(islice(faults(event), MAX_FAULTS + 1)):
        raise EventError(source, found)
    return event


def _fault(detail: ErrorDetails) -> Fault:
    path = detail["loc"]
    if detail["type"] == "union_tag_not_found":
        return _key((*path, "model")), f"Missing. Choose from: {', '.join(MODELS)}."
    if detail["type"] == "union_tag_invalid":
        model = str(detail["input"]["model"])
        return _key((*path, "model")), f"'{model}' is not a model. {hint(model, MODELS)}"
    if path[:1] == ("outcomes",) and len(path) > 2 and path[2] in MODELS:
        path = path[:2] + path[3:]  # pydantic names the member of the union, which is no key of the file
    if path[:1] == ("requirements",) and path[2:3] == ("where",) and len(path) > 4:
        return _key(path[:4]), f"Must be a level or a number, not {detail['input']!r}."
    wording = _WORDING.get(detail["type"])
    return _key(path), wording.format(input=detail["input"], **detail.get("ctx", {})) if wording else detail["msg"]


def _key(path: tuple[int | str, ...]) -> str:
    return "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")
