"""One case up close: its trials, the spread predicted for the next, and its threshold."""

from typing import Any

import numpy as np

from dynamo_core.event import BUILD, DAY, TRIAL, Event, Requirement, Trials, censoring, day_label, days_of, in_case
from dynamo_core.knowledge import Array

from .chart import Chart, Table, Theme, plain, translucent
from .formats import capitalised, cell, number, percent, stated_percent

MOST_TRIALS = 2000
UNDETECTED = "Not detected"
MARKS = {-1: "<", 0: "", 1: ">"}


def case_detail(event: Event, index: int, trials: Trials, predicted: Array, theme: Theme) -> Chart:
    case = event.requirements[index]
    name = event.outcome_of(case)
    days, trials = days_of(trials), trials[in_case(event, index, trials)].tail(MOST_TRIALS)
    values, sides = trials[name].to_numpy(dtype=float), censoring(trials, name)
    place = {day: position for position, day in enumerate(days)}
    # A golden-ratio jitter keeps equal values of one day apart.
    x = np.array([place.get(day, 0) for day in trials[DAY]]) + (np.arange(len(values)) * 0.618 % 1 - 0.5) * 0.4

    header = [TRIAL, DAY, *([BUILD] if event.builds and BUILD in trials else []), *event.factors, name]
    rows = [[cell(value) for value in row] for row in trials[header].itertuples(index=False)]
    for row, value, side in zip(rows, values, sides, strict=True):
        row[-1] = ("hit" if value else "miss") if case.threshold is None else MARKS[int(side)] + row[-1]
        row[-1] = UNDETECTED.lower() if np.isnan(value) else row[-1]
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
        for chosen, label, colour, symbol in _kinds(case, values, sides, event.outcomes[name].timed, theme)
    ]
    last = max(len(days), 1)
    labels = [capitalised(day_label(day)) for day in days] or ["So far"]
    ticks = list(range(last + 1))[:: -(last // 12 + 1)]
    x_axis = theme.axis(
        tickvals=ticks, ticktext=[[*labels, "Next trial"][t] for t in ticks], range=[-0.6, last + 0.6], showgrid=False
    )
    if case.threshold is None:
        y_axis = theme.axis(tickvals=[0, 0.5, 1], ticktext=["Miss", "50%", "Hit"], range=[-0.1, 1.1])
        levels = [_level(case.probability, f"Required {stated_percent(case.probability)}", last, theme)]
        expected = _chance(float(predicted.mean()), last, theme)
    else:
        outcome = event.outcomes[name]
        logarithmic = outcome.positive or (outcome.timed and bool((values > 0).all()))
        y_axis = theme.axis(name, type="log" if logarithmic else "linear", minorloglabels="complete")
        what = f"Required {outcome.reading_label}" if case.stated_as else "Threshold"
        labelled = zip(("At least", "At most") if case.two_sided else (what,), case.bounds.values(), strict=True)
        levels = [_level(bound, f"{label} {number(bound, 6)}", last, theme) for label, bound in labelled]
        expected = _spread(predicted, last, theme)
    layout = theme.layout(xaxis=x_axis, yaxis=y_axis, showlegend=True, hovermode="closest")
    if event.outcomes[name].given:
        points.append(_undetected(x[np.isnan(values)], hovers[np.isnan(values)], theme))
        strip = theme.axis(domain=[0.9, 1], range=[-1, 1], tickvals=[0], ticktext=[UNDETECTED], anchor="x")
        layout |= {"yaxis": y_axis | {"domain": [0, 0.87]}, "yaxis2": strip}
        expected["name"] = "Predicted if detected: 80% in the box, 95% in the whiskers"
    return Chart({"data": [*points, expected, *levels], "layout": layout}, Table(header, rows))


def _kinds(
    case: Requirement, values: Array, sides: Array, timed: bool, theme: Theme
) -> list[tuple[Array, str, str, str]]:
    """Which trials wear which mark. A run that was stopped short of the threshold neither meets nor misses it."""
    if case.threshold is None:
        return [(values == 1, "Hit", theme.good, "circle"), (values == 0, "Miss", theme.bad, "x")]
    above = ("Stopped with no failure", theme.good) if timed else ("Above the value shown", theme.ink)
    bounded = [
        (sides > 0, *above, "triangle-up-open"),
        (sides < 0, "Below the value shown", theme.ink, "triangle-down-open"),
    ]
    stopped, cut = [kind for kind in bounded if kind[0].any()], sides != 0
    if case.stated_as == "mtbf":
        return [(~cut, "Failed", theme.bad, "x"), *stopped]
    within = (case.bounds.get("at_least", -np.inf) <= values) & (values <= case.bounds.get("at_most", np.inf))
    return [
        (within & ~cut, "Within the bounds" if case.two_sided else "Meets the threshold", theme.good, "circle"),
        (~within & ~cut & ~np.isnan(values), "Outside them" if case.two_sided else "Misses it", theme.bad, "x"),
        *stopped,
    ]


def _undetected(x: Array, hovers: Array, theme: Theme) -> dict[str, Any]:
    """They have no value, so they sit in a strip of their own."""
    return {
        "x": x.tolist(),
        "y": [0] * len(x),
        "yaxis": "y2",
        "mode": "markers",
        "name": f"{UNDETECTED}: counts against it",
        "text": hovers.tolist(),
        "hovertemplate": "%{text}<extra></extra>",
        "marker": {"color": theme.bad, "symbol": "circle-open", "size": theme.px(9), "line": {"width": 2}},
    }


def _level(value: float, name: str, last: int, theme: Theme) -> dict[str, Any]:
    line = {"color": theme.ink, "width": 1.5, "dash": "dash"}
    return {"x": [-0.6, last + 0.6], "y": [value] * 2, "mode": "lines", "hoverinfo": "skip", "name": name, "line": line}


def _chance(chance: float, x: int, theme: Theme) -> dict[str, Any]:
    marker = {"color": translucent(theme.going, 0.2), "line": {"color": theme.going, "width": 1.5}}
    name = f"Chance of a hit: {percent(chance)}"
    return {"type": "bar", "x": [x], "y": [chance], "width": 0.4, "name": name, "marker": marker, "hoverinfo": "skip"}


def _spread(predicted: Array, x: int, theme: Theme) -> dict[str, Any]:
    levels = {"lowerfence": 0.025, "q1": 0.1, "median": 0.5, "q3": 0.9, "upperfence": 0.975}
    return {
        "type": "box",
        "x": [x],
        "width": 0.4,
        "name": "Predicted: 80% in the box, 95% in the whiskers",
        **{key: [float(np.nanquantile(predicted, level))] for key, level in levels.items()},
        "line": {"color": theme.going, "width": 1.5},
        "fillcolor": translucent(theme.going, 0.2),
        "hoverinfo": "skip",
    }
