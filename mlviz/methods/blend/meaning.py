"""The sources that read what texts mean. The labels' names count as examples, so they work with no known node."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
from sklearn.preprocessing import normalize

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.core.hierarchy import raise_parents
from mlviz.features.meaning import encoded_like
from mlviz.methods.blend.meaning_views import MeaningViews
from mlviz.methods.blend.regressions import Place
from mlviz.methods.blend.source import MEANING, Known, Source, Trace

EXAMPLES_PER_NAME = 2
ENOUGH_TO_JUDGE, LEAST_Z = 8, 2.0
_WORD = re.compile(r"[^\W\d_]{3,}")


_encoded = cached(encoded_like)


def readable_names(data: Dataset) -> dict[int, str]:
    """By column, the titles of the labels that say something in words. Codes such as C17 or "class 3" do not."""
    phrases = [re.sub(r"[_\W]+|(?<=[a-z])(?=[A-Z])", " ", title).strip() for title in data.titles]
    words = [tuple(_WORD.findall(phrase.lower())) for phrase in phrases]
    uses = Counter(words)
    if len(phrases) == 2 and phrases[1] == f"not {phrases[0]}":  # the model hardly sees a "not"
        return {}
    return {label: phrase for label, phrase in enumerate(phrases) if words[label] and uses[words[label]] == 1}


def name_vectors(data: Dataset, views: MeaningViews, known: Known) -> tuple[Ints, Floats]:
    """The labels whose names are of use, and their vectors."""
    assert data.meaning
    names = readable_names(data)
    labels, none = np.array(list(names), int), (np.zeros(0, int), views.vectors[:0])
    if len(labels) < 2:
        return none
    encoded = _encoded(replace(data.meaning, vectors=None), list(names.values()))
    if encoded is None:
        return none
    vectors = normalize(encoded - views.center)
    if not _fit_the_texts(views.vectors[known.nodes] @ vectors.T, known.labels[:, labels]):
        return none
    return labels, vectors


def _fit_the_texts(likeness: Floats, labels: Bools) -> bool:
    """Whether known texts are nearer to their own labels' names than to others. In a foreign language they are not."""
    if not (n_pairs := np.count_nonzero(labels)):
        return True
    above_others = likeness - likeness.mean(axis=1, keepdims=True)
    above_others -= above_others.mean(axis=0) * (len(likeness) > 1)
    z = above_others[labels].sum() / (above_others.std() * np.sqrt(n_pairs) + 1e-9)
    return bool(z >= (LEAST_Z if n_pairs >= ENOUGH_TO_JUDGE else 0))


def meaning_sources(data: Dataset, views: MeaningViews, known: Known, trusts: tuple[float, float]) -> list[Source]:
    """Regressions on the vectors, and on the smoothed ones."""
    labels, names = name_vectors(data, views, known)
    if not (len(labels) or len(known.nodes)):
        return []
    answers = raise_parents(np.eye(data.n_labels, dtype=bool)[labels], data.parent_pairs)
    return [
        TextMeaning(rows, own_names, answers, known, trust)
        for rows, own_names, trust in zip(views.rows, views.rows_like(names), trusts, strict=True)
    ]


class TextMeaning(Place):
    """A ridge regression, in which the names follow the nodes as further rows that are never held out."""

    title = MEANING
    needs_known_component = False

    def __init__(self, rows: Floats, names: Floats, answers: Bools, known: Known, trust: float) -> None:
        self.n_nodes = len(rows)
        examples = np.tile(np.arange(len(names)), EXAMPLES_PER_NAME)
        self.n_examples = len(examples)
        with_names = Known(
            np.concatenate([self.n_nodes + examples, known.nodes]),
            np.vstack([answers[examples], known.labels]),
            known.frequencies,
            np.pad(known.is_answered, ((self.n_examples, 0), (0, 0)), constant_values=True),
        )
        super().__init__((np.vstack([rows, names], dtype=np.float32),), with_names, trust)

    def held_out(self, fold: Bools, labels: slice) -> Floats:
        return super().held_out(np.pad(fold, (self.n_examples, 0)), labels)

    def signals(self, labels: slice) -> Floats:
        return super().signals(labels)[:, : self.n_nodes]

    def traces(self, node: int) -> list[Trace]:
        (trace,) = super().traces(node)
        ((rows, terms),) = trace.labels_of
        is_name = rows >= self.n_nodes
        named = {"likeness to the labels' names": terms[is_name].sum(axis=0)} if is_name.any() else {}
        return [Trace(trace.signal, labels_of=[(rows[~is_name], terms[~is_name])], named=named)]
