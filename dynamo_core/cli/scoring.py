"""The commands that score and correct trials."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from dynamo_core.errors import DynamoError

from .options import Database, EventId, answering, opened

if TYPE_CHECKING:
    from dynamo_core.service.scoring import Amendment

_NAMED = "Each trial's id, or its number from `dynamo trials`, as in no.14."
_BUILDS = "earlier-builds", "discount", "current-build"
Reason = Annotated[str, typer.Option(help="Why. It goes on the record.")]

commands = typer.Typer()


@commands.command()
def trials(
    event_id: EventId,
    trial: Annotated[str | None, typer.Argument(metavar="[TRIAL]", help="One trial, to see its history.")] = None,
    db: Database = None,
) -> None:
    """List an event's trials, or one trial's history."""
    from dynamo_core.figures.trials import roll_summary
    from dynamo_core.service.chronicle import history_table, roll_table
    from dynamo_core.service.scoring import keys_named

    from .terminal import show_marked

    with opened(db) as workspace:
        now = workspace.ledger.snapshot(event_id)
        if trial is None:
            show_marked(now.event, roll_summary(now.event, now.all_trials), roll_table(now))
        else:
            show_marked(now.event, history_table(workspace.ledger, event_id, *keys_named(now, [trial])))


@commands.command()
@answering(*_BUILDS)
def score(
    event_id: EventId,
    names: Annotated[list[str], typer.Argument(metavar="TRIAL...", help=_NAMED)],
    status: Annotated[str, typer.Option("--as", metavar="STATUS", help="valid, pending or no-test.")],
    reason: Reason,
    db: Database = None,
    *,
    answers: dict[str, str],
) -> None:
    """Score trials as valid, pending or no-test. Only valid ones count; the others stay on record, and in the spend."""
    from dynamo_core.service.scoring import keys_named, score_trials

    with opened(db) as workspace:
        now = workspace.ledger.snapshot(event_id)
        _tell(score_trials(workspace.ledger, now, keys_named(now, names), status, workspace.author, reason, answers))


@commands.command()
@answering("decimal", "dates", *_BUILDS)
def correct(
    event_id: EventId,
    words: Annotated[
        list[str], typer.Argument(metavar="TRIAL... COLUMN=VALUE...", help=f"{_NAMED} Then each new value.")
    ],
    reason: Reason,
    db: Database = None,
    *,
    answers: dict[str, str],
) -> None:
    """Correct trials' values. The old ones stay on record."""
    from dynamo_core.service.scoring import correct_trials, keys_named

    # The first word is a trial whatever it holds, so that an id may have an equals sign.
    names = [words[0], *(word for word in words[1:] if "=" not in word)]
    pairs = [word.partition("=")[::2] for word in words[1:] if "=" in word]
    if not pairs or len(dict(pairs)) < len(pairs):
        raise DynamoError("After the trial, give each new value once, as in error_m=14. Nothing was changed.")
    with opened(db) as workspace:
        now = workspace.ledger.snapshot(event_id)
        keys = keys_named(now, names)
        _tell(correct_trials(workspace.ledger, now, keys, dict(pairs), workspace.author, reason, answers))


def _tell(done: "Amendment") -> None:
    print(done.summary)
    for note in done.notes:
        print(f"Note: {note.describe('the correction')}", file=sys.stderr)
