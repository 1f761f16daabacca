import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from mlviz import DataError
from mlviz.core import progress
from mlviz.datasets import catalog
from mlviz.datasets.download import RemoteFile, fetch
from mlviz.io import read

CONTENT = b"a,b\n" * 50_000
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


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.n_requests += 1
        is_busy = self.path == "/busy" and self.server.n_requests < 3
        self.send_response(503 if is_busy else 404 if self.path == "/gone" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/cut": CONTENT[:999], "/other": CONTENT.upper(), "/gone": b""}.get(self.path, CONTENT))

    def log_message(self, *_):
        """Keep the test output quiet."""


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Describe a file on a loopback server, with an empty data folder given by a relative path."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLVIZ_DATA", "data")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.n_requests = 0
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        sha256, address = hashlib.sha256(CONTENT).hexdigest(), f"http://127.0.0.1:{server.server_port}"
        yield lambda route: [RemoteFile("toy/links.csv", len(CONTENT), sha256, address + route)]
        server.shutdown()


def test_a_file_is_downloaded_once_with_progress(served, tmp_path):
    fractions = []
    with progress.listening(lambda _, fraction: fractions.append(fraction)):
        (path,) = fetch(served("/whole"))
    assert path == tmp_path / "data/toy/links.csv" and path.read_bytes() == CONTENT
    assert fractions == sorted(fractions) and fractions[0] < fractions[-1] == 1
    assert fetch(served("/gone")) == [path]
    path.write_bytes(b"damaged")
    assert fetch(served("/whole"))[0].read_bytes() == CONTENT


def test_a_download_is_tried_again_and_is_as_readable_as_any_new_file(served, tmp_path):
    (path,) = fetch(served("/busy"))
    (tmp_path / "other").touch()
    assert (path.read_bytes(), path.stat().st_mode) == (CONTENT, (tmp_path / "other").stat().st_mode)


@pytest.mark.parametrize(
    ("route", "cause"),
    [("/gone", "answered 404"), ("/cut", "connection failed"), ("/other", "wrong SHA-256")],
)
def test_a_broken_download_says_what_to_put_where_and_leaves_nothing(route, cause, served, tmp_path):
    with pytest.raises(DataError, match=cause) as refusal:
        fetch(served(route))
    assert f"{route} as {tmp_path / 'data/toy/links.csv'}" in str(refusal.value)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_folder_that_cannot_be_written(served, tmp_path):
    (tmp_path / "data").write_text("a file in the folder's place")
    with pytest.raises(DataError, match="cannot be written to"):
        fetch(served("/whole"))
