"""The verdict explained: its key figures, the stopping rule, and where the doubt lies."""

from typing import Any

from dash import Dash, Output, html

from dynamo_core.decision.prospect import Prospect
from dynamo_core.event import Event
from dynamo_core.event.stages import repaired_stages, stages_of
from dynamo_core.figures import words
from dynamo_core.figures.explanation import doubt, facts
from dynamo_core.figures.misses import misses_chart
from dynamo_core.figures.stopping import stopping_rule
from dynamo_core.roles import Role, needs
from dynamo_core.service.workspace import Workspace

from .widgets.basics import (
    BLANK,
    Children,
    chart_card,
    chart_outputs,
    drawn,
    fact_tiles,
    progress,
    resting,
    said,
    ticker,
    ticks,
)
from .widgets.shell import EVENT_ID, PULSE, THEME, Visit, theme_of
from .widgets.verdict import verdict, waiting

PATH, TITLE, ROLE = "why", "Why", Role.VIEWER


def layout(visit: Visit) -> Children:
    return html.Div(
        [
            html.Div(id="why-verdict", className="stack"),
            chart_card("stopping", "When to stop", _stopping_hint(visit.snapshot.event)),
            chart_card("doubt", "Where the doubt lies"),
            _misses_card(visit.snapshot.event),
            ticker("why"),
        ],
        className="why" if len(visit.snapshot.event.requirements) > 1 else "why one-case",
    )


def _stopping_hint(event: Event) -> str:
    if repaired_stages(event):
        return "The usual advice at each worth: it also turns on which stages fail"
    return "Go on while the path stays in the “Continue” band"


def _misses_card(event: Event) -> Children:
    rows = sum(map(len, stages_of(event).values()))
    card = chart_card("misses", "Where the misses come from", "Stages in the order of a trial, with 80% intervals")
    return html.Div(card, className="by-stage", style={"height": f"{6.5 + 2.3 * rows}rem"}, hidden=not rows)


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("why-verdict", "children"),
        resting("why"),
        *chart_outputs("stopping", "doubt", "misses"),
        ticks("why"),
        PULSE,
        THEME,
        EVENT_ID,
    )
    @needs(Role.VIEWER)
    def explain(_ticks: int, _pulse: object, look: dict[str, Any] | None, event_id: str) -> list[Any]:
        briefing, theme = workspace.briefing(event_id, patience=0.15), theme_of(look)
        now, assessment = briefing.snapshot, briefing.assessment
        footer: list[Children] = [html.Strong(words.as_of(now.trials))]
        if assessment is None:
            return [waiting(briefing.step, briefing.error, theme, *footer), True, *drawn(BLANK, BLANK, BLANK)]
        picture, running = said("With no planned day to run, there is no stopping rule.", theme), False
        if assessment.best_plan is not None:
            job = workspace.simulation(workspace.situation(now)).glance(0.15)
            picture, running = said(job.error or "", theme), job.running
            if job.result and briefing.evenings:
                prospect = Prospect.of(now.event, job.result.outlooks[assessment.best_plan])
                picture = stopping_rule(now.event, briefing.evenings, prospect, theme)
            footer += [progress(job.step)] if running else []
        heading = [verdict(now.event, assessment, theme, *footer), fact_tiles(facts(now.event, assessment))]
        misses = misses_chart(now.event, assessment, theme) if assessment.misses else BLANK
        return [heading, not running, *drawn(picture, doubt(assessment, theme), misses)]
