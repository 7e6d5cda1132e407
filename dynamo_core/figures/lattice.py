"""The views of a hit/miss chart, over hits and misses: the decision, and three amounts of money behind it."""

from itertools import groupby
from typing import Any

import numpy as np

from dynamo_core.knowledge import Array

from .chart import Chart, Table, Theme, plain, translucent
from .formats import capitalised, currency_prefix, money
from .regions import fill_of, key, letters_of, path_traces, region_label
from .standing import Lattice

MOST_LETTERED = (72, 40)  # cells across and up
_SHARES = np.linspace(0, 1, 9).tolist()
MOST_ROWS = 496  # the states within 30 trials


def view_names(step_name: str = "trial") -> dict[str, str]:
    return {
        "decision": "Decision",
        "utility": "Utility",
        "value": f"Value of one more {step_name}",
        "imprecision": "Cost of imprecision",
    }


def lattice_view(lattice: Lattice, view: str, theme: Theme, *, crop: bool = True) -> Chart:
    """`crop` leaves out the hits and misses far beyond any state in which testing goes on."""
    size = _size(lattice, crop)
    if view == "decision":
        return _decisions(lattice, size, theme)
    chart, title = lattice.chart, view_names(lattice.event.step_name)[view]
    if view == "utility":
        return _amounts(lattice, size, chart.utility, title, "", theme)
    if view == "value":
        warning = f"Below zero: even a free {lattice.event.step_name} is unwelcome"
        return _amounts(lattice, size, chart.trial_value, title, warning, theme)
    costs = chart.cost_of_imprecision
    worst = int(costs.min(axis=1).argmin() if lattice.alethophobic else costs.max(axis=1).argmax())
    return _amounts(
        lattice, size, costs[worst], f"{title} of “{chart.names[worst]}”", "Below zero: learning is punished", theme
    )


def decisions_table(lattice: Lattice) -> Table:
    """For each count of trials, the hits that lead to each decision."""
    chart, (hits, misses), rows = lattice.chart, lattice.origin, []
    for step, row in enumerate(np.split(chart.decision, np.flatnonzero(np.diff(chart.step)) + 1)):
        spans: list[list[str]] = [[] for _ in chart.names]
        low = hits
        for decision, run in groupby(row.tolist()):
            high = low + len(list(run)) - 1
            spans[decision].append(f"{low} to {high}" if high > low else str(low))
            low = high + 1
        rows.append([str(hits + misses + chart.rule.steps.counts[step]), *map(", ".join, spans)])
    return Table(["Trials", *(f"{capitalised(name)}, with hits" for name in chart.names)], rows)


def _decisions(lattice: Lattice, size: tuple[int, int], theme: Theme) -> Chart:
    event, names, picture = lattice.event, lattice.chart.names, _picture(lattice, lattice.chart.decision, size)
    fills, lettered = [fill_of(event, name, theme) for name in names], _roomy(size)
    index = np.nan_to_num(picture, nan=-1).astype(int)
    cells = _cells(lattice, picture, "%{text}", zmin=-0.5, zmax=len(names) - 0.5, showscale=False)
    cells["colorscale"] = [[(at + edge) / len(names), fill] for at, fill in enumerate(fills) for edge in (0, 1)]
    cells["text"] = np.array([*map(plain, names), ""])[index].tolist()
    traces, notes = [cells | {"xgap": int(lettered), "ygap": int(lettered)}, _edges(lattice, size, theme)], []
    for at, (name, letter) in enumerate(zip(names, letters_of(names), strict=True)):
        y, x = np.array(np.nonzero(index == at)) + lattice.origin[::-1, None]
        if len(x):
            traces.append(key(f"{letter}  {capitalised(name)}" if lettered else capitalised(name), fills[at], theme))
        if lettered:
            traces.append(_signs(x, y, letter, min(600 / max(size), 13), theme.ink, theme))
        elif len(x) > index.size / 100:
            middle = np.hypot(x - x.mean(), y - y.mean()).argmin()
            notes.append(region_label(int(x[middle]), int(y[middle]), name, event, theme))
    if (lattice.chart.rule.steps.trials > 1).any():
        traces.append(key("No square: finish the day", "rgba(0,0,0,0)", theme))
    return Chart(_figure(lattice, size, traces, theme, notes), decisions_table(lattice))


