"""The plans: what each is worth, how far it has been run, and revising it in mid-test."""

from typing import Any
from urllib.parse import urlencode

from dash import ALL, Dash, Input, Output, State, dcc, html, no_update

from dynamo_core.decision import Assessment
from dynamo_core.errors import DynamoError
from dynamo_core.event import Event, day_label, days_of
from dynamo_core.event.progress import DayProgress, plan_progress
from dynamo_core.figures.formats import counted, listed
from dynamo_core.figures.plans import plans_table, progress_chart
from dynamo_core.figures.trials import status_counts
from dynamo_core.intake import Answers, IntakeError
from dynamo_core.roles import Role, needs, visitor
from dynamo_core.service import plans
from dynamo_core.service.ledger import Snapshot
from dynamo_core.service.workspace import Workspace

from .widgets.basics import (
    Children,
    button,
    card,
    chart_card,
    chart_outputs,
    clicked,
    download_link,
    drawn,
    field,
    notice,
    progress,
    said,
    table,
)
from .widgets.files import ask, drop_zone, gather_answers, problems_table
from .widgets.revising import effect_card, hide_effect_on_edit, show_effect
from .widgets.shell import EVENT_ID, PULSE, THEME, Visit, event_link, theme_of

PATH, TITLE, ROLE = "plan", "Plans", Role.VIEWER


def layout(visit: Visit) -> Children:
    overview = [
        card("What each plan is worth", html.Div(id="plans-worth"), style="stack"),
        html.Div(
            [dcc.RadioItems(id="plan-shown", inline=True), html.Div(id="plan-tools", className="row")],
            className="card-head",
        ),
        html.Div(id="plan-actions", className="stack"),
        chart_card("plan-progress", "Planned against completed trials", style="medium"),
    ]
    stores = [dcc.Store(id="plan-revision"), dcc.Store(id="plan-changed")]
    adder = [_adder(visit.snapshot.event)] if visit.role >= Role.DIRECTOR else []
    side = [*adder, effect_card()]
    return html.Div(
        [html.Div([*overview, *stores], className="stack"), html.Div(side, className="stack")], className="split"
    )


def _adder(event: Event) -> Children:
    factors = [name for name, factor in event.factors.items() if factor.controllable]
    columns = f"its day and {listed(factors)}. A factor left out varies as in operation" if factors else "its day"
    return card(
        "Add or revise a plan",
        html.P(f"One row a planned trial, with {columns}.", className="muted"),
        drop_zone("plan", "Drop a plan here", "or click to choose. CSV or xlsx."),
        html.Div(
            [
                field("Name", dcc.Input(id="plan-name", value=""), "An existing name revises that plan."),
                button("Show the effect", "plan-try", "primary"),
            ],
            id="plan-ready",
            className="row",
            hidden=True,
        ),
        html.Div(id="plan-check", className="stack"),
        style="stack",
    )


