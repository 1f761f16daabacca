"""What the Edge clusters page says of the data."""

import numpy as np
import pytest

import mlviz
from mlviz.core.parameters import Setup
from mlviz.evaluation.settings import Settings
from mlviz.figures.cluster_scenes import cluster_names
from mlviz.graph import sampling
from mlviz.graph.clustered import ClusteredSubgraph
from mlviz.graph.links import from_links
from mlviz.graph.subgraph import Subgraph
from mlviz.methods import inputs
from mlviz.ui.edge_clusters import panels
from mlviz.ui.edge_clusters.worth import SHUFFLED, Worth


def test_the_clusters_worth_is_what_evaluate_measures():
    world = mlviz.load("world")
    own, shuffled, one = Worth(world, Settings(), np.arange(5)).figures("cosine")
    for figure, values in ((own, {}), (one, {"n_clusters": 1})):
        (result,) = mlviz.evaluate(world, "scrn", folds=1, feature_similarity="cosine", **values)
        assert figure == pytest.approx(result.mean("micro_f1"))
    assert own > shuffled + 0.03


def test_shuffled_clusters_keep_their_sizes_and_each_nodes_links():
    setup = Setup(mlviz.load("karate"))
    own, shuffled = inputs.social_features(setup).toarray(), SHUFFLED.social_features(setup).toarray()
    assert (own != shuffled).any()
    assert (own.sum(axis=0) == shuffled.sum(axis=0)).all() and (own.sum(axis=1) == shuffled.sum(axis=1)).all()


def test_no_label_that_most_clusters_share_names_them_all():
    films = mlviz.load("films")
    drawn = Subgraph.of(films.adjacency, sampling.snowball(films.adjacency, 95, 0))
    names = cluster_names(films, ClusteredSubgraph.afresh(drawn, 10, 0))
    assert sum(name.labels[:1] == ["Drama"] for name in names) <= 3
    assert len({name.short for name in names}) == 10


def test_the_hubs_concentration_on_two_stars():
    stars = from_links(np.repeat([0, 5], 4), np.array([1, 2, 3, 4, 6, 7, 8, 9]), 10)
    assert ClusteredSubgraph.afresh(Subgraph.of(stars), 2, 0).hub_concentration(2) == 1


def test_a_tables_links_are_called_computed(table):
    assert "computed" in panels.lead(table)
    assert "computed" not in panels.lead(mlviz.load("karate"))
