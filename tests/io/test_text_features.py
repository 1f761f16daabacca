import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer

import mlviz
from mlviz.core.locations import DATA_FOLDER
from mlviz.core.parameters import Setup
from mlviz.methods import inputs

PHRASES = {
    "english": ("a swimming whale", "the stormy clouds", "whales swim", "cloud storms"),
    "russian": ("синий кит плывёт", "грозовое облако идёт", "киты плывут", "грозовые облака"),
    "chinese": ("蓝鲸在海里游泳", "天空有很多乌云", "海里的蓝鲸", "乌云在天空"),
    "hindi": ("समुद्र में व्हेल", "आकाश में बादल", "समुद्री व्हेलें", "आकाशीय बादलों"),
}


def notes(language="english", **columns):
    """Forty tagged texts, then two untagged ones in other forms of the same words."""
    sea, sky, *others = PHRASES[language]
    texts = [f"{phrase} {number}" for number in range(20) for phrase in (sea, sky)] + others
    return pd.DataFrame({"text": texts, **columns, "tags": ["sea", "sky"] * 20 + ["", ""]})


def labels_by_text(prediction):
    return dict(zip(prediction.data.rows["text"][prediction.unknown], prediction.table()["labels"], strict=True))


@pytest.mark.parametrize("language", PHRASES)
def test_a_table_of_texts_is_labeled_in_any_script(language):
    data = mlviz.load(notes(language))
    assert set(data.rows["text"]) == set(notes(language)["text"])
    assert labels_by_text(mlviz.predict(data)) == dict(zip(PHRASES[language][2:], ["sea", "sky"], strict=True))


@pytest.mark.parametrize("method", ["an", "mlknn", "iblr", "attributes", "sgc", "ica", "wvrn"])
def test_a_column_of_large_numbers_does_not_drown_the_text(method):
    data = mlviz.load(notes(price=np.random.default_rng(0).uniform(1e5, 1e7, 42), shop=["north", "south", "west"] * 14))
    assert data.features[:, [0]].min() >= 1e5
    assert labels_by_text(mlviz.predict(data, method)) == {"whales swim": "sea", "cloud storms": "sky"}


def test_the_letter_sequences_are_scikit_learns():
    texts = ["swimming whales", "a swimmer and a whale", "whales swimming"]
    data = mlviz.load(pd.DataFrame({"text": texts, "tags": ["a", "b", "a"]}))
    expected = CountVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=2).fit(texts).get_feature_names_out()
    assert [name[9:] for name in data.feature_names if name.startswith("letters: ")] == expected.tolist()
    np.testing.assert_allclose(data.features.power(2).sum(axis=1), 1, rtol=1e-5)


def test_an_option_leaves_the_text_out():
    assert mlviz.load(notes(price=range(100, 142)), text_features=False).feature_names == ["price"]
    with pytest.raises(mlviz.DataError, match="no column is left"):
        mlviz.load(notes(), text_features=False)


@pytest.mark.parametrize(("pattern", "is_words"), [("{} and {} {}", True), ("user {2}", False), ("{2}", False)])
def test_names_count_where_they_are_words(pattern, is_words):
    words = ["red", "green", "blue", "gray", "pink", "brown"]
    names = [pattern.format(words[number % 6], words[number % 5], number) for number in range(120)]
    data = mlviz.load(pd.DataFrame({"source": names[:-1], "target": names[1:]}), labels={names[0]: ["a"]})
    assert bool(data.n_text_features) == is_words


def test_other_labels_and_a_project_keep_the_text(tmp_path):
    data = mlviz.load(notes(price=range(100, 142)).rename_axis("id").reset_index())
    mlviz.Project.create(tmp_path / "notes.mlviz", data)
    for other in mlviz.load(data, labels={"0": ["new"], "1": ["old"]}), mlviz.load(tmp_path / "notes.mlviz"):
        assert other.feature_names == data.feature_names
        assert abs(inputs.attributes(Setup(other)) - inputs.attributes(Setup(data))).max() < 1e-6


@pytest.mark.parametrize("header", ["text,tags", "label,tweet", "package,description,tags", "title,abstract,tags"])
def test_a_file_of_texts_with_tags_is_a_table_and_raises_no_question(tmp_path, header):
    frame = notes()[:40].assign(package=[f"lib{n}" for n in range(40)], title=[f"Part {n}" for n in range(40)])
    frame = frame.assign(label=frame.tags, tweet=frame.text, description=frame.text, abstract=frame.text)
    frame[header.split(",")].to_csv(tmp_path / "texts.csv", index=False)
    data = mlviz.load(tmp_path / "texts.csv")
    assert (data.is_network, data.n_nodes, data.label_names, data.questions) == (False, 40, ["sea", "sky"], [])
    assert "word: whale" in data.feature_names


def test_a_few_sentences_are_text_even_if_some_repeat():
    files = [DATA_FOLDER / "examples" / f"coauthors-{name}.csv" for name in ("links", "labels", "profiles")]
    data = mlviz.load(*files)
    assert list(data.text_columns) == ["description"] and "word: storage" in data.feature_names
    assert "<mark" in mlviz.predict(data).explain("Ed")._repr_html_()
    assert mlviz.load(*files, text_features=False).feature_names[0].startswith("description=Works on")
