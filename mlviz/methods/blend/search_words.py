"""A list that was made by searching: every member holds the search word, and no other node does.

That word alone tells the two apart, and says nothing about who was missed. So it is cut out of the members' texts.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Bools, Sparse, as_csr
from mlviz.core.cache import cached_on
from mlviz.core.dataset import Dataset
from mlviz.core.labels import Origin
from mlviz.core.parameters import Setup
from mlviz.core.schema import LETTERS, WORD
from mlviz.features import text
from mlviz.features.meaning import encoded_like
from mlviz.features.schemas import schema_of

LEAST_PURITY = 0.9  # of the texts that hold a search word, the share that is marked
LEAST_COVERAGE, FEWEST_HOLDERS = 0.2, 5  # of the marked texts, those that hold it; a search may have several words


def marked_members(data: Dataset, label: int) -> Bools:
    return data.labels[:, label] & (data.answers.origins[:, label] == Origin.MARKED)


def without_search_words(setup: Setup) -> Setup:
    """The same setup, unless a list's marked members share a word that other nodes lack."""
    data = setup.data
    if not (data.n_text_features and data.answers.marked.any()):
        return setup
    cut = _cut_data(setup, _search_words(setup))
    return setup if cut is None else setup.on(cut.with_answers(data.answers))


@cached_on()
def _search_words(setup: Setup) -> tuple[tuple[np.ndarray, tuple[str, ...]], ...]:
    """For each such list: its marked members, and the features that give them away."""
    data = setup.data
    holds = _text_features(data).sign()
    n_holders, found = holds.sum(axis=0), []
    for label in np.flatnonzero(data.is_list).tolist():
        members = np.flatnonzero(marked_members(data, label))
        n_members = holds[members].sum(axis=0)
        is_common = n_members >= max(LEAST_COVERAGE * len(members), FEWEST_HOLDERS)
        if len(features := np.flatnonzero(is_common & (n_members >= LEAST_PURITY * n_holders))):
            found.append((members, tuple(data.feature_names[data.n_column_features + each] for each in features)))
    return tuple(found)


@cached_on(labels=False)
def _cut_data(setup: Setup, searches: tuple[tuple[np.ndarray, tuple[str, ...]], ...]) -> Dataset | None:
    data = setup.data
    if not searches or not (vocabulary := schema_of(data).vocabulary):
        return None
    whole = text.joined_texts(data, vocabulary.with_names)
    texts: dict[int, str] = {}
    for members, features in searches:
        for node in members.tolist():
            texts[node] = _without(texts.get(node, whole[node]), set(features))
    nodes, cut = np.array(list(texts)), list(texts.values())
    order = np.arange(data.n_nodes)
    order[nodes] = data.n_nodes + np.arange(len(nodes))
    assert data.features is not None
    words = sparse.vstack([_text_features(data), text.encode(vocabulary, cut)], "csr")[order]
    features = as_csr(sparse.hstack([data.features[:, : data.n_column_features], words]))
    meaning = data.meaning
    if meaning and meaning.vectors is not None:
        encoded = encoded_like(meaning, cut)
        if encoded is None:  # the members' own vectors would give the word away
            return replace(data, features=features, meaning=None)
        meaning = replace(meaning, vectors=np.vstack([meaning.vectors, encoded], dtype=np.float16)[order])
    return replace(data, features=features, meaning=meaning)


def _without(passage: str, features: set[str]) -> str:
    for word, (start, stop) in reversed(list(text.words_in(passage))):
        if WORD + word in features or any(LETTERS + letters in features for letters in text.spellings(word)):
            passage = passage[:start] + passage[stop:]
    return passage


def _text_features(data: Dataset) -> Sparse:
    assert data.features is not None
    return data.features[:, data.n_column_features :]
