from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from mlviz.core.parameters import Setup
from mlviz.datasets.generator import generate
from mlviz.prediction.next_labels import suggest


def setup_of(*components, known=()):
    graph = nx.disjoint_union_all(components)
    data = replace(generate(len(graph), 2), adjacency=nx.to_scipy_sparse_array(graph))
    return Setup(data.revealing(np.isin(np.arange(len(graph)), known)))


def undecided(setup):
    return np.full(setup.data.labels.shape, 0.5)


def test_without_labels_it_takes_one_hub_of_each_star_largest_first():
    setup = setup_of(nx.star_graph(3), nx.star_graph(6), nx.star_graph(4))
    found = suggest(setup, np.zeros((16, 2)), 3)
    assert found.nodes.tolist() == [4, 11, 0]
    assert found.unreached.all()
    assert (found.uncertainty == 1).all()


def test_a_hub_far_above_the_usual_degree_gives_way_once_its_component_has_a_label():
    for known, first in ([], 0), ([1], 201):
        setup = setup_of(nx.star_graph(200), nx.star_graph(7), known=known)
        assert suggest(setup, undecided(setup), 1).nodes.tolist() == [first]


def test_a_batch_spreads_over_cliques_and_reach_is_their_size():
    setup = setup_of(nx.complete_graph(10), nx.complete_graph(8), nx.complete_graph(6))
    found = suggest(setup, undecided(setup), 3)
    assert np.digitize(found.nodes, [10, 18]).tolist() == [0, 1, 2]
    np.testing.assert_allclose(found.reach, [10, 8, 6])


def test_a_component_that_no_label_reaches_comes_first():
    setup = setup_of(nx.complete_graph(8), nx.complete_graph(6), known=[0])
    found = suggest(setup, undecided(setup), 13)
    assert found.nodes[0] >= 8
    np.testing.assert_array_equal(found.unreached, found.nodes >= 8)


@pytest.mark.parametrize("scale", [1, 50])
@pytest.mark.parametrize("doubtful", [0, 1])
def test_of_two_like_components_the_doubtful_one_comes_first(doubtful, scale):
    setup = setup_of(nx.complete_graph(5), nx.complete_graph(5), known=[0, 5])
    scores = np.where(np.arange(10)[:, None] // 5 == doubtful, [0.6, 0.3], [0.99, 0.01])
    assert suggest(setup, scale * scores, 1).nodes[0] // 5 == doubtful


@pytest.mark.parametrize("is_table", [False, True])
def test_a_long_list_holds_each_unknown_node_once(is_table):
    data = generate(400, degree=2).revealing(np.arange(400) < 20)
    setup = Setup(replace(data, adjacency=None) if is_table else data)
    found = suggest(setup, undecided(setup), 1000)
    assert sorted(found.nodes) == list(range(20, 400))
    assert np.isfinite(found.reach).all()
    np.testing.assert_array_equal(suggest(setup, undecided(setup), 5).nodes, found.nodes[:5])


def test_it_chooses_only_among_the_given_nodes():
    setup = setup_of(nx.star_graph(5), known=[1])
    assert suggest(setup, undecided(setup), 5, among=np.isin(range(6), [1, 4])).nodes.tolist() == [4]


def test_nothing_is_suggested_when_all_is_known():
    setup = setup_of(nx.path_graph(3), known=[0, 1, 2])
    assert suggest(setup, undecided(setup), 5).nodes.size == 0


def test_the_list_mirrors_the_likeliest_labels_although_one_has_the_larger_cliques():
    setup = setup_of(*[nx.complete_graph(6)] * 4, *[nx.complete_graph(3)] * 8)
    scores = np.where(np.arange(48)[:, None] < 24, [0.6, 0.3], [0.3, 0.6])
    assert (suggest(setup, scores, 4).nodes < 24).tolist() == [True, False, True, False]
