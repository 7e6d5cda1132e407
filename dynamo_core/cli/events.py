"""The commands that work on stored events."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from .options import AsJson, Database, EventFile, EventId, answering, opened
from .scoring import Reason

UploadNumber = Annotated[int, typer.Argument(metavar="UPLOAD", help="The upload's number, from `dynamo uploads`.")]

commands = typer.Typer()


@commands.command()
@answering("decimal", "dates", "sheet", "blank-outcomes")
def create(
    event_file: EventFile,
    event_id: Annotated[str, typer.Option("--id", help="A short name: letters, digits, - and _.")],
    db: Database = None,
    *,
    answers: dict[str, str],
) -> None:
    """Store a new event, with its plans."""
    from dynamo_core.intake import open_definition

    files = open_definition(event_file)
    with opened(db) as workspace:
        workspace.ledger.create(event_id, *files, workspace.author, answers)
    print(f"Created the event '{event_id}'. Add trials with: dynamo import {event_id} FILE")


@commands.command("import")
@answering()
def import_trials(
    event_id: EventId,
    files: Annotated[list[Path], typer.Argument(metavar="TRIALS...", help="Trial files, CSV or xlsx.")],
    db: Database = None,
    *,
    answers: dict[str, str],
) -> None:
    """Add trials to an event. All the files land, or none."""
    from dynamo_core.intake import open_upload
    from dynamo_core.service.imports import import_uploads

    uploads = [open_upload(path) for path in files]
    with opened(db) as workspace:
        for receipt in import_uploads(workspace.ledger, event_id, uploads, answers, workspace.author):
            print(receipt.summary)
            for note in receipt.notes:
                print(f"Note: {note.describe(receipt.file_name)}", file=sys.stderr)


@commands.command()
def status(event_id: EventId, as_json: AsJson = False, db: Database = None) -> None:
    """Say whether to continue a stored event."""
    from .terminal import show_assessment

    with opened(db) as workspace:
        now = workspace.ledger.snapshot(event_id)
        show_assessment(now.event, now.trials, workspace.assessment(now).wait(), as_json=as_json)


@commands.command()
def builds(
    event_id: EventId,
    current_build: Annotated[str, typer.Option(help="The build being judged.")],
    earlier_builds: Annotated[Literal["pool", "discount", "drop"], typer.Option(help="How the others' trials count.")],
    discount: Annotated[str | None, typer.Option(help="The weight of each discounted trial, from 0 to 1.")] = None,
    reason: Annotated[str, typer.Option(help="Why, for the history.")] = "",
    db: Database = None,
) -> None:
    """Choose which build is judged, and how the others count."""
    from dynamo_core.service.builds import set_builds

    with opened(db) as workspace:
        now = workspace.ledger.snapshot(event_id)
        print(set_builds(workspace.ledger, now, current_build, earlier_builds, discount, workspace.author, reason))


@commands.command()
def export(event_id: EventId, db: Database = None) -> None:
    """Print an event's trials as CSV. If any is not valid, each has its status."""
    from dynamo_core.intake import trials_csv

    with opened(db) as workspace:
        now = workspace.ledger.snapshot(event_id)
    sys.stdout.buffer.write(trials_csv(now.event, now.all_trials).encode())


@commands.command()
def uploads(event_id: EventId, db: Database = None) -> None:
    """List an event's uploads."""
    from dynamo_core.figures.chart import Table
    from dynamo_core.figures.formats import moment

    from .terminal import show_marked

    with opened(db) as workspace:
        event = workspace.ledger.snapshot(event_id).event
        rows = [
            [str(b.number), b.file_name, moment(b.time), b.author, b.effect] for b in workspace.ledger.batches(event_id)
        ]
    show_marked(event, Table(["Upload", "File", "Time", "By", "Effect"], rows))


@commands.command()
def withdraw(event_id: EventId, number: UploadNumber, reason: Reason = "", db: Database = None) -> None:
    """Take an upload's trials out of the event. The upload is kept."""
    with opened(db) as workspace:
        print(workspace.ledger.withdraw(event_id, number, workspace.author, reason.strip()).summary)


@commands.command()
def restore(event_id: EventId, number: UploadNumber, reason: Reason = "", db: Database = None) -> None:
    """Put a withdrawn upload back."""
    with opened(db) as workspace:
        print(workspace.ledger.restore(event_id, number, workspace.author, reason.strip()).summary)
