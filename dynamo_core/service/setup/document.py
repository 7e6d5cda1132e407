"""Changing an event file's values while its comments, and all that did not change, stay as they were written."""

import tomllib
from contextlib import suppress
from typing import Any, TypeAlias

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, InlineTable

Tables: TypeAlias = dict[str, Any]


def rewritten(text: str, tables: Tables) -> str:
    document = tomlkit.parse(text)
    with suppress(TOMLKitError, tomllib.TOMLDecodeError):
        _update(document, tomllib.loads(text), tables, ())
        if _same(tomllib.loads(kept := tomlkit.dumps(document)), tables):
            return kept
    # A table that is scattered through the file cannot always be edited in place. Values matter more than layout.
    comments = [line for line in text.splitlines() if line.lstrip().startswith("#")]
    return "".join(f"{line}\n" for line in comments) + tomlkit.dumps(tables)


def _same(one: Tables, other: Tables) -> bool:
    named = ("factors", "outcomes", "decisions", "plans")
    return one == other and all(list(one.get(key, ())) == list(other.get(key, ())) for key in named)


def _update(held: Any, old: Tables, new: Tables, path: tuple[str, ...]) -> None:
    # Of the named things, the order matters: a renamed one keeps its place.
    agreed = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(old))
    moved = list(old)[agreed:] if len(path) == 1 and not new.keys() <= old.keys() else []
    lifted = {key: held.item(key) for key in moved if key in new}
    for key in old:
        if key not in new or key in moved:
            del held[key]
    for key, value in new.items():
        if key in lifted:
            held[key] = lifted[key]
        if key not in old:
            held[key] = _item(value, (*path, key), isinstance(held, InlineTable))
        elif isinstance(value, dict) and isinstance(old[key], dict):
            if value != old[key] or list(value) != list(old[key]):
                _update(held[key], old[key], value, (*path, key))
        elif (*path, key) == ("requirements",):
            _update_cases(held[key], old[key], value)
        elif value != old[key]:
            held[key] = _item(value, (*path, key), True)


def _update_cases(held: Any, old: list[Tables], new: list[Tables]) -> None:
    if len(new) < len(old):
        gone = next((at for at, case in enumerate(new) if case != old[at]), len(new))
        del held[gone]
        return _update_cases(held, old[:gone] + old[gone + 1 :], new)
    for at, case in enumerate(new):
        if at >= len(old):
            held.append(case if isinstance(held, AoT) else _item(case, (), True))
        elif case != old[at]:
            _update(held[at], old[at], case, ("requirements", ""))
    if len(new) > len(old) and not isinstance(held, AoT):
        held.multiline(True)
    return None


def _item(value: Any, path: tuple[str, ...], inline: bool) -> Any:
    """Headings for the top tables and each outcome, and one line for anything within them."""
    if not isinstance(value, dict):
        return value
    headed = not inline and (len(path) == 1 or (len(path) == 2 and path[0] == "outcomes"))
    table = tomlkit.table() if headed else tomlkit.inline_table()
    table.update({key: _item(part, (*path, key), not headed) for key, part in value.items()})
    return table
