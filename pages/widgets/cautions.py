"""The model's conflicts with the data, beside the verdict. A callback of their own keeps them from delaying it."""

from typing import Any

from dash import Dash, Output, dcc, html

from dynamo_core.figures.model.conflicts import Caution, cautions
from dynamo_core.roles import Role, needs
from dynamo_core.service.studies import diagnosed
from dynamo_core.service.workspace import Workspace

from .basics import Children, resting, ticker, ticks
from .shell import EVENT_ID, PULSE, event_link

MOST_LINES = 4


def caution_line(caution: Caution) -> html.P:
    return html.P([html.Strong(f"{caution.finding}."), f" {caution.remedy}."], className="conflict", title=str(caution))


def cautions_strip() -> Children:
    return [html.Div(id="cautions"), ticker("cautions", 2000)]  # slowly, since every viewer asks


def register_cautions(app: Dash, workspace: Workspace) -> None:
    @app.callback(Output("cautions", "children"), resting("cautions"), ticks("cautions"), PULSE, EVENT_ID)
    @needs(Role.VIEWER)
    def warn(_ticks: int, _pulse: object, event_id: str) -> list[Any]:
        now = workspace.ledger.snapshot(event_id)
        if workspace.assessment(now).running:
            return [None, True]  # the pulse tells when it ends
        job = diagnosed(workspace, now).glance(0.15)
        if job.result is None:
            return [
                None if job.running else _strip([html.P("The model could not be checked.")], event_id),
                not job.running,
            ]
        found = cautions(job.result)
        lines = [caution_line(caution) for caution in found[:MOST_LINES]]
        return [_strip(lines, event_id, len(found) - len(lines)) if found else None, True]


def _strip(lines: list[html.P], event_id: str, more: int = 0) -> html.Div:
    link = dcc.Link(f"See {more} more, and the model" if more else "See the model", href=event_link(event_id, "model"))
    return html.Div([html.Div(lines), link], className="notice warning cautions", role="status")
