import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import mlviz
from mlviz.core import cache
from mlviz.core.arrays import as_csr
from mlviz.datasets import pictured
from mlviz.explore.maps import largest_regions, map_of
from mlviz.explore.regions import levels
from mlviz.explore.table import NodeTable
from mlviz.features.text_model import USUAL_MODEL
from mlviz.figures.map_marks import trays
from mlviz.graph import map_layout, whole_layout
from mlviz.graph.links import from_links


def told_apart(positions, groups):
    return cross_val_score(KNeighborsClassifier(), positions, groups, cv=3).mean()


def table_of(rows):
    nodes = len(rows)
    labels, known = np.zeros((nodes, 0), bool), np.zeros(nodes, bool)
    ids = list(map(str, range(nodes)))
    return mlviz.Dataset(name="rows", node_ids=ids, label_names=[], labels=labels, known=known, features=rows)


@pytest.fixture(scope="module")
def groups():
    return mlviz.generate(n_nodes=900, n_labels=5, overlap=0)


def test_the_map_shows_groups_and_never_sees_their_labels(groups):
    positions = mlviz.layout(groups.without_labels())
    assert told_apart(positions, groups.labels.argmax(axis=1)) > 0.9
    np.testing.assert_array_equal(positions, mlviz.layout(groups))


def test_a_sample_places_the_other_nodes_of_a_large_network(groups, monkeypatch):
    monkeypatch.setattr(whole_layout, "MOST_EMBEDDED", 500)
    monkeypatch.setattr(whole_layout, "SAMPLE", 300)
    assert told_apart(whole_layout.whole_layout(groups.adjacency), groups.labels.argmax(axis=1)) > 0.9


def test_a_sample_places_the_other_nodes_of_a_large_map(groups, monkeypatch):
    monkeypatch.setattr(map_layout, "MOST_EMBEDDED", 500)
    monkeypatch.setattr(map_layout, "SAMPLE", 300)
    regions = largest_regions(groups)
    positions = map_layout.map_layout(groups.adjacency, regions, np.zeros(groups.n_nodes, bool))
    assert told_apart(positions, groups.labels.argmax(axis=1)) > 0.9


def test_a_region_is_in_one_piece():
    data = mlviz.load("films")
    positions = mlviz.layout(data)
    regions = largest_regions(data)
    for region in range(regions.max() + 1):
        pieces = DBSCAN(0.06, min_samples=1).fit_predict(positions[regions == region])
        assert np.bincount(pieces).max() > 0.9 * len(pieces)


def test_a_grid_is_not_torn():
    grid = nx.to_scipy_sparse_array(nx.grid_2d_graph(25, 25))
    positions = mlviz.layout(mlviz.load(as_csr(grid)))
    first, second = grid.nonzero()
    lengths = np.linalg.norm(positions[first] - positions[second], axis=1)
    assert lengths.max() < 2 * np.median(lengths)


def tray_captions(data):
    return [each["caption"] for each in trays(NodeTable.of(data, None).on_map(map_of(data), levels(data)))]


def test_small_components_lie_in_a_captioned_tray():
    club = mlviz.load("karate").adjacency
    data = mlviz.load(as_csr(sparse.block_diag([club, *[1 - np.eye(3)] * 5])))
    across = mlviz.layout(data)[:, 0]
    assert across[34:].min() > across[:34].max()
    assert tray_captions(data) == ["15 nodes in small components"]


def test_rows_without_content_are_set_aside_and_are_no_hubs():
    words = (np.random.default_rng(0).random((120, 200)) < 0.08).astype(float)
    words[:4] = 0
    data = table_of(words)
    assert map_of(data).adjacency[:4].nnz == 0
    assert tray_captions(data) == ["4 rows without content"]


def test_texts_that_mean_the_same_in_other_words_are_linked(encoder):
    animals = ["dog", "cat", "horse", "cow", "sheep", "goat", "rabbit", "wolf", "fox", "bear"]
    cities = ["Paris", "Rome", "Berlin", "Madrid", "Vienna", "Prague", "Lisbon", "Oslo", "Athens", "Dublin"]
    rows = pd.DataFrame({"id": [f"t{at}" for at in range(20)], "text": animals + cities})
    data = mlviz.load(rows, label_columns="none", text_columns="text", text_model=USUAL_MODEL)
    assert map_of(data).adjacency[:10, 10:].nnz == 0


def test_a_large_star_is_a_disc_around_its_hub():
    leaves = np.arange(1, whole_layout.MOST_EMBEDDED + 1000)
    positions = whole_layout.whole_layout(from_links(0 * leaves, leaves, len(leaves) + 1))
    assert len(np.unique(positions, axis=0)) == len(positions) and np.abs(positions[0]).max() < 0.02


def test_the_map_of_a_table_does_not_depend_on_its_units():
    rows, blobs = make_blobs(200, 4, centers=3, random_state=0)
    timestamps = np.random.default_rng(0).uniform(1.6e9, 1.7e9, 200)
    assert told_apart(mlviz.layout(table_of(np.column_stack([rows / 1000, timestamps]))), blobs) > 0.9


@pytest.mark.parametrize("n_rows", [1, 2, 5, 400])
def test_rows_that_are_all_the_same_get_places_of_their_own(n_rows):
    positions = mlviz.layout(table_of(np.ones((n_rows, 2))))
    assert np.isfinite(positions).all() and len(np.unique(positions, axis=0)) == n_rows


def test_a_project_stores_its_map_until_the_links_change(network, tmp_path, monkeypatch):
    positions = mlviz.layout(mlviz.Project.create(tmp_path / "work.mlviz", network))
    project = mlviz.Project.open(tmp_path / "work.mlviz")
    project.label(network.node_ids[0], ["new"])
    cache.clear()
    with monkeypatch.context() as patch:
        patch.delattr(pictured, "kept_on_disk")
        np.testing.assert_allclose(mlviz.layout(project), positions, atol=1e-6)
    project.replace_data(mlviz.generate(n_nodes=50))
    assert mlviz.layout(project).shape == (50, 2)


def test_a_stored_map_has_the_name_that_its_lassos_carry(tmp_path):
    network = mlviz.generate(n_nodes=40)
    project = mlviz.Project.create(tmp_path / "work.mlviz", network)
    made, stored = map_of(project.data, project), map_of(project.data, project)
    assert made.cache_key == stored.cache_key == map_of(network).cache_key
