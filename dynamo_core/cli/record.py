"""The commands that keep an event's record."""

from typing import Annotated

import typer

from .options import Database, EventId, opened

commands = typer.Typer()


@commands.command()
def decide(
    event_id: EventId,
    choice: Annotated[str, typer.Argument(metavar="DECISION", help="One of the event's decisions, such as accept.")],
    reason: Annotated[str, typer.Option(help="Needed if the decision is not the one advised.")] = "",
    db: Database = None,
) -> None:
    """Record the decision taken, and close the event."""
    from dynamo_core.figures.record import against_advice
    from dynamo_core.service import decisions

    from .terminal import show

    with opened(db) as workspace:
        now = workspace.ledger.snapshot(event_id)
        ruling = decisions.decide(workspace, now, choice, reason, workspace.author)
    show(f"{ruling.headline}. {against_advice(now.event, ruling.assessment, choice)} The event is closed.")


@commands.command()
def reopen(event_id: EventId, reason: Annotated[str, typer.Option(help="Why.")], db: Database = None) -> None:
    """Reopen a closed event. Its decision stays in the history."""
    from dynamo_core.service import decisions

    with opened(db) as workspace:
        decisions.reopen(workspace.ledger, event_id, reason, workspace.author)
    print(f"The event '{event_id}' is open again.")


@commands.command()
def history(event_id: EventId, db: Database = None) -> None:
    """List who changed what, and when. ID@REVISION names a past state in any command that reads."""
    from dynamo_core.figures.record import history_table
    from dynamo_core.service.history import changes_of

    from .terminal import show_marked

    with opened(db) as workspace:
        show_marked(workspace.ledger.snapshot(event_id).event, history_table(changes_of(workspace.ledger, event_id)))
