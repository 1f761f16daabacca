import json
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import mlviz
from mlviz.core import cache
from mlviz.core.arrays import as_csr
from mlviz.core.more_nodes import part_of
from mlviz.datasets import pictured
from mlviz.explore.maps import map_of
from mlviz.explore.regions import levels, rename_region
from mlviz.explore.released_regions import released_map, with_released_map
from mlviz.explore.selection import Selection, parse
from mlviz.explore.table import NodeTable
from mlviz.figures.map_marks import region_marks
from mlviz.graph import communities, row_graphs
from mlviz.ui.live.old_links import upgraded

TOPICS = {
    "chess": "chess engine opening endgame board",
    "audio": "audio mixer synthesizer sound player",
    "mail": "mail server spam filter inbox",
}


def test_regions_of_texts_are_their_topics_and_are_named_by_their_words():
    rng = np.random.default_rng(0)
    topics = rng.choice(list(TOPICS), 240)
    texts = [
        f"the tool for {' and '.join(rng.choice(TOPICS[topic].split(), 4))} number {at}"
        for at, topic in enumerate(topics)
    ]
    data = mlviz.load(pd.DataFrame({"id": [f"n{at}" for at in range(240)], "about": texts}), label_columns="none")
    found = mlviz.regions(data)
    assert found["node"].tolist() == data.node_ids
    for name, members in found.assign(topic=topics).groupby("region")["topic"]:
        assert members.nunique() == 1
        assert set(name.split(" (")[0].split(" · ")) <= set(TOPICS[members.iloc[0]].split())


def test_regions_of_a_network_are_its_groups_with_or_without_labels():
    data = mlviz.generate(n_nodes=900, n_labels=5, overlap=0, homophily=0.95)
    groups, named = data.labels.argmax(axis=1), mlviz.regions(data)["region"]
    assert adjusted_rand_score(groups, named) > 0.9
    assert adjusted_rand_score(named, mlviz.regions(data.without_labels())["region"]) == 1
    assert np.mean([data.label_names[group] in name for group, name in zip(groups, named, strict=True)]) > 0.95


def test_finer_regions_lie_inside_coarser_ones_and_have_names_of_their_own():
    data = mlviz.load("world")
    coarse, fine = levels(data)
    assert len(set(zip(fine.codes, coarse.codes, strict=True))) == len(set(fine.names)) > len(coarse.names)
    assert any("Brazil" in name for name in coarse.names)
    assert mlviz.regions(data, level=4)["region"].nunique() == len(fine.names)
    with pytest.raises(mlviz.DataError, match="from 1 to 4"):
        mlviz.regions(data, level=0)


@pytest.mark.parametrize("level", [1, 2])
def test_each_part_of_a_name_holds_for_a_third_and_is_commoner_there(level):
    data = mlviz.load("films")
    rows = data.table(np.arange(data.n_nodes)).assign(name=data.names)
    texts = rows.map(str).agg(" ".join, axis=1).str.lower()
    regions = mlviz.regions(data, level)["region"]
    n_checked = 0
    for name in set(regions) - {"(no region)"}:
        assert not re.search(r"region \d", name)
        described = re.sub(r"(^| \()around .*", "", name)
        for part in filter(None, described.split(" · ")):
            if re.search("[≤≥]", part):
                holds = rows.eval(re.sub("(.*) ([≤≥])", r"`\1` \2", part).replace("≤", "<=").replace("≥", ">="))
            else:
                holds = texts.str.contains(part.lower(), regex=False)
            inside = holds[regions == name].mean()
            assert inside >= 1 / 3 and inside > 1.4 * holds[regions != name].mean(), name
            n_checked += 1
    assert n_checked > 10


def test_a_region_that_nothing_describes_is_named_after_its_central_members():
    spokes = [(hub, f"{hub[0]}{at}") for hub, size in [("Ada", 12), ("Bo", 10)] for at in range(size)]
    names = mlviz.regions(mlviz.load(pd.DataFrame(spokes, columns=["source", "target"])))["region"]
    assert [name.split(" and ")[0] for name in names.value_counts().index] == ["around Ada", "around Bo"]


@pytest.fixture
def project(tmp_path):
    return mlviz.Project.create(tmp_path / "work.mlviz", mlviz.load("world"))


def test_a_project_keeps_a_new_name_until_it_is_cleared(project):
    before = mlviz.regions(project)["region"]
    rename_region(project, "map region", before[0], "  Home ")
    after = mlviz.regions(mlviz.Project.open(project.path))["region"]
    assert after.tolist() == before.replace(before[0], "Home").tolist()
    rename_region(project, "map region", "Home", "")
    assert mlviz.regions(project)["region"].tolist() == before.tolist()


