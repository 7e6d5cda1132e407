"""The commands that work on files alone, with no database."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from .options import AsJson, EventFile, Seed, TrialFiles, answering

if TYPE_CHECKING:
    from dynamo_core.event import Event, Trials

commands = typer.Typer()


@commands.command()
@answering()
def assess(
    event_file: EventFile,
    trial_files: TrialFiles = None,
    as_json: AsJson = False,
    seed: Seed = 0,
    *,
    answers: dict[str, str],
) -> None:
    """Say whether to continue, from an event file and its trials."""
    from dynamo_core import decision

    from .terminal import show_assessment

    event, trials = _read(event_file, trial_files, answers)
    show_assessment(event, trials, decision.assess(event, trials, seed=seed), as_json=as_json)


def _read(event_file: Path, trial_files: list[Path] | None, answers: dict[str, str]) -> tuple["Event", "Trials"]:
    from dynamo_core.intake import open_definition, read_definition, read_files

    event = read_definition(*open_definition(event_file), answers)
    trials, notes = read_files(event, trial_files or (), answers)
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)
    return event, trials
