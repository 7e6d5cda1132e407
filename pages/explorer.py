"""Hit/miss decision charts with no event behind them, to see how the prior, the utility and the cost shape the rule."""

from typing import Any, get_args

from dash import Dash, Input, Output, ctx, dcc, html, no_update

from dynamo_core.decision.charts.presets import SLIDE_COSTS
from dynamo_core.event.definition import Utility
from dynamo_core.figures import chart_words
from dynamo_core.figures.chart import Theme
from dynamo_core.figures.formats import number
from dynamo_core.figures.known_utility import known_utility
from dynamo_core.figures.lattice import lattice_view, view_names
from dynamo_core.figures.standing import Lattice
from dynamo_core.roles import Role, needs
from dynamo_core.service.explorer import EXHIBITS, explored
from dynamo_core.service.workspace import Workspace

from .widgets.basics import Children, card, field, notice, progress, resting, ticker, ticks
from .widgets.panels import panel
from .widgets.shell import REVISION, THEME, theme_of

TITLE = "Chart explorer"
DEEPEST = 300
COSTS = (SLIDE_COSTS[0], 1e-5, *SLIDE_COSTS[1:])
VIEWS = view_names() | {"known": "Utility if the truth is known"}
LABELS = {
    "cost": "Cost of a trial",
    "horizon": "Most trials",
    "a": "Prior hits, a",
    "b": "Prior misses, b",
    "shape": "Shape",
    "construction": "Construction",
    "probability": "Required chance",
    "depth": "Trials shown",
    "if_meets": "Accept, if it meets",
    "if_fails": "Accept, if it fails",
    "confidence": "Confidence",
    "uses": "Uses",
}

PATH, TITLE, ROLE = "explorer", "Chart explorer", Role.VIEWER


def layout(_subject: str) -> Children:
    exhibits = [{"value": name, "label": exhibit.title} for name, exhibit in EXHIBITS.items()]
    marks: Any = {at: f"{cost:g}" for at, cost in enumerate(COSTS) if at % 2 == 0}
    slider = dcc.Slider(0, len(COSTS) - 1, 1, marks=marks, id="explore-costs", allow_direct_input=False)
    controls = card(
        "Start from",
        dcc.RadioItems(exhibits, "own", id="exhibit"),
        html.Div([html.Strong("Cost of a trial, in the slides' steps"), slider], className="indexed"),
        html.Div([field(label, _control(name)) for name, label in LABELS.items()], className="settings"),
        html.Small(
            "Rejecting is worth 0. Confidence is for compliance, and uses for mid-term. "
            "A grey setting differs between panels. The paper's axes add the prior."
        ),
        style="stack controls",
    )
    views = [{"value": name, "label": label} for name, label in VIEWS.items()]
    results = [
        html.Div([html.H1(TITLE), dcc.Checklist(views, [], id="explore-views", inline=True)], className="row choices"),
        html.Div(id="explore-status"),
        html.Div(id="explore-panels", className="panels"),
    ]
    return html.Div([controls, html.Div(results, className="stack"), ticker("explore")], className="explorer")


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("explore-views", "value"),
        Output("explore-costs", "value"),
        *(Output(f"explore-{name}", part) for part in ("value", "disabled") for name in LABELS),
        Input("exhibit", "value"),
        Input("explore-costs", "value"),
        Input("explore-cost", "value"),
    )
    @needs(Role.VIEWER)
    def fill(name: str, stop: int | None, cost: float | None) -> list[Any]:
        source, rest = ctx.triggered_id, [no_update] * (2 * len(LABELS) - 1)
        if source == "explore-costs" and stop is not None:
            return [no_update, no_update, COSTS[stop], *rest]
        if source == "explore-cost":
            return [no_update, _nearest(cost or 0), no_update, *rest]
        views, shared = list(EXHIBITS[name].views), EXHIBITS[name].shared
        return [views, _nearest(shared["cost"]), *map(shared.get, LABELS), *(key not in shared for key in LABELS)]

    @app.callback(
        Output("explore-status", "children"),
        Output("explore-panels", "children"),
        resting("explore"),
        Input("exhibit", "value"),
        Input("explore-views", "value"),
        ticks("explore"),
        REVISION,  # which also tells that a lost connection is back
        THEME,
        *(Input(f"explore-{name}", "value") for name in LABELS),
    )
    @needs(Role.VIEWER)
    def show(
        name: str, views: list[str], _ticks: int, _revision: object, look: dict[str, Any] | None, *values: Any
    ) -> list[Any]:
        exhibit, settings = EXHIBITS[name], dict(zip(LABELS, values, strict=True))
        if fault := _fault({key: value for key, value in settings.items() if key in exhibit.shared}):
            return [notice(fault, "error"), None, True]
        job = explored(workspace, exhibit.problems(settings)).glance(1)
        if job.result is None:
            return [progress(job.step) if job.running else notice(job.error, "error"), None, not job.running]
        return [_summary(job.result), _panels(job.result, views, theme_of(look), crop=name == "own"), True]


def _control(name: str) -> Children:
    if name in ("shape", "construction"):
        choices = list(get_args(Utility.model_fields[name].annotation))
        return dcc.Dropdown(choices, id=f"explore-{name}", clearable=False, searchable=False, placeholder="")
    return dcc.Input(id=f"explore-{name}", type="number", step="any", debounce=0.4)


def _nearest(cost: float) -> int:
    return min(range(len(COSTS)), key=lambda at: abs(COSTS[at] - cost))


def _fault(settings: dict[str, Any]) -> str | None:
    for name, value in settings.items():
        if value is None:
            return f"Give a value for “{LABELS[name]}”."
        if name in ("horizon", "depth", "uses") and not (isinstance(value, int) and value >= 1):
            return f"“{LABELS[name]}” must be a whole number from 1 up."
    return f"“{LABELS['depth']}” can be at most {DEEPEST}." if settings["depth"] > DEEPEST else None


def _summary(lattices: list[Lattice]) -> Children:
    first, fearing = lattices[0], [lattice.event.name for lattice in lattices if lattice.alethophobic]
    which = f" That holds for: {'; '.join(fearing)}." if len(lattices) > 1 else ""
    warning = notice(f"{chart_words.ALETHOPHOBIA}{which} “Cost of imprecision” shows where.", "warning")
    worth = f" The event is worth {number(first.chart.utility[0], 6)} at the start."
    lead = html.P(
        [html.Strong(f"{chart_words.headline(first)}. "), chart_words.outlook(first), worth], className="lead"
    )
    return html.Div([lead if len(lattices) == 1 else None, warning if fearing else None], className="stack")


def _panels(lattices: list[Lattice], views: list[str], theme: Theme, *, crop: bool) -> list[Children]:
    panels = [
        panel(lattice.event.name, VIEWS[view], lattice_view(lattice, view, theme, crop=crop))
        for lattice in lattices
        for view in views
        if view != "known"
    ]
    if "known" in views:
        panels.append(panel(VIEWS["known"], "", known_utility([lattice.event for lattice in lattices], theme)))
    return panels or [html.P("Tick a view above.", className="muted")]
