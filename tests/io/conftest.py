import numpy as np
import pytest

from mlviz.io import ReadOptions, Upload, read


@pytest.fixture(scope="session")
def read_text():
    """Read text or bytes as uploads, with options as keywords."""

    def upload(name, content):
        content = content.encode() if isinstance(content, str) else content
        return Upload(name, content) if isinstance(content, bytes) else content

    def read_text(source, labels=None, attributes=None, name="edges.csv", **options):
        inputs = upload(name, source), upload("labels.csv", labels), upload("attributes.csv", attributes)
        return read(*inputs, ReadOptions(**options))

    return read_text


@pytest.fixture(scope="session")
def links_of():
    def links_of(data):
        matrix, ids = data.adjacency.tocoo(), data.node_ids
        entries = zip(matrix.row, matrix.col, matrix.data, strict=True)
        return {(ids[i], ids[j]): weight for i, j, weight in entries if ids[i] < ids[j]}

    return links_of


@pytest.fixture(scope="session")
def labels_of():
    """Each known node's labels."""

    def labels_of(data):
        return {
            data.node_ids[node]: {data.label_names[label] for label in np.flatnonzero(data.labels[node])}
            for node in np.flatnonzero(data.known)
        }

    return labels_of
