from dataclasses import replace

import numpy as np
import pytest

import mlviz
from mlviz.core.links import Links
from mlviz.methods.registry import METHODS
from mlviz.methods.relational.typed_links import TYPE_WEIGHT

RELATIONAL = [name for name, method in METHODS.items() if TYPE_WEIGHT in method.parameters]


@pytest.fixture(scope="module")
def typed():
    data = mlviz.generate(n_nodes=150, n_labels=3, n_types=2, directed=True, negative=0.1)
    return data.revealing(np.arange(data.n_nodes) % 3 == 0)


def star():
    """Node 0 cites a red node, likes a green one, is cited by a blue one and dislikes a gray one."""
    links = Links.of(5, [0, 0, 3, 0], [1, 2, 0, 4], ["cites", "Likes it", "cites", "Likes it"], [2, 1, 1, -5], True)
    labels, names = np.eye(5, dtype=bool)[:, 1:], ["red", "green", "blue", "gray"]
    return mlviz.Dataset(
        name="star", node_ids=list("01234"), label_names=names, labels=labels, known=labels.any(axis=1), links=links
    )


@pytest.mark.parametrize(
    ("values", "votes"),
    [
        ({}, [2, 1, 1, 0]),
        ({"weight_likes_it": 3}, [2, 3, 1, 0]),
        ({"weight_cites": 0}, [0, 1, 0, 0]),
        ({"direction": "outgoing", "weight_cites": 0.25}, [0.5, 1, 0, 0]),
        ({"direction": "incoming"}, [0, 0, 1, 0]),
    ],
)
def test_votes_follow_the_weights_and_the_direction(values, votes):
    assert mlviz.predict(star(), "rn", **values).scores[0] == pytest.approx(np.divide(votes, sum(votes)))


@pytest.mark.parametrize("name", RELATIONAL)
def test_relational_methods_score_the_merged_network_until_a_value_is_set(typed, name):
    usual = mlviz.predict(typed, name).scores
    assert np.array_equal(usual, mlviz.predict(replace(typed, links=None), name).scores)
    for values in ({"weight_type_2": 0}, {"direction": "incoming"}):
        assert not np.allclose(usual, mlviz.predict(typed, name, **values).scores)


def test_a_weight_of_zero_is_the_network_without_that_type(typed):
    without = replace(typed, adjacency=None, links=typed.links.where(typed.links.type == 0))
    assert mlviz.predict(typed, "wvrn", weight_type_2=0).scores == pytest.approx(mlviz.predict(without, "wvrn").scores)


def test_weights_are_ordinary_parameters():
    data = mlviz.generate(n_nodes=200, n_types=2)
    saved = mlviz.SavedSettings.of(data, mlviz.Settings({"wvrn.weight_type_2": "0"}))
    (result,) = mlviz.evaluate(data, "wvrn", mlviz.SavedSettings.from_json(saved.to_json(), "a").settings, folds=2)
    grid = mlviz.sweep(data, "wvrn", {"weight_type_2": [0, 1]}, folds=2)
    assert grid["micro_f1"][0] == pytest.approx(result.mean("micro_f1"))
    assert grid["micro_f1"][0] > grid["micro_f1"][1] + 0.1
    with pytest.warns(mlviz.Notice, match="weight_cites has no effect .* It has weight_type_1, weight_type_2"):
        mlviz.evaluate(data, "wvrn", weight_cites=0, folds=1)


def test_types_that_are_spelled_alike_get_a_weight_each():
    data = replace(star(), links=Links.of(5, [0] * 4, [1, 2, 3, 4], ["+", "-", "a b", "A-b"]))
    assert [each.name for each in TYPE_WEIGHT.members(data)] == ["weight_1", "weight_2", "weight_a_b", "weight_a_b_4"]
