"""The OE gauge: a needle at the mean, a wedge for the 80% interval, and a mark at the required level."""

import math
from typing import Any

import numpy as np

from dynamo_core.decision import Status
from dynamo_core.event import Event, Requirement
from dynamo_core.event.outcomes import MissDistance, TimeToFailure

from .chart import HIDDEN_AXIS, Chart, Table, Theme, translucent
from .formats import number, percent, stated_percent
from .words import cases_met, reading, required_oe, required_text, stated_reading

RIM = 0.86
UNDER_NEEDLE = 0.045  # of the dial: a label this close would be struck through


def gauge(event: Event, status: Status, theme: Theme, break_even: float | None = None) -> Chart:
    oe, required = status.oe, required_oe(event)
    case, found = stated_reading(event), reading(event, status)
    needle = _oe_at(event, case, found.median) if case and found else oe.mean
    colour = theme.good if needle >= required else theme.bad
    traces = [
        _sector(0, required, RIM, 1, translucent(theme.bad, 0.22)),
        _sector(required, 1, RIM, 1, translucent(theme.good, 0.22)),
        _sector(oe.low, oe.high, 0, RIM, translucent(colour, 0.25)),
        _sector(oe.low, oe.high, RIM, 1, colour),
        _ray(required, RIM - 0.05, 1.07, theme.ink, theme.px(2)),
        _ray(needle, 0, RIM - 0.02, theme.ink, theme.px(4)),
        {"x": [0], "y": [0], "mode": "markers", "marker": {"size": theme.px(14), "color": theme.ink}},
    ]
    result, interval = percent(oe.mean, _decimals(required)), f"{percent(oe.low)} to {percent(oe.high)}"
    if case and found:
        result, interval = found.estimate, found.interval
    ticks = [0, *(tick for tick in (0.25, 0.5, 0.75) if abs(tick - needle) > UNDER_NEEDLE), 1]
    notes = [theme.note(*_at(tick, 0.73), _scale(event, case, tick), 11) for tick in ticks]
    notes += [
        _mark(required, f"Required<br>{_scale(event, case, required, 6) if case else required_text(event)}", theme),
        theme.note(0, -0.3, result, font=theme.font(34 if case else 44, weight=700)),
        theme.note(0, -0.57, f"80% sure it is {interval}", 13),
        theme.note(0, -0.8, cases_met(status), font=theme.font(15, weight=600)),
    ]
    rows = [["Mean", percent(oe.mean, 1)], ["80% interval", f"{percent(oe.low, 1)} to {percent(oe.high, 1)}"]]
    rows += [["Required", required_text(event)]]
    below = [f"{found.estimate}; 80% sure it is {found.interval}"] if found and not case else []
    if found:
        rows += [[f"{found.label}, median", number(found.median)], [f"{found.label}, 80% interval", found.interval]]
    if break_even is not None:
        traces.append(_ray(break_even, RIM - 0.05, 1.07, theme.muted, theme.px(2)))
        below.append(f"The money breaks even at {_scale(event, case, break_even) if case else percent(break_even)}")
        rows.append(["Money breaks even", percent(break_even, 1)])
    notes += [theme.note(0, -1.02 - 0.18 * line, text, 12) for line, text in enumerate(below)]
    layout = theme.layout(
        xaxis={**HIDDEN_AXIS, "range": [-1.09, 1.09]},
        yaxis={**HIDDEN_AXIS, "range": [-1 - 0.16 * len(below), 1.4], "scaleanchor": "x"},
        annotations=notes,
        hovermode=False,
    )
    return Chart({"data": traces, "layout": layout}, Table(["Operational effectiveness", ""], rows))


def _scale(event: Event, case: Requirement | None, oe: float, digits: int = 3) -> str:
    """A place on the dial: an OE or, for a case stated so, the MTBF or CEP that gives it."""
    if case is None:
        return stated_percent(oe)
    level = event.outcomes[event.outcome_of(case)].reading(case, oe)
    return "∞" if level is None else number(level, digits)


def _oe_at(event: Event, case: Requirement, level: float) -> float:
    outcome = event.outcomes[event.outcome_of(case)]
    assert isinstance(outcome, MissDistance | TimeToFailure)
    assert case.threshold
    beyond = math.exp(-outcome.reading_hazard * (case.threshold / level) ** outcome.power)
    return beyond if case.at_most is None else 1 - beyond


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
