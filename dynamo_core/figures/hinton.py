"""The Hinton diagram: a square a case. Colour is the mean OE against the requirement, and area is certainty."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from dynamo_core.decision import CaseResult, Status
from dynamo_core.event import Event, Requirement

from .chart import HIDDEN_AXIS, Chart, Table, Theme, plain, shortened
from .formats import counted, number, percent, stated_percent
from .words import reading, requirement

PITCH = 1.3  # of columns, in rows: the room beside a square is for its badge
HALF_AREA_WIDTH = 0.17  # the width of the 80% interval at which a square fills half its cell
SMALLEST, LARGEST = 0.38, 0.94
_SCALE = np.array([(176, 62, 6), (243, 166, 104), (226, 226, 222), (126, 176, 234), (22, 84, 178)])
_OUTCOME = "outcome "  # no factor's name ends in a space
_BADGES = (("▼", "probably fails"), ("∅", "no trials"), ("↔", "untested conditions"))


@dataclass(frozen=True)
class Grid:
    """Where each case sits, as (column, row), and what the axes say. With no labels, each cell bears its name."""

    places: list[tuple[int, int]]
    columns: list[str]
    rows: list[str]
    titles: tuple[str, str] = ("", "")

    @property
    def size(self) -> tuple[int, int]:
        columns, rows = zip(*self.places, strict=True)
        return max(columns) + 1, max(rows) + 1

    @property
    def extent(self) -> float:
        """How many cells must fit in the diagram's height, in a card wider than it is tall."""
        columns, rows = self.size
        return max(rows, columns * 0.9, 2)


