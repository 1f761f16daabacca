"""A writer that is killed leaves a journal. It must mend that writer's file, and touch no other."""

import itertools
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

import mlviz
from mlviz import DataError, Project
from mlviz.projects import database

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")]

FIXTURES = Path(__file__).parents[1] / "fixtures"
PAGE = database.PAGE_BYTES

# The system kills a process at its first write past the limit, so this dies in the middle of its commit.
WRITER = """import os, resource, signal, sys, mlviz
project = mlviz.Project.open(sys.argv[1])
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
size = os.path.getsize(sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
project.mark(project.data.node_ids, "interrupted")"""


def journal_of(path):
    return Path(f"{path}-journal")


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    """The files after a kill, and backups from before it."""
    project = Project.create(tmp_path_factory.mktemp("killed") / "work.mlviz", mlviz.load("world"))
    backups = {"first": project.path.read_bytes()}
    for node in project.data.node_ids[:60]:
        project.label(node, "early")
    backups["downloaded"] = project.to_bytes()
    project.label(project.data.node_ids[60], "late")
    backups["one edit behind"] = project.path.read_bytes()
    colleague = Project.open(shutil.copy(project.path, project.path.with_stem("copy")))
    colleague.label(project.data.node_ids[0], "elsewhere")
    backups["edited elsewhere"] = colleague.path.read_bytes()
    backups["released"] = (FIXTURES / "projects" / "version-1.mlviz").read_bytes()
    project.label(project.data.node_ids[61], "late")
    backups["last"] = project.path.read_bytes()
    assert subprocess.run([sys.executable, "-c", WRITER, project.path]).returncode == -signal.SIGXFSZ
    journal = journal_of(project.path).read_bytes()
    return SimpleNamespace(backups=backups, half_written=project.path.read_bytes(), journal=journal)


@pytest.fixture
def path(killed, tmp_path):
    journal_of(tmp_path / "work.mlviz").write_bytes(killed.journal)
    return tmp_path / "work.mlviz"


@pytest.mark.parametrize("backup", ["first", "downloaded", "one edit behind", "edited elsewhere", "released", "last"])
def test_a_backup_that_is_put_back_stays_whole(killed, path, backup):
    path.write_bytes(killed.backups[backup])
    project = Project.open(path)
    assert path.read_bytes() == killed.backups[backup]
    assert not journal_of(path).exists()
    assert project.label(project.data.node_ids[0], "next") == len(Project.open(path).history.steps)


def test_sqlite_alone_would_replay_the_journal_into_it(killed, path):
    path.write_bytes(killed.backups["first"])
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version")
    assert path.read_bytes() != killed.backups["first"]


def test_the_half_written_file_is_mended(killed, path):
    assert killed.half_written != killed.backups["last"]
    path.write_bytes(killed.half_written)
    assert len(Project.open(path).edits()) == 62
    assert path.read_bytes() == killed.backups["last"]


def test_no_mix_of_old_and_new_pages_passes_for_whole(tmp_path):
    """After a power cut, any of a commit's pages may be on the disk."""
    path = Project.create(tmp_path / "work.mlviz", mlviz.load("karate")).path
    before = path.read_bytes()
    with database.transaction(path, "", writing=True) as stored:
        stored.write_json("trained", 1)
        stored.add_step({})
    after = path.read_bytes()
    starts = range(PAGE, len(after), PAGE)  # the first page only counts the commits
    choices = [{before[start : start + PAGE], after[start : start + PAGE]} for start in starts]
    mixes = [b"".join(pages) for pages in itertools.product(*choices)]
    whole = set()
    for mix in mixes:
        path.write_bytes(after[:PAGE] + mix)
        if database._is_whole(path, ""):
            whole.add(mix)
    assert len(mixes) >= 8
    assert whole == {before[PAGE:], after[PAGE:]}


def test_a_live_writer_keeps_its_journal(tmp_path):
    path = Project.create(tmp_path / "work.mlviz", mlviz.load("karate")).path
    with database.transaction(path, "", writing=True) as stored:
        stored.write_json("name", "renamed")
        assert Project.open(path).name == "karate"
        assert journal_of(path).exists()
    assert Project.open(path).name == "renamed"


def test_a_journal_that_cannot_be_removed_is_not_replayed(killed, path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    path.write_bytes(killed.backups["first"])
    monkeypatch.setattr(Path, "unlink", refuse)
    with pytest.raises(DataError, match="folder is read-only"):
        Project.open(path)
    assert path.read_bytes() == killed.backups["first"]
