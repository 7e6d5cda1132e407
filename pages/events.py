"""All events at a glance."""

from collections import Counter
from typing import Any

from dash import Dash, Input, Output, dcc, html

from dynamo_core.figures import words
from dynamo_core.figures.chart import Theme
from dynamo_core.figures.formats import percent
from dynamo_core.figures.record import Ruling
from dynamo_core.roles import Role, needs, visitor
from dynamo_core.service.decisions import ruling_of
from dynamo_core.service.ledger import Snapshot
from dynamo_core.service.workspace import Workspace

from .widgets.archives import register_restoring, restore_card
from .widgets.basics import Children, empty_state, notice, progress
from .widgets.shell import PULSE, THEME, event_link, show_marking, theme_of

PATH, TITLE, ROLE = "", "Events", Role.VIEWER


def layout(_subject: str) -> Children:
    new, restoring = None, None
    if visitor().role >= Role.DIRECTOR:
        new, restoring = dcc.Link("Set up an event", href="/new", className="button primary"), restore_card()
    heading = html.Div([html.H1("Test events"), new], className="card-head")
    return html.Div([heading, html.Div(id="events", className="events"), restoring], className="setup-page")


def register(app: Dash, workspace: Workspace) -> None:
    register_restoring(app, workspace)

    @app.callback(Output("events", "children"), PULSE, THEME, Input("events", "id"))
    @needs(Role.VIEWER)
    def show_events(_pulse: object, theme: dict[str, Any] | None, _id: str) -> Children:
        listed = [workspace.ledger.snapshot(event_id) for event_id, _ in workspace.ledger.events()]
        # Markings are free text, so none can be ranked above another: the page carries them all.
        show_marking(PATH, " · ".join(sorted({now.event.marking for now in listed} - {""})))
        names = Counter(now.event.name for now in listed)
        cards = [_event_card(workspace, now, theme_of(theme), namesake=names[now.event.name] > 1) for now in listed]
        who = "Set one up" if visitor().role >= Role.DIRECTOR else "A director can set one up"
        return cards or empty_state("No events yet", f"{who} from a template, a sample trial file or an event file.")


def _event_card(workspace: Workspace, now: Snapshot, theme: Theme, *, namesake: bool) -> Children:
    body, colour = _decided(now, ruling_of(now.decision), theme) if now.decision else _advised(workspace, now, theme)
    marking = html.Div(now.event.marking, className="marking") if now.event.marking else None
    title = html.H2(f"{now.event.name} · {now.id}" if namesake else now.event.name)
    parts = [marking, title, body, html.P(words.as_of(now.trials), className="muted")]
    return dcc.Link(parts, href=event_link(now.id), className="card event", style={"--verdict": colour})


def _decided(now: Snapshot, ruling: Ruling, theme: Theme) -> tuple[Children, str]:
    return html.Div([html.Strong(ruling.headline), html.P(ruling.signed)]), theme.colour_of(now.event, ruling.choice)


def _advised(workspace: Workspace, now: Snapshot, theme: Theme) -> tuple[Children, str]:
    job, colour = workspace.assessment(now), theme.muted
    body: Children = progress(job.step) if job.running else notice(job.error, "error")
    if assessment := job.result:
        headline = words.advice(now.event, assessment).headline
        if assessment.continue_priced:
            colour = theme.colour_of(now.event, assessment.recommendation)
        else:
            headline = f"If you stop now: {assessment.recommendation}"
        reading = words.reading(now.event, assessment) if words.stated_reading(now.event) else None
        result = reading.estimate if reading else f"OE {percent(assessment.oe.mean)}"
        body = html.Div([html.Strong(headline), html.P(f"{result} · {words.cases_met(assessment)}")])
    return body, colour
