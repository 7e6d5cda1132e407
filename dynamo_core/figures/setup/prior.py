"""What a prior predicts, against the requirements."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dynamo_core.decision import Status
from dynamo_core.event import Event
from dynamo_core.figures.chart import Chart, Table, Theme, plain, shortened, translucent
from dynamo_core.figures.formats import counted, listed, number, percent
from dynamo_core.knowledge import Array

DECIDED = 0.95
_LEVELS = (0.025, 0.1, 0.5, 0.9, 0.975)


def predictions(event: Event, name: str, status: Status, predicted: Mapping[int, Array], theme: Theme) -> Chart:
    """A row for each case: where a trial would fall or, for hits and misses, what the chance of a hit may be."""
    outcome, indices = event.outcomes[name], [at for at in event.cases_of([name]) if at in predicted]
    cases = [event.requirements[at] for at in indices]
    if outcome.hit_miss:
        beliefs = [status.cases[case.name].oe for case in cases]
        spreads = [[oe.low, oe.low, oe.mean, oe.high, oe.high] for oe in beliefs]
        marks = [(row, case.probability) for row, case in enumerate(cases)]
        x_axis = theme.axis("Chance of a hit", range=[0, 1.02], tickformat=".0%")
    else:
        spreads = [_quantiles(predicted[at]) for at in indices]
        marks = [(row, bound) for row, case in enumerate(cases) for bound in case.bounds.values()]
        logarithmic = outcome.positive or outcome.timed
        x_axis = theme.axis(name, **(_logarithmic(spreads) if logarithmic else {}))
    bands = [
        _band(spreads, 0, 4, translucent(theme.going, 0.6), 2, "95% of trials", not outcome.hit_miss),
        _band(spreads, 1, 3, translucent(theme.going, 0.45), theme.px(14), "80% sure" if outcome.hit_miss else "80%"),
        _marks([(row, spread[2]) for row, spread in enumerate(spreads)], "Typical", "circle", 9, theme.going),
        _marks(marks, "Required" if outcome.hit_miss else "Threshold", "line-ns-open", 20, theme.ink),
    ]
    labels: dict[str, Any] = {
        "tickvals": list(range(len(cases))),
        "ticktext": [shortened(case.name, 18) + " " for case in cases],
    }
    y_axis = theme.axis(range=[len(cases) - 0.5, -0.5], showgrid=False, **labels)
    shown = percent if outcome.hit_miss else number
    rows = [[case.name, *(shown(value) for value in spread[1:4])] for case, spread in zip(cases, spreads, strict=True)]
    figure = {"data": bands, "layout": theme.layout(xaxis=x_axis, yaxis=y_axis, showlegend=True, hovermode=False)}
    return Chart(figure, Table(["Case", "10% below", "Typical", "10% above"], rows))


def chances_table(status: Status) -> Table:
    rows = [
        [
            name,
            percent(case.oe.mean),
            f"{percent(case.oe.low)} to {percent(case.oe.high)}",
            percent(case.probability_met),
        ]
        for name, case in status.cases.items()
    ]
    return Table(["Requirement", "OE", "80% sure", "Chance it is met"], rows)


def foregone(status: Status) -> list[str]:
    """Where the prior has all but decided."""
    chances = {name: case.probability_met for name, case in status.cases.items()}
    sides = {
        "met": [name for name, chance in chances.items() if chance > DECIDED],
        "failed": [name for name, chance in chances.items() if chance < 1 - DECIDED],
    }
    return [
        f"Before any trial, this prior is over {DECIDED:.0%} sure that "
        f"{listed(names) if len(names) < 4 else counted(len(names), 'requirement')} will be {side}. "
        "Unless you could defend that, allow more doubt, and check the units."
        for side, names in sides.items()
        if names
    ]


def _logarithmic(spreads: list[list[float]]) -> dict[str, Any]:
    """Plotly's own ticks run together on a narrow chart."""
    low, high = np.log10(np.clip([np.min(spreads), np.max(spreads)], 1e-30, 1e30))
    digits = (1, 2, 5) if high - low < 3 else (1,)
    ticks = [digit * 10.0**power for power in range(int(low) - 2, int(high) + 2) for digit in digits]
    labels = {"tickvals": ticks, "ticktext": [number(tick) for tick in ticks]} if 0.8 < high - low < 8 else {}
    return {"type": "log", "minorloglabels": "complete", **labels}


def _quantiles(values: Array) -> list[float]:
    found = values[~np.isnan(values)].astype(float).clip(-1e300, 1e300)
    return [float(value) for value in np.quantile(found if len(found) else [0.0], _LEVELS)]


def _band(
    spreads: list[list[float]], low: int, high: int, colour: str, width: int, name: str, shown: bool = True
) -> dict[str, Any]:
    x = [end for spread in spreads for end in (spread[low], spread[high], None)]
    y = [end for row in range(len(spreads)) for end in (row, row, None)]
    return {"x": x, "y": y, "mode": "lines", "name": name, "visible": shown, "line": {"color": colour, "width": width}}


def _marks(points: list[tuple[int, float]], name: str, symbol: str, size: int, colour: str) -> dict[str, Any]:
    marker = {"symbol": symbol, "size": size, "color": colour, "line": {"width": 2 if "line" in symbol else 0}}
    x, y = [x for _, x in points], [y for y, _ in points]
    return {"x": x, "y": y, "mode": "markers", "name": plain(name), "marker": marker}
