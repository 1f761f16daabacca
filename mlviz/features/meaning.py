"""Giving a dataset the meaning of its texts."""

import os
from dataclasses import replace

import numpy as np
import pandas as pd

from mlviz.core.arrays import Floats
from mlviz.core.dataset import Dataset
from mlviz.core.meaning import Meaning
from mlviz.features.text import joined_texts
from mlviz.features.text_model import MOST_TOKENS, USUAL_MODEL, ModelUnavailable, TextModel, text_model

NONE = "none"
MOST_TOKENS_UNASKED = 4_000_000  # about five minutes on one core
CHARACTERS_PER_TOKEN = 4
WORDS_ALONE = "The texts are compared by their words alone, not by their meaning"


def usual_model() -> str:
    """The model for data that names none."""
    return os.environ.get("MLVIZ_TEXT_MODEL") or USUAL_MODEL


def can_have_meaning(data: Dataset) -> bool:
    return bool(data.text_columns and data.n_text_features)


def texts_of(data: Dataset) -> list[str]:
    """What is encoded of each node: the same as what its words are taken from."""
    vocabulary = data.schema.vocabulary
    return joined_texts(data, with_names=bool(vocabulary and vocabulary.with_names))


def with_meaning(data: Dataset, model: str | None = None, earlier: Dataset | None = None) -> Dataset:
    """`data` with the vectors of its texts, or with the reason why it has none.

    Args:
        model: A name on the Hugging Face Hub, a folder, or "none". By default that of `earlier`, or the usual one,
            which leaves a very large collection alone and goes on without a connection.
        earlier: Another version of the data. The texts that it has are not encoded again.
    """
    before = earlier.meaning if earlier else None
    name = str(model or (before.model if before else usual_model()))
    if name == NONE or not can_have_meaning(data):
        return data if data.meaning is None else replace(data, meaning=None)
    before = before if before and before.model == name and before.vectors is not None else None
    codes, distinct = pd.factorize(np.array(texts_of(data), object))
    places = np.full(len(distinct), -1)
    if earlier and before:
        place_of = {text: place for place, text in enumerate(texts_of(earlier))}
        places = np.array([place_of.get(text, -1) for text in distinct])
    new_texts = distinct[places < 0].tolist()
    if before and not new_texts:
        return replace(data, meaning=before.of_nodes(places[codes]))
    if model is None and _n_tokens(new_texts) > MOST_TOKENS_UNASKED:
        why = f"{WORDS_ALONE}: encoding so much text takes over five minutes, and waits to be asked for."
        return replace(data, meaning=Meaning(name, why_not=why))
    try:
        encoder = text_model(name, before.revision if before else "") if model else model_of(before or Meaning(name))
    except ModelUnavailable as error:
        return replace(data, meaning=Meaning(name, why_not=f"{WORDS_ALONE}. {error}"))
    encoded = encoder.encode(new_texts).astype(np.float16)
    vectors = np.zeros((len(distinct), encoded.shape[1]), np.float16)
    vectors[places < 0] = encoded
    if before and before.vectors is not None:
        vectors[places >= 0] = before.vectors[places[places >= 0]]
    return replace(data, meaning=Meaning(name, encoder.revision, vectors[codes]))


def model_of(meaning: Meaning) -> TextModel:
    """A project can come from anyone, so a model that it names is downloaded only if that is the usual one."""
    return text_model(meaning.model, meaning.revision, may_fetch=meaning.model == usual_model())


def encoded_like(meaning: Meaning, texts: list[str]) -> Floats | None:
    """Further texts under the same model, or None if that is not at hand."""
    try:
        return model_of(meaning).encode(texts)
    except ModelUnavailable:
        return None


def _n_tokens(texts: list[str]) -> int:
    return sum(min(len(text) // CHARACTERS_PER_TOKEN + 2, MOST_TOKENS) for text in texts)
