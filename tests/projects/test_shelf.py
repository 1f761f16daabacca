import subprocess
import sys

import pytest

import mlviz
from mlviz import DataError, Project
from mlviz.projects.database import draft_in
from mlviz.projects.shelf import Shelf

TOY = mlviz.load("toy")


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "projects", 10**6)


def test_a_browser_lists_only_its_own(shelf):
    mine, theirs = shelf.add(TOY), shelf.add(TOY)
    shelf.enlist("my browser", mine)
    shelf.enlist("their browser", theirs)
    shelf.open(mine).rename("Mine")
    assert shelf.listed_for("my browser") == {mine: "Mine"} and shelf.listed_for("a third") == {}
    shelf.delete(mine)
    assert shelf.listed_for("my browser") == {} and shelf.all_keys() == [theirs]


def test_only_a_whole_key_opens_a_project(shelf, tmp_path):
    key = shelf.add(TOY)
    Project.create(tmp_path / "outside.mlviz", TOY)
    for wrong in (key[:-1], "0" * 32, "../outside", "*", ""):
        with pytest.raises(DataError, match="No project has this address"):
            shelf.open(wrong)


def test_a_download_uploads_as_a_project_of_its_own(shelf):
    first = shelf.open(shelf.add(TOY))
    first.label(TOY.node_ids[0], "new")
    second = shelf.open(shelf.add_copy(first.to_bytes(), "toy.mlviz"))
    assert second.data.digest == first.data.digest and second.path != first.path
    with pytest.raises(DataError, match=r"notes\.mlviz is not an mlviz project"):
        shelf.add_copy(b"some notes" * 100, "notes.mlviz")
    assert len(list(shelf.folder.iterdir())) == 2


def test_a_full_shelf_refuses_new_projects_first_and_loses_nothing(shelf):
    with pytest.raises(DataError, match="space for projects is full"):
        for _ in range(100):
            key = shelf.add(TOY)
    project = shelf.open(key)
    project.label(TOY.node_ids[0], "still fits")
    before = project.path.read_bytes()
    for too_much in (
        lambda: shelf.add_copy(before, "copy.mlviz"),
        lambda: project.replace_data(mlviz.generate(n_nodes=5000)),
    ):
        with pytest.raises(DataError, match="space for projects is full"):
            too_much()
    assert project.path.read_bytes() == before and shelf.used <= shelf.capacity
    assert "still fits" in project.data.label_names


def test_a_killed_create_takes_no_space_and_a_running_one_is_left_alone(shelf):
    shelf.folder.mkdir()
    program = f"""import mlviz, os, pathlib
mlviz.projects.project_file.replace_data = lambda database, _: (database.write("data", bytes(10**7)), os._exit(1))
mlviz.Project.create({str(shelf.folder / "killed.mlviz")!r}, mlviz.load("toy"))"""
    with draft_in(shelf.folder, "") as running:
        running.touch()
        subprocess.run([sys.executable, "-c", "import mlviz.projects.project_file\n" + program])
        assert sum(path.stat().st_size for path in shelf.folder.iterdir()) > shelf.capacity
        key = shelf.add(TOY)
        assert running.exists()
    assert list(shelf.folder.iterdir()) == [shelf.path(key)]


def test_a_served_file_is_edited_in_place_and_keeps_its_address(shelf, tmp_path):
    path = Project.create(tmp_path / "work.mlviz", TOY).path
    key = shelf.link(path)
    shelf.open(key).label(TOY.node_ids[0], "new")
    assert shelf.link(path) == key and shelf.add_once(TOY, {}) == shelf.add_once(TOY, {}) != key
    shelf.delete(key)
    assert "new" in mlviz.load(path).label_names and not shelf.has(key)
