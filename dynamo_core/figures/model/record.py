"""The model's record: each day against the evening before, the outliers, and the gaps in what was tested."""

import numpy as np

from dynamo_core.diagnostics import Diagnosis, Kind
from dynamo_core.event import day_label

from ..chart import Chart, Table, Theme, translucent
from ..formats import capitalised, cell, counted, listed, number, percent
from .conflicts import caution
from .residuals import names_of, values_of

MOST_OUTLIERS = 100
MOST_NAMED = 4


def foresight_chart(found: Diagnosis, theme: Theme) -> Chart:
    days, title = found.forecasts, "Hits" if found.fit.outcome.hit_miss else "Inside the 80% interval"
    labels, shares = [capitalised(day_label(day.day)) for day in days], np.array([d.count / d.trials for d in days])
    low, high = np.transpose([np.quantile(d.expected, [0.025, 0.975], method="nearest") / d.trials for d in days])
    rows = [
        [label, f"{number(round(day.count, 1))} of {day.trials}", f"{share:.0%}", f"{least:.0%} to {most:.0%}"]
        for label, day, share, least, most in zip(labels, days, shares, low, high, strict=True)
    ]
    usual = {"type": "bar", "x": labels, "base": low.tolist(), "y": (high - low).tolist(), "width": 0.5}
    usual |= {"name": "Expected, 19 days in 20", "marker": {"color": translucent(theme.going, 0.25)}}
    odd = (shares < low) | (shares > high)
    marker = {"color": np.where(odd, theme.bad, theme.good).tolist(), "symbol": np.where(odd, "x", "circle").tolist()}
    seen = {
        "x": labels,
        "y": shares.tolist(),
        "name": "That day",
        "mode": "markers",
        "marker": marker | {"size": theme.px(11)},
        "text": [row[1] for row in rows],
        "hovertemplate": "%{x}: %{text}<extra></extra>",
    }
    y_axis = theme.axis(title, tickformat=".0%", range=[-0.04, 1.04])
    layout = theme.layout(xaxis=theme.axis(_overall(found), type="category"), yaxis=y_axis, showlegend=True)
    table = Table(["Day", title, "Share", "Expected, 19 days in 20"], rows)
    return Chart({"data": [usual | {"hoverinfo": "skip"}, seen], "layout": layout}, table)


def _overall(found: Diagnosis) -> str:
    days = found.forecasts
    count, trials = sum(day.count for day in days), sum(day.trials for day in days)
    if found.fit.outcome.hit_miss:
        return (
            f"In all, {counted(count, 'hit')} in {trials:,}; {sum(day.expected.mean() for day in days):,.0f} predicted"
        )
    return f"In all, {'about ' * found.fit.randomised}{count / trials:.0%} of {trials:,} fell inside the 80% interval"


def outliers_table(found: Diagnosis) -> Table:
    positions, fit = found.outliers
    positions, factors = positions[:MOST_OUTLIERS], list(fit.event.factors)
    settings = fit.trials.iloc[positions][factors].to_numpy(dtype=object)
    predicted = [percent(p, 2) if fit.outcome.hit_miss else number(p, 4) for p in fit.predicted[positions]]
    parts = zip(names_of(fit, positions), values_of(fit, positions), predicted, settings, strict=True)
    rows = [[*names, value, expected, *map(cell, conditions)] for names, value, expected, conditions in parts]
    return Table(["Trial", "Day", "Observed", "Predicted", *factors], rows)


def outliers_sentence(found: Diagnosis) -> str:
    if count := len(found.outliers.positions):
        return f"{counted(count, 'trial')} further out than a test of this size should give. Check the records first."
    if any(conflict.kind is Kind.OUTLIERS for conflict in found.conflicts):
        return "No one trial is out of reach, but several lie far from the others of their day and conditions."
    return "No trial is further out than a test of this size should give."


def gaps(found: Diagnosis) -> list[str]:
    confounded = [c for c in found.findings if c.kind in (Kind.CONFOUNDED, Kind.CONFOUNDED_WITH_DAY)]
    lines = [str(caution(found.fit, conflict)) for conflict in confounded]
    for gap, cases in found.untested.items():
        lines.append(f"{listed(cases) if len(cases) <= MOST_NAMED else counted(len(cases), 'case')}: {gap}.")
    return lines
