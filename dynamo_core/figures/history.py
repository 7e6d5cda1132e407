"""OE and the utilities day by day, each as it was known that evening."""

import math
from collections.abc import Sequence
from datetime import date
from typing import Any

from dynamo_core.decision import Evening
from dynamo_core.event import CONTINUE, Event

from .chart import Chart, Table, Theme, padded, plain, shortened, translucent
from .formats import capitalised, money, number, percent
from .words import reading, required_oe, required_text, stated_reading

MOST_TICKS = 12


def oe_history(event: Event, evenings: Sequence[Evening], theme: Theme) -> Chart:
    """In MTBF or CEP, where the requirement is stated so."""
    case, found = stated_reading(event), [reading(event, evening.assessment) for evening in evenings]
    if case and case.threshold and (readings := [r for r in found if r and math.isfinite(r.high)]) == found:
        spreads = [(r.median, r.low, r.high) for r in readings]
        cells = [[number(r.median), r.interval] for r in readings]
        label, middle, required, stated = readings[0].label, "Median", case.threshold, number(case.threshold, 6)
        axis = theme.axis(label, type="log", minorloglabels="complete", dtick="D2")
    else:
        spreads = [(e.assessment.oe.mean, e.assessment.oe.low, e.assessment.oe.high) for e in evenings]
        cells = [[percent(mean, 1), f"{percent(low)} to {percent(high)}"] for mean, low, high in spreads]
        label, middle, required, stated = "OE", "Mean", required_oe(event), required_text(event)
        axis = theme.axis(tickformat=".3~%", nticks=6)
    x, texts = list(range(len(evenings))), [f"{value} ({interval})" for value, interval in cells]
    rows = [[evening_label(e), f"{e.assessment.trials:,}", *row] for e, row in zip(evenings, cells, strict=True)]
    ends, edges = (x, spreads) if len(x) > 1 else ([-0.1, 0.1], spreads * 2)
    band = {
        "x": ends + ends[::-1],
        "y": [high for _, _, high in edges] + [low for _, low, _ in edges[::-1]],
        "mode": "none",
        "fill": "toself",
        "fillcolor": translucent(theme.good, 0.16),
        "hoverinfo": "skip",
        "name": "80% interval",
    }
    line = _series(middle, x, [value for value, _, _ in spreads], texts, theme.good, theme)
    level = {
        "x": [-1, len(x)],
        "y": [required] * 2,
        "mode": "lines",
        "hoverinfo": "skip",
        "name": f"Required {stated}",
        "line": {"color": theme.ink, "width": 1, "dash": "dash"},
    }
    figure = {"data": [line, band, level], "layout": _layout(evenings, theme, axis)}
    return Chart(figure, Table(["Evening", "Trials", label, "80% interval"], rows))


def utility_history(event: Event, evenings: Sequence[Evening], theme: Theme) -> Chart:
    series: dict[str, list[float | None]] = {
        CONTINUE: [max((plan.sequential.value for plan in e.assessment.plans.values()), default=None) for e in evenings]
    }
    series |= {name: [evening.assessment.decisions[name] for evening in evenings] for name in event.decisions}
    series = {name: values for name, values in series.items() if any(value is not None for value in values)}
    texts = {name: ["" if v is None else money(v, event.currency) for v in values] for name, values in series.items()}

    x, traces = list(range(len(evenings))), []
    for (name, values), symbol in zip(series.items(), ["circle", "square", "diamond", "x"] * 4, strict=False):
        traces.append(_series(capitalised(name), x, values, texts[name], theme.colour_of(event, name), theme, symbol))
    rows = [
        [evening_label(evening), *(text[index] for text in texts.values()), evening.assessment.recommendation]
        for index, evening in enumerate(evenings)
    ]
    layout = _layout(
        evenings,
        theme,
        theme.money_axis(event, range=padded([v for values in series.values() for v in values if v is not None])),
    )
    return Chart({"data": traces, "layout": layout}, Table(["Evening", *map(capitalised, series), "Best choice"], rows))


def evening_label(evening: Evening) -> str:
    if evening.day is None:
        return "Start"
    return f"{evening.day.day} {evening.day:%b}" if isinstance(evening.day, date) else f"Day {evening.day}"


def _series(
    name: str,
    x: list[int],
    y: Sequence[float | None],
    texts: list[str],
    colour: str,
    theme: Theme,
    symbol: str = "circle",
) -> dict[str, Any]:
    return {
        "x": x,
        "y": y,
        "name": shortened(name, 24),
        "mode": "lines+markers",
        "text": [plain(text) for text in texts],
        "hovertemplate": "%{text}",
        "line": {"color": colour, "width": theme.px(2)},
        "marker": {"size": theme.px(7), "symbol": symbol},
    }


def _layout(evenings: Sequence[Evening], theme: Theme, y_axis: dict[str, Any]) -> dict[str, Any]:
    ticks = list(range(len(evenings)))[:: -(len(evenings) // MOST_TICKS + 1)]
    x_axis = theme.axis(
        tickvals=ticks,
        ticktext=[evening_label(evenings[tick]) for tick in ticks],
        range=[-0.3, max(len(evenings) - 1, 1) + 0.3],
        showgrid=False,
    )
    return theme.layout(xaxis=x_axis, yaxis=y_axis, showlegend=True, hovermode="x unified")
