"""Explanations name the words, columns and neighbors that really move a score."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mlviz
from mlviz.core.parameters import Setup
from mlviz.methods import running
from mlviz.methods.registry import METHODS
from mlviz.prediction.evidence_html import evidence_html

TOPICS = {"sea": "whale reef tide harbor", "sky": "cloud comet storm orbit", "land": "field forest stone valley"}
FILLERS = ["study", "report", "large", "small", "second", "early", "notes", "survey", "method", "paper"]


@pytest.fixture(scope="module")
def papers():
    rng, names = np.random.default_rng(0), list(TOPICS)
    topics = rng.integers(3, size=300)
    texts = [" ".join([*rng.choice(FILLERS, 4, replace=False), rng.choice(TOPICS[names[t]].split())]) for t in topics]
    ends = rng.integers(300, size=(3000, 2))
    ends = ends[(topics[ends[:, 0]] == topics[ends[:, 1]]) | (rng.random(3000) < 0.1)]
    ids = [f"n{number:03}" for number in range(300)]
    return mlviz.load(
        pd.DataFrame(np.take(ids, ends), columns=["source", "target"]),
        labels={ids[node]: [names[topics[node]]] for node in range(150)},
        attributes=pd.DataFrame({"id": ids, "abstract": texts, "pages": rng.integers(1, 900, 300)}),
    )


def without_word(data, node, word):
    rows = data.rows.astype(object)
    rows.loc[node, "abstract"] = rows.abstract[node].replace(word, "")
    return mlviz.load(data, attributes=rows.assign(id=data.node_ids))


@pytest.mark.parametrize("name", ["blend", "attributes", "sgc"])
def test_removing_the_top_word_lowers_the_score_more_than_removing_another(papers, name):
    drops = []
    for node in range(150, 155):
        explanation = running.explain(METHODS[name], Setup(papers), node)
        label = explanation.scores.argmax()
        words = sorted((each for each in explanation.evidence if each.spans), key=lambda each: -each.parts[label])
        assert words[0].name in TOPICS[papers.label_names[label]].split()
        changed = (Setup(without_word(papers, node, each.name)) for each in (words[0], words[2]))
        drops.append([explanation.scores[label] - METHODS[name].scores(s, np.array([node]))[0, label] for s in changed])
    top, other = np.mean(drops, axis=0)
    assert top > max(3 * other, 0)


def test_hiding_the_top_neighbor_lowers_the_score_more_than_hiding_another(papers):
    data, drops = replace(papers, features=None, feature_names=[], n_text_features=0), []
    for node in range(150, 160):
        explanation = running.explain(METHODS["blend"], Setup(data), node)
        label = explanation.scores.argmax()
        voters = sorted(explanation.evidence, key=lambda each: -each.parts[label])
        hidden = (Setup(data.revealing(np.arange(300) != each.node)) for each in (voters[0], voters[len(voters) // 2]))
        drops.append(
            [explanation.scores[label] - METHODS["blend"].scores(s, np.array([node]))[0, label] for s in hidden]
        )
    top, other = np.mean(drops, axis=0)
    assert top > max(3 * other, 0)


@pytest.mark.parametrize("name", ["attributes", "sgc"])
def test_a_regressions_evidence_adds_up_to_the_change_from_one_starting_score(papers, name):
    explanations = [running.explain(METHODS[name], Setup(papers), node) for node in range(150, 160)]
    starts = [each.scores - sum(piece.parts for piece in each.evidence) for each in explanations]
    np.testing.assert_allclose(starts, np.tile(starts[0], (10, 1)), atol=1e-6)


def test_blend_names_most_of_what_moves_a_score(papers):
    for node in range(150, 160):
        start, named, _, unnamed, score = running.explain(METHODS["blend"], Setup(papers), node).sheets[0].rows
        label = score.values.argmax()
        assert abs(unnamed.values[label]) < abs(named.values[:, label].sum())
        assert start.values[label] < score.values[label]


def test_words_are_marked_in_the_text_and_the_rest_stays_text(papers):
    rows = papers.rows.astype(object).assign(id=papers.node_ids)
    rows.loc[150, "abstract"] = "<script>Whale & reef</script>"
    explanation = running.explain(METHODS["attributes"], Setup(mlviz.load(papers, attributes=rows)), 150)
    html = evidence_html(explanation, papers.label_names.index("sea"), "<sea>")
    assert ">Whale</mark> &amp; <mark" in html
    assert "<script" not in html
    assert "<sea>" not in html


@pytest.mark.parametrize("name", ["blend", "attributes", "sgc"])
def test_what_a_node_lacks_is_named_with_not(name):
    countries = np.where(np.arange(90) % 3, "United States", "Britain")
    labels = np.where(countries == "Britain", "dry", "loud")
    rows = pd.DataFrame({"id": range(90), "country": countries, "year": range(1900, 1990), "label": labels})
    data = mlviz.load(rows, label_columns=["label"]).revealing(np.arange(90) < 60)
    for node, expected in [(60, {"country=Britain", "not country=United States"}), (61, {"country=United States"})]:
        evidence = running.explain(METHODS[name], Setup(data), node).evidence
        named = {each.name for each in evidence if "country" in each.name}
        # Blend's trees also ask about a rare category that the node lacks.
        assert named == expected | ({"not country=Britain"} if (name, node) == ("blend", 61) else set())


def test_a_similar_text_is_shown_in_full(papers):
    texts = replace(papers, adjacency=None)
    explanation = mlviz.predict(texts, "wvrn").explain(texts.node_ids[150])
    label = explanation.scores.argmax()
    strongest = max(explanation.evidence, key=lambda each: each.parts[label])
    assert texts.rows.abstract[strongest.node] in evidence_html(explanation, label, "label")
