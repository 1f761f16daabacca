"""The dashboard, installed away from the checkout. Its dependencies are borrowed from this environment."""

import os
import subprocess
import sys
import zlib

from playwright.sync_api import expect

from benchmarks.browser import ROOT, open_tab, server
from tests.browser.actions import Graph, go_to, switch


def wheel(folder):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository that holds the checkout as it stands, committed or not."""
    repository = folder / "mlviz.git"
    subprocess.run(["git", "init", "--quiet", "--bare", repository], check=True)
    git = "git", "--git-dir", repository, "--work-tree", ROOT, "-c", "user.name=test", "-c", "user.email=test@localhost"
    for words in (["add", "--all"], ["commit", "--quiet", "--no-gpg-sign", "--message", "Test"]):
        subprocess.run([*git, *words], cwd=ROOT, check=True)
    return f"git+{repository.as_uri()}"


def install(source, site):
    offline = "--no-index", "--no-deps", "--no-build-isolation", "--no-compile"
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", site, source], check=True)
    return site


def files_in(site):
    """But for pip's own record of where they came from."""
    files = (file for file in site.rglob("*") if file.is_file() and file.name not in ("RECORD", "direct_url.json"))
    return {file.relative_to(site): zlib.crc32(file.read_bytes()) for file in files}


def test_an_installed_copy_serves_its_own_pages_and_data(browser, tmp_path, monkeypatch):
    """A wheel and a repository give the same files, so one launch, which compiles the kernels, stands for both."""
    site = install(wheel(tmp_path), tmp_path / "site")
    assert files_in(install(git_url(tmp_path), tmp_path / "from_git")) == files_in(site)
    monkeypatch.setenv("PYTHONPATH", os.fspath(site))

    with server([sys.executable, site / "bin" / "mlviz"], tmp_path) as installed:
        page = open_tab(browser, installed.url)
        assert len(Graph(page).read("scene.atlas.names")) == 915
        assert not page.get_by_role("button", name="Deploy").count(), "the configuration did not ship"
        switch(go_to(page, "Data"), "source", "Upload")
        expect(page.get_by_role("button", name="coauthors-links.csv").first).to_be_visible()
        expect(switch(page, "source", "Catalog").get_by_text("Terms:")).to_be_visible()
        page.close()
    assert any(site.rglob("*.nbi")), "the checkout's code ran, not the installed copy's"
