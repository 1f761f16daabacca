"""Free text as features: its words, and the letter sequences in them, so that any script and inflection works."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from mlviz.core import limits, progress
from mlviz.core.arrays import Floats, Ints, Sparse, as_csr
from mlviz.core.dataset import Dataset
from mlviz.core.schema import Vocabulary

NAME = "name"
# Python's \w leaves out combining marks, and would cut Hindi, Thai or voweled Arabic words into pieces.
_MARKS = "".join(chr(code) for code in range(0x300, 0x1100) if unicodedata.category(chr(code)).startswith("M"))
_WORD = re.compile(rf"(?:[^\W_]|[{_MARKS}])+")
_SPACE_FOR_SIGNS = {code: " " for code in range(128) if not chr(code).isalnum()}
_SPELLINGS = CountVectorizer(analyzer="char_wb", ngram_range=(3, 5), lowercase=False).build_analyzer()
# A character of Chinese, Japanese or Korean says as much as several letters.
_WIDE_SPELLINGS = CountVectorizer(analyzer="char", ngram_range=(1, 2), lowercase=False).build_analyzer()
MOST_LETTER_ENTRIES = 20_000_000
MOST_FEATURES = 300_000
FEWEST_NAMED_NODES = 100
LONGEST_NAME = 500  # a whole document may serve as its row's name


def with_text_features(data: Dataset) -> Dataset:
    """With features for the text columns, and for names that are words, in place of any that it had."""
    if data.n_text_features:
        data = _without_text_features(data)
    with_names = _names_are_words(data)
    fitted = fit(joined_texts(data, with_names), data.text_columns, with_names)
    if fitted is None:
        return data
    vocabulary, features = fitted
    limits.check("features", data.n_features + features.shape[1])
    return replace(
        data,
        features=sparse.hstack([data.features, features], "csr") if data.n_features else features,
        feature_names=[*map(data.feature_name, range(data.n_features)), *vocabulary.feature_names],
        n_text_features=features.shape[1],
        schema=replace(data.schema, vocabulary=vocabulary),
    )


def _without_text_features(data: Dataset) -> Dataset:
    assert data.features is not None
    n_kept = data.n_column_features
    return replace(
        data,
        features=data.features[:, :n_kept] if n_kept or not data.is_network else None,
        feature_names=data.feature_names[:n_kept],
        n_text_features=0,
        schema=replace(data.schema, vocabulary=None),
    )


def joined_texts(data: Dataset, with_names: bool) -> list[str]:
    """Each node's texts as one. Empty if there are no texts."""
    return [" ".join(cells) for cells in zip(*text_of(data, with_names).values(), strict=True)]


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
    if text.isascii():  # several times as quick
        return text.lower().translate(_SPACE_FOR_SIGNS).split()
    return _WORD.findall(_plain(text))


