import json
from itertools import islice, product
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

import mlviz
from mlviz.graph.links import from_links
from mlviz.methods.relational.inference import contributions

REFERENCE = json.loads((Path(__file__).parents[1] / "fixtures" / "relational-scores.json").read_text())
FIRST, SECOND, WEIGHTS = np.array(REFERENCE["edges"]).T
GRAPH = from_links(FIRST, SECOND, REFERENCE["n_nodes"], WEIGHTS)
LABELS, FEATURES = np.array(REFERENCE["labels"], bool), np.array(REFERENCE["social_features"], float)
KNOWN = np.isin(np.arange(len(LABELS)), REFERENCE["known"])
OPTIONS = [
    dict(zip(("feature_similarity", "propagation", "reference"), values, strict=True))
    for values in product(("ghi", "cosine", "inner"), ("receiver", "sender"), ("sum", "mean"))
]


def norm(rows):
    return normalize(rows, "l1")


def scrn_by_the_equations(feature_similarity, propagation, reference, exponent, beta=0.6, alpha=0.9, steps=4):
    weights, scores = norm(GRAPH.toarray()), LABELS * KNOWN[:, None] * 1.0
    for step in range(steps):
        divisor = scores.sum(axis=0)[:, None] if reference == "mean" else len(scores) if step else 1
        vectors = scores.T @ FEATURES / divisor
        similarity = {
            "ghi": np.minimum(FEATURES[:, None] ** exponent, vectors**exponent).sum(axis=2),
            "cosine": cosine_similarity(FEATURES, vectors),
            "inner": FEATURES @ vectors.T,
        }[feature_similarity]
        chance = norm(similarity)
        vote = norm(chance * (weights @ scores) if propagation == "receiver" else weights @ (chance * scores))
        scores = np.where(KNOWN[:, None], scores, norm(beta * vote + (1 - beta) * scores))
        beta *= alpha
    return scores


@pytest.mark.parametrize("run", REFERENCE["runs"], ids=lambda run: f"{run['method']}{[*run['params'].values()]}")
def test_scores_equal_those_of_the_authors_programs(run):
    model = getattr(mlviz, run["method"])(**run["params"]).fit(GRAPH, LABELS, KNOWN, features=FEATURES)
    assert_allclose(model.scores_, run["scores"], atol=1e-7)


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: "-".join(options.values()))
def test_every_option_follows_its_equation(options):
    model = mlviz.SCRN(beta=0.6, alpha=0.9, max_iter=4, ghi_exponent=0.5, **options).fit(GRAPH, LABELS, KNOWN, FEATURES)
    assert_allclose(model.scores_, scrn_by_the_equations(**options, exponent=0.5), atol=1e-12)


def test_wvrn_converges_to_the_harmonic_function():
    free = ~KNOWN & (np.arange(len(KNOWN)) < 29)  # the last three are out of reach
    weights = norm(GRAPH.toarray())
    harmonic = np.linalg.solve(np.eye(free.sum()) - weights[free][:, free], weights[free][:, KNOWN] @ LABELS[KNOWN])
    model = mlviz.WvRN(beta=1.0, alpha=1.0, max_iter=5000, tol=1e-13).fit(GRAPH, LABELS, KNOWN)
    assert model.n_iter_ < 5000
    assert_allclose(model.scores_[free], harmonic, atol=1e-9)
    assert not model.scores_[29:].any()


def test_history_holds_each_step_of_the_watched_nodes():
    model = mlviz.SCRN(max_iter=3).fit(GRAPH, LABELS, KNOWN, FEATURES, watch=[4, 5])
    shorter_runs = [mlviz.SCRN(max_iter=steps).fit(GRAPH, LABELS, KNOWN, FEATURES).scores_[4:6] for steps in range(4)]
    assert_array_equal(model.history_, shorter_runs)


@pytest.mark.parametrize("model", [mlviz.WvRN(), *(mlviz.SCRN(**options) for options in OPTIONS)], ids=repr)
def test_the_arithmetic_and_the_contributions_give_the_scores(model):
    for step in islice(model.steps(GRAPH, LABELS, KNOWN, FEATURES), 1, None):
        for node in np.flatnonzero(~KNOWN):
            assert_allclose(step.explain(node).scores, step.scores[node], atol=1e-12)
    for node in (0, 3, 31):
        parts = contributions(model.steps(GRAPH, LABELS, KNOWN, FEATURES), node).parts
        assert_allclose(parts.sum(axis=0), step.scores[node], atol=1e-12)


@pytest.mark.parametrize("kind", [mlviz.WvRN, mlviz.SCRN])
class TestBoth:
    def test_labels_outside_the_mask_are_never_read(self, kind):
        poisoned = np.where(KNOWN[:, None], LABELS, np.nan)
        assert_array_equal(kind().fit(GRAPH, poisoned, KNOWN).scores_, kind().fit(GRAPH, LABELS, KNOWN).scores_)

    def test_no_links_leaves_unknown_nodes_at_zero(self, kind):
        assert_array_equal(kind().fit(sparse.csr_array(GRAPH.shape), LABELS, KNOWN).scores_, LABELS & KNOWN[:, None])

    def test_everything_known_changes_nothing(self, kind):
        assert_array_equal(kind().fit(GRAPH, LABELS, np.ones_like(KNOWN)).scores_, LABELS)

    def test_beta_at_zero_never_listens(self, kind):
        assert not kind(beta=0).fit(GRAPH, LABELS, KNOWN).scores_[~KNOWN].any()

    def test_alpha_at_zero_takes_one_step(self, kind):
        assert_allclose(
            kind(alpha=0).fit(GRAPH, LABELS, KNOWN).scores_, kind(max_iter=1).fit(GRAPH, LABELS, KNOWN).scores_
        )

    def test_a_beta_that_decays_to_nothing_stays_finite(self, kind):
        assert np.isfinite(kind(alpha=1e-40, max_iter=20).fit(GRAPH, LABELS, KNOWN).scores_).all()

    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            ((GRAPH, LABELS, np.flatnonzero(KNOWN)), "boolean mask"),
            ((GRAPH, LABELS[1:], KNOWN), "one row for each"),
            ((GRAPH, LABELS * 2, KNOWN), "0 or 1"),
            ((-GRAPH, LABELS, KNOWN), "not negative"),
            ((GRAPH[1:], LABELS, KNOWN), "square"),
            ((None, LABELS, KNOWN), "needs links"),
        ],
    )
    def test_bad_input_is_refused_by_name(self, kind, arguments, cause):
        with pytest.raises(mlviz.DataError, match=cause):
            kind().fit(*arguments)
