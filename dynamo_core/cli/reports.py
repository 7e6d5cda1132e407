"""The commands that report on an event, and archive it."""

import typer

commands = typer.Typer()