def register(app: Dash, workspace: Workspace) -> None:
    ledger = workspace.ledger
    gather_answers(app, "plan")
    hide_effect_on_edit(app, Input("plan-files", "data"), Input("plan-name", "value"))

    @app.callback(
        Output("plans-worth", "children"),
        Output("plan-shown", "options"),
        Output("plan-shown", "value"),
        Output("plan-tools", "children"),
        Output("plan-actions", "children"),
        Output("plan-revision", "data"),
        *chart_outputs("plan-progress"),
        Input("plan-shown", "value"),
        Input("plan-changed", "data"),
        PULSE,
        THEME,
        EVENT_ID,
    )
    @needs(Role.VIEWER)
    def show(
        name: str | None, _changed: object, _pulse: object, look: dict[str, Any] | None, event_id: str
    ) -> list[Any]:
        briefing = workspace.briefing(event_id, patience=0.15)
        now, names = briefing.snapshot, list(briefing.snapshot.event.plan_rows)
        worth = _worth(now, briefing.assessment, briefing.step, briefing.error)
        if not names:
            none = said("There is no plan of days to follow.", theme_of(look))
            return [worth, [], None, None, _closing(now), now.revision, *drawn(none)]
        name = name if name in names else names[0]
        days = plan_progress(now.event, now.event.plan_rows[name], now.trials, now.closed)
        tools = [
            download_link("Download", f"/download/{event_id}/plan?{urlencode({'name': name})}", "button"),
            _act(now, "Remove this plan", "remove"),
        ]
        return [
            worth,
            names,
            name,
            tools,
            [*_uncounted(now), *_carrying(now, days), *_closing(now)],
            now.revision,
            *drawn(progress_chart(days, theme_of(look))),
        ]

    @app.callback(
        Output("plan-changed", "data"),
        Input({"type": "plan-act", "act": ALL}, "n_clicks"),
        State("plan-shown", "value"),
        State("plan-revision", "data"),
        EVENT_ID,
        prevent_initial_call=True,
    )
    @needs(Role.ANALYST)
    def act(_clicks: object, name: str, revision: int, event_id: str) -> Any:
        if not (source := clicked("plan-act")):
            return no_update
        seen, author = ledger.snapshot(event_id, revision), visitor().name
        visitor().require(_role_for(source["act"]))
        match source["act"]:
            case "remove" | "carry-next" | "carry-extra" as how:
                show_effect(ledger, seen, how, name=name)
            case "close":
                ledger.close_day(event_id, days_of(seen.trials)[-1], author)
            case reopen:
                ledger.reopen_day(
                    event_id, next(day for day in seen.closed_by_hand if f"reopen {day}" == reopen), author
                )
        return ledger.revision(event_id)

    @app.callback(
        Output("plan-check", "children"),
        Output("plan-ready", "hidden"),
        Output("plan-name", "value"),
        Input("plan-files", "data"),
        Input("plan-try", "n_clicks"),
        State("plan-answers", "data"),
        State("plan-name", "value"),
        EVENT_ID,
        prevent_initial_call=True,
    )
    @needs(Role.DIRECTOR)
    def check(
        files: list[dict[str, str]] | None, _clicks: int, answers: Answers, name: str, event_id: str
    ) -> list[Any]:
        if not files:
            return [None, True, no_update]
        now, file_name = ledger.snapshot(event_id), files[0]["name"]
        if not clicked("plan-try"):
            return [html.P(f"File: {file_name}", className="muted"), False, plans.name_for(now, file_name)]
        try:
            show_effect(ledger, now, "upload", name=name or "", token=files[0]["token"], answers=answers)
        except IntakeError as error:
            problems = [notice("Nothing was saved.", "error"), problems_table(error.problems)] if error.problems else []
            return [[*ask("plan", error.questions, answers), *problems], False, no_update]
        except DynamoError as error:
            return [notice(str(error), "error"), False, no_update]
        return [html.P(f"File: {file_name}", className="muted"), False, no_update]


def _worth(now: Snapshot, assessment: Assessment | None, step: str | None, error: str | None) -> Children:
    if assessment is None:
        return notice(error, "error") if error else progress(step or "Starting")
    if not assessment.plans:
        return html.P("No planned day is left, so further testing is not priced. Add a plan to price it.")
    return table(plans_table(now.event, assessment))


def _role_for(act: str) -> Role:
    """Closing a day is part of uploading it. The rest revise the definition."""
    return Role.ANALYST if act.startswith(("close", "reopen")) else Role.DIRECTOR


def _act(now: Snapshot, label: str, act: str, style: str = "") -> Children:
    if Visit(now).role < _role_for(act):
        return None  # even drawing one calls `act`
    return button(label, {"type": "plan-act", "act": act}, style)


def _uncounted(now: Snapshot) -> list[Children]:
    if now.excluded.empty:
        return []
    text = (
        f"Trials so far: {status_counts(now.all_trials)}. Only valid ones complete a plan; the rest show as not run. "
    )
    return [notice([text, dcc.Link("See the trials", href=event_link(now.address, "trials"))])]


def _carrying(now: Snapshot, days: list[DayProgress]) -> list[Children]:
    actions = []
    if short := [day for day in days if len(day.missed)]:
        missed = counted(sum(len(day.missed) for day in short), "planned trial")
        when = listed([day_label(day.day) for day in short])
        text = f"Not run: {missed} of {when}. The advice assumes that they are dropped."
        to_next = _act(now, "Carry over to the next day", "carry-next", "primary") if not days[-1].over else None
        actions.append(
            notice([html.Span(text), to_next, _act(now, "Carry over to an extra day", "carry-extra")], "warning row")
        )
    return actions


def _closing(now: Snapshot) -> list[Children]:
    """A day that any plan holds open can be closed, and any closed day reopened."""
    actions = []
    for name, plan in now.event.plan_rows.items():
        if begun := next(
            (d for d in plan_progress(now.event, plan, now.trials, now.closed) if d.run and not d.over), None
        ):
            whose = f" of “{name}”" if len(now.event.plans) > 1 else ""
            text = (
                f"{begun.run} of the {begun.planned} trials of {day_label(begun.day)}{whose} are in. "
                "The rest count as the next day, with the day's own cost already spent."
            )
            actions.append(notice([html.Span(text), _act(now, f"Close {day_label(begun.day)}", "close")], "info row"))
            break
    if now.closed_by_hand:
        buttons = [_act(now, f"Reopen {day_label(day)}", f"reopen {day}") for day in sorted(now.closed_by_hand)]
        actions.append(notice([html.Span("Closed by hand:"), *buttons], "info row"))
    return actions
