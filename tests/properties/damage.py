"""Sound files, spoilt at random."""

import io
import json
import tomllib
import zipfile

import tomlkit

CELLS = (
    *("", " ", "-", ".", ",", '"', "'", "\n", "\0", "\ufeff", "#", "=1+1", "<b>", "%{x}", "{0}", "x" * 5000, "٣", "²"),
    *("0", "-0", "-1", "1e30", "1e31", "1e308", "1e999", "1e-320", "9" * 5000, "1_0", "0x1F", "1,234", "1.234,5", "1e"),
    *("NaN", "-Infinity", ">", ">0", "<0", ">-1", ">1e999", "≥5", "5+", "hit", "miss", "TRUE", "pending", "no-test"),
    *("2026-02-30", "0001-01-01", "9999-12-31", "03/04/2026", "Day 99999", "12:30", "Total", "sep=;"),
    *("day", "trial", "build", "status", "stage", "status_reason", ":weight", "hours:censored", "dynamo_status"),
)
VALUES = (0, -1, 1, 2**63 - 1, 1e-320, 1e30, 1e308, float("nan"), float("inf"), True, [], {}, [[]], [1, 1], {"": 1})
ANSWERS = ("day", "decimal", "dates", "sheet", "blank-outcomes", "changed", "repeats", "same-day", "build", "discount")
CHOICES = ("add", "skip", "replace", "point", "comma", "dmy", "discount", "4")


def damaged_bytes(dice, content):
    at = dice.randrange(len(content))
    return content[:at] + dice.choice([b"", dice.randbytes(3) + content[at:], content[at + 5 :], content[at // 2 :]])


def damaged_rows(dice, content):
    rows = [line.split(",") for line in content.decode().splitlines()[: dice.choice([2, 3, 7])]]
    if dice.random() < 0.3:
        name, value = dice.choice(CELLS[-9:]), dice.choice(CELLS)
        rows = [[*row, value if at else name] for at, row in enumerate(rows)]
    for _ in range(dice.choice([0, 1, 1, 3])):
        place, value = dice.randrange(len(rows[0])), dice.choice(CELLS)
        for row in rows[1:] if dice.random() < 0.3 else [dice.choice(rows)]:
            row[place] = value
    return rows


def damaged_csv(dice, content):
    separator, encoding = dice.choice(",,,;\t"), dice.choice(["utf-8", "utf-8", "utf-16"])
    content = "\n".join(map(separator.join, damaged_rows(dice, content))).encode(encoding)
    return damaged_bytes(dice, content) if dice.random() < 0.2 else content


def damaged_json(dice, content):
    header, *rows = damaged_rows(dice, content)
    trials = [dict(zip(header, row, strict=True)) for row in rows]
    if dice.random() < 0.5:
        dice.choice(trials)[dice.choice(header)] = dice.choice([*VALUES, None, 10**400, "\ud800"])
    content = json.dumps(dice.choice([trials] * 6 + [trials[0], [], [{}], [trials], None])).encode()
    return damaged_bytes(dice, content) if dice.random() < 0.1 else content


def damaged_workbook(dice, content):
    """The damage is inside a sound zip, or its checksums would catch it all."""
    import openpyxl

    book, whole, spoilt = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in damaged_rows(dice, content):
        book.active.append([float(cell) if cell.isdecimal() else cell.replace("\0", "") for cell in row])
    book.save(whole)
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(spoilt, "w") as target:
        for name in source.namelist():
            part = source.read(name)
            target.writestr(name, damaged_bytes(dice, part) if dice.random() < 0.1 else part)
    return spoilt.getvalue()


def damaged_toml(dice, content):
    if dice.random() < 0.15:
        return damaged_bytes(dice, content)
    tables = tomllib.loads(content.decode())
    places = list(_places(tables))
    (parent, key), (other, other_key) = dice.choice(places), dice.choice(places)
    value = dice.choice([dice.choice(VALUES), dice.choice(CELLS), json.loads(json.dumps(other[other_key])), None])
    if value is None:
        del parent[key]
    elif isinstance(parent, dict) and dice.random() < 0.3:
        parent[dice.choice([str(other_key), dice.choice(CELLS)])] = parent.pop(key)
    else:
        parent[key] = value
    return tomlkit.dumps(tables).encode()


def any_answers(dice):
    return {
        kind: dice.choice(dice.choice([CELLS, CHOICES])) for kind in dice.sample(ANSWERS, dice.choice([0, 0, 1, 3]))
    }


def _places(parent):
    for key, value in parent.items() if isinstance(parent, dict) else enumerate(parent):
        yield parent, key
        if isinstance(value, dict | list):
            yield from _places(value)
