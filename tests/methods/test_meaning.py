"""Texts get their meaning from a sentence-embedding model."""

import socket
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mlviz
from mlviz.features import meaning
from mlviz.features.text_model import USUAL_MODEL, TextModel
from mlviz.methods.blend.meaning import readable_names
from mlviz.methods.blend.search_words import without_search_words

THINGS = {
    "animals": "dog puppy horse kitten rabbit sheep goat wolf tiger parrot",
    "food": "pizza bread soup noodles cheese salad pancake sausage rice cake",
    "vehicles": "truck bicycle tram sedan scooter bus van tractor motorbike taxi",
}
FRAMES = "the {}", "my {}", "a big {}"
ROWS = pd.DataFrame(
    [(frame.format(thing), label) for label, things in THINGS.items() for thing in things.split() for frame in FRAMES],
    columns=["text", "label"],
).assign(id=range(90))
NOBODY, ONE_EACH = np.zeros(90, bool), np.arange(90) % 30 == 0


@pytest.fixture(scope="module")
def texts(encoder):
    return mlviz.load(ROWS, text_model=USUAL_MODEL)


def accuracy(data, known, method="blend"):
    return (mlviz.predict(data.revealing(known), method).labels == data.labels)[~known].all(axis=1).mean()


@pytest.mark.parametrize("method", ["blend", "wvrn"])
def test_one_text_a_class_labels_those_that_share_no_word_with_it(texts, method):
    assert accuracy(texts, ONE_EACH, method) > accuracy(mlviz.load(ROWS, text_model="none"), ONE_EACH, method) + 0.2


def test_the_names_alone_label_the_texts_and_codes_do_not(texts):
    assert accuracy(texts, NOBODY) > 0.85
    coded = texts.with_labels(texts.labels, texts.known, ["class 1", "class 2", "C17"])
    assert readable_names(coded) == {}
    with pytest.raises(mlviz.DataError, match="No node has a label"):
        mlviz.predict(coded.revealing(NOBODY))


def test_names_that_do_not_fit_the_texts_cost_nothing(texts):
    known = np.arange(90) % 10 == 0
    misnamed, coded = (
        texts.with_labels(texts.labels, texts.known, names) for names in (["food", "vehicles", "animals"], list("abc"))
    )
    assert accuracy(misnamed, known) == accuracy(coded, known)


def test_the_evidence_has_the_known_text_that_is_most_alike(texts):
    why = mlviz.predict(texts.revealing(ONE_EACH)).explain(3)
    voters = [each for each in why.evidence if each.kind.startswith("known")]
    assert max(voters, key=lambda each: each.parts[0]).text == ROWS["text"][0]
    assert why.table()["score:animals"].sum() == pytest.approx(why.scores[0])


def test_a_text_has_the_same_vector_alone_and_from_a_folder(texts, encoder):
    from huggingface_hub import try_to_load_from_cache

    folder = Path(try_to_load_from_cache(USUAL_MODEL, "tokenizer.json", revision=encoder.revision)).parent
    again = mlviz.load(ROWS[::3], text_model=folder)
    assert (again.meaning.vectors == texts.meaning.vectors[::3]).all()
    with pytest.raises(mlviz.DataError, match=r"needs tokenizer\.json"):
        mlviz.load(ROWS, text_model=folder.parent)


def test_a_project_keeps_the_vectors_and_an_update_encodes_only_new_texts(texts, tmp_path, monkeypatch):
    encoded, encode = [], TextModel.encode
    monkeypatch.setattr(TextModel, "encode", lambda self, given: encoded.extend(given) or encode(self, given))
    project = mlviz.Project.create(tmp_path / "work.mlviz", texts)
    assert mlviz.load(project.path).digest == texts.digest
    project.replace_data(
        project.read_newer(pd.concat([ROWS, ROWS[:1].assign(text="a new cow", id=90)], ignore_index=True))
    )
    assert encoded == ["a new cow"] and (project.data.meaning.vectors[:90] == texts.meaning.vectors).all()


def test_without_a_connection_the_words_go_on_and_every_result_says_so(monkeypatch):
    def refuse(*_, **__):
        raise socket.gaierror("no connection")

    monkeypatch.setenv("MLVIZ_TEXT_MODEL", "example/not-fetched")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    data = mlviz.load(ROWS)
    with pytest.warns(mlviz.Notice, match="words alone"):
        scores = mlviz.predict(data.revealing(ONE_EACH)).scores
    with pytest.warns(mlviz.Notice, match="words alone"):
        mlviz.evaluate(data, "wvrn", folds=2)
    assert (scores == mlviz.predict(mlviz.load(ROWS, text_model="none").revealing(ONE_EACH)).scores).all()


def test_very_much_text_waits_to_be_asked_for(encoder, monkeypatch):
    monkeypatch.setenv("MLVIZ_TEXT_MODEL", USUAL_MODEL)
    monkeypatch.setattr(meaning, "MOST_TOKENS_UNASKED", 100)
    assert "waits to be asked" in mlviz.load(ROWS).meaning.why_not
    assert mlviz.load(ROWS, text_model=USUAL_MODEL).meaning.vectors.shape == (90, 384)
    assert mlviz.load("films").meaning is None


def test_the_first_texts_to_label_cover_every_subject(texts):
    chosen = mlviz.predict(texts.revealing(NOBODY)).next_to_label(6).index
    assert texts.labels[chosen].any(axis=0).all()


def test_a_list_from_a_search_is_checked_without_its_search_word(tmp_path):
    rng = np.random.default_rng(0)
    words = ["".join(each) for each in rng.choice(list("bcdfhklnprst"), (200, 6))]
    rows = [" ".join([*rng.choice(words, 8), "boardgames" * (row < 60)]) for row in range(600)]
    data = mlviz.load(pd.DataFrame({"id": range(600), "text": rows}), text_model="none")
    project = mlviz.Project.create(tmp_path / "work.mlviz", data)
    project.mark(data.node_ids[:60], "games")
    cut = without_search_words(mlviz.Setup(project.data)).data
    assert not cut.features[:, [data.feature_names.index("word: boardgames")]].nnz
    searched = mlviz.CandidateList(project.data, "games").recovery()
    pasted = mlviz.CandidateList(data, data.node_ids[:60]).recovery()
    assert searched.found < 0.4 * searched.hidden and pasted.found == pasted.hidden
