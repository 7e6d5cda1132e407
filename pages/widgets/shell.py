"""The frame around every page, and the routing between them.

Its stores are for every page. `assets/live.js` sets `revision` when the event changes, `pulse` when there is anything
new to show, and `redraw` when the layout is out of date; `theme` follows the reader's colours and screen size.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Protocol, TypeAlias, TypeVar
from urllib.parse import unquote

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, set_props

from dynamo_core.errors import DynamoError
from dynamo_core.event import day_label
from dynamo_core.figures.chart import Theme
from dynamo_core.roles import ForbiddenError, Role, needs, visitor
from dynamo_core.service.demo import Demo
from dynamo_core.service.ledger import Snapshot
from dynamo_core.service.pulse import footing
from dynamo_core.service.workspace import Briefing, Workspace

from .account import account_menu
from .basics import Children, attributes, button, clicked, empty_state

EVENT_ID = State("event-id", "data")
PULSE, REVISION, THEME = Input("pulse", "data"), Input("revision", "data"), Input("theme", "data")


@dataclass(frozen=True)
class Visit:
    snapshot: Snapshot
    briefing: Briefing | None = None
    theme: Theme = field(default_factory=Theme)

    @property
    def role(self) -> Role:
        """What the visitor may do here. The past, and an event that is closed, can only be looked at."""
        return Role.VIEWER if self.snapshot.past or self.snapshot.decision else visitor().role

    def link(self, page: str = "") -> str:
        return event_link(self.snapshot.address, page)


class General(Protocol):
    """A page of no one event, at /`PATH`, or /`PATH`/SUBJECT."""

    PATH: str
    TITLE: str
    ROLE: Role

    def layout(self, subject: str) -> Children: ...
    def register(self, app: Dash, workspace: Workspace) -> None: ...


class Page(Protocol):
    """A page of one event, at /events/ID/`PATH`. One that is not for every event also has `suits(event)`."""

    PATH: str
    TITLE: str
    ROLE: Role

    def layout(self, visit: Visit) -> Children: ...
    def register(self, app: Dash, workspace: Workspace) -> None: ...


AnyPage = TypeVar("AnyPage", General, Page)
Sections: TypeAlias = Mapping[str, Sequence[Page]]
"""The tabs of an event, each with its pages."""


def event_link(event_id: str, page: str = "") -> str:
    return f"/events/{event_id}/{page}".rstrip("/")


def theme_of(data: dict[str, Any] | None) -> Theme:
    return Theme(bool(data["dark"]), float(data["scale"])) if data else Theme()


def show_marking(path: str, marking: str) -> None:
    """From a callback, mark the frame of the general page at `path`, which learns its marking only as it fills."""
    for banner in _banners(path):
        set_props(banner, {"children": marking, "className": "marking" if marking else ""})


def _banners(path: str) -> list[str]:
    """Each page has its own, so that a late answer cannot mark the next page."""
    return [f"{path}-marking-{edge}" for edge in ("top", "bottom")]


def install_shell(
    app: Dash, workspace: Workspace, demo: Demo | None, general: Sequence[General], sections: Sections
) -> None:
    app.layout = html.Div(
        [
            dcc.Location(id="url", refresh=False),
            dcc.Location(id="go-to", refresh="callback-nav"),
            *(dcc.Store(id=name) for name in ("pulse", "revision", "theme", "redraw", "path")),
            html.Div(id="offline", className="banner offline", role="alert"),
            html.Div([html.Span(id="alert-text"), button("Dismiss", "dismiss")], id="alert", hidden=True, role="alert"),
            html.Div(id="frame"),
        ]
    )
    app.clientside_callback(ClientsideFunction("dynamo", "theme"), Output("theme", "data"), Input("theme", "id"))
    app.clientside_callback(ClientsideFunction("dynamo", "equipped"), Output("path", "data"), Input("url", "pathname"))
    app.clientside_callback(
        ClientsideFunction("dynamo", "yes"),
        Output("alert", "hidden"),
        Input("dismiss", "n_clicks"),
        Input("url", "pathname"),
    )

    @app.callback(Output("frame", "children"), Input("path", "data"), Input("redraw", "data"), State("theme", "data"))
    @needs(Role.VIEWER)
    def route(path: str | None, _redraw: object, look: dict[str, Any] | None) -> Children:
        return [*framed(path or "", look), html.Div(id="drawn-for", hidden=True, **attributes(data_path=path))]

    def framed(path: str, look: dict[str, Any] | None) -> Children:
        first, _, rest = path.strip("/").partition("/")
        try:
            if first == "events" and rest:
                event_id, _, page = rest.partition("/")
                briefing = workspace.briefing(unquote(event_id))
                return _event_page(sections, page, Visit(briefing.snapshot, briefing, theme_of(look)), demo is not None)
            return _general_page(general, "" if first == "events" else first, rest)
        except DynamoError as error:
            title = "Not for your role" if isinstance(error, ForbiddenError) else "Not found"
            return _frame(title, empty_state(title, str(error), dcc.Link("See all events", href="/")))

    pages: list[General | Page] = [*general, *chain(*sections.values())]
    for page in pages:
        page.register(app, workspace)
    if demo:
        _register_demo(app, workspace, demo)


def _general_page(pages: Sequence[General], path: str, subject: str) -> Children:
    page = _admitted(pages, path)
    tabs = _tabs({f"/{other.PATH}": other.TITLE for other in pages if visitor().role >= other.ROLE}, f"/{path}")
    return _frame(page.TITLE, page.layout(subject), tabs=tabs, path=path)


def _event_page(sections: Sections, path: str, visit: Visit, playable: bool) -> Children:
    page = _admitted(chain(*sections.values()), path)
    if not _suits(page, visit):
        raise DynamoError(f"This kind of event has no {page.TITLE.lower()}.")
    offered = {
        title: [other for other in pages if _suits(other, visit) and visit.role >= other.ROLE]
        for title, pages in sections.items()
    }
    siblings = next((pages for pages in offered.values() if page in pages), [page])
    tabs = _tabs(
        {visit.link(pages[0].PATH): title for title, pages in offered.items() if pages}, visit.link(siblings[0].PATH)
    )
    body = page.layout(visit) if visit.role >= page.ROLE else _unchangeable(visit)
    if siblings[1:]:
        links = _tabs({visit.link(other.PATH): other.TITLE for other in siblings}, visit.link(path))
        body = [html.Nav(links, className="subpages", **attributes(aria_label="In this section")), body]
    # The page is painted after this, so the first poll need not wake it unless it hears of something newer.
    shown = visit.briefing.token if visit.briefing else ""
    state = attributes(data_revision=visit.snapshot.revision, data_token=shown, data_footing=footing(visit.snapshot))
    drawn_at = html.Div(id="drawn-at", hidden=True, **state)
    return [*_frame(page.TITLE, body, visit, tabs, playable=playable and visit.role >= Role.ANALYST), drawn_at]


def _unchangeable(visit: Visit) -> Children:
    """It stays in the event's frame, so that the page comes back if the event is reopened."""
    title = "This is the past" if visit.snapshot.past else "The event is closed"
    text = "A past state, or an event that is closed, cannot be changed."
    return empty_state(title, text, dcc.Link("See the live view", href=visit.link()))


