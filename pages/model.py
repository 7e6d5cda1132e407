"""For the analyst: whether the model fits, what each factor does, and a prediction for any conditions."""

from typing import Any

from dash import ALL, Dash, Input, Output, ctx, dcc, html, no_update

from dynamo_core.diagnostics import Diagnosis
from dynamo_core.diagnostics.prediction import predict
from dynamo_core.event import Event, Factor
from dynamo_core.figures import words
from dynamo_core.figures.chart import Chart, Theme
from dynamo_core.figures.formats import number
from dynamo_core.figures.model import record, residuals
from dynamo_core.figures.model.conflicts import cautions, headline
from dynamo_core.figures.model.effects import MOST_ROWS, effects_chart, learned_chart, prediction_sentences
from dynamo_core.roles import Role, needs
from dynamo_core.service.studies import diagnosed
from dynamo_core.service.workspace import Workspace

from .widgets.basics import (
    Children,
    card,
    chart_card,
    chart_outputs,
    drawn,
    field,
    notice,
    progress,
    resting,
    said,
    table,
    ticker,
    ticks,
)
from .widgets.cautions import caution_line
from .widgets.shell import EVENT_ID, REVISION, THEME, Visit, theme_of
from .widgets.verdict import banner

PATH, TITLE, ROLE = "model", "Model", Role.VIEWER
CHARTS = ("effects", "learned", "observed", "foresight", "by-day")
OUTCOME, READY = Input("model-outcome", "value"), Input("model-ready", "data")
UNSET = "Any"
RANDOMISED = (
    "A hit, a miss or a censored value (△) could have any of a span of residuals. The charts draw one at random."
)
INTERVALS, BAND = "Thick bar 80%, thin 95%", "Four in five belong in the band; ◆ is the mean"


def layout(visit: Visit) -> Children:
    event = visit.snapshot.event
    outcomes, factors = list(event.outcomes), list(event.factors)
    settings = html.Div([_setting(name, factor) for name, factor in event.factors.items()], className="row")
    by_factor = chart_card("by-factor", "Residuals by factor", style="medium")
    by_factor.children.insert(1, dcc.RadioItems(factors, next(iter(factors), None), id="model-factor", inline=True))
    results = [
        chart_card("effects", "What each factor does", INTERVALS, "rows"),
        card(
            ["Predict a trial", html.Small("“Any” varies as in operation" if factors else "")],
            html.Div(id="model-prediction", className="stack"),
            settings,
            style="stack",
        ),
        chart_card("observed", "Predicted against observed", style="medium"),
        chart_card("foresight", "Each day, as predicted the evening before", style="medium"),
        chart_card("by-day", "Residuals by day", BAND, "medium"),
        by_factor,
        chart_card("learned", "Prior against posterior", INTERVALS, "rows"),
        html.Div(id="model-lists", className="stack"),
    ]
    choice = [html.Strong("Outcome"), dcc.RadioItems(outcomes, outcomes[0], id="model-outcome", inline=True)]
    return html.Div(
        [
            html.Div(id="model-verdict"),
            html.Div(choice, className="row", hidden=len(outcomes) < 2),
            html.P("Drawing the charts…", className="muted until-drawn", role="status"),
            html.Div(
                results, id="model-results", className="halves model" + ("" if factors else " no-factors"), hidden=True
            ),
            dcc.Store(id="model-ready"),
            ticker("model"),
        ],
        className="stack",
    )


