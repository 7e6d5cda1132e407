"""A form as data. `assets/setup.js` builds its controls, and sends back the key and the text of each edit."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from dash import html

from ..widgets.basics import Children, attributes

YES = "yes"


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    value: str
    write: Callable[[str], object]
    """Takes what was typed into the draft, or raises a `DynamoError`."""
    hint: str = ""
    kind: str = "text"
    """Or `wide`, `select`, `check`, `area`, `button`, `primary` or `tile`."""
    choices: Mapping[str, str] = field(default_factory=dict)

    @property
    def acts(self) -> bool:
        return self.kind in ("button", "primary", "tile")


def action(key: str, label: str, act: Callable[[], object], hint: str = "", kind: str = "button") -> Field:
    return Field(key, label, "", lambda _: act(), hint, kind)


def check(key: str, label: str, on: bool, write: Callable[[bool], object], hint: str = "") -> Field:
    return Field(key, label, YES * on, lambda text: write(text == YES), hint, "check")


def select(
    key: str, label: str, value: str, choices: Mapping[str, str], write: Callable[[str], object], hint: str = ""
) -> Field:
    return Field(key, label, value, write, hint, "select", choices)


def blank_or(read: Callable[[str], Any]) -> Callable[[str], Any]:
    return lambda text: read(text) if text.strip() else None


Row = list[Field]


@dataclass(frozen=True)
class Group:
    """A card. Each of its parts is a row of fields, a `Folded`, or any component."""

    title: str
    lead: str
    parts: Sequence[Any]


@dataclass(frozen=True)
class Folded:
    """Parts that few people need."""

    title: str
    parts: Sequence[Any]


def fields_of(parts: Sequence[Any]) -> Iterator[Field]:
    for part in parts:
        if isinstance(part, Group | Folded):
            yield from fields_of(part.parts)
        elif isinstance(part, list):
            yield from part


def drawn(part: Any, refused: Mapping[str, Sequence[str]]) -> Children:
    """`refused` has, by key, the text that a field could not take and the reason."""
    if isinstance(part, Group):
        lead = html.P(part.lead, className="muted") if part.lead else None
        inner = [drawn(each, refused) for each in part.parts if each is not None and each != []]
        return html.Section([html.H2(part.title), lead, *inner], className="card stack", key=part.title)
    if isinstance(part, Folded):
        inner = [drawn(each, refused) for each in part.parts]
        return html.Details([html.Summary(part.title), html.Div(inner, className="stack")], key=part.title)
    if not isinstance(part, list):
        return part
    return html.Fieldset(**attributes(data_fields=json.dumps([_described(each, refused) for each in part])))


def _described(each: Field, refused: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    value, error = refused.get(each.key, (each.value, ""))
    choices = list(each.choices.items())
    return {
        "key": each.key,
        "kind": each.kind,
        "label": each.label,
        "value": value,
        "hint": each.hint,
        "error": error,
        "choices": choices,
    }
