"""What every method promises, as a check that anyone can run on their own."""

from collections import deque
from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose
from scipy import sparse

from mlviz.core import cache
from mlviz.core.arrays import normalize_rows
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import Setup
from mlviz.datasets.generator import generate
from mlviz.methods import running
from mlviz.methods.base import Method

TOLERANCE = 1e-6


def check_method(method: Method) -> None:
    """Run a method on a network, a table and awkward data, and hold it to the contract of all methods.

    Its scores lie between 0 and 1, are the same on every run, and do not depend on which other nodes are asked for.
    It reads only the parameters that it declares. Its steps, path and explanations agree with its scores.
    One label does as well as two classes, and a list of positives does not make a member of every other node.

    Args:
        method: An instance of a `Method`.

    Raises:
        AssertionError: For a broken promise, which the message names.
        DataError: For an undeclared parameter, or scores that are negative or of the wrong shape.

    >>> import mlviz
    >>> check_method(mlviz.WvRN())
    """
    for case, data in _cases().items():
        try:
            _check(method, Setup(data, method.values))
        except Exception as error:
            error.add_note(f"This was {method.title} on {case}.")
            raise


def _cases() -> dict[str, Dataset]:
    some = np.arange(60) % 3 == 0
    network, thin = (generate(n_nodes=60, n_labels=3, degree=degree).revealing(some) for degree in (5, 1))
    return {
        "a network": network,
        "a table": replace(network, adjacency=None),
        "single-label data": generate(n_nodes=60, n_labels=3, overlap=0).revealing(some),
        "isolated nodes": thin,
        "no links or attributes": replace(thin, adjacency=sparse.csr_array((60, 60)), features=None, feature_names=[]),
        "one label": thin.with_labels(thin.labels[:, :1], some, ["only"]),
        "positives only": network.with_labels(network.labels[:, :1], network.labels[:, 0], ["only"], incomplete=True),
        "labels with gaps": network.with_answers(network.answers.hiding(np.arange(0, 60, 2), np.array([0]))),
        "a label that nobody has": thin.with_labels(thin.labels & [True, True, False], some),
        "one known node": thin.revealing(np.arange(60) == 0),
    }


def _check(method: Method, setup: Setup) -> None:
    rows = np.flatnonzero(setup.data.unknown)
    scores = running.scores(method, setup, rows)

    def agree(found: object, expected: object, promise: str) -> None:
        assert_allclose(np.asarray(found), np.asarray(expected), atol=TOLERANCE, err_msg=promise)

    agree(scores, scores.clip(0, 1), "Scores lie between 0 and 1.")
    cache.clear()
    agree(running.scores(method, setup, rows), scores, "A second run gives the same scores.")
    agree(running.scores(method, setup, rows[::7]), scores[::7], "Scores do not depend on the other rows asked for.")
    data = setup.data
    if data.incomplete:
        assert scores.min() <= 0.5, "Given positives only, some of the other nodes are unlikely to have the label."
    elif data.n_labels == 1:
        both = data.with_labels(np.hstack([data.labels, ~data.labels]), data.known, ["yes", "no"])
        classes = normalize_rows(running.scores(method, setup.on(both), rows))
        agree(scores, classes[:, :1], "One label gets the scores of the first of two classes.")
    if method.has_steps:
        agree(deque(running.steps(method, setup), 1)[0].scores[rows], scores, "The last step has the scores.")
    if parameter := method.path_parameter:
        values = parameter.options(setup)[::8]
        for value, found in zip(values, running.scores_along(method, setup, rows, values), strict=True):
            alone = running.scores(method, setup.replacing(**{parameter.name: value}), rows)
            agree(found, alone, "The path gives the scores of single runs.")
    for node, expected in zip(rows[:4], scores, strict=False):
        if explanation := running.explain(method, setup, node):
            agree(explanation.scores, expected, "An explanation ends at the node's scores.")