def test_a_name_stays_with_its_region_when_the_data_changes_a_little(project):
    before = mlviz.regions(project).set_index("node")["region"]
    largest = before.mode()[0]
    rename_region(project, "map region", largest, "Home")
    project.replace_data(part_of(project.data, np.arange(20, project.data.n_nodes), "fewer"))
    after = mlviz.regions(project).set_index("node")["region"]
    assert (before[after.index[after == "Home"]] == largest).mean() > 0.8


def test_a_name_that_is_taken_or_too_long_is_refused(project):
    first, second = mlviz.regions(project)["region"].value_counts().index[:2]
    for old, new, cause in [(first, second, "already"), (first, "x" * 81, "80"), ("Atlantis", "x", "no region")]:
        with pytest.raises(mlviz.DataError, match=cause):
            rename_region(project, "map region", old, new)
    assert project.region_names == []


def test_regions_do_not_depend_on_the_positions(monkeypatch):
    data = mlviz.load("world")
    expected = mlviz.regions(data, level=2)
    scattered = replace(data, coordinates=np.random.default_rng(0).permutation(data.coordinates))
    cache.clear()
    monkeypatch.delattr(pictured, "pictured_whole")
    for other in scattered, replace(data, coordinates=None):
        pd.testing.assert_frame_equal(mlviz.regions(other, level=2), expected)


def test_every_level_nests_and_ignores_the_last_digits_of_weights():
    data = mlviz.generate(n_nodes=4000, n_labels=6, degree=3)
    noise = sparse.triu(data.adjacency).tocsr()
    noise.data *= np.random.default_rng(0).normal(scale=1e-14, size=noise.nnz)
    found = levels(data)
    assert len(found) > 1
    for coarse, fine in pairwise(found):
        assert (pd.Series(coarse.codes).groupby(fine.codes).nunique() == 1).all()
    for level, again in zip(found, levels(replace(data, adjacency=data.adjacency + noise + noise.T)), strict=True):
        np.testing.assert_array_equal(level.codes, again.codes)


def test_rounding_breaks_no_tie_among_the_nearest_rows_of_a_large_table(monkeypatch):
    monkeypatch.setattr(row_graphs, "MOST_ROWS_SEARCHED_EXACTLY", 0)
    rng = np.random.default_rng(0)
    repeated = np.tile(rng.random((30, 12)), (20, 1))
    rounded = repeated * rng.normal(1, 1e-15, repeated.shape)
    assert (row_graphs.nearest_graph(repeated, 7) != row_graphs.nearest_graph(rounded, 7)).nnz == 0


def test_a_large_network_gets_the_same_regions_from_another_process(monkeypatch):
    data = mlviz.load("karate")
    expected = mlviz.regions(data)
    cache.clear()
    monkeypatch.setattr(communities, "MOST_SLOTS_IN_PROCESS", 0)
    pd.testing.assert_frame_equal(mlviz.regions(data), expected)


@pytest.mark.parametrize(
    ("sizes", "codes"),
    [([10, 2, 20, 1], [1, -1, 0, -1]), ([2] * 10, [-1] * 10), ([1] * 10, [-1] * 10), ([3], [0])],
)
def test_cliques_are_regions_unless_they_are_small(sizes, codes):
    cliques = sparse.block_diag([1 - np.eye(size) for size in sizes])
    data = mlviz.load(as_csr(cliques))
    expected = np.repeat(codes, sizes)
    np.testing.assert_array_equal(levels(data)[0].codes, expected)
    np.testing.assert_array_equal(mlviz.regions(data)["region"] == "(no region)", expected < 0)


def test_the_name_of_a_region_in_two_pieces_stands_on_one_of_them():
    data = mlviz.load("karate")
    sides = np.where(np.arange(data.n_nodes) % 2, 1.0, -1.0)
    drawn = replace(map_of(data), positions=np.column_stack([sides, sides]))
    table = NodeTable.of(data, data.adjacency).on_map(drawn, [(np.zeros(data.n_nodes, int), ["all"])])
    assert region_marks(table)[0]["at"] in ([1, 1], [-1, -1])


@pytest.mark.parametrize(
    ("column", "names", "count"),
    [
        ("map region", ["Qantas · Australia"], 32),  # today's region of this name has other members
        ("map region", ["Ryanair · France", "American"], 198 + 41),
        ("map region 2", ["China (2)"], 35),
        ("map region", ["Atlantis"], 0),
    ],
)
def test_a_released_address_selects_what_it_did(column, names, count):
    """The counts are those of the release de61d03."""
    data = mlviz.load("world")
    link = upgraded({"data": "world", "select": json.dumps([["is", column, *names]])}, "Explore")
    table = NodeTable.of(data, data.adjacency).on_map(map_of(data), levels(data))
    selection = with_released_map(Selection(table).changed_to(parse(link["select"])), released_map(data))
    assert len(selection.nodes) == count
    assert ("not available" in selection.descriptions()[0]) == (count == 0)
    assert upgraded(link, "Explore") == link
