"""The event's definition in plain words, with its versions. A director revises it here."""

from dataclasses import replace
from typing import Any

from dash import Dash, Input, Output, dcc, html, no_update

from dynamo_core.figures.formats import moment
from dynamo_core.roles import Role, needs, visitor
from dynamo_core.service.revisions import Version, stamped, versions
from dynamo_core.service.setup.files import bundle, draft_of
from dynamo_core.service.workspace import Workspace

from .setup.editor import command, editor, sent
from .setup.review import in_words
from .widgets.basics import Children, button, card, clicked
from .widgets.shell import EVENT_ID, REVISION, Visit, event_link

PATH, TITLE, ROLE = "definition", "Definition", Role.VIEWER
MOST_CHANGES = 40


def layout(visit: Visit) -> Children:
    revising, copying = visit.role >= Role.DIRECTOR, visitor().role >= Role.DIRECTOR
    actions = [
        command("open", "Revise", "primary") if revising else None,
        dcc.Link("Copy as a new event", href=f"/new/{visit.snapshot.address}", className="button") if copying else None,
        button("Download", "definition-download"),
        dcc.Download(id="definition-file"),
    ]
    words = card(
        "In plain words",
        html.Div(id="definition-words", className="stack"),
        style="stack",
        aside=html.Div(actions, className="row"),
    )
    view = html.Div(
        [words, card("Versions", html.Div(id="definition-versions"), style="stack")], className="split definition"
    )
    heading = html.H1(
        [html.Span("Revising the definition", className="if-editing"), html.Span(TITLE, className="definition")]
    )
    return html.Div(
        [heading, editor(f"events/{visit.snapshot.id}") if revising else None, view], className="stack setup-page"
    )


def register(app: Dash, workspace: Workspace) -> None:
    ledger = workspace.ledger

    @app.callback(
        Output("definition-words", "children"),
        Output("definition-versions", "children"),
        Input("definition-words", "id"),
        REVISION,
        EVENT_ID,
    )
    @needs(Role.VIEWER)
    def show(_id: str, _revision: object, event_id: str) -> tuple[Children, Children]:
        now = ledger.snapshot(event_id)
        return in_words(now.event), [_version(now.id, version) for version in reversed(versions(ledger, now))]

    @app.callback(
        Output("definition-file", "data"), Input("definition-download", "n_clicks"), EVENT_ID, prevent_initial_call=True
    )
    @needs(Role.VIEWER)
    def download(_clicks: int, event_id: str) -> Any:
        if not clicked("definition-download"):
            return no_update
        draft = draft_of(now := ledger.snapshot(event_id))
        file = bundle(ledger, replace(draft, toml=stamped(now, draft.toml)))
        return sent(f"{now.id}-{file.name}", file.content)


def _version(event_id: str, version: Version) -> Children:
    entry, more = version.entry, len(version.changes) - MOST_CHANGES
    changes = version.changes[:MOST_CHANGES] + [f"… and {more:,} more."] * (more > 0)
    said = "The event was created." if version.number == 1 else "Comments or layout only."
    about = [
        dcc.Link(f"Version {version.number}", href=event_link(f"{event_id}@{entry.revision}", PATH)),
        html.Small(f"{entry.author}, {moment(entry.time)}"),
        html.Strong(entry.reason) if entry.reason else None,
        html.Ul([html.Li(change) for change in changes or [said]]),
    ]
    return html.Div(html.Div(about), className="item")
