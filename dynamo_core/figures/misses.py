"""Where the misses come from: each stage's share of them, and the OE if it were fixed."""

from typing import Any

from dynamo_core.decision.assessment import Misses, Spread, Status
from dynamo_core.event import Event

from .chart import Chart, Table, Theme, shortened
from .formats import percent


def misses_table(event: Event, status: Status) -> Table:
    rows = []
    for outcome, misses in status.misses.items():
        for name, stage in misses.stages.items():
            figures = [*_cells(stage.share), percent(misses.oe.mean), *_cells(stage.oe_if_fixed)]
            rows.append([_label(event, outcome, name), f"{stage.misses:,}", *figures])
        if misses.unstaged:
            rows.append([_label(event, outcome, "(not recorded)"), f"{misses.unstaged:,}", *[""] * 5])
    now = f"{_oe(event)} now"
    return Table(["Stage", "Misses", "Likely share", "80% interval", now, "OE if fixed", "80% interval"], rows)


def misses_chart(event: Event, status: Status, theme: Theme) -> Chart:
    rows = [(outcome, name, own) for outcome, own in status.misses.items() for name in own.stages]
    stages = [own.stages[name] for _, name, own in rows]
    labels = [
        f"{shortened(_label(event, outcome, name), 28)} ({_count(own.stages[name].misses)}) "
        for outcome, name, own in rows
    ]
    now = {
        "type": "scatter",
        "mode": "markers",
        "x": [own.oe.mean for *_, own in rows],
        "y": list(range(len(rows))),
        "xaxis": "x2",
        "marker": {"symbol": "line-ns-open", "size": theme.px(18), "color": theme.ink},
        "hovertemplate": "OE now: %{x:.0%}<extra></extra>",
    }
    shares = _intervals([stage.share for stage in stages], "x", theme.bad, theme)
    fixed = _intervals([stage.oe_if_fixed for stage in stages], "x2", theme.good, theme)
    least = min(*(own.oe.mean for *_, own in rows), *(stage.oe_if_fixed.low for stage in stages))
    layout = theme.layout(
        xaxis=theme.axis(_share_title(list(status.misses.values())), domain=[0, 0.46], range=[0, 1], tickformat=".0%"),
        xaxis2=theme.axis(
            f"{_oe(event)} if the stage never failed; the upright line is OE now",
            domain=[0.54, 0.99],
            range=[max(least - 0.05, 0), 1],
            tickformat=".0%",
        ),
        yaxis=theme.axis(
            range=[len(rows) - 0.6, -0.8], tickvals=now["y"], ticktext=labels, showgrid=False, tickfont=theme.font(13)
        ),
    )
    return Chart({"data": [shares, now, fixed], "layout": layout}, misses_table(event, status))


def _intervals(spreads: list[Spread], axis: str, colour: str, theme: Theme) -> dict[str, Any]:
    above, below = [own.high - own.mean for own in spreads], [own.mean - own.low for own in spreads]
    return {
        "type": "scatter",
        "mode": "markers+text",
        "x": [own.mean for own in spreads],
        "y": list(range(len(spreads))),
        "xaxis": axis,
        "text": [percent(own.mean) for own in spreads],
        "textposition": "top center",
        "textfont": theme.font(12),
        "cliponaxis": False,
        "marker": {"color": colour, "size": theme.px(10)},
        "error_x": {"array": above, "arrayminus": below, "color": colour, "thickness": 3, "width": 0},
        "hovertext": [f"80% sure it is {_cells(own)[1]}" for own in spreads],
        "hoverinfo": "text",
    }


def _share_title(found: list[Misses]) -> str:
    unstaged = sum(misses.unstaged for misses in found)
    return "Likely share of the misses" + (f"; no stage is recorded for {_count(unstaged)}" if unstaged else "")


def _oe(event: Event) -> str:
    return "OE" if len(event.outcomes) == 1 else "That outcome's OE"


def _label(event: Event, outcome: str, stage: str) -> str:
    return stage if len(event.outcomes) == 1 else f"{outcome}: {stage}"


def _count(misses: int) -> str:
    return f"{misses:,} miss{'' if misses == 1 else 'es'}"


def _cells(spread: Spread) -> list[str]:
    return [percent(spread.mean), f"{percent(spread.low)} to {percent(spread.high)}"]
