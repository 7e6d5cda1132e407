"""One case up close: its trials, the spread predicted for the next, and its threshold."""

from typing import Any

import numpy as np

from dynamo_core.event import DAY, TRIAL, Event, Trials, day_label, days_of, in_case
from dynamo_core.knowledge import Array

from .chart import Chart, Table, Theme, plain, translucent
from .formats import capitalised, cell, number

MOST_TRIALS = 2000


def case_detail(event: Event, index: int, trials: Trials, predicted: Array, theme: Theme) -> Chart:
    case = event.requirements[index]
    name = event.outcome_of(case)
    days, trials = days_of(trials), trials[in_case(event, index, trials)].tail(MOST_TRIALS)
    values = trials[name].to_numpy()
    within = values <= case.threshold if case.at_least is None else values >= case.threshold
    place = {day: position for position, day in enumerate(days)}
    # A golden-ratio jitter keeps equal values of one day apart.
    x = np.array([place.get(day, 0) for day in trials[DAY]]) + (np.arange(len(values)) * 0.618 % 1 - 0.5) * 0.4

    header = [TRIAL, DAY, *event.factors, name]
    rows = [[cell(value) for value in row] for row in trials[header].itertuples(index=False)]
    hovers = np.array(["<br>".join(plain(f"{h}: {c}") for h, c in zip(header, row, strict=True) if c) for row in rows])
    points = [
        {
            "x": x[chosen].tolist(),
            "y": values[chosen].tolist(),
            "mode": "markers",
            "name": label,
            "text": hovers[chosen].tolist(),
            "hovertemplate": "%{text}<extra></extra>",
            "marker": {"color": colour, "symbol": symbol, "size": theme.px(9), "opacity": 0.85},
        }
        for chosen, label, colour, symbol in (
            (within, "Meets the threshold", theme.good, "circle"),
            (~within, "Misses it", theme.bad, "x"),
        )
    ]
    last = max(len(days), 1)
    threshold = {
        "x": [-0.6, last + 0.6],
        "y": [case.threshold] * 2,
        "mode": "lines",
        "hoverinfo": "skip",
        "name": f"Threshold {number(case.threshold, 6)}",
        "line": {"color": theme.ink, "width": 1.5, "dash": "dash"},
    }
    labels = [capitalised(day_label(day)) for day in days] or ["So far"]
    ticks = list(range(last + 1))[:: -(last // 12 + 1)]
    layout = theme.layout(
        xaxis=theme.axis(
            tickvals=ticks,
            ticktext=[[*labels, "Next trial"][t] for t in ticks],
            range=[-0.6, last + 0.6],
            showgrid=False,
        ),
        yaxis=theme.axis(name, type="log" if event.outcomes[name].positive else "linear", minorloglabels="complete"),
        showlegend=True,
        hovermode="closest",
    )
    return Chart({"data": [*points, _spread(predicted, last, theme), threshold], "layout": layout}, Table(header, rows))


def _spread(predicted: Array, x: int, theme: Theme) -> dict[str, Any]:
    levels = {"lowerfence": 0.025, "q1": 0.1, "median": 0.5, "q3": 0.9, "upperfence": 0.975}
    return {
        "type": "box",
        "x": [x],
        "width": 0.4,
        "name": "Predicted: 80% in the box, 95% in the whiskers",
        **{key: [float(np.quantile(predicted, level))] for key, level in levels.items()},
        "line": {"color": theme.going, "width": 1.5},
        "fillcolor": translucent(theme.going, 0.2),
        "hoverinfo": "skip",
    }
