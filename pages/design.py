"""Design the rest of the test: the run list for tomorrow, beside the standing plan."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from dynamo_core.decision.planning import Design
from dynamo_core.errors import DynamoError
from dynamo_core.event import CONTINUE, remaining_plans
from dynamo_core.figures.chart import Table, Theme
from dynamo_core.figures.formats import cell, counted
from dynamo_core.figures.plans import design_chart, design_summary, plans_table
from dynamo_core.intake import trials_csv
from dynamo_core.roles import Role, needs, visitor
from dynamo_core.service.jobs import Job
from dynamo_core.service.ledger import Snapshot
from dynamo_core.service.plans import adopt, run_list
from dynamo_core.service.studies import designed
from dynamo_core.service.workspace import Workspace

from .widgets.basics import (
    BLANK,
    Children,
    button,
    card,
    chart_card,
    chart_outputs,
    clicked,
    csv_download,
    drawn,
    field,
    notice,
    progress,
    resting,
    table,
    ticker,
    ticks,
)
from .widgets.revising import REASON, reason_field
from .widgets.shell import EVENT_ID, REVISION, THEME, Visit, event_link, theme_of
from .widgets.verdict import banner

PATH, TITLE, ROLE = "design", "Design", Role.VIEWER
Request = dict[str, int]


def layout(visit: Visit) -> Children:
    days, trials = _usual_limits(visit.snapshot)
    limits = [
        field("Further days, at most", dcc.Input(id="design-days", type="number", min=1, step=1, value=days)),
        field("Trials a day, at most", dcc.Input(id="design-trials", type="number", min=1, step=1, value=trials)),
        button("Design the test", "design-go", "primary"),
    ]
    settings = (
        ", and their settings," if any(factor.controllable for factor in visit.snapshot.event.factors.values()) else ""
    )
    intro = f"Dynamo picks how many trials to run each day{settings} so that the test is worth most after its costs."
    actions = [
        button("Adopt this plan", "design-adopt", "for-director"),
        button("Add it as an alternative", "design-beside", "for-director"),
        button("Download it", "design-whole"),
    ]
    results = [
        html.Div(
            [
                card(
                    "Beside the standing plans",
                    html.Div(id="design-worth"),
                    reason_field("Reason for adopting it"),
                    html.Div(actions, className="row"),
                    style="stack",
                ),
                chart_card("design-days-chart", "The designed plan", "You stop early if the advice says so", "medium"),
            ],
            className="stack",
        ),
        card("Next day's run list", html.Div(id="design-runs"), style="stack", aside=button("Download", "design-next")),
    ]
    return html.Div(
        [
            card("Design the test", html.P(intro, className="muted"), html.Div(limits, className="row"), style="stack"),
            html.Div(id="design-receipt"),
            html.Div(id="design-verdict", className="stack"),
            html.Div(results, id="design-results", className="halves", hidden=True),
            dcc.Store(id="design-request"),
            dcc.Download(id="design-download"),
            ticker("design"),
        ],
        className="stack",
    )


def register(app: Dash, workspace: Workspace) -> None:
    ledger = workspace.ledger

    def job_of(event_id: str, request: Request) -> tuple[Snapshot, Job[Design]]:
        then = ledger.snapshot(event_id, request["revision"])
        return then, designed(workspace, workspace.situation(then), request["days"], request["trials"])

    @app.callback(
        Output("design-request", "data"),
        Output("design-receipt", "children"),
        Input("design-go", "n_clicks"),
        Input("design-adopt", "n_clicks"),
        Input("design-beside", "n_clicks"),
        State("design-days", "value"),
        State("design-trials", "value"),
        State("design-request", "data"),
        REASON,
        EVENT_ID,
        prevent_initial_call=True,
    )
    @needs(Role.VIEWER)
    def act(
        _go: int,
        _adopt: int,
        _beside: int,
        days: int | None,
        trials: int | None,
        request: Request | None,
        why: str,
        event_id: str,
    ) -> tuple[Any, Children]:
        if clicked("design-go"):
            if not days or not trials:
                return no_update, notice("Give both limits, as whole numbers.", "error")
            return {"days": int(days), "trials": int(trials), "revision": ledger.revision(event_id)}, None
        beside = bool(clicked("design-beside"))
        if not (request and (beside or clicked("design-adopt"))):
            return no_update, no_update
        visitor().require(Role.DIRECTOR)
        then, job = job_of(event_id, request)
        try:
            adopt(ledger, then, design := job.wait(), visitor().name, why, beside=beside)
        except DynamoError as error:
            return no_update, notice(str(error), "error")
        link = dcc.Link("See the plans", href=event_link(event_id, "plan"))
        done = f"Added as “{design.name}”. " if beside else f"Adopted: “{design.name}” is now the event's one plan. "
        return None, notice([done, link], "success")

    @app.callback(
        Output("design-verdict", "children"),
        resting("design"),
        Output("design-results", "hidden"),
        Output("design-worth", "children"),
        Output("design-runs", "children"),
        Output("design-adopt", "className"),
        *chart_outputs("design-days-chart"),
        Input("design-request", "data"),
        ticks("design"),
        REVISION,
        THEME,
        EVENT_ID,
    )
    @needs(Role.VIEWER)
    def show(
        request: Request | None, _ticks: int, _revision: object, look: dict[str, Any] | None, event_id: str
    ) -> list[Any]:
        nothing = [True, None, None, no_update, *drawn(BLANK)]
        if not request:
            return [None, True, *nothing]
        then, job = job_of(event_id, request)
        if (design := job.result) is None:
            return [progress(job.step) if job.running else notice(job.error, "error"), not job.running, *nothing]
        theme, stale = theme_of(look), ledger.revision(event_id) != then.revision
        best = design.assessment.recommendation == CONTINUE and design.assessment.best_plan == design.name
        return [
            [
                notice("The event has changed since this design. Design it again.", "warning") if stale else None,
                _verdict(then, design, theme),
            ],
            True,
            False,
            table(plans_table(then.event, design.assessment)),
            _runs(design),
            "button for-director" + " primary" * best,
            *drawn(design_chart(then.event, design.plan, theme)),
        ]

    @app.callback(
        Output("design-download", "data"),
        Input("design-next", "n_clicks"),
        Input("design-whole", "n_clicks"),
        State("design-request", "data"),
        EVENT_ID,
        prevent_initial_call=True,
    )
    @needs(Role.VIEWER)
    def download(_next: int, _whole: int, request: Request | None, event_id: str) -> Any:
        if not request or not (source := clicked("design-next") or clicked("design-whole")):
            return no_update
        then, job = job_of(event_id, request)
        if source == "design-next":
            return csv_download(f"{event_id}-run-list.csv", run_list(then, job.wait().next_day))
        return csv_download(f"{event_id}-designed-plan.csv", trials_csv(then.event, job.wait().plan))


def _verdict(then: Snapshot, design: Design, theme: Theme) -> Children:
    headline, reason = design_summary(then.event, design)
    footer = [html.Span("Judged on futures that had no say in choosing it. The run list is in random order.")]
    colour = theme.going if design.assessment.recommendation == CONTINUE else theme.muted
    return banner("Designed plan", headline, html.P(reason, className="reason"), footer, colour)


def _runs(design: Design) -> Children:
    day = design.next_day
    if not (settings := list(day)[1:]):
        return html.P(f"{counted(len(day), 'trial')}, with no settings to choose.")
    runs = [[str(run), *map(cell, row[1:])] for run, row in enumerate(day.itertuples(index=False), start=1)]
    return table(Table(["Run", *settings], runs))


def _usual_limits(now: Snapshot) -> tuple[int, int]:
    """Those of the first standing plan that has days left, within reason."""
    days = next((days for days in remaining_plans(now.event, now.trials, now.closed).values() if days), [])[:12]
    largest = 5 if now.event.trial_by_trial else max((len(day.settings) for day in days), default=12)
    return len(days) or 8, now.event.limits.trials_per_day or largest
