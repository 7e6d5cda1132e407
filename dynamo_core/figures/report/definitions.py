"""What differs between two versions of a definition, by the keys of the event file."""

from collections.abc import Iterator, Mapping
from typing import Any

from dynamo_core.event import Event

from ..formats import number


def definition_changes(before: Event, after: Event) -> list[str]:
    old, new = before.plan_rows, after.plan_rows
    replanned = [name for name in new if name in old and not new[name].equals(old[name])]
    found = differences(_tables(before), _tables(after))
    found += [f"plans.{name}: other rows ({len(old[name]):,} → {len(new[name]):,} trials)" for name in replanned]
    return found or ["No value changed"]


def differences(before: Mapping[str, Any], after: Mapping[str, Any], digits: int = 12) -> list[str]:
    old, new = dict(_flat(before)), dict(_flat(after))
    changed = (key for key in old | new if old.get(key) != new.get(key))
    return [f"{key}: {shown(old.get(key), digits)} → {shown(new.get(key), digits)}" for key in changed]


def keys_in_words(table: Mapping[str, Any]) -> str:
    return "; ".join(f"{key} = {shown(value)}" for key, value in _flat(table))


def shown(value: object, digits: int = 12) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return number(value, digits)
    if isinstance(value, tuple | list):
        return f"[{', '.join(shown(item, digits) for item in value)}]"
    return "not set" if value is None else f"“{value}”"


def _tables(event: Event) -> dict[str, Any]:
    tables = event.model_dump()
    return tables | {"requirements": {case.pop("name"): case for case in tables["requirements"]}}


def _flat(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        elif value not in (None, ()):
            yield f"{prefix}{key}", value
