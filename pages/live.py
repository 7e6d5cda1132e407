"""The live view: the verdict, and the evidence behind it, for a wall."""

import json
from typing import Any

import numpy as np
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update
from plotly.io.json import to_json_plotly

from dynamo_core.event import Event, checked_trials
from dynamo_core.figures import words
from dynamo_core.figures.case import case_detail
from dynamo_core.figures.chart import Chart, Theme
from dynamo_core.figures.formats import counted, number, percent
from dynamo_core.figures.gauge import gauge
from dynamo_core.figures.hinton import case_at, hinton
from dynamo_core.figures.history import oe_history, utility_history
from dynamo_core.figures.utilities import utilities
from dynamo_core.knowledge import prior_knowledge
from dynamo_core.roles import Role, needs
from dynamo_core.service.decisions import ruling_of
from dynamo_core.service.jobs import Jobs
from dynamo_core.service.plans import missed_trials
from dynamo_core.service.workspace import Briefing, Workspace

from .widgets.basics import (
    BLANK,
    Children,
    attributes,
    button,
    chart_card,
    chart_outputs,
    drawn,
    notice,
    progress,
    resting,
    ticker,
    ticks,
)
from .widgets.cautions import cautions_strip
from .widgets.shell import EVENT_ID, PULSE, THEME, Visit, event_link, theme_of
from .widgets.verdict import decided, verdict, waiting

PATH, TITLE, ROLE = "", "Live", Role.VIEWER
CHARTS = ("gauge", "hinton", "utilities", "oe-history", "utility-history")
PREDICTIONS = 8192
GAUGE_TITLES = {
    None: "Operational effectiveness (OE)",
    "mtbf": "Mean time between failures",
    "cep": "Circular error probable",
}
ONE, SEVERAL = ("The requirement", "Click the square for its trials"), ("Each case", "Click a square for its trials")


def layout(visit: Visit) -> Children:
    event = visit.snapshot.event
    key = stated.stated_as if (stated := words.stated_reading(event)) else None
    case = html.Div(
        [
            html.Div([html.H1(id="case-name"), button("Close", "case-close", "close")], className="card-head"),
            html.Div(id="case-facts", className="stack"),
            chart_card("case", "Trials, and the next one as predicted"),
        ],
        className="dialog stack",
        role="dialog",
        **attributes(aria_modal="true", aria_labelledby="case-name"),
    )
    titles = [
        (GAUGE_TITLES[key], ""),
        SEVERAL if event.requirements[1:] else ONE,
        ("What each choice is worth", ""),
        (f"{(key or 'OE').upper()}, day by day", ""),
        ("Worth of each choice, day by day", ""),
    ]
    # It comes already painted: drawing empty charts first would take as long again.
    assert visit.briefing
    charts = zip(CHARTS, titles, _charts(visit.briefing, visit.theme), strict=True)
    heading = html.Div(_verdict(visit.briefing, visit.theme), id="verdict", **attributes(aria_live="polite"))
    return html.Div(
        [
            html.Div([heading, html.Div(id="cautions"), ticker("cautions", 1000)], className="across"),
            *(chart_card(name, *title, first=chart) for name, title, chart in charts),
            dcc.Store(id="painted", data=f"{visit.briefing.token} {visit.theme}"),
            dcc.Store(id="case-pulse"),
            html.Div(case, id="case-overlay", className="overlay", hidden=True),
        ],
        className="live",
    )


def register(app: Dash, workspace: Workspace) -> None:
    paintings = Jobs(keep=64)

    # A change costs each viewer this one request, since there may be hundreds of them.
    @app.callback(
        Output("cautions", "children"),
        resting("cautions"),
        Output("painted", "data"),
        Output("verdict", "children"),
        *chart_outputs(*CHARTS),
        PULSE,
        ticks("cautions"),
        THEME,
        State("painted", "data"),
        EVENT_ID,
    )
    @needs(Role.VIEWER)
    def paint(_pulse: object, _ticks: int, look: dict[str, Any] | None, painted: str, event_id: str) -> list[Any]:
        briefing, theme = workspace.briefing(event_id, patience=0.15), theme_of(look)
        if painted == (state := f"{briefing.token} {theme}"):
            painting: list[Any] = [no_update] * (2 + len(chart_outputs(*CHARTS)))
        else:
            painting = [state, *paintings.ensure((event_id, state), lambda _: _painting(briefing, theme)).wait()]
        return [*cautions_strip(workspace, briefing), *painting]

    app.clientside_callback(
        ClientsideFunction("dynamo", "onlyWith"), Output("case-pulse", "data"), PULSE, State("hinton", "clickData")
    )

    @app.callback(
        Output("case-overlay", "hidden"),
        Output("case-name", "children"),
        Output("case-facts", "children"),
        *chart_outputs("case"),
        Input("hinton", "clickData"),
        Input("case-pulse", "data"),
        THEME,
        EVENT_ID,
        prevent_initial_call=True,
    )
    @needs(Role.VIEWER)
    def show_case(click: dict[str, Any] | None, _pulse: object, look: dict[str, Any], event_id: str) -> list[Any]:
        if not click:
            return [True, *[no_update] * 4]
        briefing = workspace.briefing(event_id, patience=1)
        event, trials = briefing.snapshot.event, briefing.snapshot.trials
        if (index := _chosen_case(event, click)) is None or briefing.status is None:
            return [True, *[no_update] * 4]
        known = prior_knowledge(event).update(checked_trials(event, trials))
        predicted = known.predict(index, PREDICTIONS, np.random.default_rng(0))
        chart = case_detail(event, index, trials, predicted, theme_of(look))
        return [False, event.requirements[index].name, _facts(event, index, briefing, predicted), *drawn(chart)]

    app.clientside_callback(
        ClientsideFunction("dynamo", "nothing"),
        Output("hinton", "clickData"),
        Input("case-close", "n_clicks"),
        prevent_initial_call=True,
    )


