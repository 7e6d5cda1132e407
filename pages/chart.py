"""The event's decision chart: where it stands, what would end it, and a sheet to take to the range."""

from typing import Any

from dash import Dash, Input, Output, dcc, html

from dynamo_core.decision.charts import has_chart
from dynamo_core.event import Event
from dynamo_core.figures import chart_words, words
from dynamo_core.figures.chart import Chart, Theme
from dynamo_core.figures.formats import number
from dynamo_core.figures.frontier import frontier_view, frontier_views
from dynamo_core.figures.intervals import intervals
from dynamo_core.figures.lattice import lattice_view, view_names
from dynamo_core.figures.regions import Paper
from dynamo_core.figures.standing import Lattice, Standing
from dynamo_core.roles import Role, needs
from dynamo_core.service.charts import charted, costed, scored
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
    figure_tile,
    notice,
    progress,
    resting,
    said,
    table,
    ticker,
    ticks,
)
from .widgets.panels import sheet
from .widgets.shell import EVENT_ID, REVISION, THEME, Visit, event_link, theme_of
from .widgets.verdict import banner

PATH, TITLE, ROLE = "chart", "Chart", Role.VIEWER
TIMES = (0, 0.01, 0.03, 0.1, 0.25, 0.5, 1, 2, 4, 10, 30, 100)
AHEAD = (25, 50, 100, 200)

suits = has_chart


def layout(visit: Visit) -> Children:
    event = visit.snapshot.event
    views = _views(event)
    choices = [{"value": name, "label": label} for name, label in views.items()]
    picture = chart_card("chart", "", style="decision-chart")
    tools = html.Div(
        [dcc.RadioItems(choices, next(iter(views)), id="chart-view", inline=True), button("Print", "print", "print")],
        className="card-head",
    )
    side = [
        _controls(event),
        _utility_card(event),
        chart_card("intervals", "80% intervals", "Bayesian and classical"),
        html.Div(id="chart-scoring"),
    ]
    return html.Div(
        [
            html.Div(id="chart-verdict", **attributes(aria_live="polite")),
            html.Div([tools, picture, html.Small(id="chart-guide")], className="card picture"),
            html.Div(side, className="stack side"),
            html.Div(id="sheet", **attributes(aria_hidden="true")),
            ticker("chart"),
            ticker("scoring"),
        ],
        className="charted",
    )


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        *(Output(name, "children") for name in ("chart-verdict", "chart-guide", "chart-split", "sheet")),
        *chart_outputs("chart"),
        Output("print", "disabled"),
        resting("chart"),
        *(Input(f"chart-{name}", "value") for name in ("view", "cost", "ahead", "plan", "intrinsic")),
        THEME,
        ticks("chart"),
        REVISION,
        EVENT_ID,
    )
    @needs(Role.VIEWER)
    def show(view: str, stop: int, ahead: int, plan: str, switch: list[str], look: Any, *rest: Any) -> list[Any]:
        now, theme = workspace.ledger.snapshot(rest[-1]), theme_of(look)
        job = charted(workspace, workspace.situation(now), plan or None, ahead, TIMES[stop], intrinsic=bool(switch))
        if (standing := job.glance(1).result) is None:
            plans = [dcc.Link("See the plans", href=event_link(now.address, "plan"))]
            failed = banner("Decision chart", "No chart", html.P(job.error, className="reason"), plans, theme.muted)
            solving = banner(
                "Decision chart", "Solving…", progress("Working back from the last trial"), [], theme.muted
            )
            empty = BLANK if job.running else said("There is no chart to draw: see above.", theme)
            return [solving if job.running else failed, None, None, None, *drawn(empty), True, not job.running]
        supposing = _supposing(TIMES[stop], bool(switch))
        facts = [words.as_of(now.trials), chart_words.position(standing), chart_words.next_cost(standing)]
        facts = list(filter(None, [*facts, f"Plan “{standing.plan}”" if now.event.plans and standing.plan else ""]))
        return [
            _verdict(standing, supposing, facts, theme),
            chart_words.MEANINGS.get(view) or chart_words.how_to_read(standing),
            table(chart_words.split_table(standing)),
            _sheet(standing, view, supposing, facts),
            *drawn(_view(standing, view, theme)),
            False,
            True,
        ]

    @app.callback(*chart_outputs("intervals"), REVISION, THEME, Input("intervals", "id"), EVENT_ID)
    @needs(Role.VIEWER)
    def compare(_revision: object, look: dict[str, Any] | None, _id: str, event_id: str) -> list[Any]:
        now = workspace.ledger.snapshot(event_id)
        return drawn(intervals(now.event, now.trials, theme_of(look)))

    @app.callback(Output("chart-scoring", "children"), resting("scoring"), ticks("scoring"), REVISION, EVENT_ID)
    @needs(Role.VIEWER)
    def price_scoring(_ticks: int, _revision: object, event_id: str) -> tuple[Children, bool]:
        now = workspace.ledger.snapshot(event_id)
        job = scored(workspace, workspace.situation(now)).glance(1)
        if job.result is None:
            return progress("Comparing") if job.running else notice(job.error, "error"), not job.running
        tiles = [figure_tile(*fact) for loss in job.result for fact in chart_words.scoring_facts(now.event, loss)]
        return card("What hit/miss scoring throws away", *tiles, style="stack") if tiles else None, True


