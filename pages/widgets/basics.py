"""Small building blocks. They take users' text only as children, which React never reads as markup."""

import json
from collections.abc import Sequence
from typing import Any, TypeAlias

from dash import ClientsideFunction, Dash, Input, Output, ctx, dcc, html

from dynamo_core.figures.chart import HIDDEN_AXIS, Chart, Table, Theme, plain
from dynamo_core.figures.explanation import Fact

Children: TypeAlias = Any

MOST_ROWS = 500
# Plotly's own toolbar offers to send a chart to its cloud.
GRAPH_CONFIG: Any = {"displayModeBar": False, "showSendToCloud": False, "displaylogo": False, "doubleClick": False}
BLANK = Chart({"data": [], "layout": Theme().layout(xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)}, Table((), ()))


def attributes(**named: object) -> dict[str, Any]:
    """`aria_label="…"` as the `aria-label` that Dash wants."""
    return {name.replace("_", "-"): value for name, value in named.items()}


def button(label: str, identity: Any, style: str = "", **settings: Any) -> html.Button:
    return html.Button(label, id=identity, className=f"button {style}", **settings)


def download_link(label: str, address: str, style: str = "") -> html.A:
    return html.A(label, href=address, download="", className=style)


def csv_download(name: str, text: str) -> dict[str, str]:
    """For a `dcc.Download`. Excel needs the byte-order mark."""
    return {"content": "\ufeff" + text, "filename": name}


def clicked(name: str) -> Any:
    """The id of the button of this name or `type`, if a click on it set off the callback. Drawing one does so too."""
    source = ctx.triggered_id
    matches = source == name or (isinstance(source, dict) and source.get("type") == name)
    return source if matches and ctx.triggered[0]["value"] else None


def card(title: Children, *body: Children, style: str = "", aside: Children = None) -> html.Section:
    saving = [_save_image()] if "chart" in style.split() else []
    heading = html.Div([html.H2(title), *saving, aside], className="card-head")
    return html.Section([heading, *body], className=f"card {style}")


def _save_image() -> html.Button:
    """`assets/images.js` does the work, so a repaint costs nothing more."""
    return html.Button(className="save-image", title="Save image", **attributes(aria_label="Save image"))


def chart_card(name: str, title: str, hint: str = "", style: str = "", first: Chart = BLANK) -> html.Section:
    """A chart with its table behind it. `chart_outputs` and `drawn` fill it."""
    rows = {} if first is BLANK else attributes(data_table=table_json(first.table))
    return card(
        [title, html.Small(hint) if hint else None],
        dcc.Graph(id=name, figure=first.figure, config=GRAPH_CONFIG, responsive=True, className="graph"),
        style=f"chart {name} {style}",
        aside=html.Details(
            [html.Summary("Table"), html.Div(id=f"{name}-table", className="behind", tabIndex=0, **rows)]
        ),
    )


def said(text: str, theme: Theme) -> Chart:
    """A sentence in place of a chart."""
    note = theme.note(0.5, 0.5, plain(text), 14, xref="paper", yref="paper")
    return Chart({"data": [], "layout": {**BLANK.figure["layout"], "annotations": [note]}}, BLANK.table)


def chart_outputs(*names: str) -> list[Output]:
    return [output for name in names for output in (Output(name, "figure"), Output(f"{name}-table", "data-table"))]


def drawn(*charts: Chart) -> list[Any]:
    return [part for chart in charts for part in (chart.figure, table_json(chart.table))]


def table_json(content: Table) -> str:
    """Tables behind charts travel as data, and `assets/tables.js` builds one when it is opened: a repaint with
    hundreds of cells as components takes longer than the charts."""
    return json.dumps([content.header, *content.rows[:MOST_ROWS]])


def table(content: Table) -> html.Div:
    more = len(content.rows) - MOST_ROWS
    note = html.P(f"… and {more:,} more rows.", className="muted") if more > 0 else None
    # React reuses elements by tag, and would keep a script's children. Nothing else is a <figure>.
    return html.Div([html.Figure(**attributes(data_table=table_json(content))), note], className="scroll", tabIndex=0)


def notice(text: Children, tone: str = "info") -> html.Div:
    return html.Div(text, className=f"notice {tone}", role="alert" if tone == "error" else "status")


def progress(step: str) -> html.Div:
    return html.Div([html.Span(className="spinner"), f"{step}…"], className="progress", role="status")


def empty_state(title: str, text: str, action: Children = None) -> html.Div:
    return html.Div([html.H2(title), html.P(text), action], className="empty")


def figure_tile(value: str, label: str, detail: str = "", tone: str = "") -> html.Div:
    return html.Div(
        [html.Span(label), html.Strong(value), html.Small(detail) if detail else None], className=f"tile {tone}"
    )


def fact_tiles(facts: Sequence[Fact]) -> html.Div:
    return html.Div([figure_tile(*fact) for fact in facts], className="tiles facts")


def field(label: str, control: Children, hint: str = "") -> html.Label:
    return html.Label([html.Span(label), control, html.Small(hint) if hint else None], className="field")


def ticker(name: str, milliseconds: int = 300) -> dcc.Interval:
    """Wakes a callback while it waits for a job. The callback takes `ticks` and answers `resting`."""
    return dcc.Interval(id=f"{name}-ticker", interval=milliseconds, disabled=True)


def ticks(name: str) -> Input:
    return Input(f"{name}-ticker", "n_intervals")


def resting(name: str) -> Output:
    return Output(f"{name}-ticker", "disabled")


def pace_tickers(app: Dash) -> None:
    """Each rests from a tick until its answer. Dash drops an answer that a later tick overtakes, as on a slow link."""
    inputs = [part for callback in app.callback_map.values() for part in callback["inputs"]]
    for name in sorted({part["id"] for part in inputs if part["property"] == "n_intervals"}):
        rest = Output(name, "disabled", allow_duplicate=True)
        app.clientside_callback(
            ClientsideFunction("dynamo", "yes"), rest, Input(name, "n_intervals"), prevent_initial_call=True
        )