def _amounts(lattice: Lattice, size: tuple[int, int], values: Array, title: str, warning: str, theme: Theme) -> Chart:
    """With a `warning`, amounts below zero are drawn apart, in solid ink."""
    event, picture = lattice.event, _picture(lattice, values, size)
    below, prefix = (picture < 0) & bool(warning), plain(currency_prefix(event.currency))
    hover = f"{plain(title)}: {prefix}%{{z:,.4~r}}"
    # Most of a chart is worth little beside its peak, so the colour rises fastest near zero.
    scale = [[share ** (3 if warning else 1), translucent(theme.going, 0.05 + 0.85 * share)] for share in _SHARES]
    bar = {"tickprefix": prefix, "exponentformat": "B", "thickness": theme.px(12), "outlinewidth": 0, "len": 0.9}
    cells = _cells(lattice, np.where(below, np.nan, picture), hover, colorscale=scale, colorbar=bar)
    if warning:
        cells |= {"zmin": 0, "zmax": float(np.nan_to_num(picture).max()) or 1, "showscale": bool((picture > 0).any())}
    traces = [cells]
    if below.any():
        ink = theme.pick("#3b4656", "#aab6c6")
        solid = [[0, ink], [1, ink]]
        traces.append(_cells(lattice, np.where(below, picture, np.nan), hover, colorscale=solid, showscale=False))
        traces.append(key(warning, ink, theme))
        if _roomy(size):
            y, x = np.array(np.nonzero(below)) + lattice.origin[::-1, None]
            traces.append(_signs(x, y, "−", 11, theme.paper, theme))
    traces.append(_edges(lattice, size, theme) | {"name": "Where the decision changes", "showlegend": True})
    return Chart(_figure(lattice, size, traces, theme, []), _amounts_table(lattice, values, title))


def _amounts_table(lattice: Lattice, values: Array, title: str) -> Table:
    """Today's state, and the nearest that it can lead to."""
    chart, (hits, misses), currency = lattice.chart, lattice.origin, lattice.event.currency
    ahead = (chart.hits >= chart.hits[lattice.here]) & (chart.misses >= chart.misses[lattice.here])
    rows = [
        [
            str(hits + chart.hits[at]),
            str(misses + chart.misses[at]),
            chart.names[chart.decision[at]],
            "" if np.isnan(values[at]) else money(values[at], currency, digits=4),
        ]
        for at in np.flatnonzero(ahead)[:MOST_ROWS]
    ]
    return Table(["Hits", "Misses", "Decision", title], rows)


def _size(lattice: Lattice, crop: bool) -> tuple[int, int]:
    chart = lattice.chart
    wanted = chart.decision == len(chart.names) - 1
    wanted[lattice.here] = True
    whole = int(chart.hits.max()) + 1
    hits, misses = (min(max(int(counts[wanted].max()) + 6, 16), whole) for counts in (chart.hits, chart.misses))
    return (hits, misses) if crop and not (chart.rule.steps.trials > 8).any() else (whole, whole)


def _roomy(size: tuple[int, int]) -> bool:
    """Whether each cell has room for a sign."""
    return size[0] <= MOST_LETTERED[0] and size[1] <= MOST_LETTERED[1]


def _picture(lattice: Lattice, values: Array, size: tuple[int, int]) -> Array:
    """(misses, hits)"""
    return lattice.chart.grid(values)[: size[0], : size[1]].T


def _cells(lattice: Lattice, picture: Array, hover: str, **style: Any) -> dict[str, Any]:
    x0, y0 = lattice.origin.tolist()
    z = picture.astype(object)
    z[np.isnan(picture)] = None
    template = f"Hits %{{x}}, misses %{{y}}<br>{hover}<extra></extra>"
    placed = {"type": "heatmap", "x0": x0, "dx": 1, "y0": y0, "dy": 1, "z": z.tolist()}
    return {**placed, "hoverongaps": False, "hovertemplate": template, **style}


def _signs(x: Array, y: Array, sign: str, size: float, colour: str, theme: Theme) -> dict[str, Any]:
    placed = {"x": x.tolist(), "y": y.tolist(), "mode": "text", "text": sign}
    return {**placed, "textfont": theme.font(size, colour), "hoverinfo": "skip", "showlegend": False}


def _edges(lattice: Lattice, size: tuple[int, int], theme: Theme) -> dict[str, Any]:
    """A line between each two neighbours with different decisions."""
    picture, (x0, y0) = _picture(lattice, lattice.chart.decision, size), lattice.origin.tolist()
    x: list[float | None] = []
    y: list[float | None] = []
    for axis in (0, 1):
        for row, column in np.argwhere(np.abs(np.diff(picture, axis=axis)) > 0).tolist():
            x += [x0 + column + 0.5, x0 + column + axis - 0.5, None]
            y += [y0 + row + 0.5, y0 + row + 0.5 - axis, None]
    line = {"color": theme.ink, "width": 1.5 if _roomy(size) else 0.8}
    return {"x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip", "showlegend": False}


def _figure(
    lattice: Lattice, size: tuple[int, int], traces: list[dict[str, Any]], theme: Theme, notes: list[dict[str, Any]]
) -> dict[str, Any]:
    def axis(title: str, start: int, cells: int) -> dict[str, Any]:
        every = next(step for step in (1, 2, 5, 10, 25, 50, 100, 250) if cells <= 16 * step)
        return theme.axis(title, range=[start - 0.5, start + cells - 0.5], dtick=every, showgrid=False, ticks="outside")

    (x0, y0), (hits, misses) = lattice.origin.tolist(), lattice.path.tolist()
    since = sum(lattice.origin)
    axes = {"xaxis": axis("Hits", x0, size[0]), "yaxis": axis("Misses", y0, size[1])}
    layout = theme.layout(**axes, annotations=notes, showlegend=True, hovermode="closest")
    layout["legend"] |= {"itemclick": False, "itemdoubleclick": False}
    return {"data": [*traces, *path_traces(hits[since:], misses[since:], theme)], "layout": layout}
