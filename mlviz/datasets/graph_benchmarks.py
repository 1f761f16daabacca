"""The two single-label benchmarks of the graph neural network literature, in their publishers' NumPy layouts."""

from pathlib import Path

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Ints, Matrix, Sparse
from mlviz.core.dataset import Dataset


def read_cora(path: Path) -> Dataset:
    with np.load(path) as arrays:
        citations, words = (
            sparse.csr_array(
                tuple(arrays[f"{name}_{part}"] for part in ("data", "indices", "indptr")), arrays[f"{name}_shape"]
            )
            for name in ("adj", "attr")
        )
        topics = [name.replace("_", " ") for name in arrays["class_names"].tolist()]
        word_names = [f"word {number}" for number in range(1, words.shape[1] + 1)]
        return _network(arrays["node_names"].tolist(), citations, words, word_names, arrays["labels"], topics)


def read_minesweeper(path: Path) -> Dataset:
    with np.load(path) as arrays:
        classes, ends, clues = arrays["node_labels"], arrays["edges"], arrays["node_features"]
    links = sparse.csr_array((np.ones(len(ends)), tuple(ends.T)), (len(classes), len(classes)))
    names = [f"clue {number}" for number in range(1, clues.shape[1] + 1)]
    return _network(list(map(str, range(len(classes)))), links, clues, names, classes, ["no mine", "mine"])


def _network(
    ids: list[str], links: Sparse, features: Matrix, feature_names: list[str], classes: Ints, class_names: list[str]
) -> Dataset:
    return Dataset(
        name="",
        node_ids=ids,
        label_names=class_names,
        labels=classes[:, None] == np.arange(len(class_names)),
        known=np.ones(len(ids), bool),
        adjacency=(links + links.T).sign(),
        features=features,
        feature_names=feature_names,
    )
