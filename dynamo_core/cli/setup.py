"""The commands that print an event's definition, and revise it."""

import sys
from typing import Annotated

import typer

from .options import Database, EventFile, EventId, answering, opened

commands = typer.Typer()


@commands.command()
def definition(event_id: EventId, db: Database = None) -> None:
    """Print a stored event's file."""
    from dynamo_core.service.revisions import stamped
    from dynamo_core.service.setup.files import draft_of

    with opened(db) as workspace:
        now = workspace.ledger.snapshot(event_id)
    sys.stdout.buffer.write(stamped(now, draft_of(now).toml).encode())


@commands.command()
@answering("decimal", "dates", "sheet", "blank-outcomes")
def revise(
    event_id: EventId,
    event_file: EventFile,
    reason: Annotated[str, typer.Option(help="Why. It is needed once the event has trials.")] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the effect, and save nothing.")] = False,
    db: Database = None,
    *,
    answers: dict[str, str],
) -> None:
    """Store a new version of an event's definition. Its effect on the verdict is shown."""
    from dynamo_core.figures.setup.effect import effect_table
    from dynamo_core.service import revisions

    from .terminal import show_marked

    with opened(db) as workspace:
        ledger = workspace.ledger
        draft = revisions.draft_from_disk(ledger, ledger.snapshot(event_id), event_file, answers)
        proposal = revisions.propose(ledger, event_id, draft)
        now, event = proposal.now, proposal.situation.event
        before, after = workspace.assessment(now).wait(), workspace.simulation(proposal.situation).wait().assessment
        if not dry_run:
            revision = revisions.revise(ledger, event_id, draft, workspace.author, reason, now.revision)
    show_marked(event, *proposal.changes, effect_table(now.event, before, event, after))
    print("Nothing was saved." if dry_run else f"Saved as revision {revision} of '{event_id}'.")
