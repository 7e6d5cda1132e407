"""What accepting is worth when the chance of a hit is known: the paper's Figure 2."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from dynamo_core.decision.charts import utility_curves
from dynamo_core.event import Event

from .chart import Chart, Table, Theme, plain
from .formats import money, stated_percent


def known_utility(events: Sequence[Event], theme: Theme) -> Chart:
    p = np.linspace(0, 1, 401)
    curves = {event.name: utility_curves(event, p)[event.boldest] for event in events}
    styles = cycle(
        zip((theme.good, theme.bad, theme.going, theme.ink), ("solid", "dash", "dashdot", "dot"), strict=True)
    )
    traces = [
        {
            "x": p.tolist(),
            "y": values.tolist(),
            "name": plain(name),
            "line": {"color": colour, "dash": dash, "width": 3},
        }
        for (name, values), (colour, dash) in zip(curves.items(), styles, strict=False)
    ]
    layout = theme.layout(
        xaxis=theme.axis("True chance of a hit", tickformat=".0%"),
        yaxis=theme.money_axis(events[0], "Utility of accepting", zeroline=True),
        showlegend=True,
        hovermode="x unified",
    )
    rows = [
        [stated_percent(p[at]), *(money(values[at], events[0].currency) for values in curves.values())]
        for at in range(0, len(p), 20)
    ]
    return Chart({"data": traces, "layout": layout}, Table(["Chance of a hit", *curves], rows))
