import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mlviz
from mlviz.core.locations import DATA_FOLDER
from mlviz.graph.links import link_ends


def test_films():
    films = mlviz.load("films")
    assert (films.n_nodes, films.n_links, films.n_labels, (~films.known).sum()) == (13_984, 80_886, 21, 227)
    assert {name.split(":")[0] for name in films.feature_names} == {"cast", "country", "language", "decade"}
    assert "cast: Jr." not in films.feature_names and any(name.endswith(", Jr.") for name in films.feature_names)
    assert films.adjacency[films.names.index("Jaws (1975)"), films.names.index("Jurassic Park (1993)")] == 1


def test_an_airport_has_the_carriers_of_its_links():
    airlines = mlviz.load("airlines")
    served = np.zeros_like(airlines.labels)
    for ends in link_ends(airlines.adjacency):
        np.logical_or.at(served, ends, airlines.link_labels)
    assert airlines.labels.shape == (352, 12) and airlines.coordinates.shape == (352, 2)
    assert_array_equal(served, airlines.labels)


def test_the_built_in_data_is_small():
    assert sum(path.stat().st_size for path in DATA_FOLDER.rglob("*") if path.is_file()) < 3_000_000


def test_generated_data_is_marked_and_its_name_makes_it_again():
    data = mlviz.generate(n_nodes=500, overlap=0.5, seed=3)
    assert "Synthetic" in data.credit and data.name.startswith("synthetic")
    assert mlviz.load(data.name).digest == data.digest != mlviz.generate(n_nodes=500, overlap=0.5).digest


def test_the_generator_follows_its_settings():
    data = mlviz.generate(n_nodes=5000, n_labels=5, overlap=0, homophily=1, degree=6)
    first, second = link_ends(data.adjacency)
    assert (data.labels.sum(axis=1) == 1).all() and (data.labels[first] == data.labels[second]).all()
    assert data.n_links == pytest.approx(15_000, rel=0.02)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("flims", "no file or dataset"), ("synthetic:size=5", "no setting"), ("synthetic:n_nodes=1e12", "limit")],
)
def test_a_wrong_name_is_explained(name, cause):
    with pytest.raises(mlviz.DataError, match=cause):
        mlviz.load(name)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([[0, 1], [0, 0]], "from 'a' to 'b' weighs 1, and the link back 0.*symmetric"),
        ([[0, 1], [2, 0]], "symmetric"),
        ([[0, -1], [-1, 0]], "not be negative"),
        ([[0, np.nan], [np.nan, 0]], "finite"),
        ([[0, np.inf], [np.inf, 0]], "finite"),
        ([[0, 1, 0], [1, 0, 0]], "square"),
    ],
)
def test_weights_that_no_method_can_use_are_refused(weights, cause):
    given = {"name": "pair", "node_ids": ["a", "b"], "label_names": [], "labels": np.zeros((2, 0), bool)}
    with pytest.raises(mlviz.DataError, match=cause):
        mlviz.Dataset(**given, known=np.zeros(2, bool), adjacency=np.array(weights))


def test_karate_is_zacharys_club():
    karate, peer = mlviz.load("karate"), nx.karate_club_graph()
    assert (karate.adjacency != nx.to_scipy_sparse_array(peer)).nnz == 0 and karate.is_single_label
    assert [karate.label_names[label] for label in karate.labels.argmax(axis=1)] == [
        peer.nodes[n]["club"] for n in peer
    ]


def test_world_has_named_airports_and_each_routes_carriers():
    world = mlviz.load("world")
    served = np.zeros_like(world.labels)
    for ends in link_ends(world.adjacency):
        np.logical_or.at(served, ends, world.link_labels)
    assert_array_equal(served, world.labels)
    dubai = world.names.index("Dubai DXB")
    assert world.labels[dubai, world.label_names.index("Emirates")] and world.n_labels == 8
    assert world.coordinates[dubai].round().tolist() == [55, 25] and "Open Database License" in world.credit


def test_the_generator_makes_types_direction_and_sign():
    data = mlviz.load("synthetic:n_labels=4,overlap=0,homophily=1,n_types=2,directed=yes,negative=0.25")
    links, group = data.links, data.labels.argmax(axis=1)
    onward, is_positive = (group[links.target] - group[links.source]) % 4, links.weight > 0
    assert set(onward[is_positive & (links.type == 0)]) == {0}
    assert set(onward[is_positive & (links.type == 1)]) == {1}
    assert set(onward[~is_positive]) == {1, 2, 3}
    assert is_positive.mean() == pytest.approx(0.75, abs=0.02)
    assert mlviz.load(data.name).digest == data.digest
    assert mlviz.generate(n_nodes=50).links is None


def test_links_follow_the_mixing_matrix():
    mixing = [[0, 3, 1], [0, 1, 0], [0, 0, 0]]
    data = mlviz.generate(n_nodes=3000, n_labels=3, overlap=0, homophily=1, mixing=mixing)
    counts = data.labels.T @ (data.adjacency @ data.labels)
    assert counts[0, 0] == counts[1, 2] == counts[2, 2] == 0
    assert counts[0, 1] / counts[0, 2] == pytest.approx(3, rel=0.1)
    assert mlviz.load(data.name).digest == data.digest


@pytest.mark.parametrize("mixing", ["1_0", "1_0/1", "1_x/0_1", "1_-1/0_1", "1_nan/0_1"])
def test_a_wrong_mixing_matrix_is_refused(mixing):
    with pytest.raises(mlviz.DataError, match="2 × 2 matrix"):
        mlviz.load(f"synthetic:n_labels=2,mixing={mixing}")
