import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import mlviz
from mlviz.core import cache
from mlviz.datasets import pictured
from mlviz.explore.maps import map_of
from mlviz.graph import whole_layout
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
        patch.delattr(pictured, "pictured_whole")
        np.testing.assert_allclose(mlviz.layout(project), positions, atol=1e-6)
    project.replace_data(mlviz.generate(n_nodes=50))
    assert mlviz.layout(project).shape == (50, 2)


def test_a_stored_map_has_the_name_that_its_lassos_carry(tmp_path):
    network = mlviz.generate(n_nodes=40)
    project = mlviz.Project.create(tmp_path / "work.mlviz", network)
    made, stored = map_of(project.data, project), map_of(project.data, project)
    assert made.cache_key == stored.cache_key == map_of(network).cache_key
