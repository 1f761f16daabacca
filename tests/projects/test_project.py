import dataclasses
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import mlviz
from mlviz import DataError, Project
from mlviz.core.locations import DATA_FOLDER
from mlviz.projects import database
from mlviz.projects.history import BULK, Verdict, labels_of

pytestmark = pytest.mark.slow

SAMPLE = Path(__file__).parents[1] / "fixtures" / "projects" / "version-1.mlviz"


def network(links="ab bc cd", **labels):
    return mlviz.load(pd.DataFrame(map(list, links.split()), columns=["source", "target"]), labels=labels)


def labels(data):
    return {node: labels_of(data, place) for place, node in enumerate(data.node_ids) if data.known[place]}


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path / "work.mlviz", network(a=["x"], d=["y"]))


@pytest.mark.parametrize("source", ["airlines", "karate", "synthetic", DATA_FOLDER / "examples" / "songs-table.csv"])
def test_every_field_of_a_dataset_comes_back(source, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "PIECE_BYTES", 1000)
    data = mlviz.load(source)
    rows = pd.DataFrame({"text": pd.Categorical(["é\0\n", "b"] * 2000)[: data.n_nodes], "code": "007"})
    question = mlviz.Question("Which?", {"This": {"label_columns": ("a", "b")}})
    data = dataclasses.replace(data, rows=rows, text_columns=["text"], questions=[question], notes=["a note"])
    Project.create(tmp_path / "work.mlviz", data)
    back = mlviz.load(tmp_path / "work.mlviz")
    assert back.digest == data.digest
    for field in dataclasses.fields(data):
        before, after = getattr(data, field.name), getattr(back, field.name)
        if field.name == "answers":
            before, after = before.digest, after.digest
        assert (before != after).nnz == 0 if sparse.issparse(before) else np.array_equal(before, after), field.name


def test_edits_count_are_timed_and_can_be_undone(project):
    start = datetime.now(UTC).replace(microsecond=0)
    first = project.label("b", ["x", " new "])
    project.label("c", [])
    project.label("a", None)
    assert labels(mlviz.load(project.path)) == {"b": ("x", "new"), "c": (), "d": ("y",)}
    assert project.edits()["time"].between(start, datetime.now(UTC)).tolist() == [True] * 3
    assert project.undo().verdicts[0].node == "a" and project.undo(first) and not project.undo(first)
    assert labels(data := mlviz.load(project.path)) == {"a": ("x",), "c": (), "d": ("y",)}
    assert data.label_names == ["x", "y"]


def test_bulk_labels_are_not_truth_and_never_overrule_a_person(project):
    Project.open(project.path).label("b", "y")
    project.record(BULK, [Verdict("b", ("x",)), Verdict("c", ("x",))])
    assert labels(mlviz.load(project.path)) == {"a": ("x",), "b": ("y",), "d": ("y",)}
    assert list(project.history.in_bulk) == [project.history.positions["c"]]


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda project: project.label("nobody", ["x"]), "no node with the id 'nobody'"),
        (lambda project: project.label("a", [" "]), "needs 1 to 200"),
        (lambda project: project.rename(""), "needs 1 to 200"),
        (lambda project: Project.create(project.path, mlviz.load("toy")), "exists already"),
        (lambda project: Project.create(project.path.with_suffix(".db"), mlviz.load("toy")), "ends in .mlviz"),
        (lambda project: Project.open(project.path.with_stem("other")), "no such file"),
        (lambda project: project.replace_data("toy"), "mlviz.load"),
    ],
)
def test_a_slip_gets_a_message_and_changes_nothing(project, slip, message):
    before = project.path.read_bytes()
    with pytest.raises(DataError, match=message):
        slip(project)
    assert project.path.read_bytes() == before and list(project.path.parent.iterdir()) == [project.path]


@pytest.mark.parametrize("edits_win", [True, False])
def test_a_newer_version_keeps_edits_by_id(project, edits_win):
    old = project.data
    for node, label in (("a", "z"), ("b", "x"), ("c", "x")):
        project.label(node, label)
    other, new = Project.open(project.path), network("ed db ba", b=["y"], d=["y"], a=["x"])
    changes = project.compare(new)
    assert (changes.added, changes.removed, changes.relabeled, changes.set_aside) == (["e"], ["c"], ["b"], ["c"])
    assert (changes.links_added, changes.links_removed) == (2, 2) and "1 edit in conflict: 'b'" in str(changes)
    assert project.data.n_nodes == 4 and project.replace_data(new, edits_win=edits_win) == changes
    assert labels(other.data) == {"a": ("z",), "b": ("x",) if edits_win else ("y",), "d": ("y",)}
    project.replace_data(old)
    assert labels(other.data)["c"] == ("x",)


def label_all(path, nodes):
    project = Project.open(path)
    for node in nodes:
        project.label(node, ["checked"])


def test_two_processes_edit_at_once(tmp_path):
    data = mlviz.load("karate")
    path = Project.create(tmp_path / "work.mlviz", data).path
    program = f"import mlviz; p = mlviz.Project.open({str(path)!r}); print(flush=True); "
    program += f"[p.label(node, 'checked') for node in {data.node_ids[::2]}]"
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        label_all(path, data.node_ids[1::2])
    assert set(labels(mlviz.load(path)).values()) == {("checked",)}


