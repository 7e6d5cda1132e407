"""How a chart's regions and the event's path are drawn, so that they read without colour and on paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dynamo_core.event import CONTINUE, Event

from .chart import Theme, shortened, translucent
from .formats import capitalised


@dataclass(frozen=True)
class Paper(Theme):
    """Black on white. Where testing goes on is left blank, for a pen."""

    @property
    def ink(self) -> str:
        return "#000000"

    @property
    def muted(self) -> str:
        return "#000000"

    def colour_of(self, event: Event, choice: str) -> str:
        return self.ink


def fill_of(event: Event, choice: str, theme: Theme) -> str:
    """The three usual regions differ in lightness as well as in hue."""
    going, safest = choice == CONTINUE, choice == event.safest
    if isinstance(theme, Paper):
        return "#ffffff" if going else "#b4b4b4" if safest else "#e2e2e2"
    return translucent(theme.colour_of(event, choice), 0.1 if going else 0.46 if safest else 0.3)


def letters_of(names: Sequence[str]) -> list[str]:
    """A sign for each decision: its initial, or its number where initials clash. Going on, the last, has a dot."""
    initials = [name[0].upper() for name in names[:-1]]
    clear = len(set(initials)) == len(initials) and all(map(str.isalpha, initials))
    return [*(initials if clear else (str(at + 1) for at in range(len(initials)))), "·"]


def key(label: str, fill: str, theme: Theme) -> dict[str, Any]:
    marker = {"symbol": "square", "size": theme.px(14), "color": fill, "line": {"color": theme.muted, "width": 1}}
    return {"x": [None], "y": [None], "mode": "markers", "name": shortened(label, 60), "marker": marker}


def region_label(x: float, y: float, choice: str, event: Event, theme: Theme) -> dict[str, Any]:
    font = theme.font(15, theme.colour_of(event, choice), 700)
    return theme.note(x, y, shortened(capitalised(choice), 20), font=font, bgcolor=theme.paper, borderpad=3)


def path_traces(x: Sequence[float], y: Sequence[float], theme: Theme) -> list[dict[str, Any]]:
    """The trials so far, edged so that they show on any ground, and where they have led."""
    line = {"x": x, "y": y, "mode": "lines", "hoverinfo": "skip"}
    marker = {"size": theme.px(14), "color": theme.ink, "line": {"color": theme.paper, "width": 2}}
    now = {"x": x[-1:], "y": y[-1:], "mode": "markers", "hoverinfo": "skip", "marker": marker, "cliponaxis": False}
    if len(x) == 1:
        return [{**now, "name": "Start"}]
    return [
        {**line, "showlegend": False, "line": {"color": theme.paper, "width": theme.px(6)}},
        {**line, "name": "Trials so far", "line": {"color": theme.ink, "width": theme.px(3)}},
        {**now, "name": "Now"},
    ]
