from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mlviz
from mlviz.core.links import Links
from mlviz.methods.blend.model import fit_model
from mlviz.methods.blend.relations import Groups


def generated(**options):
    return replace(mlviz.generate(n_nodes=400, overlap=0, **options), features=None, feature_names=[])


def papers(n_papers=120):
    """Each has two of its topic's ten authors, and all are in one journal. A third are known."""
    rng, topics = np.random.default_rng(0), np.arange(n_papers) % 2
    authors = n_papers + np.tile(topics, 2) * 10 + rng.integers(10, size=2 * n_papers)
    kinds = ["paper"] * n_papers + ["author"] * 20 + ["journal"]
    ends = np.tile(np.arange(n_papers), 3), np.r_[authors, [n_papers + 20] * n_papers]
    links = Links.of(len(kinds), *ends, ["written by"] * 2 * n_papers + ["in"] * n_papers)
    known = (np.arange(len(kinds)) % 3 == 0) & (np.array(kinds) == "paper")
    return mlviz.Dataset(
        name="papers",
        node_ids=[f"{kind}{number}" for number, kind in enumerate(kinds)],
        label_names=["even", "odd"],
        labels=np.eye(2, dtype=bool)[np.arange(len(kinds)) % 2] & known[:, None],
        known=known,
        links=links,
        node_kinds=pd.Categorical(kinds),
        evidence_kinds=["author", "journal"],
    )


@pytest.mark.parametrize(
    "options", [{"n_labels": 2, "negative": 0.9, "degree": 6}, {"n_labels": 4, "n_types": 2}], ids=["sign", "types"]
)
def test_blend_gains_on_the_merged_network(options):
    data = generated(**options)
    typed, merged = (
        mlviz.evaluate(each, "blend", labeled=0.2, folds=1)[0].mean("accuracy")
        for each in (data, replace(data, links=None))
    )
    assert typed > max(merged + 0.15, 0.8)


def test_paths_within_groups_are_the_projection_without_its_diagonal():
    data = papers(12)
    groups, expected = Groups.of(data), np.zeros((data.n_nodes, data.n_nodes))
    for members in groups.members.toarray() * data.is_predicted:
        if (size := np.count_nonzero(members)) > 1:
            expected += (np.outer(members, members) - np.diag(members**2)) / (size - 1)
    paths = groups.paths(np.zeros(len(groups.owner)), np.ones(len(groups.owner)))
    assert paths @ np.eye(data.n_nodes) == pytest.approx(expected, abs=1e-5)


def test_only_the_labeled_kind_is_predicted_suggested_and_handed_over():
    data = papers()
    prediction = mlviz.predict(data)
    table = prediction.table()
    assert table.node.tolist() == [f"paper{number}" for number in range(120) if number % 3]
    assert (table.labels == np.where(table.node.str[5:].astype(int) % 2, "odd", "even")).all()
    assert not prediction.labels[120:].any()
    assert set(prediction.next_to_label(200).node) == set(table.node)
    assert mlviz.hand_over(data).node.tolist() == data.node_ids[:120]


def test_an_explanation_names_type_direction_and_sign():
    data = generated(n_labels=3, n_types=2, directed=True, negative=0.3)
    data = data.revealing(np.arange(data.n_nodes) % 2 == 0)
    named = " | ".join(mlviz.predict(data).explain("2").table()["evidence"])
    for source, target, kind, weight in data.links.table(data.node_ids).itertuples(index=False):
        remark = " (negative)" * (weight < 0)
        assert source != "2" or f"{kind} {target}{remark}" in named
        assert target != "2" or f"{source} {kind} it{remark}" in named
    assert "× type 1 (outgoing)" in named


@pytest.mark.parametrize("data", [papers(), generated(n_types=2, directed=True, negative=0.3)], ids=["kinds", "types"])
def test_traces_follow_the_signals(data):
    model = fit_model(mlviz.Setup(data.revealing(np.arange(data.n_nodes) % 3 == 0)))
    for source in model.sources:
        traced = [trace.signal for trace in source.traces(1)]
        assert np.array(traced) == pytest.approx(source.signals(slice(None))[:, 1], abs=0.01)


def test_negative_links_alone_are_enough():
    data = generated(n_labels=2, negative=1)
    assert data.n_links == 0
    assert mlviz.evaluate(data, "blend", labeled=0.2, folds=1)[0].mean("accuracy") > 0.9


def test_a_voter_is_named_with_the_author_that_it_shares():
    assert mlviz.predict(papers()).explain("paper1").table()["evidence"].str.contains(", also written by author").any()


def test_candidates_are_of_the_labeled_kind():
    assert mlviz.candidates(papers(), "odd").node.str.startswith("paper").all()
