"""A sandbox: move the inputs and see whether the advice changes. It stores nothing, and its address holds its state."""

import math
from itertools import groupby
from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, dcc, html

from dynamo_core.errors import DynamoError
from dynamo_core.figures import words
from dynamo_core.figures.formats import currency_prefix
from dynamo_core.figures.utilities import utilities
from dynamo_core.service.levers import Lever, adjusted, levers_of
from dynamo_core.service.situation import Situation
from dynamo_core.service.workspace import Workspace

from .widgets.basics import (
    BLANK,
    Children,
    attributes,
    button,
    card,
    chart_card,
    chart_outputs,
    drawn,
    resting,
    ticker,
    ticks,
)
from .widgets.shell import EVENT_ID, REVISION, THEME, Visit, theme_of
from .widgets.verdict import verdict, waiting

PATH, TITLE = "what-if", "What if"
SLIDERS: Any = {"type": "lever", "index": ALL}


def layout(visit: Visit) -> Children:
    event = visit.snapshot.event
    levers = levers_of(event)
    groups = [
        html.Details(
            [html.Summary(group), *(_slider(index, lever, visit.query) for index, lever in members)], open=True
        )
        for group, members in groupby(enumerate(levers), key=lambda pair: pair[1].group)
    ]
    stated = [{"key": lever.key, "stated": lever.stated, "prefix": currency_prefix(event.currency)} for lever in levers]
    tools = html.Div(
        [button("Reset", "what-if-reset"), button("Copy link", "what-if-copy", "copy-link")], className="row"
    )
    controls = card(
        "Sandbox",
        html.P("Nothing here is stored, or seen by anyone else.", className="muted"),
        *groups,
        style="levers",
        aside=tools,
    )
    results = [
        html.Div(id="what-if-verdict", **attributes(aria_live="polite")),
        chart_card("what-if-utilities", "What each choice would be worth", style="medium"),
    ]
    stores = [dcc.Store(id="what-if-levers", data=stated), dcc.Store(id="what-if-settings"), ticker("what-if")]
    return html.Div([controls, html.Div(results, className="stack results"), *stores], className="what-if")


def register(app: Dash, workspace: Workspace) -> None:
    levers = State("what-if-levers", "data")
    app.clientside_callback(
        ClientsideFunction("levers", "settings"), Output("what-if-settings", "data"), Input(SLIDERS, "value"), levers
    )
    app.clientside_callback(
        ClientsideFunction("levers", "reset"),
        Output(SLIDERS, "value"),
        Input("what-if-reset", "n_clicks"),
        levers,
        prevent_initial_call=True,
    )

    @app.callback(
        Output("what-if-verdict", "children"),
        resting("what-if"),
        *chart_outputs("what-if-utilities"),
        Input("what-if-settings", "data"),
        ticks("what-if"),
        REVISION,
        THEME,
        EVENT_ID,
    )
    def show(
        settings: dict[str, float] | None, _ticks: int, _revision: object, look: dict[str, Any] | None, event_id: str
    ) -> list[Any]:
        now, theme = workspace.ledger.snapshot(event_id), theme_of(look)
        as_of = html.Strong(words.as_of(now.trials))
        try:
            event = adjusted(now.event, settings or {})
        except DynamoError as error:
            return [waiting(None, str(error), theme, as_of), True, *drawn(BLANK)]
        job = workspace.simulation(Situation.of(now)).glance(0.25)
        if job.result is None:
            return [waiting(job.step, job.error, theme, as_of), not job.running, *drawn(BLANK)]
        stated = job.result.assessment
        assessment = job.result.repriced(event) if settings else stated
        same = assessment.recommendation == stated.recommendation
        lead_in = "As stated" if not settings else "What if: the same advice" if same else "What if: the advice changes"
        actual = html.Span(f"As stated: {words.advice(now.event, stated).headline}") if settings else None
        return [
            verdict(event, assessment, theme, as_of, actual, lead_in=lead_in),
            True,
            *drawn(utilities(event, assessment, theme)),
        ]


def _slider(index: int, lever: Lever, query: dict[str, str]) -> Children:
    try:
        value = float(query.get(lever.key, lever.stated))
    except ValueError:
        value = lever.stated
    value = value if math.isfinite(value) else lever.stated
    slider = dcc.Slider(
        min(lever.low, value),
        max(lever.high, value),
        lever.step,
        value=value,
        marks=None,
        id={"type": "lever", "index": index},
    )
    label = html.Div([html.Span(lever.label), html.Output(id=f"lever-value-{index}")], className="lever-head")
    return html.Div(
        [label, slider], className="lever", role="group", **attributes(aria_label=f"{lever.group}, {lever.label}")
    )