def test_a_killed_writer_loses_no_edit_that_returned(project):
    program = f"import mlviz; p = mlviz.Project.open({str(project.path)!r})\n"
    program += "while True: print(p.label('b', 'x'), flush=True)"
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as writer:
        returned = [writer.stdout.readline() for _ in range(30)]
        writer.kill()
        returned += writer.stdout.readlines()
    assert len(Project.open(project.path).edits()) - len(returned) in (0, 1)


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def rewrite(path, part, content):
    with database.transaction(path, "", writing=True) as stored:
        stored.write(part, content)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("source,target\n" * 100), "not an mlviz project"),
        (lambda path: path.write_bytes(b""), "not an mlviz project"),
        (lambda path: (path.unlink(), run_sql(path, "CREATE TABLE notes (text)")), "not an mlviz project"),
        (lambda path: run_sql(path, "PRAGMA user_version = 4"), "Upgrade mlviz"),
        (lambda path: path.write_bytes(path.read_bytes()[:-5000]), "damaged"),
        (lambda path: run_sql(path, "CREATE TRIGGER t AFTER INSERT ON steps BEGIN SELECT 1; END"), "damaged"),
        (lambda path: run_sql(path, "DELETE FROM steps WHERE number = 1"), "step 1 is missing"),
        (lambda path: rewrite(path, "data/adjacency/indices", np.full(6, 99, "<i4").tobytes()), "damaged"),
        (lambda path: rewrite(path, "data/about", b"[]"), "damaged"),
        (lambda path: rewrite(path, "pins", b"[1]"), "damaged"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(project, spoil, message):
    label_all(project.path, "bc")
    spoil(project.path)
    before = project.path.read_bytes()
    with pytest.raises(DataError, match=message):
        mlviz.load(project.path)
    assert project.path.read_bytes() == before


def test_a_changed_byte_is_noticed_or_harmless(project):
    label_all(project.path, "bc")
    content, expected, refused = project.path.read_bytes(), project.data.digest, 0
    for place in np.random.default_rng(0).choice(np.flatnonzero(list(content)), 300):
        project.path.write_bytes(content[:place] + bytes([content[place] ^ 1 << place % 8]) + content[place + 1 :])
        try:
            assert mlviz.load(project.path).digest == expected
        except DataError:
            refused += 1
    assert refused > 200


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_disk_that_takes_no_more_leaves_the_file_as_it_was(project):
    before = project.path.read_bytes()
    program = f"""import mlviz, resource
project, data = mlviz.Project.open({str(project.path)!r}), mlviz.load("airlines")
resource.setrlimit(resource.RLIMIT_FSIZE, ({len(before)}, {len(before)}))
project.replace_data(data)"""
    assert "is full" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert Project.open(project.path).data.n_nodes == 4 and project.path.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs a user that may not write")
def test_a_read_only_folder_is_named_as_the_cause():
    program = """import mlviz, os, tempfile
os.chdir(folder := tempfile.mkdtemp())
project = mlviz.Project.create("work.mlviz", data := mlviz.load("karate"))
os.chmod(".", 0o555), os.chmod("work.mlviz", 0o666), os.seteuid(os.getuid() or 65534)
for slip in (lambda: project.label("1", "x"), lambda: mlviz.Project.create("other.mlviz", data)):
    try: slip()
    except mlviz.DataError as error: print(error)
print(mlviz.load("work.mlviz"))
os.seteuid(os.getuid()), os.chmod(".", 0o700), os.remove("work.mlviz"), os.rmdir(folder)"""
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert said.count("read-only") == 2 and "34 nodes" in said, said


def test_a_path_that_starts_like_a_network_path_opens(project):
    with database.transaction(Path(f"/{project.path}") if project.path.root == "/" else project.path, "") as stored:
        assert stored.read_json("name") == "table" and stored.number("fullfsync") == 1


def test_a_file_of_version_1_opens_whole_and_takes_edits(tmp_path):
    project = Project.open(shutil.copy(SAMPLE, tmp_path))
    data = project.data
    assert (data.name, data.size_text, data.n_features) == ("Sample", "4 nodes, 3 links, 3 labels", 1)
    assert labels(data) == {"a": ("x",), "b": ("y", "né"), "d": ("y",)}
    assert data.adjacency.sum() == 9 and data.rows["age"].fillna(-1).tolist() == [31, 4.5, -1, 7]
    assert [(project.data.node_ids[at], each.confidence) for at, each in project.history.in_bulk.items()] == [
        ("c", 0.9)
    ]
    assert project.edits()["kind"].tolist() == ["spot check", "bulk"] and project.trained == 0
    assert project.reading == {"source": "links.csv", "label_columns": ("labels",)}
    assert project.settings == ("wvrn", {"beta": 0.5})
    assert [(pin["method"], pin["figures"]) for pin in project.pins] == [("scrn", {"Micro-F1 ↑": "0.500"})]
    assert project.label("c", "x") == 5
