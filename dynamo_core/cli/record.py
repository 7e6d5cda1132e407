"""The commands that keep an event's record."""

import typer

commands = typer.Typer()
