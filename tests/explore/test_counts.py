"""What Explore counts, charts and saves is what the file has."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import mlviz
from mlviz.explore.columns import column_of
from mlviz.explore.contrast import links_inside
from mlviz.explore.maps import map_of
from mlviz.explore.regions import levels
from mlviz.explore.selection import Selection, link_types_in
from mlviz.explore.table import NodeTable
from mlviz.figures.palette import MAP_LINK_COLORS, many_colors
from mlviz.ui.explore.link_panels import links_panel, node_panel


@pytest.fixture(scope="module")
def links():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "source": rng.integers(40, size=300),
            "target": rng.integers(40, size=300),
            "type": rng.choice(["a", "b", "a|b"], 300),
            "weight": rng.choice([1, 2, -1], 300),
        }
    )
    foes = pd.DataFrame({"source": 40, "target": range(12), "type": "a", "weight": -1})
    rows = pd.concat([rows, foes]).query("source != target").drop_duplicates(["source", "target", "type"])
    return rows.assign(source="n" + rows.source.astype(str), target="n" + rows.target.astype(str))


@pytest.fixture(scope="module")
def table(links):
    return NodeTable.of(mlviz.load(links, type_column="type", directed=True), None)


def by_id(table, column):
    return dict(zip(table.data.node_ids, table.column(column).numbers, strict=True))


def test_the_heading_and_each_node_count_the_rows_of_the_file(table, links):
    assert f"{len(links)} directed links ({(links.weight < 0).sum()} negative)" in table.data.size_text
    assert by_id(table, "links") == pd.concat([links.source, links.target]).value_counts().to_dict()
    assert "12 neighbors by 12 links (12 negative)" in node_panel(table, table.data.node_ids.index("n40"))


def test_pagerank_is_that_of_networkx(table, links):
    graph = nx.from_pandas_edgelist(links[links.weight > 0], edge_attr="weight", create_using=nx.MultiDiGraph)
    graph.add_nodes_from(table.data.node_ids)
    assert by_id(table, "PageRank") == pytest.approx(nx.pagerank(graph, tol=1e-10), rel=1e-3)


def test_neighbors_and_counts_follow_the_ticked_type(table, links):
    kept = links[links.type == "a|b"]
    everything = Selection(table).changed_to((("near", "n3"),))
    selection = everything.with_link_types(("a|b",))
    near = {"n3", *kept.target[kept.source == "n3"], *kept.source[kept.target == "n3"]}
    assert {table.data.node_ids[node] for node in selection.nodes} == near
    assert by_id(selection.table, "links")["n3"] == (kept[["source", "target"]] == "n3").to_numpy().sum()
    is_near = kept[["source", "target"]].isin(near).to_numpy()
    assert links_inside(selection.table, selection.mask())[0] == 2 * is_near.all(axis=1).sum() / is_near.sum()
    assert selection.with_link_types(()).nodes.tolist() == everything.nodes.tolist()


@pytest.mark.parametrize(
    ("text", "types"),
    [(json.dumps(["a|b"]), ("a|b",)), (json.dumps(["a", "b"]), ("a", "b")), ("a|b", ("a|b",)), ("b|a", ("a", "b"))],
)
def test_a_type_may_have_a_bar_in_its_name(table, text, types):
    assert link_types_in(text, table.data) == types
    assert links_panel(table.with_link_types(types)).count('aria-pressed="true"') == len(types)


def test_no_node_has_the_color_of_a_link():
    assert not {color.lower() for color in many_colors(250)} & {color.lower() for color in MAP_LINK_COLORS}


def test_a_range_says_whether_its_end_is_inside():
    column = column_of("x", pd.Series([2.0, 2.5, 3.0, 4.2]))
    assert column.range_text(2, 3) == "2 to under 3"
    assert column.range_text(2, 3 + 3 * np.finfo(float).eps) == "2 to 3"


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_numbers_keep_their_digits(precision):
    assert column_of("x", pd.Series([48235.39, 0.1], dtype=precision)).cells(np.arange(2)) == ["48,235.39", "0.1"]
    narrow = column_of("x", pd.Series([48.10001, 48.10009], dtype=precision))
    assert len({narrow.text(edge) for edge in narrow.edges}) == len(narrow.edges)


def test_the_download_has_regions_and_the_names_of_node_kinds():
    links = pd.DataFrame([(f"paper{at}", f"author{at % 6}") for at in range(60)], columns=["source", "target"])
    data = mlviz.load(links, {f"paper{at}": [f"topic {at % 2}"] for at in range(60)})
    saved = NodeTable.of(data, None).on_map(map_of(data), levels(data)).frame(np.arange(data.n_nodes))
    assert saved["map region"].tolist() == mlviz.regions(data)["region"].tolist()
    assert saved.groupby("node kind").size().to_dict() == {"author": 6, "paper": 60}


def test_an_ignored_column_is_saved_and_not_charted():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"id": [f"r{at}" for at in range(30)], "age": rng.random(30), "batch": rng.random(30)})
    table = NodeTable.of(mlviz.load(rows, label_columns="none", ignore_columns=["batch"]), None)
    assert list(table.columns) == ["age"]
    assert table.frame(np.arange(30))["batch"].tolist() == rows["batch"].tolist()


def test_many_word_counts_are_one_chart_of_the_commonest_words():
    words = ["0", "00", "000", *(f"word{at}" for at in range(80))]
    counts = pd.DataFrame(np.random.default_rng(0).random((200, len(words))) < 0.05, columns=words).astype(int)
    (column,) = NodeTable.of(mlviz.load(counts, label_columns="none"), None).columns.values()
    charted = dict(
        zip(column.values.filter(column.is_telling).to_pylist(), column.totals[column.is_telling], strict=True)
    )
    charted.pop("(empty)")
    assert charted == counts.iloc[:, 3:].sum().to_dict()
