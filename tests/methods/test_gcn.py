from collections import deque

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mlviz
from mlviz.core.parameters import Setup
from mlviz.methods import running
from mlviz.methods.registry import METHODS
from mlviz.methods.tabular.gcn import Examples, Network, Weights, training


def small_setup(overlap=0, **values):
    return Setup(mlviz.generate(n_nodes=30, n_labels=3, overlap=overlap).revealing(np.arange(30) % 2 == 0), values)


def random_network(setup, rng):
    examples = Examples.of(setup, np.float64)
    shapes = (examples.vectors.shape[1], 4), (4,), (4, 3), (3,)
    return Network(examples, Weights(*(rng.normal(size=shape) for shape in shapes)))


@pytest.mark.parametrize("overlap", [0, 0.5], ids=["classes", "labels"])
def test_the_gradient_equals_finite_differences(overlap):
    rng = np.random.default_rng(0)
    network = random_network(small_setup(overlap), rng)
    kept = 2.0 * (rng.random((30, 4)) < 0.5)
    for weights, slopes in zip(network.weights, network.gradient(kept), strict=True):
        for cell in np.ndindex(weights.shape):
            losses = []
            for shift in (1e-6, -2e-6):
                weights[cell] += shift
                losses.append(Network(network.examples, network.weights).loss(kept))
            weights[cell] += 1e-6
            assert slopes[cell] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-7)


def test_the_scores_follow_the_papers_formula():
    setup = small_setup()
    network = random_network(setup, np.random.default_rng(1))
    looped = setup.data.adjacency.toarray() + np.eye(30)
    smoothing = looped / np.sqrt(np.outer(looped.sum(axis=1), looped.sum(axis=1)))
    first, first_bias, second, second_bias = network.weights
    hidden = np.maximum(smoothing @ network.examples.vectors.toarray() @ first + first_bias, 0)
    powers = np.exp(smoothing @ hidden @ second + second_bias)
    assert_allclose(network.scores, powers / powers.sum(axis=1, keepdims=True))


def test_adams_first_step_moves_each_weight_by_the_learning_rate():
    before, after = training(small_setup(epochs=1, learning_rate=0.05, dropout=0.0, decay=0.0))
    slopes = before.gradient().second
    assert_allclose(after.weights.second - before.weights.second, -0.05 * np.sign(slopes), atol=1e-3)


def test_training_lowers_the_loss():
    networks = deque(training(small_setup()))
    assert len(networks) == 101
    assert networks[-1].loss() < 0.5 * networks[0].loss()


def test_sgcs_step_is_sgc_with_as_many_hops():
    rows = np.arange(1, 30, 2)
    steps = list(running.steps(METHODS["sgc"], small_setup(hops=3)))
    assert len(steps) == 4
    for step in steps:
        assert_allclose(step.scores[rows], running.scores(METHODS["sgc"], small_setup(hops=step.number), rows))
