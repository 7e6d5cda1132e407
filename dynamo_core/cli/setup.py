"""The commands that set an event up, and revise it."""

import typer

commands = typer.Typer()
