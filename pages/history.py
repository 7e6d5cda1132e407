"""Who changed what, and when. Each entry leads to the event as it was then."""

from dash import Dash, Input, Output, dcc, html

from dynamo_core.figures.formats import moment
from dynamo_core.figures.record import Change
from dynamo_core.roles import Role, needs
from dynamo_core.service.history import changes_of
from dynamo_core.service.workspace import Workspace

from .widgets.basics import Children, attributes, button, card
from .widgets.shell import EVENT_ID, PULSE, Visit, event_link

PATH, TITLE, ROLE = "history", "History", Role.VIEWER
AT_A_TIME = 50
HEADINGS = ("Revision", "When", "Who", "What", "Advice afterwards", "As it was")


def layout(_visit: Visit) -> Children:
    intro = "Nothing is erased. Open any revision to see every page, and the report, as they were then."
    rows = html.Table([html.Thead(html.Tr([html.Th(name) for name in HEADINGS])), html.Tbody(id="history")])
    older = html.Div(button("Show older changes", "history-older", hidden=True), className="row")
    return card("History", html.P(intro, className="muted"), rows, older, style="stack history")


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("history", "children"),
        Output("history-older", "hidden"),
        Input("history-older", "n_clicks"),
        PULSE,
        EVENT_ID,
    )
    @needs(Role.VIEWER)
    def show(clicks: int | None, _pulse: object, event_id: str) -> tuple[Children, bool]:
        changes = changes_of(workspace.ledger, event_id, AT_A_TIME * (1 + (clicks or 0)))
        name = workspace.ledger.snapshot(event_id).id
        return [_row(name, change) for change in changes], changes[-1].revision == 1


def _row(event_id: str, change: Change) -> html.Tr:
    what = [
        html.Strong(change.text),
        html.Ul([html.Li(line) for line in change.details]) if change.details else None,
        html.P(f"Reason: {change.reason}", className="muted") if change.reason else None,
    ]
    label = html.Span("View", **attributes(aria_label=f"View revision {change.revision}"))
    view = dcc.Link(label, href=event_link(f"{event_id}@{change.revision}"))
    cells: list[Children] = [change.revision, moment(change.time), change.author, what, change.outcome, view]
    return html.Tr([html.Td(cell) for cell in cells], key=str(change.revision))
