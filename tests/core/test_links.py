from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mlviz
from mlviz.core.links import Links

ROWS = [(0, 1, "cites", 2), (1, 0, "cites", 3), (0, 1, "cites", 0.5), (1, 0, "likes", 1), (2, 1, "likes", -4)]


def network(directed=True, **fields):
    links = Links.of(3, *zip(*ROWS, (2, 2, "loop", 1), strict=True), directed=directed)
    labels, known = np.array([[True], [False], [False]]), np.array([True, False, False])
    return mlviz.Dataset(
        name="n", node_ids=list("abc"), label_names=["x"], labels=labels, known=known, links=links, **fields
    )


def rows_of(data):
    return data.links.table(data.node_ids).to_numpy().tolist()


def test_repeats_add_up_and_a_negative_link_stays_out_of_the_merge():
    data = network()
    assert rows_of(data) == [
        ["a", "b", "cites", 2.5], ["b", "a", "cites", 3], ["b", "a", "likes", 1], ["c", "b", "likes", -4],
    ]  # fmt: skip
    assert data.adjacency.toarray().tolist() == [[0, 4, 0], [4, 0, 0], [0, 0, 0]]


def test_without_direction_the_order_of_the_ends_is_gone():
    assert rows_of(network(False)) == [["a", "b", "cites", 3], ["a", "b", "likes", 1], ["b", "c", "likes", -4]]


def test_the_link_table_is_in_the_cache_key_but_not_in_the_stored_digest():
    data = network()
    merged = replace(data, links=None)
    assert data.scores_digest == merged.scores_digest
    assert data.unlabeled_digest != merged.unlabeled_digest


def test_a_project_keeps_links_and_kinds(tmp_path):
    data = network(node_kinds=pd.Categorical(["paper", "paper", "author"]), evidence_kinds=["author"])
    mlviz.Project.create(tmp_path / "n.mlviz", data)
    again = mlviz.load(tmp_path / "n.mlviz")
    assert rows_of(again) == rows_of(data)
    assert again.links_digest == data.links_digest
    assert again.unknown.tolist() == [False, True, False]


def test_too_many_types_are_refused():
    with pytest.raises(mlviz.DataError, match="201 link types; the limit is 200"):
        Links.of(2, [0] * 201, [1] * 201, list(map(str, range(201))))
