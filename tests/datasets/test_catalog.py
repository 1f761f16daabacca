import pytest

from mlviz.datasets import catalog
from mlviz.io import read

SIZES = {  # nodes, links, features beside those of text, labels
    "dblp": (6442, 8837, 0, 15),
    "imdb": (19359, 362079, 0, 21),
    "youtube": (22693, 96361, 0, 47),
    "blogcatalog": (10312, 333983, 0, 39),
    "ppi": (3890, 37845, 0, 50),
    "cora": (2708, 5278, 1433, 7),
    "minesweeper": (10000, 39402, 7, 2),
    "genbase": (662, 0, 1185, 27),
    "medical": (978, 0, 1449, 45),
    "enron": (1702, 0, 1001, 53),
    "bibtex": (7395, 0, 1836, 159),
    "emotions": (593, 0, 72, 6),
    "yeast": (2417, 0, 103, 14),
    "banking77": (13083, 0, 0, 77),
}


@pytest.mark.parametrize("name", catalog.CATALOG)
def test_entries_load(name, benchmark_data):
    entry = catalog.CATALOG[name]
    assert entry.is_downloaded
    data = catalog.load(name)
    assert (data.n_nodes, data.n_links, data.n_column_features, data.n_labels) == SIZES[name]
    assert data.known.all() and data.is_network == (entry.kind == "network")
    assert entry.credit in data.credit and entry.terms in data.credit


def test_traps_in_the_files(benchmark_data):
    assert all(name.startswith("Class-") for name in read(benchmark_data / "medical/medical.arff").label_names)
    assert catalog.load("genbase").features.mean() < 0.01  # YES is declared before NO
    assert not any(name.isdigit() for name in catalog.load("dblp").names)