def register(app: Dash, workspace: Workspace) -> None:
    def diagnosis(event_id: str, outcome: str) -> Diagnosis | None:
        return diagnosed(workspace, workspace.ledger.snapshot(event_id)).wait().get(outcome)

    @app.callback(
        Output("model-verdict", "children"),
        resting("model"),
        Output("model-results", "hidden"),
        Output("model-ready", "data"),
        ticks("model"),
        REVISION,
        THEME,
        EVENT_ID,
    )
    @needs(Role.VIEWER)
    def judge(_ticks: int, _revision: object, look: dict[str, Any] | None, event_id: str) -> list[Any]:
        now, theme = workspace.ledger.snapshot(event_id), theme_of(look)
        job = diagnosed(workspace, now).glance(0.3)
        if job.result is None:
            return [progress(job.step) if job.running else notice(job.error, "error"), not job.running, True, no_update]
        (title, reason), found = headline(job.result), cautions(job.result)
        colour = theme.bad if found else theme.going if all(d.checked for d in job.result.values()) else theme.muted
        reasons = [html.P(reason, className="reason"), *map(caution_line, found)]
        footer = [html.Strong(words.as_of(now.trials))]
        return [banner("Does the model fit?", title, reasons, footer, colour), True, False, [now.revision, look]]

    @app.callback(
        Output("model-lists", "children"),
        Output("model-results", "style"),
        *chart_outputs(*CHARTS),
        READY,
        OUTCOME,
        EVENT_ID,
        prevent_initial_call=True,
    )
    @needs(Role.VIEWER)
    def show(ready: list[Any] | None, outcome: str, event_id: str) -> Any:
        if not ready or not (found := diagnosis(event_id, outcome)):
            return no_update
        rows = {"--effects": min(len(found.effects), MOST_ROWS), "--learned": min(len(found.learned), MOST_ROWS)}
        return [_lists(found), {key: str(n) for key, n in rows.items()}, *drawn(*_charts(found, theme_of(ready[1])))]

    @app.callback(
        *chart_outputs("by-factor"), READY, OUTCOME, Input("model-factor", "value"), EVENT_ID, prevent_initial_call=True
    )
    @needs(Role.VIEWER)
    def show_factor(ready: list[Any] | None, outcome: str, factor: str | None, event_id: str) -> Any:
        if not ready or not (found := diagnosis(event_id, outcome)):
            return no_update
        theme = theme_of(ready[1])
        if factor is None or factor not in found.fit.event.factors:
            return drawn(said("This event has no factors.", theme))
        return drawn(residuals.by_factor(found.fit, factor, theme) if len(found.fit.trials) else _no_trials(theme))

    @app.callback(
        Output("model-prediction", "children"),
        Input({"type": "model-setting", "factor": ALL}, "value"),
        READY,
        OUTCOME,
        EVENT_ID,
        prevent_initial_call=True,
    )
    @needs(Role.VIEWER)
    def show_prediction(_values: list[Any], ready: list[Any] | None, outcome: str, event_id: str) -> Children:
        if not ready or not (found := diagnosis(event_id, outcome)):
            return no_update
        given = {control["id"]["factor"]: control.get("value") for control in ctx.inputs_list[0]}
        return _prediction(found, {name: value for name, value in given.items() if value not in (None, "")})


def _setting(name: str, factor: Factor) -> Children:
    identity = {"type": "model-setting", "factor": name}
    if factor.range is None:
        return field(name, dcc.Dropdown(list(factor.levels), id=identity, placeholder=UNSET))
    span = " to ".join(number(end, 6) for end in factor.range)
    return field(name, dcc.Input(id=identity, value="", debounce=0.4, placeholder=UNSET), span)


def _prediction(found: Diagnosis, given: dict[str, str]) -> Children:
    chosen = {name: _understood(found.fit.event, name, text) for name, text in given.items()}
    if faulty := [name for name, setting in chosen.items() if setting is None]:
        return notice(f"“{given[faulty[0]]}” is not a setting of {faulty[0]}. Give a number such as 12.5.", "error")
    prediction = predict(found.fit, found.posterior, {name: v for name, v in chosen.items() if v is not None})
    answer, *details = prediction_sentences(found, prediction)
    return [
        html.Div([html.Strong(answer), *map(html.Span, details)], className="tile prediction"),
        *(notice(f"Partly extrapolated: {gap}.", "warning") for gap in prediction.gaps),
    ]


def _understood(event: Event, name: str, text: str) -> str | float | None:
    if name not in event.factors:
        return None
    if event.factors[name].levels:
        return event.factors[name].level(text)
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        return None
    return value if abs(value) < 1e30 else None


def _charts(found: Diagnosis, theme: Theme) -> list[Chart]:
    fit, tested = found.fit, len(found.fit.trials) > 0
    return [
        effects_chart(found, theme) if found.effects else said("This model is the same in all conditions.", theme),
        learned_chart(found, theme),
        residuals.predicted_against_observed(fit, theme) if tested else _no_trials(theme),
        record.foresight_chart(found, theme) if found.forecasts else said("No trial has a day yet.", theme),
        residuals.by_day(fit, theme) if tested else _no_trials(theme),
    ]


def _no_trials(theme: Theme) -> Chart:
    return said("No trials yet.", theme)


def _lists(found: Diagnosis) -> Children:
    outliers = record.outliers_table(found)
    gaps: Children = [notice(gap, "warning") for gap in record.gaps(found)]
    return [
        card(
            "Outliers",
            html.P(record.outliers_sentence(found)),
            table(outliers) if outliers.rows else None,
            style="stack outliers",
        ),
        card("Confounded or untested conditions", *(gaps or [html.P("None found.")]), style="stack"),
        html.P(RANDOMISED, className="muted") if found.fit.randomised else None,
    ]
