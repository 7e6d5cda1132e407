"""The stopping rule as a picture: the path so far, the region in which to continue, and a fan of futures."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from dynamo_core.decision import Evening
from dynamo_core.decision.prospect import Prospect
from dynamo_core.event import CONTINUE, Event

from .chart import Chart, Table, Theme, padded, plain, shortened, translucent
from .formats import capitalised, money, percent
from .history import MOST_TICKS, evening_label


def stopping_rule(event: Event, evenings: Sequence[Evening], prospect: Prospect, theme: Theme) -> Chart:
    """`evenings` ends with today, which is at x = 0."""
    past = [e.assessment.intrinsic[event.boldest] - e.assessment.intrinsic[event.safest] for e in evenings]
    behind, ahead, today = list(range(1 - len(past), 1)), list(range(len(prospect.days) + 1)), past[-1]
    labels = [*(_past_label(evening, event) for evening in evenings), *(_label(day, event) for day in prospect.days)]
    low, middle, high = ([today, *edges] for edges in prospect.fan.tolist())

    thread = {"color": translucent(theme.ink, 0.22), "width": 1}
    futures: list[dict[str, Any]] = [
        {
            "x": [x for path in prospect.paths for x in (*range(len(path) + 1), None)],
            "y": [y for path in prospect.paths for y in (today, *path.tolist(), None)],
            "name": "Simulated futures, to where they stop",
            "mode": "lines",
            "line": thread,
        },
        {
            "x": [len(path) for path in prospect.paths],
            "y": [float(path[-1]) for path in prospect.paths],
            "mode": "markers",
            "marker": {"color": translucent(theme.ink, 0.5), "size": theme.px(4)},
            "showlegend": False,
        },
        {
            "x": [*ahead, None, *ahead],
            "y": [*low, None, *high],
            "name": "80% of futures",
            "mode": "lines",
            "line": {"color": theme.ink, "width": 1.5, "dash": "dot"},
        },
    ]
    path = {
        "x": behind,
        "y": past,
        "name": "This event",
        "mode": "lines+markers",
        "line": {"color": theme.ink, "width": theme.px(3)},
        "marker": {
            "size": theme.px(12),
            "color": [theme.colour_of(event, e.assessment.recommendation) for e in evenings],
        },
        "text": [
            plain(f"{money(y, event.currency)}: {e.assessment.recommendation}")
            for y, e in zip(past, evenings, strict=True)
        ],
        "hovertemplate": "%{text}<extra></extra>",
    }
    going = [edge for bands in prospect.bands for band in bands if band.choice == CONTINUE for edge in band[1:]]
    ticks = slice(None, None, len(labels) // (MOST_TICKS + 4) + 1)
    layout = theme.layout(
        xaxis=theme.axis(
            tickvals=[*behind, *ahead[1:]][ticks],
            ticktext=labels[ticks],
            showgrid=False,
            range=[behind[0] - 0.4, ahead[-1] + 0.5],
        ),
        yaxis=theme.money_axis(
            event, f"Worth of “{event.boldest}” over “{event.safest}”", range=padded([*low, *high, *past, *going], 0.12)
        ),
        barmode="overlay",
        showlegend=True,
    )
    traces = [*_regions(event, prospect, theme), *({**trace, "hoverinfo": "skip"} for trace in futures), path]
    rows = [
        [label, _going_on(event, bands), money(median, event.currency), percent(ended)]
        for label, bands, median, ended in zip(
            labels[len(past) :], prospect.bands, middle[1:], prospect.ended, strict=True
        )
    ]
    return Chart(
        {"data": traces, "layout": layout}, Table(["Evening", "Continue between", "Median", "Stopped by then"], rows)
    )


def _regions(event: Event, prospect: Prospect, theme: Theme) -> list[dict[str, Any]]:
    traces = []
    for choice in (CONTINUE, *event.by_boldness):
        found = [
            (x, band) for x, bands in enumerate(prospect.bands, start=1) for band in bands if band.choice == choice
        ]
        words = "Continue" if choice == CONTINUE else f"Stop: {choice}"
        traces.append(
            {
                "type": "bar",
                "name": shortened(words, 24),
                "x": [x for x, _ in found],
                "base": [band.low for _, band in found],
                "y": [band.high - band.low for _, band in found],
                "width": 1,
                "marker": {
                    "color": translucent(theme.colour_of(event, choice), 0.5 if choice == CONTINUE else 0.16),
                    "line": {"width": 0},
                },
                "hovertext": [
                    plain(f"{words}. {percent(prospect.ended[x - 1])} of futures have stopped by then.")
                    for x, _ in found
                ],
                "hoverinfo": "text",
            }
        )
    return [trace for trace in traces if trace["x"]]


def _going_on(event: Event, bands: Sequence[Any]) -> str:
    spans = (
        f"{money(b.low, event.currency)} and {money(b.high, event.currency)}" for b in bands if b.choice == CONTINUE
    )
    return "; ".join(spans) or "never"


def _past_label(evening: Evening, event: Event) -> str:
    trials = evening.assessment.trials
    return f"Trial {trials}" if event.trial_by_trial and trials else evening_label(evening)


def _label(day: int | date, event: Event) -> str:
    return f"{day.day} {day:%b}" if isinstance(day, date) else capitalised(f"{event.step_name} {day}")
