"""A node's own attributes as evidence that a person can read: columns by name, and text by whole words."""

from collections import defaultdict

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.schema import LETTERS, WORD
from mlviz.features.text import spellings, text_of, words_in
from mlviz.methods.explanation import Evidence, Span


def own_evidence(data: Dataset, node: int, features: Ints, parts: Floats) -> list[Evidence]:
    """From what each of the node's `features` adds. A letter sequence's part is shared by the words that hold it."""
    is_text = features >= data.n_column_features
    columns = [
        Evidence("its column", data.feature_name(f), p)
        for f, p in zip(features[~is_text], parts[~is_text], strict=True)
    ]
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