def _admitted(pages: Iterable[AnyPage], path: str) -> AnyPage:
    if (page := next((page for page in pages if path == page.PATH), None)) is None:
        raise DynamoError("There is no page at this address.")
    if visitor().role < page.ROLE:
        raise ForbiddenError(f"This page needs the role of {page.ROLE}, and yours is {visitor().role}.")
    return page


def _standing(now: Snapshot) -> Children:
    """A strip that keeps anyone from taking a past or closed event for a live one."""
    if now.past:
        text = f"You are looking at the past: revision {now.revision}, as it was shown then. "
        link = dcc.Link("Back to the present", href=event_link(now.id, "history"))
    elif now.decision:
        text = f"This event is closed: the decision was “{now.decision.choice}”. "
        link = dcc.Link("See the record", href=event_link(now.id, "decision"))
    else:
        return None
    return html.Div([text, link], className="standing past" if now.past else "standing", role="status")


def _suits(page: Page, visit: Visit) -> bool:
    return not hasattr(page, "suits") or bool(page.suits(visit.snapshot.event))


def _tabs(titles: dict[str, str], current: str) -> list[Children]:
    return [
        dcc.Link(title, href=link, className="page-link current" if link == current else "page-link")
        for link, title in titles.items()
    ]


def _frame(
    title: str,
    body: Children,
    visit: Visit | None = None,
    tabs: Children = None,
    *,
    playable: bool = False,
    path: str | None = None,
) -> Children:
    event, event_id = (visit.snapshot.event, visit.snapshot.address) if visit else (None, "")
    key = f"{event_id}/{title}/{visit and footing(visit.snapshot)}"
    may = " ".join(str(role) for role in Role if role <= (visit or visitor()).role)
    marking = html.Div(event.marking, className="marking") if event and event.marking else None
    top, bottom = (marking, marking) if path is None else (html.Div(id=banner) for banner in _banners(path))
    header = html.Header(
        [
            dcc.Link(
                [html.Img(src="/assets/logo.svg", alt=""), "Dynamo"], href="/", className="brand", title="All events"
            ),
            html.Span(event.name, className="event-name", title=event.name) if event else None,
            html.Nav(tabs, **attributes(aria_label="Pages")),
            button("", "play", "demo", hidden=True) if playable else None,
            html.Span(className="connection", role="status"),
            account_menu(),
            html.Button(className="theme-switch", title="Light or dark", **attributes(aria_label="Light or dark")),
        ],
        **attributes(data_event=event_id, data_title=f"{title} · {event.name if event else 'Dynamo'}"),
    )
    return [
        dcc.Store(id="event-id", data=event_id),
        html.A("Skip to the page", href="#main", className="skip button"),
        top,
        header,
        visit and _standing(visit.snapshot),
        html.Main(
            html.Div(body, key=key, className="page"),
            id="main",
            tabIndex=-1,
            **attributes(data_may=may),
        ),
        bottom,
    ]


def _register_demo(app: Dash, workspace: Workspace, demo: Demo) -> None:
    @app.callback(Output("play", "children"), Output("play", "hidden"), Input("play", "n_clicks"), REVISION, EVENT_ID)
    @needs(Role.ANALYST)
    def play(_clicks: int | None, _revision: object, event_id: str) -> tuple[str, bool]:
        if clicked("play"):
            demo.play(event_id)
        day = demo.next_day(workspace.ledger.snapshot(event_id))
        return ("", True) if day is None else (f"▶ Play {day_label(day)}", False)
