"""Free text as features: its words, and the letter sequences in them, so that any script and inflection works."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from mlviz.core import limits, progress
from mlviz.core.arrays import Sparse, as_csr
from mlviz.core.dataset import Dataset

WORD, LETTERS = "word: ", "letters: "
"""What the name of a text feature starts with."""
NAME = "name"
# Python's \w leaves out combining marks, and would cut Hindi, Thai or voweled Arabic words into pieces.
_MARKS = "".join(chr(code) for code in range(0x300, 0x1100) if unicodedata.category(chr(code)).startswith("M"))
_WORD = re.compile(rf"(?:[^\W_]|[{_MARKS}])+")
_SPELLINGS = CountVectorizer(analyzer="char_wb", ngram_range=(3, 5), lowercase=False).build_analyzer()
# A character of Chinese, Japanese or Korean says as much as several letters.
_WIDE_SPELLINGS = CountVectorizer(analyzer="char", ngram_range=(1, 2), lowercase=False).build_analyzer()
MOST_LETTER_ENTRIES = 20_000_000
MOST_FEATURES = 300_000
FEWEST_NAMED_NODES = 100


def with_text_features(data: Dataset) -> Dataset:
    """Add features for the text columns, and for names that are words."""
    columns = text_of(data, with_names=_names_are_words(data))
    features, names = _vectorize([" ".join(cells) for cells in zip(*columns.values(), strict=True)])
    if not names:
        return data
    limits.check("features", data.n_features + len(names))
    return replace(
        data,
        features=sparse.hstack([data.features, features], "csr") if data.n_features else features,
        feature_names=[*map(data.feature_name, range(data.n_features)), *names],
        n_text_features=len(names),
    )


def text_of(data: Dataset, with_names: bool, node: int | None = None) -> dict[str, list[str]]:
    """The texts by column, of all nodes or of one."""
    rows = slice(None) if node is None else slice(node, node + 1)
    table = data.rows
    columns = (
        {}
        if table is None
        else {name: table[name].iloc[rows].astype(object).fillna("").tolist() for name in data.text_columns}
    )
    return columns if not with_names or data.names[rows] in columns.values() else {NAME: data.names[rows]} | columns


def words_in(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each word as the features spell it, and where it stands."""
    return ((_plain(match[0]), match.span()) for match in _WORD.finditer(text))


def spellings(word: str) -> list[str]:
    return (_WIDE_SPELLINGS if unicodedata.east_asian_width(word[-1]) == "W" else _SPELLINGS)(word)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _words(text: str) -> list[str]:
    return _WORD.findall(_plain(text))


def _names_are_words(data: Dataset) -> bool:
    """Beside other text, most names must hold a word. On their own, they must also share words, as titles do."""
    if not data.text_columns and (data.n_features or data.n_nodes < FEWEST_NAMED_NODES):
        return False
    sample = [{word for word in _words(name) if word.isalpha()} for name in data.names[:: data.n_nodes // 5000 + 1]]
    counts = Counter(word for words in sample for word in words)
    # A word in nearly every name, as in "node 12", says nothing.
    telling = {word for word, count in counts.items() if (1 if data.text_columns else 2) <= count < 0.9 * len(sample)}
    return sum(bool(words & telling) for words in sample) > len(sample) / 2


def _vectorize(texts: list[str]) -> tuple[Sparse, list[str]]:
    """Rows of unit length. Letter sequences are counted once for each distinct word, which is far quicker."""
    if not any(map(_WORD.search, texts)):
        return as_csr((len(texts), 0)), []
    by_word = CountVectorizer(analyzer=_words, dtype=np.float32)
    counts = sparse.csr_array(by_word.fit_transform(progress.tracked(texts, len(texts), "Reading the text")))
    words, n_texts = by_word.get_feature_names_out(), np.bincount(counts.indices)
    # In a large collection, words say enough, and only the rarest need their spelling.
    rarest = np.argsort(n_texts, kind="stable")
    entries = np.cumsum(n_texts[rarest] * np.array([3 * len(word) for word in words[rarest]]))
    spelled = rarest[: max(np.searchsorted(entries, MOST_LETTER_ENTRIES), 1)]
    by_letters = CountVectorizer(analyzer=spellings, dtype=np.float32)
    sequences = counts[:, spelled] @ sparse.csr_array(by_letters.fit_transform(words[spelled]))

    blocks, names = [], []
    for prefix, matrix, terms in ((WORD, counts, words), (LETTERS, sequences, by_letters.get_feature_names_out())):
        n_texts = np.bincount(matrix.indices, minlength=len(terms))
        # What only one text has cannot tie it to another.
        kept = np.sort(np.argsort(-n_texts, kind="stable")[: min(np.count_nonzero(n_texts > 1), MOST_FEATURES)])
        if len(kept):
            blocks.append(TfidfTransformer(sublinear_tf=True).fit_transform(matrix[:, kept]))
            names += [prefix + term for term in terms[kept]]
    return as_csr(normalize(sparse.hstack(blocks, "csr"), copy=False) if blocks else (len(texts), 0)), names
