"""The trials against the model: predicted against observed, and the scores by day and by factor."""

from typing import Any

import numpy as np
import pandas as pd

from dynamo_core.diagnostics.fit import Fit, linear, on_log_scale, real
from dynamo_core.event import DAY, TRIAL, censoring, day_label, days_of
from dynamo_core.knowledge import Array

from ..chart import Chart, Table, Theme, plain, shortened, translucent
from ..formats import capitalised, cell, number, percent

MOST_POINTS = 1000
BINS = 6
MOST_TICKS = 12
EIGHTY = 1.2816


def predicted_against_observed(fit: Fit, theme: Theme) -> Chart:
    if fit.outcome.hit_miss:
        return _calibration(fit, theme)
    shown, title = _shown(fit), f"Predicted {fit.name}"
    predicted, observed = fit.predicted[shown], fit.trials[fit.name].to_numpy()[shown]
    if np.ptp(fit.predicted) == 0:
        predicted, title = _in_rank_order(fit)[shown], f"{title}, for a trial of this rank"
    sides, ends = censoring(fit.trials, fit.name)[shown], [predicted.min(), predicted.max()]
    points = _points(fit, shown, predicted, observed, theme)
    points["marker"]["symbol"] = np.array(["circle", "triangle-up-open", "triangle-down-open"])[
        sides.astype(int)
    ].tolist()
    logs = on_log_scale(fit.outcome) and observed.min() > 0
    across, up = (_log_axis(values) if logs else {} for values in (predicted, observed))
    layout = theme.layout(xaxis=theme.axis(title, **across), yaxis=theme.axis("Observed", **up), hovermode="closest")
    rows = [
        [*names, number(x, 5), value]
        for names, x, value in zip(names_of(fit, shown), predicted, values_of(fit, shown), strict=True)
    ]
    table = Table(["Trial", "Day", "Predicted", "Observed"], rows)
    return Chart({"data": [points, _diagonal(ends, theme)], "layout": layout}, table)


def by_day(fit: Fit, theme: Theme) -> Chart:
    days = days_of(fit.trials)
    labels = [capitalised(day_label(day)) for day in days] + ["No day"] * bool(fit.trials[DAY].isna().any())
    groups = fit.trials[DAY].map({day: place for place, day in enumerate(days)}).fillna(len(days))
    return _in_groups(fit, groups.to_numpy(dtype=int), labels, "Day", theme)


def by_factor(fit: Fit, name: str, theme: Theme) -> Chart:
    levels, settings = fit.event.factors[name].levels, fit.trials[name]
    if levels:
        return _in_groups(fit, pd.Index(levels).get_indexer(settings), list(levels), name, theme)
    x = settings.to_numpy(dtype=float)
    groups = _bins(x)
    labels = {g: f"{number(x[groups == g].min(), 4)} to {number(x[groups == g].max(), 4)}" for g in np.unique(groups)}
    return _scores(fit, x, x, groups, labels, name, theme.axis(name, showgrid=False), theme)


def names_of(fit: Fit, positions: Array) -> list[list[str]]:
    """Each trial's id, or else its place in the table, and its day."""
    rows = fit.trials.iloc[positions]
    return [[cell(id_) or f"#{at + 1}", cell(day)] for at, id_, day in rows[[TRIAL, DAY]].itertuples()]


def values_of(fit: Fit, positions: Array) -> list[str]:
    values, sides = fit.trials[fit.name].to_numpy()[positions], censoring(fit.trials, fit.name)[positions]
    if fit.outcome.hit_miss:
        return ["hit" if value else "miss" for value in values]
    return [("", ">", "<")[int(side)] + cell(float(value)) for value, side in zip(values, sides, strict=True)]


def _log_axis(values: Array) -> dict[str, Any]:
    """Ticks at 1, 2 and 5 would leave a narrow span with one, or none."""
    ticks = {"dtick": "D2"} if values.max() > 10 * values.min() else {}
    return {"type": "log", "minorloglabels": "complete", "exponentformat": "none"} | ticks


def _shown(fit: Fit) -> Array:
    """A fair sample, and the most surprising of the rest."""
    return np.union1d(np.arange(len(fit.trials))[:MOST_POINTS], np.argsort(fit.surprise)[:10])


def _in_rank_order(fit: Fit) -> Array:
    """With one prediction for all trials, each is set against the predicted quantile of its place in the order."""
    places = (np.argsort(np.argsort(fit.completed)) + 0.5) / len(fit.trials)
    errors = fit.errors[(places * len(fit.errors)).astype(int)] - np.median(fit.errors)
    return real(fit.outcome, linear(fit.outcome, fit.predicted) + errors)


