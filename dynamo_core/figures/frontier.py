"""The stop-or-continue boundary of a miss-distance or time-to-failure event, from today on, with the path so far."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from dynamo_core.event import CONTINUE
from dynamo_core.knowledge import Array

from .chart import Chart, Table, Theme, plain
from .formats import capitalised, number
from .regions import fill_of, key, path_traces, region_label
from .standing import Frontier


class Band(NamedTuple):
    """With so many further failures or shots, this decision holds between two further exposures."""

    failures: int
    decision: str
    low: float
    high: float


def frontier_views(timed: bool, label: str) -> dict[str, str]:
    return ({"time": "Failures against running time"} if timed else {}) | {"reading": f"Estimated {label}"}


def bands_of(frontier: Frontier) -> list[Band]:
    """In order of failures and exposure. Where runs are cut off, a band spans every count of runs that reaches it."""
    boundary = frontier.chart.boundary
    regions, names, bands = boundary.regions, boundary.names, []
    rows = zip(regions.failures, (names[at] for at in regions.decision), regions.low, regions.high, strict=True)
    if not frontier.event.limits.run_length:
        return [Band(*row) for row, step in zip(rows, regions.step, strict=True) if step]
    for count in np.unique(regions.failures).tolist():
        here = regions.failures == count
        spans = {
            names[at]: (regions.low[mine].min(), regions.high[mine].max())
            for at in np.unique(regions.decision[here])
            for mine in [here & (regions.decision == at)]
        }
        going = spans.pop(CONTINUE, None)
        for name, (low, high) in spans.items():
            parts = [(low, min(high, going[0])), (max(low, going[1]), high)] if going else [(low, high)]
            bands += [Band(count, name, *part) for part in parts if part[0] < part[1]]
        bands += [Band(count, CONTINUE, *going)] if going else []
    return sorted(bands, key=lambda band: (band.failures, band.low))


def frontier_view(frontier: Frontier, view: str, theme: Theme) -> Chart:
    """`time` has running time across and failures up; `reading`, failures or shots across and the MTBF or CEP up."""
    event, timed = frontier.event, view == "time"
    bands, (counts, exposures) = bands_of(frontier), frontier.path
    past = _place(frontier, counts - counts[-1], exposures - exposures[-1], timed)
    count_range, value_range = _ranges(frontier, bands, past, timed)
    traces, notes = [], []
    for name in frontier.chart.boundary.names:
        mine = np.array([(b.failures, b.low, b.high) for b in bands if b.decision == name]).reshape(-1, 3)
        at, ends = _place(frontier, mine[:, 0], mine[:, 1:].T, timed)
        low, high = ends.clip(value_range[0], value_range[1])
        if not (shown := (at < count_range[1]) & (low < high)).any():
            continue
        at, low, high, fill = at[shown], low[shown], high[shown], fill_of(event, name, theme)
        hovers = [f"{plain(name)}: {_span(*span)}" for span in ends.T[shown]]
        traces += [_bars(at, low, high, hovers, fill, timed, theme), key(capitalised(name), fill, theme)]
        middle = int(np.searchsorted(np.cumsum(high - low), (high - low).sum() / 2))
        notes.append(region_label(*_xy(at[middle], (low[middle] + high[middle]) / 2, timed), name, event, theme))
    if frontier.feared.size:
        x, y = _xy(*_place(frontier, frontier.feared[0], frontier.feared[1], timed), timed)
        marker = {"symbol": "x-thin", "size": 5, "line": {"color": theme.ink, "width": 1}}
        feared = {"mode": "markers", "name": "Learning is punished", "marker": marker, "hoverinfo": "skip"}
        traces.append({"x": x, "y": y, **feared})
    traces += [*_required(frontier, count_range, timed, theme), *path_traces(*_xy(*past, timed), theme=theme)]
    noun, title = _titles(frontier, timed)
    whole = {"dtick": 1} if count_range[1] < 12 else {}
    axes = theme.axis(noun, range=count_range, showgrid=False, **whole), theme.axis(title, range=value_range)
    layout = theme.layout(xaxis=axes[timed], yaxis=axes[not timed], annotations=notes, showlegend=True)
    return Chart({"data": traces, "layout": layout | {"barmode": "overlay"}}, frontier_table(frontier, view))


def frontier_table(frontier: Frontier, view: str) -> Table:
    event, (noun, title) = frontier.event, _titles(frontier, view == "time")
    names = [event.safest, CONTINUE, *event.by_boldness[-2::-1]]
    rows: dict[int, dict[str, list[str]]] = {}
    for band in bands_of(frontier):
        count, ends = _place(frontier, np.array(band.failures), np.array([band.low, band.high]), view == "time")
        rows.setdefault(int(count), {}).setdefault(band.decision, []).append(_span(*ends))
    return Table(
        [noun, *(f"{capitalised(name)}: {title[0].lower()}{title[1:]}" for name in names)],
        [[str(count), *(", ".join(spans.get(name, [])) for name in names)] for count, spans in rows.items()],
    )


def _span(low: float, high: float) -> str:
    return f"{number(low, 4)} to {number(high, 4)}"


def _titles(frontier: Frontier, timed: bool) -> tuple[str, str]:
    outcome, name = frontier.chart.valuation.outcome, next(iter(frontier.event.outcomes))
    title = f"Total running time ({name})" if timed else f"Estimated {outcome.reading_label} ({name})"
    return "Failures" if outcome.timed else "Shots", title


def _place(frontier: Frontier, failures: Array, exposures: Array, timed: bool) -> tuple[Array, Array]:
    """Further failures and exposures, as the event's total and either its running time or its reading."""
    count, exposure = frontier.path[:, -1]
    return count + failures, exposure + exposures if timed else frontier.reading(failures, exposures)


