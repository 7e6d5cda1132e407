"""A figure as a still SVG, so that a report needs no script and is a hundredth the size of Plotly's library.

It draws what the brief's figures use: lines, fills, markers, horizontal bars, rectangles and notes.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

MARGIN, TICKS_HEIGHT, TICKS_OVERHANG = 4, 18, 22
LINE_HEIGHT, LETTER_WIDTH = 1.3, 0.58  # of the font's size
_DASHES = {"dot": "2 3", "dash": "6 4"}
_TAGS = re.compile("(</?b>)")
_ANCHORS = {"left": "start", "right": "end", "center": "middle"}


@dataclass(frozen=True)
class Axis:
    """From values to pixels."""

    values: Sequence[float]
    pixels: tuple[float, float]

    @property
    def scale(self) -> float:
        return (self.pixels[1] - self.pixels[0]) / (self.values[1] - self.values[0])

    def at(self, value: float, reference: str | None = None) -> float:
        low, high = (0, 1) if reference == "paper" else self.values
        return self.pixels[0] + (value - low) / (high - low) * (self.pixels[1] - self.pixels[0])

    def at_scale(self, scale: float) -> "Axis":
        middle, half = sum(self.pixels) / 2, (self.pixels[1] - self.pixels[0]) / 2 * scale / abs(self.scale)
        return Axis(self.values, (middle - half, middle + half))


def svg(figure: dict[str, Any], label: str, width: int, height: int) -> Markup:
    layout = figure["layout"]
    ticks = list(zip(layout["xaxis"].get("tickvals", ()), layout["xaxis"].get("ticktext", ()), strict=True))
    side = TICKS_OVERHANG if ticks else MARGIN  # or the first tick could lose its minus sign
    x = Axis(layout["xaxis"]["range"], (side, width - side))
    y = Axis(layout["yaxis"]["range"], (height - MARGIN - TICKS_HEIGHT * bool(ticks), MARGIN))
    if layout["yaxis"].get("scaleanchor"):
        scale = min(abs(x.scale), abs(y.scale))
        # Blank rows would only make the figure smaller on a page that is short of height.
        height = round(2 * MARGIN + scale * abs(y.values[1] - y.values[0]))
        x, y = x.at_scale(scale), Axis(y.values, (height - MARGIN, MARGIN))
    below = {"y": 0, "yref": "paper", "yanchor": "top", "font": layout["font"]}
    notes = [*layout.get("annotations", ()), *({"x": at, "text": text, **below} for at, text in ticks)]
    shapes = layout.get("shapes", ())
    parts = [
        *(_shape(shape, x, y) for shape in shapes if shape.get("layer") == "below"),
        *(part for trace in figure["data"] for part in _trace(trace, x, y)),
        *(_shape(shape, x, y) for shape in shapes if shape.get("layer") != "below"),
        *(part for note in notes for part in _note(note, x, y)),
    ]
    return _element("svg", Markup().join(parts), viewBox=f"0 0 {width} {height}", role="img", aria_label=label)


def _element(tag: str, content: str = "", /, **settings: Any) -> Markup:
    """Markup escapes whatever is put into it."""
    given = {key: round(value, 1) if isinstance(value, float) else value for key, value in settings.items()}
    pairs = (Markup(' {}="{}"').format(key.replace("_", "-"), v) for key, v in given.items() if v is not None)
    return Markup("<{0}{1}>{2}</{0}>").format(tag, Markup().join(pairs), content)


def _path(points: Sequence[tuple[float, float]], line: dict[str, Any], fill: str = "none", end: str = "") -> Markup:
    outline = "M" + " ".join(f"{across:.1f},{down:.1f}" for across, down in points) + end
    stroke = {"stroke_width": line.get("width"), "stroke_dasharray": _DASHES.get(line.get("dash", ""))}
    return _element("path", d=outline, fill=fill, stroke=line.get("color"), **stroke)


def _box(left: float, top: float, right: float, bottom: float, line: dict[str, Any], fill: str) -> Markup:
    return _path([(left, top), (right, top), (right, bottom), (left, bottom)], line, fill, "Z")


def _shape(shape: dict[str, Any], x: Axis, y: Axis) -> Markup:
    left, top, right, bottom = x.at(shape["x0"]), y.at(shape["y0"]), x.at(shape["x1"]), y.at(shape["y1"])
    if shape["type"] == "line":
        return _path([(left, top), (right, bottom)], shape["line"])
    return _box(left, top, right, bottom, shape["line"], shape.get("fillcolor", "none"))


def _trace(trace: dict[str, Any], x: Axis, y: Axis) -> Iterator[Markup]:
    if trace.get("opacity") == 0:
        return
    points = [(x.at(across), y.at(down)) for across, down in zip(trace["x"], trace["y"], strict=True)]
    if trace.get("type") == "bar":
        half = trace["width"] * y.scale / 2
        for (end, middle), colour in zip(points, trace["marker"]["color"], strict=True):
            yield _box(x.at(0), middle - half, end, middle + half, {}, colour)
    elif errors := trace.get("error_x"):
        for (across, down), error in zip(points, errors["array"], strict=True):
            yield _path([(across - error * x.scale, down), (across + error * x.scale, down)], errors)
    elif trace["mode"] == "markers":
        for across, down in points:
            yield _element("circle", cx=across, cy=down, r=trace["marker"]["size"] / 2, fill=trace["marker"]["color"])
    else:
        yield _path(points, trace.get("line", {}), trace.get("fillcolor", "none"))


def _note(note: dict[str, Any], x: Axis, y: Axis) -> Iterator[Markup]:
    lines, font = note["text"].split("<br>"), note["font"]
    step = LINE_HEIGHT * font["size"]
    across, height = x.at(note["x"], note.get("xref")) + note.get("xshift", 0), step * len(lines) + 3
    top = y.at(note["y"], note.get("yref")) - height * {"top": 0, "bottom": 1}.get(note.get("yanchor", ""), 0.5)
    if fill := note.get("bgcolor"):
        half = LETTER_WIDTH * font["size"] * max(map(len, lines)) / 2 + 2
        yield _box(across - half, top, across + half, top + height, {}, fill)
    look = {"fill": font["color"], "font_size": font["size"], "font_weight": font.get("weight")}
    for row, line in enumerate(lines):
        baseline = top + 1.5 + step * row + font["size"]
        anchor = _ANCHORS[note.get("xanchor", "center")]
        yield _element("text", Markup().join(_spans(line)), x=across, y=baseline, text_anchor=anchor, **look)


def _spans(line: str) -> Iterator[str]:
    bold = False
    for piece in _TAGS.split(line):
        if _TAGS.fullmatch(piece):
            bold = piece == "<b>"
        elif piece:
            yield _element("tspan", html.unescape(piece), font_weight=700) if bold else html.unescape(piece)