def _calibration(fit: Fit, theme: Theme) -> Chart:
    groups = pd.DataFrame({"chance": fit.predicted, "hit": fit.completed}).groupby(_bins(fit.predicted.round(9)))
    chances, shares, counts = groups.chance.mean().to_numpy(), groups.hit.mean().to_numpy(), groups.size().to_numpy()
    rows = [[percent(c), f"{s:.0%}", f"{n:,}"] for c, s, n in zip(chances, shares, counts, strict=True)]
    hovers = [f"Predicted {chance}; {share} of {count} hit" for chance, share, count in rows]
    means = _means(chances, shares, 2 * np.sqrt(chances * (1 - chances) / counts), hovers, theme)
    scale = {"tickformat": ".0%", "range": [-0.03, 1.03]}
    layout = theme.layout(xaxis=theme.axis("Predicted chance of a hit", **scale), yaxis=theme.axis("Hits", **scale))
    return Chart(
        {"data": [_diagonal([0, 1], theme), means], "layout": layout}, Table(["Predicted", "Hits", "Trials"], rows)
    )


def _in_groups(fit: Fit, groups: Array, labels: list[str], heading: str, theme: Theme) -> Chart:
    ticks = list(range(len(labels)))[:: len(labels) // MOST_TICKS + 1]
    texts = [shortened(labels[tick], 16) for tick in ticks]
    axis = theme.axis(tickvals=ticks, ticktext=texts, range=[-0.6, len(labels) - 0.4], showgrid=False)
    jitter = (np.arange(len(groups)) * 0.618 % 1 - 0.5) * 0.5
    return _scores(fit, groups, groups + jitter, groups, dict(enumerate(labels)), heading, axis, theme)


def _scores(
    fit: Fit,
    x: Array,
    drawn_at: Array,
    groups: Array,
    labels: dict[int, str],
    heading: str,
    axis: dict[str, Any],
    theme: Theme,
) -> Chart:
    scores, shown = fit.scores, _shown(fit)
    grouped = pd.DataFrame({"x": x, "score": scores}).groupby(groups)
    means, counts = grouped.score.mean(), grouped.size()
    rows = [
        [labels[g], f"{counts[g]:,}", number(round(means[g], 2)), f"±{2 / counts[g] ** 0.5:.2f}"] for g in means.index
    ]
    hovers = [f"{label}: mean {mean} {noise}" for label, _, mean, noise in rows]
    traces = [
        _points(fit, shown, drawn_at[shown], scores[shown], theme),
        _means(grouped.x.mean().to_numpy(), means.to_numpy(), 2 / np.sqrt(counts.to_numpy()), hovers, theme),
    ]
    band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": -EIGHTY, "y1": EIGHTY, "layer": "below"}
    band |= {"fillcolor": translucent(theme.going, 0.12), "line": {"width": 0}}
    y_axis = theme.axis("Residual, as a normal score", zeroline=True)
    layout = theme.layout(xaxis=axis, yaxis=y_axis, shapes=[band], hovermode="closest")
    return Chart({"data": traces, "layout": layout}, Table([heading, "Trials", "Mean residual", "By chance"], rows))


def _bins(values: Array) -> Array:
    """Groups of about equal size."""
    return np.searchsorted(np.quantile(values, np.arange(1, BINS) / BINS), values)


def _points(fit: Fit, shown: Array, x: Array, y: Array, theme: Theme) -> dict[str, Any]:
    named = zip(names_of(fit, shown), values_of(fit, shown), strict=True)
    return {
        "x": x.tolist(),
        "y": y.tolist(),
        "mode": "markers",
        "marker": {"color": theme.good, "size": theme.px(7 if len(x) < 200 else 5), "opacity": 0.55},
        "text": [plain(f"Trial {trial}: {value}") for (trial, _), value in named],
        "hovertemplate": "%{text}<extra></extra>",
    }


def _means(x: Array, y: Array, noise: Array, hovers: list[str], theme: Theme) -> dict[str, Any]:
    return {
        "x": x.tolist(),
        "y": y.tolist(),
        "mode": "markers",
        "marker": {"color": theme.ink, "size": theme.px(9), "symbol": "diamond"},
        "error_y": {"array": noise.tolist(), "color": theme.ink, "thickness": 1.5, "width": 0},
        "text": [plain(hover) for hover in hovers],
        "hovertemplate": "%{text}<extra></extra>",
    }


def _diagonal(ends: list[float], theme: Theme) -> dict[str, Any]:
    line = {"color": theme.ink, "width": 1, "dash": "dash"}
    return {
        "x": list(map(float, ends)),
        "y": list(map(float, ends)),
        "mode": "lines",
        "line": line,
        "hoverinfo": "skip",
    }
