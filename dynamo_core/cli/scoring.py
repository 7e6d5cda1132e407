"""The commands that score and correct trials."""

import typer

commands = typer.Typer()