def _views(event: Event) -> dict[str, str]:
    (outcome,) = event.outcomes.values()
    return (
        view_names(event.step_name) if outcome.hit_miss else frontier_views(outcome.timed, str(outcome.reading_label))
    )


def _view(standing: Standing, view: str, theme: Theme) -> Chart:
    return (
        lattice_view(standing, view, theme) if isinstance(standing, Lattice) else frontier_view(standing, view, theme)
    )


def _controls(event: Event) -> Children:
    marks: Any = {at: f"×{times:g}" for at, times in enumerate(TIMES) if times in (0.1, 10, 100)}
    marks |= {0: "Free", TIMES.index(1): "As stated"}
    free = costed(event, 0).costs == event.costs
    slider = dcc.Slider(
        0,
        len(TIMES) - 1,
        1,
        value=TIMES.index(1),
        marks=marks,
        id="chart-cost",
        allow_direct_input=False,
        disabled=free,
    )
    plans = [{"value": "", "label": "The most valuable"}, *({"value": name, "label": name} for name in event.plans)]
    ahead = [html.Span("Trials ahead"), dcc.RadioItems(list(AHEAD), AHEAD[1], id="chart-ahead", inline=True)]
    return card(
        ["Cost of testing", html.Small("The event states none" if free else "Nothing is stored")],
        html.Div(slider, className="indexed"),
        html.Div(ahead, className="row", hidden=not any(outcome.hit_miss for outcome in event.outcomes.values())),
        html.Div([html.Span("Plan"), dcc.RadioItems(plans, "", id="chart-plan")], hidden=len(event.plans) < 2),
    )


def _utility_card(event: Event) -> Children:
    lines, removal = chart_words.intrinsic_lines(event)
    offer = [
        dcc.Checklist(
            [{"value": "on", "label": "Show the intrinsic utility's chart and advice"}], [], id="chart-intrinsic"
        ),
        html.Small(f"It never punishes learning. To adopt it, put this in the event file{removal}:"),
        html.Pre(lines),
    ]
    return card(
        "What each decision is worth",
        html.Div(id="chart-split"),
        html.Small("Intrinsic: its worth with the truth known, on average. Imprecision: what not knowing takes off."),
        html.Div(offer, className="offer", hidden=event.utility.construction == "intrinsic"),
    )


def _supposing(times: float, intrinsic: bool) -> str:
    cost = "free testing" if times == 0 else f"{number(times)} times the stated costs"
    changes = [cost] * (times != 1) + ["the intrinsic utility"] * intrinsic
    return f"What if, with {' and '.join(changes)}" if changes else ""


def _verdict(standing: Standing, supposing: str, facts: list[str], theme: Theme) -> Children:
    reasons = [html.P(chart_words.outlook(standing), className="reason")]
    if standing.alethophobic:
        where = "“Cost of imprecision” shows where." if isinstance(standing, Lattice) else "Crosses show where."
        reasons.append(html.P(f"{chart_words.ALETHOPHOBIA} {where}", className="caution"))
    colour, footer = (
        theme.colour_of(standing.event, standing.choice),
        [html.Strong(facts[0]), *map(html.Span, facts[1:])],
    )
    return banner(supposing or chart_words.lead_in(standing), chart_words.headline(standing), reasons, footer, colour)


def _sheet(standing: Standing, view: str, supposing: str, facts: list[str]) -> list[Children]:
    event = standing.event
    chart = _view(standing, "decision" if isinstance(standing, Lattice) else view, Paper())
    lead = f"{supposing + ': ' if supposing else ''}{chart_words.headline(standing)}. {chart_words.outlook(standing)}"
    notes = [
        ". ".join(facts) + ".",
        chart_words.how_to_read(standing),
        *[chart_words.ALETHOPHOBIA] * standing.alethophobic,
    ]
    return sheet(event.marking, f"{event.name}: decision chart", lead, chart, *notes)
