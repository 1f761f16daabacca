"""Texts, tickets, surveys and networks, as common tools export them."""

import json
from pathlib import Path

import pytest

import mlviz
from mlviz.core.columns import cell_texts

EXPORTS = Path(__file__).parents[1] / "fixtures" / "inputs" / "exports"
CASES = json.loads((EXPORTS / "expected.json").read_text("utf-8"))
REFUSED = {"one-odd-sign"}


def load(case, **answer):
    given = CASES[case]["load"]
    files = {name: EXPORTS / case / given[name] for name in ("source", "labels") if name in given}
    return mlviz.load(**given | files | answer)


@pytest.mark.parametrize("case", sorted(CASES.keys() - REFUSED))
def test_the_first_reading_is_the_right_one(case):
    data, expected = load(case), CASES[case]
    found = {
        "nodes": data.n_nodes,
        "links": data.n_links,
        "labels": data.n_labels if isinstance(expected.get("labels"), int) else sorted(data.label_names),
        "known": data.known.sum(),
        "unknown": data.unknown.sum(),
        "assigned": data.labels.sum(),
        "sizes": dict(zip(data.label_names, data.labels.sum(axis=0), strict=True)),
        "shown": data.titles,
    }
    assert {name: found[name] for name in found if name in expected} == {
        name: expected[name] for name in found if name in expected
    }
    assert {f"word: {word}" for word in expected.get("words", ())} <= set(data.feature_names)
    assert not {name.partition("=")[0] for name in data.feature_names} & set(expected.get("not_features", ()))
    assert not set(data.label_names) & set(expected.get("not_labels", ()))
    assert data.n_features <= expected.get("most_features", data.n_features)
    for passage in expected.get("cells", ()):
        assert any(passage in cell for _, cells in data.rows.items() for cell in cell_texts(cells))
    assert "or_ask" in expected or not data.questions
    for question in data.questions:
        confirmed = load(case, **next(iter(question.choices.values())))
        assert confirmed.scores_digest == data.scores_digest and question not in confirmed.questions


def test_one_odd_sign_is_refused_with_its_line():
    with pytest.raises(mlviz.DataError, match=r"line 6: the sign '\?'"):
        load("one-odd-sign")
