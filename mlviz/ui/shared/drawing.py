"""Small figures as SVG and HTML, quick enough to follow the player's step. drawing.css styles them."""

from pathlib import Path

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.figures.palette import Palette
from mlviz.ui.shared.text import Html, tag

CSS = Path(__file__).with_suffix(".css").read_text("utf-8")
# Squares stand for known nodes, so no label gets one.
_SHAPES = "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0", "m0-5.5l5.5 9.5h-11z", "m0-6l5.5 6l-5.5 6l-5.5-6z"
_SHAPE_SIGNS = "●▲◆"
SCATTER_WIDTH = 300
SCATTER_HEIGHT = 190
_MARGIN = 12


def shape(name: str, *content: str, **attributes: str | float) -> Html:
    """An SVG element. Numbers are rounded, and `stroke_width` stands for `stroke-width`."""
    texts = {
        key.rstrip("_").replace("_", "-"): value if isinstance(value, str) else f"{round(value, 1):g}"
        for key, value in attributes.items()
    }
    return tag(name, *content, **texts)


def svg(width: int, height: int, description: str, *shapes: Html) -> Html:
    return shape("svg", *shapes, viewBox=f"0 0 {width} {height}", role="img", aria_label=description, class_="drawing")


def line(start: Floats, end: Floats, **attributes: str | float) -> Html:
    return shape("line", x1=start[0], y1=start[1], x2=end[0], y2=end[1], **attributes)


def figure(title: str, *content: Html, remark: str = "") -> Html:
    remarks = [tag("p", remark, class_="mlviz-caption")] if remark else []
    return tag("figure", tag("figcaption", title), *content, *remarks, class_="mlviz-figure")


def scatter(points: Floats, labels: Ints, palette: Palette, description: str) -> Html:
    """`points` lie between 0 and 1. Each of up to three labels has a color and a shape."""
    room = np.array([SCATTER_WIDTH, SCATTER_HEIGHT]) - 2 * _MARGIN
    pixels = _MARGIN + np.column_stack([points[:, 0], 1 - points[:, 1]]) * room
    marks = []
    keys = []
    for label in np.unique(labels).tolist():
        outline = "".join(f"M{x:.0f} {y:.0f}{_SHAPES[label]}" for x, y in pixels[labels == label])
        marks.append(shape("path", d=outline, fill=palette.color(label), class_="marks"))
        sign = tag("span", _SHAPE_SIGNS[label], style=f"color: {palette.color(label)}")
        keys.append(tag("span", sign, f" {palette.names[label]}"))
    frame = shape("rect", x=1, y=1, width=SCATTER_WIDTH - 2, height=SCATTER_HEIGHT - 2, rx=6, class_="frame")
    return Html(svg(SCATTER_WIDTH, SCATTER_HEIGHT, description, frame, *marks) + tag("div", *keys, class_="keys"))
