"""Each factor's effect, and the prior beside the posterior, as intervals in rows."""

from collections.abc import Callable, Sequence
from typing import Any

from dynamo_core.diagnostics import Diagnosis
from dynamo_core.diagnostics.effects import Effect, Interval
from dynamo_core.diagnostics.prediction import Prediction
from dynamo_core.event import Outcome

from ..chart import Chart, Table, Theme, plain, shortened
from ..formats import number, percent

MOST_ROWS = 60
LOG_LABELS: Any = {"minorloglabels": "complete"}


def effects_chart(found: Diagnosis, theme: Theme) -> Chart:
    outcome, name = found.fit.outcome, found.fit.name
    labels, changes = [_label(effect) for effect in found.effects], [effect.change for effect in found.effects]
    rows = [[label, *_cells(change, _wording(outcome))] for label, change in zip(labels, changes, strict=True)]
    if outcome.hit_miss:
        changes = [Interval(*(100 * value for value in change)) for change in changes]
        axis = theme.axis("Change in the chance of a hit, in points")
    elif outcome.positive:
        axis = theme.axis(f"{name} is multiplied by", type="log", tickprefix="×", **LOG_LABELS)
    else:
        axis = theme.axis(f"Change in {name}")
    nothing = {"x": [float(outcome.positive)] * 2, "y": [-1, len(rows)], "mode": "lines", "hoverinfo": "skip"}
    nothing["line"] = {"color": theme.muted, "width": 1, "dash": "dash"}
    traces = [nothing, *_bars("", changes, rows, theme.good, 0, theme)]
    values = [
        theme.note(1, y, row[1], xref="paper", xanchor="left", xshift=6, font=theme.font(12, weight=600))
        for y, row in enumerate(rows[:MOST_ROWS])
    ]
    margin = {"l": 4, "r": theme.px(84), "t": 4, "b": 4}
    layout = theme.layout(xaxis=axis, yaxis=_rows_axis(labels, theme), annotations=values, margin=margin)
    return Chart({"data": traces, "layout": layout}, Table(["Change", "Effect", "80% interval", "95% interval"], rows))


def learned_chart(found: Diagnosis, theme: Theme) -> Chart:
    """The intercept is far from the rest, so in a regression every row is drawn about its prior's median."""
    outcome, items = found.fit.outcome, found.learned
    word: Callable[[float], str] = _chance if outcome.ignores_factors and outcome.hit_miss else lambda v: number(v, 4)
    traces, origins = [], [item.prior.median if len(items) > 1 else 0.0 for item in items]
    for name, colour, lift, intervals in (
        ("Prior", theme.muted, -0.17, [item.prior for item in items]),
        ("After the trials", theme.good, 0.17, [item.posterior for item in items]),
    ):
        hovers = [[item.coefficient, *_cells(part, word)] for item, part in zip(items, intervals, strict=True)]
        moved = [Interval(*(value - origin for value in part)) for part, origin in zip(intervals, origins, strict=True)]
        traces += _bars(name, moved, hovers, colour, lift, theme)
    scale = "log odds" if outcome.hit_miss else f"ln {found.fit.name}" if outcome.positive else found.fit.name
    axis = theme.axis(f"Distance from the prior's mean, in {scale}" if len(items) > 1 else scale)
    if outcome.ignores_factors:
        axis = theme.axis(tickformat=".0%") if outcome.hit_miss else theme.axis(type="log", nticks=6, **LOG_LABELS)
    layout = theme.layout(xaxis=axis, yaxis=_rows_axis([i.coefficient for i in items], theme), showlegend=True)
    rows = [[item.coefficient, *_cells(item.prior, word)[:2], *_cells(item.posterior, word)[:2]] for item in items]
    header = ["Coefficient", "Prior", "80% interval", "After the trials", "80% interval"]
    return Chart({"data": traces, "layout": layout}, Table(header, rows))


def prediction_sentences(found: Diagnosis, prediction: Prediction) -> list[str]:
    """The answer, then its detail."""
    interval, levels = prediction.interval, any(factor.levels for factor in found.fit.event.factors.values())
    basis = [f"Trials so far at these levels: {prediction.trials:,}."] if levels else []
    if prediction.chance is not None:
        likely = _cells(interval, percent)[1]
        return [f"A hit is {percent(prediction.chance)} likely", f"80% sure that the chance is {likely}.", *basis]
    middle, likely, nearly_all = _cells(interval, _precise_enough(interval))
    spread = f"Four trials in five: {likely}. Nineteen in twenty: {nearly_all}."
    if found.fit.outcome.given:
        return [f"Median {found.fit.name}, if every trial were detected: {middle}", spread, *basis]
    return [f"Median {found.fit.name}: {middle}", spread, *basis]


def _precise_enough(interval: Interval) -> Callable[[float], str]:
    """A narrow interval far from zero needs more digits."""
    size, width = abs(interval.median), interval.high - interval.low
    digits = next((digits for digits in range(3, 12) if size <= width * 10 ** (digits - 2.5)), 12)
    return lambda value: number(value, digits)


def _chance(value: float) -> str:
    return percent(value, 1)


def _label(effect: Effect) -> str:
    if isinstance(effect.start, float) and isinstance(effect.end, float):
        return f"{effect.factor}: {number(effect.start, 6)} → {number(effect.end, 6)}"
    return f"{effect.factor}: {effect.end} vs {effect.start or 'average'}"


def _wording(outcome: Outcome) -> Callable[[float], str]:
    if outcome.hit_miss:
        return lambda change: f"{100 * change:+.1f} pts".replace("-", "−")
    if outcome.positive:
        return lambda ratio: f"×{number(ratio)}"
    return lambda change: f"{'+' if change > 0 else ''}{number(change, 2)}"


def _cells(interval: Interval, word: Callable[[float], str]) -> list[str]:
    lowest, low, median, high, highest = map(word, interval)
    return [median, f"{low} to {high}", f"{lowest} to {highest}"]


def _bars(
    name: str, intervals: Sequence[Interval], rows: list[list[str]], colour: str, lift: float, theme: Theme
) -> list[dict[str, Any]]:
    places = [row + lift for row in range(len(intervals))]
    lines = [
        {
            "x": [x for interval in intervals for x in (interval[end], interval[-1 - end], None)],
            "y": [y for y in places for _ in range(3)],
            "mode": "lines",
            "line": {"color": colour, "width": theme.px(width)},
            "hoverinfo": "skip",
            "showlegend": False,
        }
        for end, width in ((0, 1), (1, 4))
    ]
    outline = {"color": colour, "width": 2}
    dots = {
        "x": [interval.median for interval in intervals],
        "y": places,
        "name": name,
        "mode": "markers",
        "marker": {"color": theme.paper if lift < 0 else colour, "size": theme.px(9), "line": outline},
        "text": [plain(f"{label}: {middle} (80%: {likely})") for label, middle, likely, _ in rows],
        "hovertemplate": "%{text}<extra></extra>",
    }
    return [*lines, dots]


def _rows_axis(labels: list[str], theme: Theme) -> dict[str, Any]:
    shown = [f"{shortened(label, 40)}  " for label in labels[:MOST_ROWS]]
    return theme.axis(tickvals=list(range(len(shown))), ticktext=shown, range=[len(shown) - 0.4, -0.6], showgrid=False)
