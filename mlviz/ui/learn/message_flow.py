"""The vectors that flow into one node, hop by hop: its receptive field, and the arithmetic of each hop."""

import numpy as np
from scipy.sparse.csgraph import shortest_path

from mlviz.core.arrays import Floats, Sparse
from mlviz.core.dataset import Dataset
from mlviz.core.wording import counted
from mlviz.figures.palette import COLORS
from mlviz.graph.links import link_ends
from mlviz.ui.learn.exhibit import Stepped
from mlviz.ui.shared.drawing import figure, line, shape, svg
from mlviz.ui.shared.text import Html, row, table_html, tag

WIDTH = 380
HEIGHT = 200
MARGIN = 24
RADIUS = 14
TALLEST_BAR = 17
BAR_WIDTH = 7


def message_flow(data: Dataset, smoothing: Sparse, vectors: Floats, node: int) -> Stepped:
    """`vectors` is hops × nodes × 2, and `smoothing` takes each hop's to the next."""
    distances = shortest_path(data.adjacency, unweighted=True, indices=node)
    return [
        tag(
            "div",
            _receptive_field(data, vectors[hop] / vectors.max(), distances, hop),
            _arithmetic(data, smoothing, vectors, node, hop),
            class_="figures",
        )
        for hop in range(len(vectors))
    ]


def _receptive_field(data: Dataset, vectors: Floats, distances: Floats, hop: int) -> Html:
    assert data.coordinates is not None
    shares = (data.coordinates - data.coordinates.min(axis=0)) / np.ptp(data.coordinates, axis=0)
    shares[:, 1] = 1 - shares[:, 1]
    pixels = MARGIN + shares * [WIDTH - 2 * MARGIN, HEIGHT - 2 * MARGIN]
    is_heard = distances <= hop
    shapes = [shape("circle", cx=x, cy=y, r=RADIUS + 9, class_="field") for x, y in pixels[is_heard]]
    for ends in zip(*link_ends(data.adjacency), strict=True):
        near, far = sorted(ends, key=distances.__getitem__)
        shapes.append(line(pixels[far], pixels[near], class_="link"))
        if distances[near] < distances[far] <= hop:
            shapes.append(line(pixels[far], pixels[near], class_="flow"))
    for node, name in enumerate(data.names):
        parts = _node(name, pixels[node], vectors[node], is_picked=not distances[node])
        shapes.append(shape("g", *parts, class_="" if is_heard[node] else "outside"))
    title = f"Receptive field of node {data.names[int(distances.argmin())]}: {counted(is_heard.sum(), 'node')}"
    remark = "A node's two bars are its vector: “goal” on the left, “vote” on the right."
    return figure(title, svg(WIDTH, HEIGHT, title, *shapes), remark=remark)


def _node(name: str, position: Floats, vector: Floats, is_picked: bool) -> list[Html]:
    x, y = position
    circle = shape("circle", cx=x, cy=y, r=RADIUS, class_="node ringed" if is_picked else "node")
    floor = y + TALLEST_BAR / 2
    bars = [
        shape(
            "rect", x=x + (place - 1) * BAR_WIDTH, y=floor - height, width=BAR_WIDTH, height=height, fill=COLORS[place]
        )
        for place, height in enumerate(TALLEST_BAR * vector)
    ]
    return [circle, *bars, shape("text", name, x=x + RADIUS + 4, y=y - RADIUS - 2)]


def _arithmetic(data: Dataset, smoothing: Sparse, vectors: Floats, node: int, hop: int) -> Html:
    result = row(f"Node {data.names[node]} now", ["", *(f"{value:.2f}" for value in vectors[hop, node])], "strong")
    headings = ["From", "Weight", *data.feature_names]
    if not hop:
        return figure("Before the first hop", table_html(headings, [result]), remark="Step forward for the first hop.")
    links = smoothing[[node]]
    rows = [
        row(
            "itself" if sender == node else f"node {data.names[sender]}",
            [f"{weight:.2f} ×", *(f"{value:.2f}" for value in vectors[hop - 1, sender])],
        )
        for sender, weight in zip(links.indices, links.data, strict=True)
    ]
    remark = "A weight is 1 / √(a b), where a and b count the two ends' links, with one to itself."
    return figure(f"The sum of hop {hop}", table_html(headings, [*rows, result]), remark=remark)
