import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mlviz import DataError, Dataset
from mlviz.io import labels_csv, links_csv

pytestmark = pytest.mark.slow

AWKWARD = [
    "=1+1",
    "'=x",
    "-5",
    "007",
    "7",
    "0",
    "1",
    "NA",
    "# a",
    'a, "b"',
    "a\nb",
    "node",
    "source",
    "label",
]
NAMES = st.sampled_from(AWKWARD) | st.text(
    st.characters(categories=["L", "N", "P", "S"], include_characters=" "), min_size=1, max_size=6
).map(lambda name: unicodedata.normalize("NFC", name).strip() or "x").filter(
    lambda name: not re.fullmatch(r"-?\d+\.0*|-?\d[\d.]*[eE][-+]\d+", name)  # whole numbers have one spelling
)
STARTS = [
    b"",
    b"source,target\n",
    b"@relation x\n",
    b"graph [",
    b"<graphml>",
    b"%%MatrixMarket matrix ",
    b"PK\3\4",
]
SUFFIXES = ["csv", "xlsx", "parquet", "mat", "mtx", "gexf", "arff", "json", "svm"]
BYTES = st.binary(max_size=200) | st.text('ab01 ,;\t\n"#-.:{}[]', max_size=60).map(str.encode)


@st.composite
def datasets(draw):
    ids = draw(st.lists(NAMES, min_size=1, max_size=6, unique=True))
    names = draw(st.lists(NAMES, max_size=4, unique=True))
    weights = np.triu(draw(arrays(float, (len(ids),) * 2, elements=st.floats(0, 1e12))), 1)
    known = draw(arrays(bool, len(ids)))
    labels = draw(arrays(bool, (len(ids), len(names)))) & known[:, None]
    known &= bool(names)
    return Dataset(name="x", node_ids=ids, label_names=names, labels=labels, known=known, adjacency=weights + weights.T)


@given(datasets())
def test_a_written_dataset_reads_back_equal(read_text, links_of, labels_of, data):
    back = read_text(links_csv(data), labels_csv(data))
    assert sorted(back.node_ids) == sorted(read_text(links_csv(data)).node_ids) == sorted(data.node_ids)
    assert back.label_names == data.label_names
    assert (links_of(back), labels_of(back)) == (links_of(data), labels_of(data))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.floats(0, 9)), min_size=1), st.randoms())
def test_shuffling_rows_changes_nothing(read_text, rows, random):
    def read_rows(rows):
        links = "".join(f"n{first},n{second},{weight}\n" for first, second, weight in rows)
        labels = "".join(f"n{first},topic {second}\n" for first, second, _ in rows)
        data = read_text("source,target,weight\n" + links, labels)
        return data.node_ids, data.digest

    assert read_rows(rows) == read_rows(random.sample(rows, len(rows)))


@given(st.sampled_from(STARTS), BYTES, st.sampled_from(["csv"] * 9 + SUFFIXES))
def test_any_bytes_give_a_dataset_or_a_refusal(read_text, start, content, suffix):
    for inputs in (start + content,), ("a,b\n0,1\n", content), ("a,b\n0,1\n", None, content):
        try:
            assert read_text(*inputs, name=f"file.{suffix}").n_nodes > 0
        except DataError as refusal:
            assert str(refusal).startswith(("file.", "labels.csv", "attributes.csv"))
