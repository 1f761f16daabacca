"""What every card shows of a node: its own row, and its neighbors."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mlviz.core.arrays import Bools
from mlviz.core.columns import cell_texts
from mlviz.core.dataset import Dataset
from mlviz.core.links import UNTYPED, Links
from mlviz.core.parameters import Setup
from mlviz.core.wording import counted, shortened
from mlviz.methods import inputs
from mlviz.methods.own_evidence import node_text
from mlviz.prediction.hand_over import feature_texts
from mlviz.ui.shared.text import Html, tag

MOST_NEIGHBORS = 30
MOST_FEATURES = 100
MOST_CHARACTERS = 5000  # of a cell


def rows_of(data: Dataset, nodes: list[int]) -> list[list[tuple[str, str]]]:
    """For each node, the names and texts of its filled cells."""
    rows = [[("id", data.node_ids[node])] for node in nodes]
    if data.rows is None:
        for row, node in zip(rows, nodes, strict=True):
            if texts := feature_texts(data, node):
                more = [f"and {len(texts) - MOST_FEATURES:,} more"] if len(texts) > MOST_FEATURES else []
                row.append(("attributes" if data.is_network else "features", " · ".join(texts[:MOST_FEATURES] + more)))
        return rows
    for name, cells in data.rows.iloc[nodes].items():
        if all(len(row) > MOST_FEATURES + 1 for row in rows):
            break
        for row, text in zip(rows, cell_texts(cells).tolist(), strict=True):
            if text:
                row.append((str(name), text))
    for row in rows:
        if len(row) > MOST_FEATURES + 1:
            row[MOST_FEATURES + 1 :] = [("…", "more columns")]
    return rows


def row_html(row: list[tuple[str, str]]) -> Html:
    pairs = ((tag("dt", name), tag("dd", shortened(text, MOST_CHARACTERS))) for name, text in row)
    return tag("dl", *(part for pair in pairs for part in pair))


def neighborhood(
    setup: Setup,
    node: int,
    known: Bools,
    describe: Callable[[int], dict[str, Any]],
    influence: Mapping[int, float],
    known_as: str = "known",
) -> dict[str, Any]:
    """The `known` neighbors first, by their influence. `describe` adds what is said of each one's labels."""
    data = setup.data
    graph = inputs.graph(setup) if data.ties is None else data.ties
    slots = slice(*graph.indptr[node : node + 2])
    nodes, weights = graph.indices[slots], graph.data[slots]
    influences = np.array([influence.get(each, 0) for each in nodes.tolist()], float)
    order = np.lexsort((-weights, -influences, ~known[nodes]))[:MOST_NEIGHBORS]
    own = None if data.links is None else data.links.where((data.links.source == node) | (data.links.target == node))

    def entry(other: int, weight: float) -> dict[str, Any]:
        links = own and own.where((own.source == other) | (own.target == other))
        plain = f"weight {weight:.4g}" if data.is_network and (weights != 1).any() else ""
        return describe(other) | {
            "node": other,
            "name": data.names[other],
            "text": "" if data.is_network else shortened(node_text(data, other), MOST_CHARACTERS),
            "isKnown": bool(known[other]),
            "strength": float(weight / weights.max()),
            "isNegative": bool(links and (links.weight < 0).all()),
            "links": _link_texts(links, node, is_weighted=bool((own.weight != 1).any())) if own and links else [plain],
        }

    summary = f"{counted(len(nodes), 'neighbor' if data.is_network else 'similar row')}, "
    summary += f"{known[nodes].sum():,} {known_as}"
    if own and own.is_signed:
        summary += f"; {counted((own.weight < 0).sum(), 'negative link')}"
    if len(nodes) > MOST_NEIGHBORS:
        summary += f"; {MOST_NEIGHBORS} shown"
    return {"summary": summary, "nodes": [entry(int(nodes[each]), weights[each]) for each in order]}


def _link_texts(links: Links, node: int, is_weighted: bool) -> list[str]:
    """Each link's direction as seen from `node`, its type and its weight, as far as the data has them."""
    texts = []
    for source, kind, weight in zip(links.source, links.type, links.weight, strict=True):
        parts = []
        if links.directed:
            parts.append("→ outgoing" if source == node else "← incoming")
        if links.type_names != (UNTYPED,):
            parts.append(links.type_names[kind])
        if is_weighted:
            parts.append(f"weight {weight:.4g}".replace(" -", " −"))
        texts.append(", ".join(parts))
    return texts
