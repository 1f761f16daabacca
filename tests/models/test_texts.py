"""A model that knows what texts mean."""

import io
import shutil
from dataclasses import replace
from itertools import product
from pathlib import Path

import pandas as pd
import pytest
from huggingface_hub import hf_hub_download
from pandas.testing import assert_frame_equal

import mlviz
from mlviz.features.text_model import USUAL_MODEL, USUAL_REVISION, text_model

pytestmark = pytest.mark.filterwarnings("ignore::mlviz.Notice")

PROBLEMS = {
    "billing": ["I was charged twice", "my invoice is wrong", "the refund never came", "my card payment failed"],
    "shipping": ["my parcel is late", "the courier lost my box", "it went to the wrong address", "delivery is slow"],
    "account": ["I forgot my password", "I cannot log in", "my profile is locked", "the sign-in code is invalid"],
}
OPENINGS = [
    "Hello, {}.",
    "{}, please help.",
    "Since Monday {}.",
    "Why is it that {}?",
    "Urgent: {}!",
    "Sadly {} again.",
]
NEW = {"You took the money from my card two times": "billing", "Where is my package?": "shipping"}
COOKING = [
    f"{verb} the {food} {how}."
    for verb, food, how in product(["Roast", "Simmer", "Season"], ["onions", "lamb"], ["with thyme", "in a hot pan"])
]


@pytest.fixture(scope="module")
def rows():
    found = [(opening.format(text), team) for team in PROBLEMS for text in PROBLEMS[team] for opening in OPENINGS]
    return pd.DataFrame(found, columns=["text", "label"])


@pytest.fixture(scope="module")
def data(rows, encoder):
    return mlviz.load(rows, text_model=USUAL_MODEL)


@pytest.fixture(scope="module")
def model(data):
    return mlviz.fit(data, check=False)


def test_new_texts_are_labeled_by_meaning_the_same_alone_and_together(model, monkeypatch, reloaded):
    monkeypatch.delenv("MLVIZ_TEXT_MODEL")
    texts = pd.DataFrame({"text": [*NEW, *COOKING]})
    together = model.predict(texts)
    assert together.table()["labels"][:2].tolist() == list(NEW.values())
    assert_frame_equal(reloaded(model).predict(texts[:1]).table(), together.table([0]), check_exact=True)
    assert "known similar text" in together.explain(1).table()["kind"].tolist()
    assert model.text_model == (USUAL_MODEL, USUAL_REVISION)


def test_texts_of_another_subject_get_low_confidence_and_a_warning(model):
    strange = model.predict(pd.DataFrame({"text": COOKING}))
    usual = model.predict(pd.DataFrame({"text": list(NEW)}))
    assert strange.confidence.max() < 0.2 and usual.confidence.min() > 0.5
    assert "12 rows unlike anything" in strange.notes[0] and "differ from the known ones" in strange.notes[1]


def test_words_alone_also_tell_another_subject(rows):
    model = mlviz.fit(mlviz.load(rows, text_model="none"), check=False)
    prediction = model.predict(pd.DataFrame({"text": ["My refund never came, and the invoice is wrong.", *COOKING]}))
    assert prediction.confidence[0] > 0.8 and prediction.confidence[1:].max() < 0.2


def test_the_labels_names_are_enough(data):
    model = mlviz.fit(data.revealing(~data.known))
    assert model.predict(pd.DataFrame({"text": list(NEW)})).table()["labels"].tolist() == list(NEW.values())


def test_a_missing_text_model_is_refused_and_may_be_named(rows, encoder, tmp_path):
    fetched = Path(hf_hub_download(USUAL_MODEL, "tokenizer.json", revision=USUAL_REVISION)).parent
    folder = shutil.copytree(fetched, tmp_path / "here")
    content = mlviz.fit(mlviz.load(rows, text_model=folder), "an", check=False).to_bytes()
    moved = folder.rename(tmp_path / "there")
    text_model.cache_clear()
    with pytest.raises(
        mlviz.DataError, match=r"needs the text model .*here, since words alone would give other scores"
    ):
        mlviz.Model.load(io.BytesIO(content))
    model = mlviz.Model.load(io.BytesIO(content), text_model=moved)
    assert model.predict(pd.DataFrame({"text": list(NEW)})).table()["labels"].tolist() == list(NEW.values())


def test_a_text_model_that_gives_other_vectors_is_refused(data):
    other = replace(data, meaning=replace(data.meaning, vectors=data.meaning.vectors[:, ::-1]))
    with pytest.raises(mlviz.DataError, match="gives other vectors"):
        mlviz.fit(other, "an", check=False)