def _chosen_case(event: Event, click: dict[str, Any]) -> int | None:
    """By its square, or by its row in the table behind the diagram."""
    if "case" in click:
        return click["case"] if click["case"] in range(len(event.requirements)) else None
    return case_at(event, click["points"][0]["x"], click["points"][0]["y"])


def _painting(briefing: Briefing, theme: Theme) -> list[Any]:
    """The same for every viewer, and as plain data, which is quicker to send than components and arrays."""
    plain: list[Any] = json.loads(to_json_plotly([_verdict(briefing, theme), *drawn(*_charts(briefing, theme))]))
    return plain


def _charts(briefing: Briefing, theme: Theme) -> list[Chart]:
    """In the order of `CHARTS`."""
    event, status, assessment = briefing.snapshot.event, briefing.status, briefing.assessment
    even = words.shown_break_even(event, assessment) if assessment else None
    return [
        gauge(event, status, theme, even) if status else BLANK,
        hinton(event, status, theme) if status else BLANK,
        utilities(event, assessment, theme) if assessment else BLANK,
        oe_history(event, briefing.evenings, theme) if briefing.evenings else BLANK,
        utility_history(event, briefing.evenings, theme) if briefing.evenings else BLANK,
    ]


def _verdict(briefing: Briefing, theme: Theme) -> Children:
    now, assessment = briefing.snapshot, briefing.assessment
    footer: list[Children] = [html.Strong(words.as_of(now.trials))]
    if now.decision:
        report = dcc.Link("The final report", href=event_link(now.address, "report"))
        return decided(now.event, ruling_of(now.decision), theme, *footer, report)
    if assessment is None:
        return waiting(briefing.step, briefing.error, theme, *footer)
    if len(briefing.evenings) > 1:
        footer.append(html.Span(words.change(now.event, briefing.evenings[-2], assessment)))
    if now.trials.empty:
        footer.append(
            dcc.Link("Upload the first day's trials", href=event_link(now.id, "upload"), className="for-analyst")
        )
    if not assessment.continue_priced:
        footer.append(dcc.Link("Add a plan", href=event_link(now.id, "plan"), className="for-director"))
    if missed := missed_trials(now, assessment.next_day_plan):
        footer.append(
            dcc.Link(
                f"{counted(missed, 'planned trial')} not {'counted' if len(now.excluded) else 'run'}",
                href=event_link(now.address, "plan"),
            )
        )
    if briefing.step or briefing.error:
        footer.append(progress(briefing.step) if briefing.step else html.Span(briefing.error))
    return verdict(now.event, assessment, theme, *footer)


def _facts(event: Event, index: int, briefing: Briefing, predicted: Any) -> Children:
    assert briefing.status
    case = event.requirements[index]
    result, (low, high) = briefing.status.cases[case.name], np.nanquantile(predicted, [0.1, 0.9])
    oe, reading = result.oe, words.reading_sentence(event, briefing.status, event.outcome_of(case))
    spread = f"Four trials in five should fall between {number(low)} and {number(high)}."
    if event.outcomes[event.outcome_of(case)].timed:
        spread = f"Left to run, four in five should fail between {number(low)} and {number(high)}."
    if event.outcomes[event.outcome_of(case)].given:
        spread = (
            f"The next trial is {percent(np.isfinite(predicted).mean())} likely to be detected, and a non-detect "
            f"counts against it. Of those detected, four in five should fall between {number(low)} and {number(high)}."
        )
    if case.threshold is None:
        spread = f"The next trial is {percent(oe.mean)} likely to hit."
    return [
        html.P(
            f"It needs {words.requirement(event, case)}. After {counted(result.trials, 'trial')} of its own, its OE is "
            f"{percent(oe.mean, 1)} (80% sure: {percent(oe.low)} to {percent(oe.high)}), and it is "
            f"{percent(result.probability_met)} likely to be met. {spread}"
        ),
        html.P(f"{reading} {words.oe_meaning(event)}") if reading else None,
        *(notice(f"Partly extrapolated: {gap}.", "warning") for gap in result.untested),
    ]
