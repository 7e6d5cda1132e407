"""The frame around every page, and the routing between them.

Three stores belong to the frame. `assets/live.js` sets `revision` when the event changes, and `pulse` when there is
anything new to show; `theme` follows the reader's colours and screen size.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html

from dynamo_core.errors import DynamoError
from dynamo_core.event import day_label
from dynamo_core.figures.chart import Theme
from dynamo_core.service.demo import Demo
from dynamo_core.service.ledger import Snapshot
from dynamo_core.service.workspace import Workspace

from .basics import Children, attributes, button, clicked, empty_state

GENERAL = {"/": "Events", "/explorer": "Chart explorer"}
EVENT_ID = State("event-id", "data")
PULSE, REVISION, THEME = Input("pulse", "data"), Input("revision", "data"), Input("theme", "data")


@dataclass(frozen=True)
class Visit:
    snapshot: Snapshot

    def link(self, page: str = "") -> str:
        return event_link(self.snapshot.id, page)


class Home(Protocol):
    def layout(self) -> Children: ...
    def register(self, app: Dash, workspace: Workspace) -> None: ...


class Page(Protocol):
    """A page of one event, at /events/ID/`PATH`. One that is not for every event also has `suits(event)`."""

    PATH: str
    TITLE: str

    def layout(self, visit: Visit) -> Children: ...
    def register(self, app: Dash, workspace: Workspace) -> None: ...


def event_link(event_id: str, page: str = "") -> str:
    return f"/events/{event_id}/{page}".rstrip("/")


def theme_of(data: dict[str, Any] | None) -> Theme:
    return Theme(bool(data["dark"]), float(data["scale"])) if data else Theme()


def install_shell(
    app: Dash, workspace: Workspace, demo: Demo | None, home: Home, explorer: Home, pages: Sequence[Page]
) -> None:
    app.layout = html.Div(
        [
            dcc.Location(id="url", refresh=False),
            dcc.Location(id="go-to", refresh="callback-nav"),
            *(dcc.Store(id=name) for name in ("pulse", "revision", "theme")),
            html.Div(id="offline", className="banner offline", role="alert"),
            html.Div([html.Span(id="alert-text"), button("Dismiss", "dismiss")], id="alert", hidden=True, role="alert"),
            html.Div(id="frame"),
        ]
    )
    app.clientside_callback(ClientsideFunction("dynamo", "theme"), Output("theme", "data"), Input("theme", "id"))
    app.clientside_callback(
        ClientsideFunction("dynamo", "hide"),
        Output("alert", "hidden"),
        Input("dismiss", "n_clicks"),
        Input("url", "pathname"),
    )

    @app.callback(Output("frame", "children"), Input("url", "pathname"))
    def route(path: str | None) -> Children:
        steps = (path or "").strip("/").split("/")
        if steps in ([""], ["events"]):
            return _frame("Events", home.layout(), tabs=_tabs(GENERAL, "/"))
        if steps == ["explorer"]:
            return _frame("Chart explorer", explorer.layout(), tabs=_tabs(GENERAL, "/explorer"))
        page = next(
            (page for page in pages if steps[0] == "events" and steps[1:] and "/".join(steps[2:]) == page.PATH), None
        )
        try:
            if page is None:
                raise DynamoError("There is no page at this address.")
            visit = Visit(workspace.ledger.snapshot(steps[1]))
            if not _suits(page, visit):
                raise DynamoError(f"This kind of event has no {page.TITLE.lower()}.")
        except DynamoError as error:
            return _frame("Not found", empty_state("Not found", str(error), dcc.Link("See all events", href="/")))
        tabs = _tabs({visit.link(p.PATH): p.TITLE for p in pages if _suits(p, visit)}, visit.link(page.PATH))
        return _frame(page.TITLE, page.layout(visit), visit.snapshot, tabs, playable=demo is not None)

    home.register(app, workspace)
    explorer.register(app, workspace)
    for page in pages:
        page.register(app, workspace)
    if demo:
        _register_demo(app, workspace, demo)


def _suits(page: Page, visit: Visit) -> bool:
    return not hasattr(page, "suits") or bool(page.suits(visit.snapshot.event))


def _tabs(titles: dict[str, str], current: str) -> list[Children]:
    return [
        dcc.Link(title, href=link, className="page-link current" if link == current else "page-link")
        for link, title in titles.items()
    ]


def _frame(
    title: str, body: Children, snapshot: Snapshot | None = None, tabs: Children = None, *, playable: bool = False
) -> Children:
    event, event_id = (snapshot.event, snapshot.id) if snapshot else (None, "")
    marking = [html.Div(event.marking, className="marking")] if event and event.marking else []
    header = html.Header(
        [
            dcc.Link(
                [html.Img(src="/assets/logo.svg", alt=""), "Dynamo"], href="/", className="brand", title="All events"
            ),
            html.Span(event.name, className="event-name", title=event.name) if event else None,
            html.Nav(tabs),
            button("", "play", "demo", hidden=True) if playable else None,
            html.Span(className="connection", role="status"),
            html.Button(className="theme-switch", title="Light or dark", **attributes(aria_label="Light or dark")),
        ],
        **attributes(data_event=event_id, data_title=f"{title} · {event.name if event else 'Dynamo'}"),
    )
    return [
        dcc.Store(id="event-id", data=event_id),
        *marking,
        header,
        html.Main(html.Div(body, key=f"{event_id}/{title}", className="page")),
        *marking,
    ]


def _register_demo(app: Dash, workspace: Workspace, demo: Demo) -> None:
    @app.callback(Output("play", "children"), Output("play", "hidden"), Input("play", "n_clicks"), REVISION, EVENT_ID)
    def play(_clicks: int | None, _revision: object, event_id: str) -> tuple[str, bool]:
        if clicked("play"):
            demo.play(event_id)
        day = demo.next_day(workspace.ledger.snapshot(event_id))
        return ("", True) if day is None else (f"▶ Play {day_label(day)}", False)
