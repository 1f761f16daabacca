"""A node's own attributes as evidence that a person can read: columns by name, and text by whole words."""

from collections import defaultdict

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.core.schema import LETTERS, WORD
from mlviz.features.text import spellings, text_of, words_in
from mlviz.methods.explanation import Evidence, Span


def own_evidence(data: Dataset, node: int, features: Ints, parts: Floats) -> list[Evidence]:
    """From what each of the node's `features` adds. A letter sequence's part is shared by the words that hold it."""
    is_text = features >= data.n_column_features
    names = _column_names(data, node, features[~is_text])
    columns = [Evidence("its column", name, part) for name, part in zip(names, parts[~is_text], strict=True)]
    if not is_text.any():
        return columns
    spans: dict[str, list[Span]] = defaultdict(list)
    for column, (text,) in text_of(data, with_names=True, node=node).items():
        for word, (start, stop) in words_in(text):
            spans[word].append(Span(column, text, start, stop))
    places = {data.feature_name(feature): place for place, feature in enumerate(features[is_text])}
    shares = np.zeros((len(spans), len(places)))
    for row, (word, found) in enumerate(spans.items()):
        for name in (WORD + word, *(LETTERS + letters for letters in spellings(word))):
            if name in places:
                shares[row, places[name]] += len(found)
    by_word = shares / np.maximum(shares.sum(axis=0), 1) @ parts[is_text]
    return columns + [
        Evidence("its word", word, part, spans=found)
        for (word, found), part, is_used in zip(spans.items(), by_word, shares.sum(axis=1) > 0, strict=True)
        if is_used
    ]


def node_text(data: Dataset, node: int) -> str:
    """The node's free text, which its name may say nothing of. Empty if it has none, or if that is its name."""
    texts = [text for (text,) in text_of(data, with_names=False, node=node).values()]
    return "\n".join(text for text in texts if text and text != data.names[node])


def _column_names(data: Dataset, node: int, features: Ints) -> list[str]:
    """What is true of the node. Methods center the columns that most nodes fill, so lacking one is evidence too."""
    if data.features is None:
        return []
    has = np.isin(features, data.features[[node]].indices)
    names = []
    for feature, is_present in zip(features.tolist(), has, strict=True):
        name = data.feature_name(feature)
        if not is_present and not _is_measured(data)[feature]:
            name = f"not {name}"
        elif not is_present and data.rows is None:  # with a node table, the cell may be empty and not 0
            name = f"{name}: 0"
        names.append(name)
    return names


@cached
def _is_measured(data: Dataset) -> Bools:
    """Which features have other values than 0 and 1."""
    features = data.features
    assert features is not None
    return np.bincount(features.indices[features.data != 1], minlength=data.n_features) > 0