def grid_of(event: Event) -> Grid:
    """A grid of the factors that tell the cases apart or, where they make none, the cases in reading order."""
    orders = {_OUTCOME: tuple(event.outcomes)} | {name: factor.levels for name, factor in event.factors.items()}
    conditions = [event.conditions(case) | {_OUTCOME: event.outcome_of(case)} for case in event.requirements]
    telling = [name for name in orders if len({fixed.get(name) for fixed in conditions}) > 1]

    def axis(names: list[str]) -> tuple[list[int], list[str]]:
        def rank(settings: tuple[Any, ...]) -> list[float]:
            levels = [orders[name] for name in names]
            return [math.inf if s is None else ls.index(s) if ls else s for s, ls in zip(settings, levels, strict=True)]

        keys = [tuple(fixed.get(name) for name in names) for fixed in conditions]
        distinct = sorted(set(keys), key=rank)
        return [distinct.index(key) for key in keys], [" · ".join(map(_setting, key)) for key in distinct]

    # Outcomes seldom share their cases' conditions, and a few names read better than a grid full of gaps.
    grids, few = [], len(event.outcomes) > 1 and len(conditions) <= 16
    for split in range(few, len(telling)):
        (across, columns), (down, rows) = axis(telling[split:]), axis(telling[:split])
        places = list(zip(across, down, strict=True))
        if len(set(places)) == len(places) and len(columns) * len(rows) <= (1 if few else 3) * len(places):
            sides = (" · ".join(telling[split:]), " · ".join(telling[:split]))
            grids.append(Grid(places, columns, rows, sides))
            grids.append(Grid([(row, column) for column, row in places], rows, columns, sides[::-1]))
    # Take the grid that leaves the squares largest, unless reading order would make them much larger.
    if grids and (best := min(grids, key=lambda grid: grid.extent)).extent <= max(2 * math.sqrt(len(conditions)), 5.5):
        return best
    width = math.ceil(math.sqrt(len(conditions)))
    return Grid([(index % width, index // width) for index in range(len(conditions))], [], [])


def side_of(width: float) -> float:
    """A square's side for an 80% interval this wide. The scale is fixed, so squares grow as the days pass."""
    return max(LARGEST / math.sqrt(1 + (width / HALF_AREA_WIDTH) ** 2), SMALLEST)


def badges_of(result: CaseResult) -> list[tuple[str, str]]:
    worn = (result.probably_fails, not result.trials, bool(result.untested))
    return [badge for badge, is_worn in zip(_BADGES, worn, strict=True) if is_worn]


def hinton(event: Event, status: Status, theme: Theme) -> Chart:
    if len(event.requirements) == 1:
        return Chart(_lone_square(event, status, theme), cases_table(event, status))
    grid = grid_of(event)
    columns, rows = grid.size
    extent = grid.extent
    text_size, wordy = max(min(56 / extent, 20), 7), extent <= 4
    pitch = 1.0 if grid.columns else 1.2
    shapes, notes = [], []
    hovers: list[list[str | None]] = [[None] * columns for _ in range(rows)]
    for case, (column, row) in zip(event.requirements, grid.places, strict=True):
        result, x, y = status.cases[case.name], column * PITCH, row * pitch
        fill, ink = _colours(_standing(case, result))
        shapes += [
            _box(x, y, PITCH - 0.05, 0.97, fillcolor=theme.pick("#f4f6f9", "#1c2737")),
            _box(x, y, *[side_of(result.oe.high - result.oe.low) * 0.97] * 2, fillcolor=fill),
        ]
        label, size = percent(result.oe.mean, int(case.probability > 0.95)), text_size * 0.85
        if wordy and case.stated_as and (found := reading(event, status, event.outcome_of(case))):
            label, size = found.estimate.replace(" ", "<br>", 1), text_size * 0.65
        badges = badges_of(result)
        lift = 0.08 if wordy and badges[1:] else 0  # clear of a badge of two lines
        notes.append(theme.note(x, y - lift, label, font=theme.font(size, ink, 700)))
        if badges:
            notes.append(_badge(x, y, badges, wordy, theme))
        if not grid.columns:
            notes.append(theme.note(x, y - 0.58, shortened(case.name, 22), min(text_size, 12)))
        hovers[row][column] = _hover(event, case, result)

    top, bottom = -0.5 - (0.34 if grid.columns else 0.2) * extent / 3, (rows - 1) * pitch + 0.5
    notes += _axis_labels(grid, extent, theme)
    legend_x = (columns - 0.5) * PITCH + 0.12 * extent / 3
    legend_shapes, legend_notes, legend_bottom = _legend(event, legend_x, extent / 3, wordy, theme)
    left = -PITCH / 2 - (min(max(map(len, grid.rows)), 16) * 0.075 + 0.3 if any(grid.rows) else 0) * extent / 3
    layout = theme.layout(
        xaxis={**HIDDEN_AXIS, "range": [left, legend_x + max(1.35 * extent / 3, 1.0)]},
        yaxis={**HIDDEN_AXIS, "range": [max(bottom, legend_bottom) + 0.05, top - 0.05], "scaleanchor": "x"},
        shapes=shapes + legend_shapes,
        annotations=notes + legend_notes,
    )
    return Chart({"data": [_cells(hovers, pitch)], "layout": layout}, cases_table(event, status))


def case_at(event: Event, x: float, y: float) -> int | None:
    """The case whose cell was clicked."""
    grid = grid_of(event)
    place = (round(x / PITCH), round(y / (1.0 if grid.columns else 1.2)))
    return grid.places.index(place) if place in grid.places else None


def cases_table(event: Event, status: Status) -> Table:
    rows = [
        [
            case.name + (" (mandatory)" if case.mandatory else ""),
            percent(result.oe.mean, 1),
            f"{percent(result.oe.low)} to {percent(result.oe.high)}",
            stated_percent(case.probability),
            percent(result.probability_met),
            f"{result.trials:,}",
            ", ".join(words for _, words in badges_of(result)),
        ]
        for case, result in zip(event.requirements, status.cases.values(), strict=True)
    ]
    return Table(["Case", "OE", "80% interval", "Required", "Chance met", "Trials", "Notes"], rows)


def _lone_square(event: Event, status: Status, theme: Theme) -> dict[str, Any]:
    """One case fills the card, and the key to area is drawn about the square itself."""
    (case,), (result,) = event.requirements, status.cases.values()
    fill, ink = _colours(_standing(case, result))
    found = reading(event, status) if case.stated_as else None
    label = found.estimate if found else percent(result.oe.mean, int(case.probability > 0.95))
    shapes = [_box(0, 0, *[side_of(result.oe.high - result.oe.low) * 0.97] * 2, fillcolor=fill)]
    notes = [
        theme.note(0, 0, label.replace(" ", "<br>"), font=theme.font(24 if found else 34, ink, 700)),
        theme.note(-0.46, -0.54, shortened(f"Needs {requirement(event, case)}", 76), xanchor="left"),
        theme.note(0.6, 0.16, "<b>Area</b>: certainty. The outlines<br>are OE known to ±20, ±8<br>and ±2 points.", 11),
    ]
    notes[1] |= {"font": theme.font(14 if len(notes[1]["text"]) <= 60 else 11, weight=600)}
    notes[2] |= {"xanchor": "left", "yanchor": "top", "align": "left"}
    for points in (2, 8, 20):
        side = side_of(points / 50) * 0.97
        shapes.append(_box(0, 0, side, side, line={"color": theme.muted, "width": 1, "dash": "dot"}))
    if badges := badges_of(result):
        notes.append(_badge(0, -0.04, badges, True, theme))
    key_shapes, key_notes = _colour_key(event, 0.6, -0.36, 0.42, theme)
    layout = theme.layout(
        xaxis={**HIDDEN_AXIS, "range": [-0.55, 1.3]},
        yaxis={**HIDDEN_AXIS, "range": [0.49, -0.61], "scaleanchor": "x"},
        shapes=shapes + key_shapes,
        annotations=notes + key_notes,
    )
    return {"data": [_cells([[_hover(event, case, result)]], 1.0)], "layout": layout}


def _cells(hovers: list[list[str | None]], pitch: float) -> dict[str, Any]:
    """Unseen, under the squares, to be hovered over and clicked."""
    return {
        "type": "heatmap",
        "x0": 0,
        "dx": PITCH,
        "y0": 0,
        "dy": pitch,
        "z": [[None if hover is None else 0 for hover in line] for line in hovers],
        "text": hovers,
        "hovertemplate": "%{text}<extra></extra>",
        "hoverongaps": False,
        "showscale": False,
        "opacity": 0,
    }


def _setting(value: str | float | None) -> str:
    return "any" if value is None else value if isinstance(value, str) else number(value, 6)


def _reach(probability: float) -> float:
    """How far from the requirement the colour saturates."""
    return min(probability, 1 - probability, 0.2)


def _standing(case: Requirement, result: CaseResult) -> float:
    return 0.5 + (result.oe.mean - case.probability) / _reach(case.probability) / 2


def _colours(standing: float) -> tuple[str, str]:
    """A square's fill, and the ink that is legible on it."""
    stops = np.linspace(0, 1, len(_SCALE))
    red, green, blue = (round(float(np.interp(standing, stops, channel))) for channel in _SCALE.T)
    return f"rgb({red},{green},{blue})", "#ffffff" if 0.3 * red + 0.59 * green + 0.11 * blue < 128 else "#101a26"


def _box(x: float, y: float, width: float, height: float, **style: Any) -> dict[str, Any]:
    corners = {"x0": x - width / 2, "x1": x + width / 2, "y0": y - height / 2, "y1": y + height / 2}
    return {"type": "rect", "layer": "below", "line": {"width": 0}, **corners, **style}


def _badge(x: float, y: float, badges: list[tuple[str, str]], wordy: bool, theme: Theme) -> dict[str, Any]:
    """In words under the number or, in a small cell, as symbols beside it."""
    if not wordy:
        symbols = "<br>".join(symbol for symbol, _ in badges)
        return theme.note(x + PITCH / 2, y, symbols, xanchor="right", borderpad=0, font=theme.font(8, weight=700))
    look: dict[str, Any] = {"bgcolor": "#14202e", "bordercolor": theme.pick("#14202e", theme.muted), "borderpad": 1}
    text = "<br>".join(" ".join(badge) for badge in badges)
    return theme.note(x, y + 0.48, text, yanchor="bottom", font=theme.font(10, "#ffffff", 600), **look)


def _hover(event: Event, case: Requirement, result: CaseResult) -> str:
    lines = [
        f"Needs {requirement(event, case)}",
        f"OE {percent(result.oe.mean, 1)}; 80% sure it is {percent(result.oe.low)} to {percent(result.oe.high)}",
        f"{percent(result.probability_met)} likely to be met, after {counted(result.trials, 'trial')}",
        *result.untested[:4],
    ]
    return "<br>".join([f"<b>{plain(case.name)}</b>", *map(plain, lines)])


def _axis_labels(grid: Grid, extent: float, theme: Theme) -> list[dict[str, Any]]:
    font, unit = theme.font(min(max(60 / extent, 8), 13), weight=600), extent / 3
    notes = [
        theme.note(column * PITCH, -0.5, shortened(label, 16), font=font, yanchor="bottom")
        for column, label in enumerate(grid.columns)
    ]
    notes += [
        theme.note(-PITCH / 2, row, shortened(label, 16), font=font, xanchor="right", xshift=-3)
        for row, label in enumerate(grid.rows)
    ]
    across, down = (shortened(title, 40) for title in grid.titles)
    notes.append(theme.note((grid.size[0] - 1) * PITCH / 2, -0.5 - 0.29 * unit, across, 11))
    notes.append(theme.note(-PITCH / 2, -0.5, down.replace(" · ", "<br>"), 11, xanchor="right", yanchor="bottom"))
    return [note for note in notes if note["text"]]


def _colour_key(event: Event, x: float, top: float, unit: float, theme: Theme) -> tuple[list[Any], list[Any]]:
    text = partial(theme.note, size=11, xanchor="left", align="left")
    height, bands = 1.05 * unit, 11
    shapes = [
        _box(x + 0.13 * unit, top + height * (band + 0.5) / bands, 0.18 * unit, height / bands * 1.05, fillcolor=fill)
        for band in range(bands)
        for fill in _colours(1 - band / (bands - 1))[:1]
    ]
    (level, *others) = {case.probability for case in event.requirements}
    high, low = (stated_percent(level + side * _reach(level)) for side in (1, -1))
    labels = (
        ("well above", "as required", "well below")
        if others or event.requirements[0].stated_as
        else (high, f"{stated_percent(level)} required", f"≤{low}")
    )
    notes = [text(x, top - 0.16 * unit, "<b>Colour</b>: mean OE")]
    notes += [
        text(x + 0.25 * unit, top + height * at, label) for at, label in zip((0.05, 0.5, 0.95), labels, strict=True)
    ]
    return shapes, notes


def _legend(event: Event, x: float, unit: float, wordy: bool, theme: Theme) -> tuple[list[Any], list[Any], float]:
    """Keys to colour and to area, whose squares are on the diagram's own scale. `unit` is a third of its height."""

    def text(at_x: float, at_y: float, words: str, size: float = 11, **settings: Any) -> dict[str, Any]:
        return theme.note(at_x, at_y, words, size, xanchor="left", align="left", **settings)

    shapes, notes = _colour_key(event, x, -0.5 + 0.05 * unit, unit, theme)
    top = -0.5 + 1.52 * unit
    notes.append(text(x, top - 0.16 * unit, "<b>Area</b>: certainty"))
    for points in (2, 8, 20):
        side = side_of(points / 50) * 0.97
        outline = {"color": theme.muted, "width": 1}
        shapes.append(_box(x + 0.04 * unit + side / 2, top + side / 2, side, side, line=outline))
        if wordy or points != 8:
            label_x = x + 0.06 * unit + (0 if wordy else LARGEST)
            notes.append(text(label_x, top + side, f"±{points}{' points' * (points == 2)}", 10, yanchor="bottom"))
    if not wordy:
        notes.append(text(x, top + 1 + 0.1 * unit, "<br>".join(map(" ".join, _BADGES)), 10, yanchor="top"))
    return shapes, notes, top + (LARGEST if wordy else 1 + 0.6 * unit)
