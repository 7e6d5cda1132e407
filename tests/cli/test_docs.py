"""The reference pages keep up with the program."""

import re
from pathlib import Path
from typing import Literal, get_args, get_origin

from typer.main import get_command

from dynamo_core import Assessment
from dynamo_core.cli import app
from dynamo_core.event import parse_event
from dynamo_core.event.table import Table

DOCS = Path(__file__).parents[2] / "docs"
EVENT_FILE, COMMANDS = ((DOCS / name).read_text(encoding="utf-8") for name in ("event-file.md", "commands.md"))


def descendants(parent):
    return [table for child in parent.__subclasses__() for table in (child, *descendants(child))]


def test_the_event_files_page_has_every_key_and_choice():
    fields = [item for table in descendants(Table) for item in table.model_fields.items()]
    kinds = [kind for _, field in fields for kind in (field.annotation, *get_args(field.annotation))]
    choices = {f'"{choice}"' for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)}
    names = {name for name, _ in fields} | choices
    assert {"sigma_weight", '"lognormal"', '"all"'} <= names
    assert sorted(name for name in names if f"`{name}`" not in EVENT_FILE) == []


def test_its_example_is_an_event():
    assert parse_event(re.search(r"```toml\n(.*?)```", EVENT_FILE, re.DOTALL)[1]).name == "Battery endurance"


def test_the_commands_page_has_every_command_option_and_field():
    commands = get_command(app).commands
    assert set(re.findall(r"^\| `dynamo (\w+)", COMMANDS, re.MULTILINE)) == set(commands)
    options = [(option.secondary_opts or option.opts)[0] for command in commands.values() for option in command.params]
    assert {option for option in options if option.startswith("--")} <= set(re.findall(r"--[a-z-]+", COMMANDS))
    assert [name for name in Assessment.model_fields if f"`{name}`" not in COMMANDS] == []
