"""An event file being edited, and the files that go with it. The browser holds it, so any process can serve it."""

import tomllib
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any, Self

from pydantic import ValidationError

from dynamo_core.event import Event, EventError
from dynamo_core.event.checks import faults
from dynamo_core.event.suitability import Fault
from dynamo_core.event.toml import checked_event, toml_tables

from .document import Tables, rewritten

SOURCE = "The event file"


@dataclass
class Draft:
    """Each table of `toml` is sound in itself, so there is always an `event`. They may still disagree: see `faults`."""

    toml: str = ""
    source: str = ""
    """The stored state, as ID@REVISION, whose plans and earlier tests it uses where it has none of its own."""
    staged: dict[str, str] = field(default_factory=dict)
    """The token of each uploaded file, by its name."""
    balanced: dict[str, list[int]] = field(default_factory=dict)
    """The days and trials a day of each generated plan, by its file's name. It follows the factors as they change."""
    answers: dict[str, str] = field(default_factory=dict)

    @property
    def event(self) -> Event:
        return _loosely(self.toml)

    @property
    def faults(self) -> list[Fault]:
        return list(dict.fromkeys(faults(self.event)))

    def edit(self, change: Callable[[Tables], object]) -> None:
        """Refuses, with an `EventError`, a value that no event could have."""
        tables = tomllib.loads(self.toml)
        change(tables)
        _validated(tables)
        self.toml = rewritten(self.toml, tables)

    def put(self, *path: str | int, value: object) -> None:
        """None removes the key, and a table that it leaves empty."""
        self.edit(lambda tables: put(tables, path, value))

    def replace(self, text: str) -> None:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        _loosely(text)
        self.toml = text

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(**data)


def put(tables: Any, path: tuple[str | int, ...], value: object) -> None:
    key, *rest = path
    if rest:
        inner = tables[key] if isinstance(key, int) else tables.setdefault(key, {})
        put(inner, tuple(rest), value)
        value = inner or None
    if value is None:
        tables.pop(key, None)
    else:
        tables[key] = value


def faults_in(error: EventError) -> list[Fault]:
    """The key and the fault of each of its lines."""
    lines = (line.removeprefix(SOURCE).removeprefix(", ") for line in str(error).splitlines())
    return [line.partition(": ")[::2] for line in lines]


@lru_cache(maxsize=16)
def _loosely(text: str) -> Event:
    return _validated(toml_tables(text, SOURCE))


def _validated(tables: Tables) -> Event:
    try:
        return Event.model_validate(tables)
    except ValidationError:
        return checked_event(tables, SOURCE)  # for its wording of the same faults