def _names_are_words(data: Dataset) -> bool:
    """Beside other text, most names must hold a word. On their own, they must also share words, as titles do."""
    if not data.text_columns and (data.n_features or data.n_nodes < FEWEST_NAMED_NODES):
        return False
    names = [name[:LONGEST_NAME] for name in data.names[:: data.n_nodes // 5000 + 1]]
    sample = [{word for word in _words(name) if word.isalpha()} for name in names]
    counts = Counter(word for words in sample for word in words)
    # A word in nearly every name, as in "node 12", says nothing.
    telling = {word for word, count in counts.items() if (1 if data.text_columns else 2) <= count < 0.9 * len(sample)}
    return sum(bool(words & telling) for words in sample) > len(sample) / 2


def fit(texts: list[str], columns: list[str], with_names: bool) -> tuple[Vocabulary, Sparse] | None:
    """The vocabulary and the texts' features, or None if no two texts have anything in common."""
    if not any(map(_WORD.search, texts)):
        return None
    words, counts = _count_words(texts)
    # In a large collection, words say enough, and only the rarest need their spelling.
    n_texts = np.bincount(counts.indices)
    rarest = np.argsort(n_texts, kind="stable")
    entries = np.cumsum(n_texts[rarest] * np.array([3 * len(word) for word in words[rarest]]))
    spelled, unspelled = np.split(rarest, [max(int(np.searchsorted(entries, MOST_LETTER_ENTRIES)), 1)])
    by_letters = CountVectorizer(analyzer=spellings, dtype=np.float32)
    # Letter sequences are counted once for each distinct word, which is far quicker.
    sequences = counts[:, spelled] @ sparse.csr_array(by_letters.fit_transform(words[spelled]))
    kept_words, kept_letters = _shared_terms(counts), _shared_terms(sequences)
    blocks = [counts[:, kept_words], sequences[:, kept_letters]]
    vocabulary = Vocabulary(
        columns=tuple(columns),
        with_names=with_names,
        words=tuple(words[kept_words]),
        letters=tuple(by_letters.get_feature_names_out()[kept_letters]),
        unspelled=tuple(words[unspelled]),
        counts=tuple(n for block in blocks for n in np.bincount(block.indices).tolist()),
        n_texts=len(texts),
    )
    return (vocabulary, _weighted(vocabulary, blocks)) if vocabulary.counts else None


def encode(vocabulary: Vocabulary, texts: list[str]) -> Sparse:
    """The features of any texts. A word that is not in the vocabulary still counts by its letters."""
    if not any(map(_WORD.search, texts)):
        return as_csr((len(texts), len(vocabulary.counts)))
    words, counts = _count_words(texts)
    unspelled = set(vocabulary.unspelled)
    to_words = _terms_in(words, lambda word: [word], vocabulary.words)
    to_letters = _terms_in(words, lambda word: [] if word in unspelled else spellings(word), vocabulary.letters)
    return _weighted(vocabulary, [counts @ to_words, counts @ to_letters])


def known_shares(vocabulary: Vocabulary, texts: list[str]) -> Floats:
    """For each text, how much of its tf-idf vector's length is left without the words that the vocabulary lacks."""
    n_texts = dict(zip(vocabulary.words, vocabulary.counts, strict=False))
    shares = np.zeros(len(texts))
    for place, text in enumerate(texts):
        counts = np.array([n_texts.get(word, 0) for word in set(_words(text))])
        squares = np.square(_rarities(vocabulary, counts))
        shares[place] = squares[counts > 0].sum() / max(squares.sum(), 1)
    return np.sqrt(shares)


def _rarities(vocabulary: Vocabulary, counts: Ints) -> Floats:
    return np.log(np.float32(vocabulary.n_texts + 1) / (counts.astype(np.float32) + 1)) + 1


def _count_words(texts: list[str]) -> tuple[np.ndarray, Sparse]:
    """The distinct words, and texts × words."""
    by_word = CountVectorizer(analyzer=_words, dtype=np.float32)
    counts = sparse.csr_array(by_word.fit_transform(progress.tracked(texts, len(texts), "Reading the text")))
    return by_word.get_feature_names_out(), counts


def _terms_in(words: np.ndarray, terms_of: Callable[[str], list[str]], terms: tuple[str, ...]) -> Sparse:
    """Words × terms."""
    if not terms:
        return sparse.csr_array((len(words), 0), dtype=np.float32)
    return sparse.csr_array(CountVectorizer(analyzer=terms_of, vocabulary=terms, dtype=np.float32).transform(words))


def _shared_terms(counts: Sparse) -> Ints:
    """What only one text has cannot tie it to another."""
    n_texts = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.sort(np.argsort(-n_texts, kind="stable")[: min(np.count_nonzero(n_texts > 1), MOST_FEATURES)])


def _weighted(vocabulary: Vocabulary, blocks: list[Sparse]) -> Sparse:
    """Rows of unit length, in which the words and the letter sequences weigh the same."""
    rarities = _rarities(vocabulary, np.array(vocabulary.counts))
    weighted = []
    for counts, weights in zip(blocks, np.split(rarities, [len(vocabulary.words)]), strict=True):
        if len(weights):
            transformer = TfidfTransformer(sublinear_tf=True)
            transformer.idf_ = weights
            weighted.append(transformer.transform(counts))
    return as_csr(normalize(sparse.hstack(weighted, "csr"), copy=False))
