"""Rehearse the event: how following the advice would go, beside the usual ways of deciding when to stop."""

from typing import Any

from dash import Dash, Input, Output, dcc, html

from dynamo_core.event import remaining_plans
from dynamo_core.figures.formats import counted
from dynamo_core.figures.rehearsal import OWN, accept_curve, lengths, losses, rehearsal_facts, rules_table, summary
from dynamo_core.roles import Role, needs
from dynamo_core.service.studies import rehearsed
from dynamo_core.service.workspace import Workspace

from .widgets.basics import (
    BLANK,
    Children,
    card,
    chart_card,
    chart_outputs,
    drawn,
    empty_state,
    fact_tiles,
    notice,
    progress,
    resting,
    table,
    ticker,
    ticks,
)
from .widgets.shell import EVENT_ID, REVISION, THEME, Visit, event_link, theme_of
from .widgets.verdict import banner

PATH, TITLE, ROLE = "rehearse", "Rehearse", Role.VIEWER
CHARTS = ("losses", "accept-curve", "lengths")


def layout(visit: Visit) -> Children:
    event = visit.snapshot.event
    if not (event.plans or event.trial_by_trial):
        return _nothing("This event has no plan.", visit.snapshot.address)
    starts = [{"value": "start", "label": "From the start"}, {"value": "today", "label": "From today"}]
    plans = list(event.plans)
    choices = [
        html.H1("Rehearsal"),
        dcc.RadioItems(starts, "start", id="rehearse-from", inline=True),
        html.Div(
            dcc.RadioItems(plans, next(iter(plans), None), id="rehearse-plan", inline=True), hidden=len(plans) < 2
        ),
    ]
    results = [
        chart_card("losses", "Expected loss of each rule", style="medium"),
        chart_card("accept-curve", "The decision against the truth", style="medium"),
        card("The rules, on the same futures", html.Div(id="rehearse-rules"), style="stack across"),
        chart_card("lengths", "How long the test runs, and what it costs", style="medium across"),
    ]
    return html.Div(
        [
            html.Div(choices, className="row choices"),
            html.Div(id="rehearse-verdict", className="stack"),
            html.Div(results, id="rehearse-results", className="halves", hidden=True),
            ticker("rehearse"),
        ],
        className="stack",
    )


def _nothing(why: str, event_id: str) -> Children:
    return empty_state("Nothing to rehearse", why, dcc.Link("Design a plan", href=event_link(event_id, "design")))


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("rehearse-verdict", "children"),
        resting("rehearse"),
        Output("rehearse-results", "hidden"),
        Output("rehearse-rules", "children"),
        *chart_outputs(*CHARTS),
        Input("rehearse-from", "value"),
        Input("rehearse-plan", "value"),
        ticks("rehearse"),
        REVISION,
        THEME,
        EVENT_ID,
    )
    @needs(Role.VIEWER)
    def show(
        start: str, plan: str | None, _ticks: int, _revision: object, look: dict[str, Any] | None, event_id: str
    ) -> list[Any]:
        situation, theme = workspace.situation(workspace.ledger.snapshot(event_id)), theme_of(look)
        situation = situation.untested() if start == "start" else situation
        if not any(remaining_plans(situation.event, situation.trials, situation.closed).values()):
            return [_nothing("No planned day is left.", event_id), True, True, None, *drawn(BLANK, BLANK, BLANK)]
        job = rehearsed(workspace, situation, plan).glance(0.15)
        if (rehearsal := job.result) is None:
            waiting = progress(job.step) if job.running else notice(job.error, "error")
            return [waiting, not job.running, True, None, *drawn(BLANK, BLANK, BLANK)]
        event = situation.event
        headline, reason = summary(event, rehearsal)
        known = f"the prior and {counted(rehearsal.trials, 'trial')}" if rehearsal.trials else "the prior alone"
        method = f"{rehearsal.futures:,} simulated events, with" if rehearsal.futures else "Computed exactly, for"
        footer = [html.Span(f"{method} systems drawn from {known}")]
        return [
            [
                banner("Stopping when advised", headline, html.P(reason, className="reason"), footer, theme.going),
                fact_tiles(rehearsal_facts(event, rehearsal)),
            ],
            True,
            False,
            table(rules_table(event, rehearsal)),
            *drawn(
                losses(event, rehearsal, theme),
                accept_curve(event, rehearsal, theme),
                lengths(event, rehearsal.rules[OWN], theme),
            ),
        ]
