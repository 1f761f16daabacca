"""Downloads, from a server of the test's own on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

import mlviz
from mlviz.core import progress
from mlviz.datasets import catalog
from mlviz.datasets.download import RemoteFile, fetch

N_LINKS = 20_000  # enough bytes for several reports of progress
CONTENT = b"source,target\n" + b"".join(b"hub,leaf%d\n" % number for number in range(N_LINKS))
BODIES = {"/cut": CONTENT[:999], "/other": CONTENT.upper(), "/gone": b""}
FAULTS = [("/gone", "answered 404"), ("/cut", "connection failed"), ("/other", "wrong SHA-256")]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.n_requests += 1
        self.send_response(self.status())
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(BODIES.get(self.path, CONTENT))

    def status(self):
        if self.path == "/gone":
            return 404
        if self.path == "/busy" and self.server.n_requests < 3:
            return 503
        return 200

    def log_message(self, *_):
        """Keep the test output quiet."""


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The server, and an empty data folder that is given by a relative path."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLVIZ_DATA", "data")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
    with HTTPServer(("127.0.0.1", 0), Handler) as started:
        started.n_requests = 0
        threading.Thread(target=started.serve_forever, args=[0.01]).start()
        yield started
        started.shutdown()


@pytest.fixture
def served(server, monkeypatch):
    """Make a route of the server the catalog's only file, that of `ppi`, and return the list of files."""

    def at(route):
        url = f"http://127.0.0.1:{server.server_port}{route}"
        files = [RemoteFile("ppi/links.csv", len(CONTENT), hashlib.sha256(CONTENT).hexdigest(), url)]
        monkeypatch.setattr(catalog, "_FILES", files)
        return files

    return at


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_catalog_dataset_is_downloaded_on_first_use_only(served, server, tmp_path):
    served("/whole")
    assert not catalog.CATALOG["ppi"].is_downloaded
    assert mlviz.load("ppi").n_links == N_LINKS
    assert files_in(tmp_path) == [tmp_path / "data/ppi/links.csv"]
    assert catalog.CATALOG["ppi"].is_downloaded
    assert mlviz.load("ppi").n_links == N_LINKS
    assert server.n_requests == 1


def test_a_download_reports_its_progress(served):
    fractions = []
    with progress.listening(lambda _, fraction: fractions.append(fraction)):
        (path,) = fetch(served("/whole"))
    assert path.read_bytes() == CONTENT
    assert fractions == sorted(fractions)
    assert fractions[0] < fractions[-1] == 1


def test_a_damaged_copy_is_replaced_only_by_a_right_one(served):
    (path,) = fetch(served("/whole"))
    path.write_bytes(b"damaged")
    with pytest.raises(mlviz.DataError, match="the copy here is damaged, and what arrived has the wrong SHA-256"):
        fetch(served("/other"))
    assert path.read_bytes() == b"damaged"
    fetch(served("/whole"))
    assert path.read_bytes() == CONTENT


def test_a_download_is_tried_again_and_is_as_readable_as_any_new_file(served, tmp_path):
    (path,) = fetch(served("/busy"))
    (tmp_path / "other").touch()
    assert path.read_bytes() == CONTENT
    assert path.stat().st_mode == (tmp_path / "other").stat().st_mode


@pytest.mark.parametrize(("route", "cause"), FAULTS)
def test_a_broken_download_says_what_to_put_where_and_leaves_nothing(route, cause, served, tmp_path):
    served(route)
    with pytest.raises(mlviz.DataError, match=cause) as refusal:
        mlviz.load("ppi")
    assert f"{route} as {tmp_path / 'data/ppi/links.csv'}" in str(refusal.value)
    assert files_in(tmp_path) == []


@pytest.mark.parametrize(("route", "cause"), FAULTS)
def test_a_command_fails_with_the_cause_and_works_once_the_file_is_saved_by_hand(
    route, cause, served, run_cli, tmp_path
):
    served(route)
    code, output, errors = run_cli("info", "ppi")
    assert (code, output) == (1, "")
    assert cause in errors
    (tmp_path / "data/ppi/links.csv").write_bytes(CONTENT)
    code, output, _ = run_cli("info", "ppi")
    assert code == 0
    assert str(N_LINKS) in output


def test_a_folder_that_cannot_be_written(served, tmp_path):
    (tmp_path / "data").write_text("a file in the folder's place")
    with pytest.raises(mlviz.DataError, match="cannot be written to"):
        fetch(served("/whole"))


def test_a_forbidden_folder_is_refused_before_pooch_probes_it_and_its_files_still_load(served, server, monkeypatch):
    (path,) = fetch(served("/whole"))

    def forbid(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("pathlib.Path.touch", forbid)
    monkeypatch.setattr("pooch.core.make_local_storage", lambda *_: pytest.fail("On Windows, this takes hours."))
    assert fetch(served("/whole")) == [path]
    path.unlink()
    with pytest.raises(mlviz.DataError, match="cannot be written to"):
        fetch(served("/whole"))
    assert server.n_requests == 1
