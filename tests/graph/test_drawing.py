import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist

import mlviz
from mlviz.graph import sampling
from mlviz.graph.links import hops_from, link_ends
from mlviz.graph.profile import homophily
from mlviz.graph.subgraph import Subgraph


@pytest.fixture(scope="module")
def graph(network):
    return nx.from_scipy_sparse_array(network.adjacency)


@pytest.mark.parametrize("sample", [sampling.snowball, sampling.random_walk])
def test_a_sample_is_connected_and_as_large_as_asked(network, graph, sample):
    nodes = sample(network.adjacency, 60)
    assert len(set(nodes)) == 60 and nx.is_connected(graph.subgraph(nodes))
    assert_array_equal(sample(network.adjacency, 3000), np.arange(network.n_nodes))


def test_a_sample_by_label_stays_within_it(network):
    assert network.labels[sampling.snowball(network.adjacency, 40, among=network.labels[:, 2]), 2].all()


def test_an_ego_network_is_networkx_s(network, graph):
    assert set(sampling.ego_network(network.adjacency, 3000, 5)) == set(nx.ego_graph(graph, 5, radius=2))


def test_hops_are_shortest_paths(network, graph):
    lengths = nx.multi_source_dijkstra_path_length(graph, [0, 1])
    expected = [min(lengths.get(node, 4), 4) for node in graph]
    assert_array_equal(hops_from(network.adjacency, np.arange(network.n_nodes) < 2, most=3), expected)


def test_a_layout_keeps_links_short_and_nodes_apart(network):
    drawn = Subgraph.of(network.adjacency, sampling.snowball(network.adjacency, 100))
    first, second = drawn.positions[np.array(drawn.links)]
    gaps = pdist(drawn.positions)
    assert np.linalg.norm(first - second, axis=1).mean() < gaps.mean() / 2
    assert gaps.min() > drawn.spacing / 2
    assert_array_equal(Subgraph.of(network.adjacency, drawn.nodes).positions, drawn.positions)


@pytest.mark.parametrize("size", [1, 2, 25])
def test_nodes_without_links_can_be_laid_out(size):
    assert np.abs(Subgraph.of(sparse.csr_array((size, size))).positions).max() <= 1


def test_drawn_links_are_found_in_the_whole_graph(network):
    drawn = Subgraph.of(network.adjacency, sampling.snowball(network.adjacency, 50))
    ends = np.array(link_ends(network.adjacency))[:, drawn.link_numbers(network.adjacency)]
    assert_array_equal(ends, drawn.nodes[np.array(drawn.links)])


@pytest.mark.parametrize(("strength", "verdict"), [(0.9, "are likely to help"), (0.0, "unlikely to help")])
def test_homophily_is_newmans_assortativity_for_single_labels(strength, verdict):
    data = mlviz.generate(n_nodes=2000, overlap=0, homophily=strength)
    graph = nx.from_scipy_sparse_array(data.adjacency)
    nx.set_node_attributes(graph, dict(enumerate(data.labels.argmax(axis=1))), "group")
    found = homophily(data, data.adjacency)
    assert found.strength == pytest.approx(nx.attribute_assortativity_coefficient(graph, "group"))
    assert verdict in found.verdict


def test_the_noise_of_homophily_is_its_deviation_over_random_networks():
    networks = [mlviz.generate(n_nodes=150, n_labels=3, homophily=0, degree=5, seed=seed) for seed in range(100)]
    found = [homophily(data, data.adjacency) for data in networks]
    assert np.mean([each.noise for each in found]) == pytest.approx(np.std([each.strength for each in found]), rel=0.2)
    assert sum("within noise" in each.verdict for each in found) >= 90
