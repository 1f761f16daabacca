"""What reading settles is kept, read again by an update, and gives new rows the same features."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import mlviz
from mlviz import Project
from mlviz.core.schema import Schema
from mlviz.features import text
from mlviz.features.schemas import schema_of, with_features_of
from mlviz.io import ReadOptions, Upload
from mlviz.io.new_rows import NewReader

RANDOM = np.random.default_rng(0)
WORDS = ["refund", "refunds", "parcel", "password", "late", "wrong", "again", "please"]
ROWS = pd.DataFrame(
    {
        "id": [f"t{n}" for n in range(40)],
        "text": [" ".join(RANDOM.choice(WORDS, 6)) for _ in range(40)],
        "amount": np.where(np.arange(40) % 9, RANDOM.random(40).round(2), np.nan),
        "zip": RANDOM.choice(["00710", "10115", "20095"], 40),
        "paid": RANDOM.choice(["yes", "no", ""], 40),
        "items": RANDOM.choice(["a|b", "a", "b|c"], 40),
        "sent": RANDOM.choice(["2020-01-31", "2021-06-01"], 40),
        "vector": [str(RANDOM.random(2).round(2).tolist()) for _ in range(40)],
        "team": RANDOM.choice(["billing", "shipping"], 40),
    }
)


def csv(frame):
    return Upload("rows.csv", frame.to_csv(index=False).encode())


def read_new_rows(data, source):
    return NewReader(data, ReadOptions()).rows("source", source)


@pytest.fixture(scope="module")
def data():
    return mlviz.load(csv(ROWS), label_columns="team")


def test_the_schema_has_each_columns_role_and_type(data):
    assert {column.name: (column.role, column.type) for column in data.schema.files["source"].columns} == {
        "id": ("id", None),
        "text": ("text", "text"),
        "amount": ("feature", "number"),
        "zip": ("feature", "category"),
        "paid": ("feature", "category"),
        "items": ("feature", "list"),
        "sent": ("feature", "date"),
        "vector": ("feature", "list"),
        "team": ("label", None),
    }
    assert data.schema.feature_names == data.feature_names


@pytest.mark.parametrize("nodes", [[0], [9], [3, 18, 30], range(40)])
@pytest.mark.parametrize("dropped", [[], ["team"]])
def test_new_rows_get_the_features_that_they_would_have_had(data, nodes, dropped):
    schema = Schema.from_json(json.loads(json.dumps(schema_of(data).as_json())))
    new = read_new_rows(replace(data, schema=schema), csv(ROWS.iloc[nodes].drop(columns=dropped)))
    assert (new.feature_names, new.n_labels, new.questions) == (data.feature_names, 0, [])
    assert new.features.toarray() == pytest.approx(data.features[list(nodes)].toarray(), abs=1e-6)


def test_unseen_values_get_no_feature_and_a_missing_column_is_named(data):
    new = read_new_rows(data, csv(ROWS[:1].assign(zip="99999", paid="TRUE", text="refunded")))
    found = dict(zip(new.feature_names, new.features.toarray()[0], strict=True))
    assert (found["zip=10115"], found["paid"], found["amount"]) == (0, 1, ROWS["amount"].median())
    assert found["letters: refun"] > 0 == found["word: refund"]
    with pytest.raises(mlviz.DataError, match=r"lacks 1 column .* 'zip'"):
        read_new_rows(data, csv(ROWS.drop(columns="zip")))


def test_words_are_weighted_as_scikit_learn_weights_them():
    old, new = ROWS["text"][:30].tolist(), ROWS["text"][30:].tolist()
    vocabulary, _ = text.fit(old, ["text"], with_names=False)
    words = text.encode(vocabulary, new)[:, : len(vocabulary.words)].toarray()
    assert words * 2**0.5 == pytest.approx(TfidfVectorizer(sublinear_tf=True).fit(old).transform(new).toarray(), 1e-5)


def test_a_schema_is_found_for_data_that_has_none(data):
    found = schema_of(replace(data, schema=None))
    assert (found.encodings, found.vocabulary) == (data.schema.encodings, data.schema.vocabulary)
    films = mlviz.load("films")
    assert (with_features_of(schema_of(films), films).features != films.features).nnz == 0


def test_a_project_stores_the_schema_and_an_update_replays_it(tmp_path):
    old = mlviz.load(csv(ROWS[["id", "text", "zip", "team"]].assign(zip=ROWS["zip"].str[1:])), label_columns="team")
    project = Project.open(Project.create(tmp_path / "work.mlviz", replace(old, reading={})).path)
    assert project.data.schema == old.schema
    # By themselves, these codes would be numbers, and nothing would say where the labels are.
    newer = csv(ROWS[["id", "text", "team"]].assign(zip=[5001, 5002] * 20))
    data = project.read_newer(newer)
    assert (data.feature_names[:2], data.label_names, data.questions) == (["zip=5001", "zip=5002"], old.label_names, [])
    assert project.read_newer(newer, **dict.fromkeys(mlviz.io.OPTIONS)).feature_names[0] != "zip=5001"


@pytest.mark.parametrize("release", ["8d76d76", "de61d03"])
def test_a_released_project_has_a_schema_for_its_features(release, tmp_path):
    released = Path(__file__).parents[1] / "fixtures" / "released" / release / "project.mlviz"
    data = Project.open(shutil.copyfile(released, tmp_path / "old.mlviz")).data
    again = with_features_of(schema_of(data), data)
    assert again.feature_names == data.feature_names and abs(again.features - data.features).max() < 1e-6