def _xy(counts: Any, values: Any, timed: bool) -> tuple[Any, Any]:
    return (values.tolist(), counts.tolist()) if timed else (counts.tolist(), values.tolist())


def _ranges(frontier: Frontier, bands: list[Band], past: tuple[Array, Array], timed: bool) -> tuple[list[float], ...]:
    """Room for the path and for where testing goes on, or failing that, for where the decision changes."""
    going = [(b.failures, end) for b in bands if b.decision == CONTINUE for end in (b.low, b.high)]
    near = [b for b in bands if b.failures <= bands[0].failures + 10]
    turns = [(b.failures, b.low) for a, b in pairwise(near) if a.failures == b.failures]
    ahead = np.array(going + turns or [(b.failures, b.low) for b in near]).reshape(-1, 2).T
    counts, values = np.hstack([past, _place(frontier, ahead[0], ahead[1], timed)])
    top = float(values.max() if timed else min(values.max(), 3 * max(np.median(values), past[1][-1]))) or 1.0
    room = 0.25 * max(top - values.min(), 0.2 * top)
    return [-0.5, float(counts.max()) + 3.5], [0, 1.12 * top] if timed else [max(values.min() - room, 0), top + room]


def _bars(at: Array, low: Array, high: Array, hovers: list[str], fill: str, timed: bool, theme: Theme) -> Any:
    x, y = _xy(at, high - low, timed)
    return {
        "type": "bar",
        "orientation": "h" if timed else "v",
        "x": x,
        "y": y,
        "base": low.tolist(),
        "width": 1,
        "marker": {"color": fill, "line": {"color": theme.muted, "width": 0.5 if len(at) < 150 else 0}},
        "hovertext": hovers,
        "hovertemplate": f"At %{{{'y' if timed else 'x'}}}, %{{hovertext}}<extra></extra>",
        "showlegend": False,
    }


def _required(frontier: Frontier, count_range: list[float], timed: bool, theme: Theme) -> list[dict[str, Any]]:
    outcome, (case, *others) = frontier.chart.valuation.outcome, frontier.event.requirements
    if others or not (level := outcome.reading(case, case.probability)):
        return []
    counts = np.array([0 if timed else count_range[0], count_range[1]])
    x, y = _xy(counts, level * counts if timed else np.full(2, level), timed)
    name, line = f"Required {outcome.reading_label} {number(level)}", {"color": theme.ink, "width": 1, "dash": "dash"}
    return [{"x": x, "y": y, "mode": "lines", "name": name, "line": line, "hoverinfo": "skip"}]
