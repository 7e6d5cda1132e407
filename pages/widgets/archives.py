"""Restoring an event from its archive. A page shows `restore_card`, and calls `register_restoring` once."""

from io import BytesIO
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from dynamo_core.errors import DynamoError
from dynamo_core.intake import MAX_BYTES
from dynamo_core.roles import Role, needs
from dynamo_core.service.archive import restored_summary, unarchive
from dynamo_core.service.workspace import Workspace

from .basics import Children, button, clicked, field, notice
from .files import drop_zone
from .shell import event_link


def restore_card() -> Children:
    hint = f"Up to {MAX_BYTES // 10**6} MB. For a larger one, run “dynamo unarchive FILE.zip” on the server."
    new_id = field("Id", dcc.Input(id="archive-id", type="text"), "Leave it empty to keep the id that the event had.")
    parts = [
        drop_zone("archive", "Drop an event's archive here, or choose one", hint),
        html.Div([new_id, button("Restore", "archive-restore", "primary", disabled=True)], className="row"),
        html.Div(id="archive-result"),
    ]
    return html.Details(
        [html.Summary("Restore an archive"), html.Div(parts, className="card stack")], className="restoring"
    )


def register_restoring(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("archive-result", "children"),
        Output("archive-restore", "disabled"),
        Input("archive-restore", "n_clicks"),
        Input("archive-files", "data"),
        State("archive-id", "value"),
        prevent_initial_call=True,
    )
    @needs(Role.DIRECTOR)
    def restore(_clicks: int | None, files: list[dict[str, str]] | None, new_id: str | None) -> tuple[Children, Any]:
        if not files:
            return no_update, no_update
        if not clicked("archive-restore"):
            return notice(f"{files[0]['name']} is ready to restore."), False
        try:
            upload = workspace.ledger.staged(files[0]["token"])
            now = unarchive(workspace.ledger, upload.name, BytesIO(upload.content), (new_id or "").strip())
        except DynamoError as error:
            return notice(str(error), "error"), False
        return notice([f"{restored_summary(now)} ", dcc.Link("Open it", href=event_link(now.id))], "success"), True
