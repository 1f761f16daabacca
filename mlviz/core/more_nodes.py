"""A dataset with further nodes, or with fewer."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Ints
from mlviz.core.dataset import Dataset


def with_more_nodes(data: Dataset, ids: list[str]) -> Dataset:
    """The network with more nodes at its end, which have no links, labels or attributes."""
    size = data.n_nodes + len(ids)
    fields: dict[str, Any] = {}
    fields["answers"] = data.answers.of_nodes(np.append(np.arange(data.n_nodes), np.full(len(ids), -1)))
    if data.coordinates is not None:
        fields["coordinates"] = np.pad(data.coordinates, [(0, len(ids)), (0, 0)], "mean")
    for name, width in (("adjacency", size), ("features", data.n_features)):
        if (matrix := getattr(data, name)) is not None:
            starts = np.pad(matrix.indptr, (0, len(ids)), "edge")
            fields[name] = sparse.csr_array((matrix.data, matrix.indices, starts), (size, width))
    if data.rows is not None:  # a float would round a long whole number
        fields["rows"] = data.rows.astype(dict.fromkeys(data.rows.select_dtypes(int), "Int64")).reindex(range(size))
    if data.node_kinds is not None:  # as a node that has labels or a row is
        fields["node_kinds"] = data.node_kinds.take(
            np.r_[: data.n_nodes, np.full(len(ids), data.is_predicted.argmax())]
        )
    return replace(
        data,
        node_ids=[*data.node_ids, *ids],
        node_names=data.node_names and [*data.node_names, *ids],
        links=None if data.links is None else replace(data.links, n_nodes=size),
        **fields,
    )


def part_of(data: Dataset, nodes: Ints, name: str) -> Dataset:
    """Some ascending nodes, with the links between them."""
    by_node = ("node_kinds", "features", "coordinates")
    parts = {field: whole[nodes] for field in by_node if (whole := getattr(data, field)) is not None}
    return replace(
        data,
        name=name,
        answers=data.answers.of_nodes(nodes),
        meaning=data.meaning and data.meaning.of_nodes(nodes),
        node_ids=[data.node_ids[node] for node in nodes.tolist()],
        node_names=data.node_names and [data.node_names[node] for node in nodes.tolist()],
        adjacency=None if data.adjacency is None else data.adjacency[nodes][:, nodes],
        links=None if data.links is None else data.links.among(nodes),
        rows=None if data.rows is None else data.rows.iloc[nodes].reset_index(drop=True),
        link_labels=None,
        notes=[],
        questions=[],
        reading={},
        **parts,
    )
