import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse

import mlviz
from mlviz.core.parameters import Setup
from mlviz.evaluation.cardinality import CardinalityRule
from mlviz.evaluation.decisions import decide

# Label c is the commonest, then b; a known node has 1.5 labels on average.
KNOWN = mlviz.Dataset(
    name="known",
    node_ids=list("1234"),
    label_names=list("abc"),
    labels=np.array([[1, 0, 1], [0, 1, 1], [0, 0, 1], [0, 1, 0]], bool),
    known=np.ones(4, bool),
    features=np.eye(4),
)


def names(scores, true_counts=None, probabilities=False, **values):
    decision = decide(
        np.array(scores, float), Setup(KNOWN, values), true_counts=true_counts, probabilities=probabilities
    )
    return ["".join(np.array(list("abc"))[row]) for row in decision.labels]


def test_cardinality_compares_shares_unless_scores_are_probabilities():
    scores = [[0.9, 0.3, 0], [0.02, 0, 0.01]]
    assert names(scores) == ["a", "ac"]
    assert names(scores, probabilities=True) == ["ab", "a"]


def test_cardinality_never_adds_a_label_without_a_score():
    assert names([[1, 0, 0], [0, 1, 0]]) == ["a", "b"]


def test_threshold_includes_its_own_value():
    assert names([[0.5, 0.49, 0.7]], decision="threshold") == ["ac"]


def test_ties_go_to_the_commoner_label():
    assert names([[1, 1, 1]] * 2, np.array([1, 2]), decision="true-count") == ["c", "bc"]


@pytest.mark.parametrize(("rule", "expected"), [("prior", "bc"), ("none", ""), ("first", "ab")])
def test_unreached_nodes_follow_their_rule(rule, expected):
    assert names([[0, 0, 0]], np.array([2]), decision="true-count", unreached=rule) == [expected]


def test_true_count_needs_the_answer():
    with pytest.raises(mlviz.DataError, match="peeks"):
        names([[1, 0, 0]], decision="true-count")


@given(st.integers(0, 10**6), st.integers(1, 200), st.floats(1, 6), st.sampled_from([4, 10**6]))
def test_cardinality_equals_trying_every_threshold(seed, n_rows, cardinality, distinct_scores):
    scores = np.random.default_rng(seed).integers(1, distinct_scores, (n_rows, 6)) / distinct_scores
    top = np.eye(6, dtype=bool)[scores.argmax(axis=1)]
    candidates = [top | (scores >= threshold) for threshold in [*np.unique(scores), np.inf]]
    nearest = min(candidates, key=lambda labels: abs(labels.sum() - round(cardinality * n_rows)))
    assert_array_equal(CardinalityRule(cardinality, np.arange(6), normalize=False).labels(scores, n_rows), nearest)


@pytest.mark.parametrize(
    ("chances", "expected"),
    [([0.9, 0.02, 0.4, 0.01], [1, 0, 1, 0]), ([0.9, 0.8, 0.7, 0.01], [1, 1, 1, 0])],
)
def test_cardinality_gives_no_label_as_often_as_known_nodes_have_none(chances, expected):
    half = KNOWN.with_labels(np.array([[1, 0], [0, 0], [0, 1], [0, 0]], bool), KNOWN.known, ["churned", "late"])
    assert_array_equal(decide(np.c_[chances, np.zeros(4)], Setup(half), probabilities=True).labels[:, 0], expected)


def test_a_list_is_not_filled_up_with_nodes_that_are_no_likelier_than_any_other():
    listed = KNOWN.with_labels(np.array([[1], [0], [0], [0]], bool), np.arange(4) == 0, ["oak"], incomplete=True)
    chances = np.c_[[0.4, 0.25, *np.linspace(0.001, 0.01, 18)]]
    assert np.flatnonzero(decide(chances, Setup(listed), probabilities=True).labels).tolist() == [0]


def test_a_node_halfway_between_two_labels_reaches_a_threshold_of_a_half():
    chain = mlviz.load(sparse.csr_array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]), labels={"0": ["a"], "2": ["b"]})
    assert mlviz.predict(chain, "scrn", decision="threshold", feature_similarity="cosine").labels[1].all()


def test_only_rounding_is_forgiven_at_a_threshold(network):
    scores = np.zeros((1, network.n_labels))
    scores[0, :3] = np.nextafter(0.5, 0), 0.4999999, 0.5
    assert decide(scores, Setup(network, {"decision": "threshold"})).labels[0, :3].tolist() == [True, False, True]
