"""A sandbox: move the inputs and see whether the advice changes. It stores nothing, and its address holds its state."""

from dataclasses import replace
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update
from dash.exceptions import PreventUpdate

from dynamo_core.decision import Assessment
from dynamo_core.errors import DynamoError
from dynamo_core.figures import words
from dynamo_core.figures.chart import Theme
from dynamo_core.figures.formats import currency_prefix, percent
from dynamo_core.figures.utilities import utilities
from dynamo_core.figures.verdict_map import verdict_map
from dynamo_core.roles import Role, needs
from dynamo_core.service.levers import levers_of
from dynamo_core.service.studies import WhatIf
from dynamo_core.service.workspace import Workspace

from .widgets.basics import (
    BLANK,
    Children,
    attributes,
    card,
    chart_card,
    chart_outputs,
    drawn,
    resting,
    said,
    ticker,
    ticks,
)
from .widgets.shell import EVENT_ID, REVISION, THEME, Visit, theme_of
from .widgets.verdict import verdict, waiting

PATH, TITLE, ROLE = "what-if", "What if", Role.VIEWER
Settings = dict[str, float] | None


def layout(visit: Visit) -> Children:
    event = visit.snapshot.event
    levers = [
        {name: getattr(lever, name) for name in ("key", "group", "label", "stated", "stops", "unit")}
        for lever in levers_of(event)
    ]
    tools = [
        html.Button("Reset", className="button reset-levers"),
        html.Button("Copy link", className="button copy-link"),
    ]
    controls = card(
        "Sandbox",
        html.P("Nothing here is stored, or seen by anyone else. A ▲ marks where the advice flips.", className="muted"),
        html.Form(id="levers"),  # assets/levers.js fills it
        style="levers",
        aside=html.Div(tools, className="row"),
    )
    results = [
        html.Div(id="what-if-verdict", **attributes(aria_live="polite")),
        chart_card("what-if-utilities", "What each choice would be worth"),
        chart_card("verdict-map", "The advice at other costs and values"),
    ]
    # `settings` follows a slider as it moves; `settled` waits for it to rest.
    stores = [dcc.Store(id=f"what-if-{name}") for name in ("settings", "settled", "flips")]
    stores.append(dcc.Store(id="what-if-levers", data={"prefix": currency_prefix(event.currency), "levers": levers}))
    return html.Div(
        [controls, html.Div(results, className="results"), *stores, ticker("what-if"), ticker("flips")],
        className="what-if",
    )


def register(app: Dash, workspace: Workspace) -> None:
    app.clientside_callback(
        ClientsideFunction("levers", "build"), Output("what-if-settings", "data"), Input("what-if-levers", "data")
    )
    app.clientside_callback(ClientsideFunction("levers", "mark"), Input("what-if-flips", "data"))

    @app.callback(
        Output("what-if-verdict", "children"),
        resting("what-if"),
        *chart_outputs("what-if-utilities"),
        Input("what-if-settings", "data"),
        ticks("what-if"),
        REVISION,
        THEME,
        EVENT_ID,
        State("what-if-settled", "data"),
    )
    @needs(Role.VIEWER)
    def show(
        settings: Settings,
        _ticks: int,
        _revision: object,
        look: dict[str, Any] | None,
        event_id: str,
        settled: Settings,
    ) -> list[Any]:
        if settings is None:
            raise PreventUpdate
        now, theme = workspace.ledger.snapshot(event_id), theme_of(look)
        what_if, as_of = WhatIf(workspace, workspace.situation(now), settings), html.Strong(words.as_of(now.trials))
        if settled is not None and settled != settings:
            replace(what_if, settings=settled).leave()
        try:
            event, job = what_if.event, what_if.simulation.glance(0.25)
        except DynamoError as error:
            return [waiting(None, str(error), theme, as_of), True, *drawn(BLANK)]
        stated = workspace.assessment(now).glance(0.05 if job.result else 0)
        if job.result is None or stated.running:
            return [waiting(job.step, job.error, theme, as_of), job.error is not None, *drawn(BLANK)]
        assessment = job.result.repriced(event) if settings or not stated.result else stated.result
        heading = _verdict(what_if, assessment, stated.result or assessment, theme, as_of)
        return [heading, True, *drawn(utilities(event, assessment, theme))]

    @app.callback(
        Output("what-if-flips", "data"),
        resting("flips"),
        *chart_outputs("verdict-map"),
        Input("what-if-settled", "data"),
        ticks("flips"),
        REVISION,
        THEME,
        EVENT_ID,
        State("what-if-settings", "data"),
    )
    @needs(Role.VIEWER)
    def show_flips(
        settings: Settings, _ticks: int, _revision: object, look: dict[str, Any] | None, event_id: str, moved: Settings
    ) -> list[Any]:
        if settings is None or settings != moved:
            return [no_update, True, no_update, no_update]
        theme = theme_of(look)
        what_if = WhatIf(workspace, workspace.situation(workspace.ledger.snapshot(event_id)), settings)
        job = what_if.sensitivity()
        found = job.result or job.partial
        marks = {
            key: [{**flip._asdict(), "colour": theme.colour_of(what_if.event, flip.above)} for flip in flips]
            for key, flips in getattr(found, "flips", {}).items()
        }
        picture = said(f"{job.step}…" if job.running else "", theme)
        if job.result and job.result.map:
            picture = verdict_map(what_if.event, job.result.map, theme)
        return [marks, not job.running, *drawn(picture)]


def _verdict(what_if: WhatIf, assessment: Assessment, stated: Assessment, theme: Theme, as_of: Children) -> Children:
    reading = words.reading(what_if.event, assessment) if words.stated_reading(what_if.event) else None
    oe = html.Span(
        f"{reading.estimate if reading else f'OE {percent(assessment.oe.mean)}'}, {words.cases_met(assessment)}"
    )
    if not what_if.settings:
        return verdict(what_if.event, assessment, theme, as_of, oe, lead_in="As stated")
    lead_in = (
        "What if: the same advice"
        if assessment.recommendation == stated.recommendation
        else "What if: the advice changes"
    )
    actual = html.Span(f"As stated: {words.advice(what_if.stated.event, stated).headline}")
    return verdict(what_if.event, assessment, theme, as_of, oe, actual, lead_in=lead_in)
