"""The event file as text, and the last look before saving."""

from dash import html

from dynamo_core.event import Event, parse_event
from dynamo_core.figures.chart import Table
from dynamo_core.figures.setup.definition import described, event_changes, plan_size
from dynamo_core.service.revisions import unstamped
from dynamo_core.service.setup.files import base_name, free_id, named_files

from ..widgets.basics import Children, table
from ..widgets.files import drop_zone
from .form import Field, Group, action
from .sitting import Sitting

ID, REASON = "review/id", "review/reason"


def file_form(sitting: Sitting) -> list[Group]:
    draft = sitting.draft
    text = Field("file/text", "event.toml", draft.toml, lambda typed: draft.replace(unstamped(typed)), kind="area")
    undo = [action("file/undo", "Drop these edits", lambda: sitting.forget("file/"))]
    lead = "The forms read and write this file, and so does the command line. Your comments and other keys are kept."
    return [Group("The event file", lead, [[text], undo if text.key in sitting.progress.refused else None])]


def form(sitting: Sitting) -> list[Group]:
    if sitting.revising:
        hint = "It goes in the record. Once there are trials, it is required."
        return [Group("Why the change?", "", [[sitting.choice(REASON, "Reason", "", hint, kind="wide")]])]
    hint = "Letters, digits, - and _. It cannot be changed later."
    name = sitting.choice(ID, "Short id, for its address", event_id(sitting), hint)
    held = {*map(base_name, sitting.draft.staged), *map(base_name, sitting.draft.balanced)}
    lacking = not sitting.draft.source and {*map(base_name, named_files(sitting.draft.event).values())} - held
    zone = (
        drop_zone("setup-tables", "Drop the missing file here", ", ".join(sorted(lacking)), several=True)
        if lacking
        else None
    )
    return [Group("Create the event", "Everything else can be revised afterwards.", [zone, [name]])]


def event_id(sitting: Sitting) -> str:
    return sitting.progress.chosen.get(ID, "").strip() or free_id(sitting.ledger, sitting.draft.event.name)


def own_changes(sitting: Sitting) -> list[str]:
    """Against the version that the edit began from."""
    if not sitting.draft.toml:
        return []
    return event_changes(sitting.ledger.snapshot(sitting.draft.source).event, parse_event(sitting.draft.toml))


def in_words(event: Event) -> Children:
    sections = described(event)
    if event.plan_rows:
        sections["Plans"] = {name: plan_size(rows) for name, rows in event.plan_rows.items()}
    return [
        html.Div(table(Table([title, "As defined"], list(statements.items()))), className="described")
        for title, statements in sections.items()
    ]
