"""The commands that manage accounts and tokens."""

import typer

commands = typer.Typer()
