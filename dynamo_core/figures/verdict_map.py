"""The advice over the cost of testing and the value of a good system."""

from itertools import groupby
from typing import Any

import numpy as np

from dynamo_core.decision.sensitivity import COST_FACTORS, VerdictMap
from dynamo_core.event import CONTINUE, Event

from .chart import Chart, Table, Theme, shortened, translucent
from .formats import capitalised, money, number

TICKS = {0.05: "×0.05", 0.2: "×0.2", 1: "as set", 5: "×5", 20: "×20"}


def verdict_map(event: Event, found: VerdictMap, theme: Theme) -> Chart:
    cheapest, dearest = COST_FACTORS
    border, values = found.dearest.clip(cheapest, dearest), found.values
    traces, notes = [], []

    def region(choice: str, rows: Any, low: Any, high: Any) -> None:
        low, high = np.broadcast_to(low, len(rows)), np.broadcast_to(high, len(rows))
        if not (heights := np.log(high / low)).any():
            return
        colour = theme.colour_of(event, choice)
        outline = {
            "x": [*values[rows].tolist(), *values[rows][::-1].tolist()],
            "y": [*low.tolist(), *high[::-1].tolist()],
        }
        look = {"fillcolor": translucent(colour, 0.5 if choice == CONTINUE else 0.2), "line": {"color": theme.paper}}
        traces.append({**outline, **look, "mode": "lines", "fill": "toself", "hoverinfo": "skip"})
        # The label goes to the region's middle, by area.
        middle = int(np.searchsorted((area := (heights * np.gradient(values)[rows]).cumsum()), area[-1] / 2))
        y = float(np.log10(low[middle] * high[middle]) / 2)
        notes.append(
            theme.note(
                float(values[rows][middle]), y, shortened(capitalised(choice), 20), font=theme.font(15, weight=650)
            )
        )

    region(CONTINUE, np.arange(len(values)), cheapest, border)
    for choice, members in groupby(range(len(values)), key=found.stopping.__getitem__):
        rows = np.array(list(members))
        rows = np.append(rows, min(rows[-1] + 1, len(values) - 1))
        region(choice, rows, border[rows], dearest)
    here = {
        "x": [event.decisions[event.boldest].if_meets],
        "y": [1],
        "mode": "markers+text",
        "text": ["You are here"],
        "textposition": "top center",
        "textfont": theme.font(12),
        "marker": {"size": theme.px(12), "color": theme.ink, "line": {"color": theme.paper, "width": 2}},
        "hoverinfo": "skip",
    }
    layout = theme.layout(
        xaxis=theme.money_axis(
            event, f"Worth of “{event.boldest}” if the system is good", range=[values[0], values[-1]], showgrid=False
        ),
        yaxis=theme.axis(
            "All test costs",
            type="log",
            range=np.log10(COST_FACTORS).tolist(),
            tickvals=list(TICKS),
            ticktext=list(TICKS.values()),
        ),
        annotations=notes,
    )
    lines = [
        [money(value, event.currency), _limit(found.dearest[row]), found.stopping[row]]
        for row, value in list(enumerate(values.tolist()))[::10]
    ]
    return Chart(
        {"data": [*traces, here], "layout": layout},
        Table(["Worth if good", "Continue up to costs of", "Otherwise"], lines),
    )


def _limit(factor: float) -> str:
    return (
        "never"
        if factor < COST_FACTORS[0]
        else f"×{number(factor, 2)}{' or more' * bool(factor >= 0.999 * COST_FACTORS[1])}"
    )
