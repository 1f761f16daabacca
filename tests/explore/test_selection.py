import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import mannwhitneyu

import mlviz
from mlviz.core.columns import list_column
from mlviz.core.edits import Editor
from mlviz.explore.columns import column_of
from mlviz.explore.contrast import links_inside, traits
from mlviz.explore.selection import Selection, parse
from mlviz.explore.table import NodeTable
from mlviz.graph.subgraph import Subgraph

N = 600


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    is_game = np.arange(N) < 100
    words = np.where(is_game, "Chess engine, (Échecs)", random.choice(["a font", "the C++ library"], N))
    rows = pd.DataFrame(
        {
            "section": pd.Categorical(np.where(is_game, "games", random.choice(["libs", "fonts", None], N))),
            "size": np.where(np.arange(N) % 50 == 7, np.nan, np.round(random.lognormal(5 + 2 * is_game, 1.5))),
            "noise": random.normal(size=N),
            "added": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(900, size=N), "D"),
            "tags": list_column(random.choice(["x", "y", "z"], N), np.tile([0, 2], N // 2)),
            "about": pd.array(words, "string"),
            "links": np.full(N, np.nan),
        }
    )
    links = sparse.random_array((N, N), density=0.01, rng=random).tolil()
    links.setdiag(0)
    labels = np.column_stack([is_game, ~is_game])
    known = np.arange(N) % 2 == 0
    data = mlviz.Dataset(
        name="t",
        node_ids=[f"n{node}" for node in range(N)],
        label_names=["fun", "work"],
        labels=labels & known[:, None],
        known=known,
        adjacency=links + links.T,
        rows=rows,
    )
    return NodeTable.of(data, data.adjacency)


def select(table, *filters):
    return Selection(table).changed_to(parse(json.dumps(filters)))


def test_each_filter_agrees_with_pandas_and_they_combine(table):
    rows, seconds = table.data.rows, pd.Timestamp("2021-01-01").timestamp()
    cases = [
        (["search", "echecs  ENG"], rows.about.str.contains("Chess")),
        (["search", "c++"], rows.about.str.contains("C++", regex=False)),
        (["search", "n59"], pd.Series(table.data.node_ids).str.contains("n59")),
        (["is", "section", "games", "(empty)"], (rows.section == "games") | rows.section.isna()),
        (["is", "tags", "x"], rows.tags.map(lambda tags: "x" in tags)),
        (["is", "size", "(empty)"], rows["size"].isna()),
        (["is", "labels", "(unknown)"], ~table.data.known),
        (["range", "size", 100, 500], rows["size"].between(100, 499)),
        (["range", "added", 0, seconds], rows.added.dt.year == 2020),
        (["near", "n3"], (table.graph[[3]].toarray()[0] > 0) | (np.arange(N) == 3)),
    ]
    for chosen, expected in cases:
        assert select(table, chosen).mask().tolist() == list(expected), chosen
    both = select(table, cases[3][0], cases[7][0])
    assert both.mask().tolist() == list(cases[3][1] & cases[7][1])
    assert both.mask(apart_from="size").tolist() == list(cases[3][1])
    assert both.descriptions() == ["section: games or (empty)", "size: 100 to 499"]


def test_a_lasso_holds_only_on_its_own_map(table):
    positions = np.random.default_rng(1).uniform(-1, 1, (N, 2))
    drawn = Subgraph(np.arange(N), table.graph, positions)
    outline = f"{drawn.cache_key[:6]}_0_0_10000_0_0_10000"
    x, y = positions.T
    assert np.array_equal(select(table.on_map(drawn, []), ["lasso", outline]).mask(), (x > 0) & (y > 0) & (x + y < 1))
    moved = select(table.on_map(Subgraph(np.arange(N), table.graph, -positions), []), ["lasso", outline])
    assert moved.descriptions() == ["lasso (not available)"]
    assert not len(moved.nodes)


@pytest.mark.parametrize("text", ['[["search"', "7", '[["range","size",NaN,1]]', '[["is","size",1]]', "[" * 5000])
def test_a_damaged_selection_is_refused(text):
    with pytest.raises(mlviz.DataError, match="damaged"):
        parse(text)


def test_traits_are_the_planted_differences_without_the_filters_own(table):
    found = {(each.column, each.value): each for each in traits(select(table, ["search", "chess"]))}
    assert found.keys() == {
        ("section", "games"),
        ("labels", "fun"),
        ("about", "engine"),
        ("about", "échecs"),
        ("size", None),
    }
    assert (found["labels", "fun"].inside, found["labels", "fun"].outside) == ("100%", "0%")
    games, rest = (part.dropna() for part in (table.data.rows["size"][:100], table.data.rows["size"][100:]))
    exact = 2 * mannwhitneyu(games, rest).statistic / len(games) / len(rest) - 1
    assert found["size", None].strength == pytest.approx(exact, abs=0.03)
    assert found["size", None].inside == f"{games.quantile(0.5, 'lower'):,.0f}"
    assert traits(select(table, ["range", "noise", 0, 9])) == []


@pytest.mark.parametrize("count", [N // 4, N - 20])
def test_links_inside_are_counted_by_their_ends(table, count):
    mask, linked = np.arange(N) < count, table.graph.toarray() > 0
    expected = linked[mask][:, mask].sum() / linked[mask].sum(), linked[mask].sum() / linked.sum()
    assert links_inside(table, mask) == pytest.approx(expected)


def test_a_selection_opens_as_a_dataset_with_its_rows_labels_and_links(table):
    selection = select(table, ["is", "section", "games", "fonts"])
    part, nodes = selection.as_dataset(), selection.nodes
    pd.testing.assert_frame_equal(part.table(), table.data.table(nodes))
    assert np.array_equal(part.adjacency.toarray(), table.graph.toarray()[np.ix_(nodes, nodes)])


def test_labels_that_start_from_selections_are_not_spread_to_every_node():
    groups = mlviz.generate(n_nodes=600, n_labels=6)
    members = [np.flatnonzero(groups.labels[:, label]) for label in (0, 1)]
    editor = Editor(groups.without_labels())
    for nodes, name in zip(members, "ab", strict=True):
        editor.mark(nodes[::2], name, True)
    data = groups.with_answers(editor.finished())
    predicted = mlviz.predict(data, "wvrn").labels[~data.known]
    assert predicted.any(axis=1).mean() < 0.4
    assert groups.labels[~data.known, :2][predicted].mean() > 0.5
    assert not (data.scorable & data.known).any()


def test_empty_cells_sort_last_and_a_column_named_like_ours_is_kept(table):
    everything, sizes = np.ones(N, bool), table.data.rows["size"]
    for is_falling in (False, True):
        expected = sizes.sort_values(ascending=not is_falling, kind="stable").index
        assert table.ordered(everything, "size", is_falling).tolist() == expected.tolist()
    assert table.columns["links (as read)"].totals.tolist() == [N]


@pytest.mark.parametrize(
    "cells",
    [
        [0.1, 0.2, 0.3, 0.7],
        [5.0, 5.0],
        [0.0, 0.0],
        [0.25],
        [-1e300, 1e300, np.inf],
        [0, 0, 0, 0, 1, 2, 3, 9_000_000],
        [1e-30, 1e-20, 0.5, 1e-3, 1e-4],
        [1e18, 1e18 + 1024],
        np.arange(1900, 2026),
        pd.to_datetime(["1901-05-05", "2020-02-29", None]),
        pd.to_datetime(["2020-01-01 10:00:01", "2020-01-01 10:07:00"], utc=True),
    ],
)
def test_a_bin_holds_exactly_what_its_range_selects(cells):
    column = column_of("x", pd.Series(cells))
    ranges = zip(column.edges, column.edges[1:], strict=False)
    assert [((low <= column.numbers) & (column.numbers < high)).sum() for low, high in ranges] == list(
        column.totals[:-1]
    )
    assert column.totals[:-1].sum() == np.isfinite(column.numbers).sum()
    assert len(column.edges) < 40
