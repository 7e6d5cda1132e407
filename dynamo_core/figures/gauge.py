"""The OE gauge: a needle at the mean, a wedge for the 80% interval, and a mark at the required level."""

from typing import Any

import numpy as np

from dynamo_core.decision import Status
from dynamo_core.event import Event

from .chart import HIDDEN_AXIS, Chart, Table, Theme, translucent
from .formats import percent, stated_percent
from .words import cases_met, required_oe

RIM = 0.86


def gauge(event: Event, status: Status, theme: Theme, break_even: float | None = None) -> Chart:
    oe, required = status.oe, required_oe(event)
    colour = theme.good if oe.mean >= required else theme.bad
    traces = [
        _sector(0, required, RIM, 1, translucent(theme.bad, 0.22)),
        _sector(required, 1, RIM, 1, translucent(theme.good, 0.22)),
        _sector(oe.low, oe.high, 0, RIM, translucent(colour, 0.25)),
        _sector(oe.low, oe.high, RIM, 1, colour),
        _ray(required, RIM - 0.05, 1.07, theme.ink, theme.px(2)),
        _ray(oe.mean, 0, RIM - 0.02, theme.ink, theme.px(4)),
        {"x": [0], "y": [0], "mode": "markers", "marker": {"size": theme.px(14), "color": theme.ink}},
    ]
    interval = f"{percent(oe.low)} to {percent(oe.high)}"
    notes = [theme.note(*_at(tick, 0.73), f"{tick:.0%}", 11) for tick in (0, 0.25, 0.5, 0.75, 1)]
    notes += [
        _mark(required, f"Required<br>{stated_percent(required)}", theme),
        theme.note(0, -0.3, percent(oe.mean, _decimals(required)), font=theme.font(44, weight=700)),
        theme.note(0, -0.57, f"80% sure it is {interval}", 13),
        theme.note(0, -0.8, cases_met(status), font=theme.font(15, weight=600)),
    ]
    rows = [["Mean", percent(oe.mean, 1)], ["80% interval", f"{percent(oe.low, 1)} to {percent(oe.high, 1)}"]]
    rows += [["Required", stated_percent(required)]]
    if break_even is not None:
        traces.append(_ray(break_even, RIM - 0.05, 1.07, theme.muted, theme.px(2)))
        notes.append(theme.note(0, -1.02, f"The money breaks even at {percent(break_even)}", 12))
        rows.append(["Money breaks even", percent(break_even, 1)])
    layout = theme.layout(
        xaxis={**HIDDEN_AXIS, "range": [-1.09, 1.09]},
        yaxis={**HIDDEN_AXIS, "range": [-1.15 if break_even else -1, 1.4], "scaleanchor": "x"},
        annotations=notes,
        hovermode=False,
    )
    return Chart({"data": traces, "layout": layout}, Table(["Operational effectiveness", ""], rows))


def _decimals(required: float) -> int:
    return 0 if required <= 0.95 else 1 if required <= 0.995 else 2


def _at(oe: Any, radius: float) -> tuple[Any, Any]:
    return (-radius * np.cos(np.pi * oe)).round(4).tolist(), (radius * np.sin(np.pi * oe)).round(4).tolist()


def _sector(low: float, high: float, inner: float, outer: float, colour: str) -> dict[str, Any]:
    arc = np.linspace(low, high, 4 + int(60 * (high - low)))
    (x, y), (x_back, y_back) = _at(arc, outer), _at(arc[::-1], inner)
    return {"x": x + x_back, "y": y + y_back, "mode": "none", "fill": "toself", "fillcolor": colour}


def _ray(oe: float, inner: float, outer: float, colour: str, width: int) -> dict[str, Any]:
    x, y = zip(_at(oe, inner), _at(oe, outer), strict=True)
    return {"x": x, "y": y, "mode": "lines", "line": {"color": colour, "width": width}}


def _mark(oe: float, text: str, theme: Theme) -> dict[str, Any]:
    # Near either end there is no room beside the dial, so the label stays on its shoulder.
    x, y = _at(min(max(oe, 0.22), 0.78), 1.16)
    return theme.note(x, y + 0.1, text, font=theme.font(12, weight=600))
