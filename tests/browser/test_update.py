"""Updating a project on the Data page, and its dialogs."""

import pytest
from playwright.sync_api import expect

import mlviz
from benchmarks.browser import control, settle
from mlviz.projects.shelf import Shelf
from tests.browser.actions import press, upload
from tests.browser.proxy import proxy_to


@pytest.fixture
def offered(visit, dashboard, tmp_path):
    """A project in which ada is edited, and the Data page with a file that gives ada and bo other labels."""
    (tmp_path / "links.csv").write_text("source,target\nada,bo\nbo,cy\ncy,di\n")
    (tmp_path / "old.csv").write_text("node,label\nada,red\nbo,red\ncy,blue\ndi,green\n")
    (tmp_path / "new.csv").write_text("node,label\nada,blue\nbo,blue\ncy,red\ndi,green\n")
    key = Shelf.usual().add(mlviz.load(tmp_path / "links.csv", tmp_path / "old.csv"))
    project = Shelf.usual().open(key)
    project.label("ada", "green")
    with proxy_to(dashboard.url) as proxy:
        page = upload(visit(f"{proxy.url}/data?project={key}&source=Upload"), "upload_source", tmp_path / "links.csv")
        yield upload(page, "upload_labels", tmp_path / "new.csv"), project, proxy


def click(page, name):
    page.get_by_role("button", name=name).locator("visible=true").first.click()


def test_an_update_is_confirmed_and_an_undone_file_is_not_in_use(offered):
    page, project, proxy = offered
    press(page, "Update the project")
    proxy.delay = 1
    page.get_by_text("Take the new data's").click()
    click(page, "Replace the data")  # before the dialog has been drawn again
    expect(page.get_by_test_id("stAlert").first).to_contain_text("The project is updated.")
    expect(page.get_by_test_id("stAlert").first).to_be_in_viewport()
    expect(page.get_by_text("In use")).to_be_visible()
    assert project.edits().empty

    proxy.delay = 0
    press(press(settle(page), "Undo the update"), "Go back to the earlier data")
    expect(page.get_by_text("The update is undone")).to_be_visible()
    assert not page.get_by_text("In use").count() + page.get_by_role("dialog").count()
    press(page, "Use this data")
    assert f"project={project.path.stem}" not in page.url


def test_an_edit_made_after_the_dialog_opened_stands(offered):
    page, project, _ = offered
    press(page, "Update the project").get_by_text("Take the new data's").click()
    settle(page)
    project.label("bo", "green")
    expect(press(page, "Replace the data").get_by_test_id("stAlert").first).to_contain_text("1 edit kept")
    assert project.edits()[["node", "labels"]].to_numpy().tolist() == [["bo", ("green",)]]


def test_a_dialog_opens_at_one_click_whatever_runs_before_or_after(offered):
    page, project, proxy = offered
    project.replace_data(project.history.given)
    press(page, "Update the project").keyboard.press("Escape")
    settle(page)
    proxy.delay = 1
    titles = {"Update the project": "this data?", "Undo the update": "last update?", "Delete": "Delete this"}
    for name in ["Update the project", *titles, "Delete"]:
        title = titles[name]
        click(page, name)  # at once after the last was dismissed
        page.evaluate("window.mlvizOutboxes.buttons_pressed.transmit()")  # as when an answer seems lost
        expect(page.get_by_role("dialog")).to_contain_text(title)
        expect(settle(page, 1500).get_by_role("dialog")).to_contain_text(title)
        page.keyboard.press("Escape")
    control(page, "project_name").get_by_role("textbox").fill("Renamed")
    click(page, "Delete")  # which also enters the name
    expect(settle(page, 1500).get_by_role("dialog")).to_contain_text("Renamed")


def test_new_links_are_added_instead_and_their_nodes_come_to_the_desk(visit, tmp_path):
    (tmp_path / "links.csv").write_text("source,target\nada,bo\nbo,cy\ncy,di\n")
    (tmp_path / "labels.csv").write_text("node,label\nada,red\nbo,red\ndi,blue\n")
    (tmp_path / "week.csv").write_text("source,target\nada,eve\ndi,fay\n")
    key = Shelf.usual().add(mlviz.load(tmp_path / "links.csv", tmp_path / "labels.csv"))
    page = upload(visit(f"data?project={key}&source=Upload"), "upload_source", tmp_path / "week.csv")
    expect(press(page, "Update the project").get_by_role("dialog")).to_contain_text("removes 3 of 3 links")
    expect(press(page, "Add instead").get_by_role("dialog")).to_contain_text("2 links added, 0 removed")
    press(press(page, "Add the data"), "Review the 2 new nodes")
    expect(page.get_by_text("last added to the project")).to_be_visible()
    for _ in range(2):
        settle(page).keyboard.press("a")
    expect(page.get_by_text("This queue is done.")).to_be_visible()
    project = Shelf.usual().open(key)
    assert set(project.edits()["node"]) == {"eve", "fay"} and project.data.n_links == 5
