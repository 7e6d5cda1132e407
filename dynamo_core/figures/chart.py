"""What every chart shares: its table, its colours, and the care that users' text needs."""

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from dynamo_core.event import CONTINUE, Event

from .formats import currency_prefix, money

FONT = 'Inter, "Segoe UI", system-ui, sans-serif'


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Chart(NamedTuple):
    figure: dict[str, Any]
    table: Table


@dataclass(frozen=True)
class Theme:
    """Blue against orange, which every common kind of colour vision tells apart."""

    dark: bool = False
    scale: float = 1.0
    """Of text, for a wall display."""

    def px(self, size: float) -> int:
        return round(size * self.scale)

    def pick(self, light: str, dark: str) -> str:
        return dark if self.dark else light

    @property
    def ink(self) -> str:
        return self.pick("#14202e", "#e8edf4")

    @property
    def muted(self) -> str:
        return self.pick("#566578", "#9aa8ba")

    @property
    def line(self) -> str:
        return self.pick("#e3e8ef", "#2a3647")

    @property
    def paper(self) -> str:
        return self.pick("#ffffff", "#161f2c")

    @property
    def good(self) -> str:
        return self.pick("#1d62c4", "#5b9cf5")

    @property
    def bad(self) -> str:
        return self.pick("#c2500f", "#f0914e")

    @property
    def going(self) -> str:
        return self.pick("#0b7d74", "#35c2b4")

    def colour_of(self, event: Event, choice: str) -> str:
        """One colour for each choice, on every screen: the boldest decision blue, the safest orange."""
        if choice == CONTINUE or choice not in event.decisions:
            return self.going
        order = event.by_boldness
        if choice in (order[0], order[-1]):
            return self.good if choice == order[0] else self.bad
        between = (self.pick("#7a4bc2", "#b394f0"), self.pick("#8a6d00", "#d9bb4a"), self.pick("#a8397a", "#e887bd"))
        return between[(order.index(choice) - 1) % len(between)]

    def layout(self, **settings: Any) -> dict[str, Any]:
        return {
            "font": {"family": FONT, "size": self.px(12), "color": self.muted},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "margin": {"l": 4, "r": 4, "t": 4, "b": 4},
            "hoverlabel": {"bgcolor": self.paper, "bordercolor": self.muted, "font": self.font(12), "align": "left"},
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
            "showlegend": False,
            "dragmode": False,
            **settings,
        }

    def axis(self, title: str = "", **settings: Any) -> dict[str, Any]:
        heading = {"text": plain(title), "standoff": self.px(6), "font": {"size": self.px(12)}}
        colours = {"gridcolor": self.line, "zerolinecolor": self.muted}
        return {"title": heading, "automargin": True, "fixedrange": True, "zeroline": False, **colours, **settings}

    def money_axis(self, event: Event, title: str = "", **settings: Any) -> dict[str, Any]:
        """Given a `range`, its ticks read −$5M; Plotly's own would read $−5M."""
        if "range" in settings and (ticks := round_ticks(*settings["range"])):
            settings |= {
                "tickvals": ticks,
                "ticktext": [plain(money(tick, event.currency, digits=6)) for tick in ticks],
            }
            return self.axis(title, **settings)
        return self.axis(title, tickprefix=plain(currency_prefix(event.currency)), exponentformat="B", **settings)

    def font(self, size: float, colour: str | None = None, weight: int = 400) -> dict[str, Any]:
        return {"family": FONT, "size": self.px(size), "color": colour or self.ink, "weight": weight}

    def note(self, x: float | str, y: float | str, text: str, size: float = 12, **settings: Any) -> dict[str, Any]:
        """An annotation. `text` is markup, so pass users' words through `plain`."""
        return {"x": x, "y": y, "text": text, "showarrow": False, "font": self.font(size, self.muted), **settings}


HIDDEN_AXIS = {"visible": False, "fixedrange": True}


def round_ticks(low: float, high: float) -> list[float]:
    """Three to seven round numbers in a range."""
    if not high > low:
        return []
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(digit * power for digit in (1, 2, 5, 10) if digit * power >= (high - low) / 6.5)
    return [whole * step for whole in range(math.ceil(low / step), math.floor(high / step) + 1)]


def padded(values: Sequence[float], share: float = 0.08) -> list[float]:
    """A range with some room around these values."""
    room = share * (max(values) - min(values)) or abs(values[0]) or 1
    return [min(values) - room, max(values) + room]


def plain(text: str) -> str:
    """Plotly renders tags and links in any label, and expands %{…} in hovers."""
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def shortened(text: str, most: int) -> str:
    return plain(text if len(text) <= most else text[: most - 1] + "…")


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
