"""Projects in the dashboard: what they outlive, and who can reach them."""

import os
import shutil
import signal
import sys
from urllib.parse import parse_qs, urlparse

import pytest
from playwright.sync_api import expect

import mlviz
from benchmarks.browser import control, move_slider, open_tab, server, settle
from mlviz.projects.shelf import Shelf
from tests.browser.actions import (
    at_desk,
    download,
    enter,
    go_to,
    name_shown,
    offer,
    press,
    select,
    switch,
    unfold,
    upload,
)
from tests.browser.test_review_desk import COAUTHORS

KEEP_SOCKETS = "window.WebSocket = class extends WebSocket { constructor(...a) { super(...a); window.socket = this } }"


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
def test_a_reload_a_sleep_a_restart_and_a_kill_lose_nothing(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "0")  # as if every break were a long one
    project = mlviz.Project.create(tmp_path / "work.mlviz", mlviz.load(*COAUTHORS))
    command, accepted = (sys.executable, "-m", "mlviz", "serve", str(project.path), "--no-browser"), []

    def accept():
        accepted.append(at_desk(page, "a"))
        assert project.edits()["node"].tolist() == accepted
        return name_shown(page)

    def expect_place(name):
        expect(
            page.get_by_text(f"{len(accepted)} edit{'s' * (len(accepted) > 1)} saved in this project")
        ).to_be_visible()
        assert name_shown(settle(page)) == name
        expect(control(page, "predict_method").get_by_role("combobox")).to_have_value("wvRN")

    with server(command) as first:
        page = open_tab(browser, f"{first.url}/predict", prepare=lambda page: page.add_init_script(KEEP_SOCKETS))
        select(page, "predict_method", "wvRN").locator(".desk .mlviz-name").click()
        place = accept()
        page.reload()
        expect_place(place)
        place = accept()
        page.evaluate("window.socket.close()")
        expect_place(place)
        place = accept()
        os.kill(first.pid, signal.SIGTERM)
    with server(command, port=urlparse(first.url).port) as second:
        expect_place(place)
        accepted.append(at_desk(page, "a"))
        os.kill(second.pid, signal.SIGKILL)
    page.close()
    assert mlviz.Project.open(project.path).edits()["node"].tolist() == accepted


def test_a_project_is_shared_by_its_address_alone_and_both_tabs_edits_count(visit):
    mine = go_to(press(offer(visit("data"), *COAUTHORS), "Use this data"), "Predict")
    expect(switch(visit("data"), "source", "Projects").get_by_text("No project yet")).to_be_visible()
    key = parse_qs(urlparse(mine.url).query)["project"][0]
    expect(visit(mine.url.replace(key, key[:-1])).get_by_text("No project has this address")).to_be_visible()
    theirs = visit(mine.url)
    at_desk(theirs, "s")
    assert at_desk(theirs, "a") != at_desk(mine, "a")
    assert "project=" not in go_to(mine, "Sandbox").url
    mine.goto(mine.url.replace("sandbox", "data").partition("?")[0])
    press(switch(settle(mine), "source", "Projects"), "coauthors-links (project)")
    expect(mine.get_by_test_id("stMetricValue").nth(1)).to_have_text("24")


def choose(page, key, option):
    """Without Escape, which empties a list that may be empty."""
    control(page, key).get_by_role("combobox").click()
    page.get_by_role("option", name=option).click()
    return settle(page)


@pytest.fixture
def desks(visit):
    """A project, and two browsers at its desk."""
    key = Shelf.usual().add(mlviz.load(*COAUTHORS), method="wvrn")
    pages = [visit(f"predict?project={key}&list=Least+sure") for _ in range(2)]
    for page in pages:
        expect(page.get_by_text("Expect Micro-F1")).to_be_visible()
    return Shelf.usual().open(key), *map(settle, pages)


def test_a_conflict_shows_the_single_answers_that_would_be_overwritten(desks):
    project, mine, _ = desks
    node = project.data.node_ids[project.data.names.index(name_shown(mine))]
    project.mark([node], "urgent")
    project.answer(node, "ml", False)
    at_desk(mine, "Shift+Digit0")
    expect(mine.locator("[data-part=question]")).to_contain_text("now has: urgent, not ml, the rest unknown.")


def test_two_reviewers_overwrite_and_undo_nothing_unseen(desks):
    project, mine, theirs = desks
    name, said = name_shown(mine), theirs.locator("[data-part=said]")
    assert name_shown(theirs) != name
    enter(theirs, "predict_search", name).locator(".desk .mlviz-name").click()
    expect(theirs.get_by_text("also open in another tab or browser")).to_be_visible()
    at_desk(mine, "Shift+Digit0")
    for _ in range(2):
        theirs.keyboard.press("a")
        expect(theirs.locator("[data-part=question]")).to_contain_text("and now has: no label")
    for answer in ("Dropped your last decision, which was not saved.", "You have no edit left to undo."):
        theirs.keyboard.press("u")
        expect(said).to_have_text(answer)
    assert project.edits()["labels"].tolist() == [()]

    theirs.reload()
    expect(settle(theirs).locator("[data-part=status]")).to_have_text("corrected")
    mine.keyboard.press("u")
    expect(mine.locator("[data-part=said]")).to_contain_text("Undid")
    assert name_shown(mine) == name
    theirs.keyboard.press("2")
    theirs.keyboard.press("a")
    expect(theirs.locator("[data-part=question]")).to_contain_text("has had its edit undone")
    theirs.keyboard.press("o")
    expect(said).to_contain_text(f"{name}: ")
    mine.keyboard.press("r")
    expect(mine.locator("[data-part=said]")).to_contain_text("A later edit by someone else")

    choose(unfold(mine, "History"), "history_step", "3. Edit of")
    press(mine, "Revert this step")
    assert project.edits()["labels"].tolist() == [()]
    press(mine, "Restore it")
    assert len(project.edits()) == 2


def test_a_file_that_is_put_back_or_deleted_is_said_to_be(desks, tmp_path):
    project, mine, theirs = desks
    first = at_desk(mine, "a")
    shutil.copy(project.path, tmp_path / "copy")
    at_desk(mine, "a")
    shutil.copy(tmp_path / "copy", project.path)
    mine.keyboard.press("u")
    expect(mine.locator("[data-part=said]")).to_contain_text("an earlier copy has been put back")
    assert project.edits()["node"].tolist() == [first]
    settle(mine).keyboard.press("u")
    expect(mine.locator("[data-part=said]")).to_have_text(f"Undid the edit of {first}.")

    press(press(go_to(theirs, "Data"), "Delete"), "Delete the project")
    mine.keyboard.press("a")
    expect(mine.get_by_text("has been deleted")).to_be_visible()
    assert not settle(mine).locator(".desk").count()
    expect(press(mine, "Go on with world").locator(".desk")).to_be_visible()


def test_pinned_runs_outlive_a_reload_and_a_double_click_unpins_one(visit):
    page = visit("tune?data=karate&folds=2&tune_method=wvrn")
    for share in (0.1, 0.5, 0.9, 0.5):
        move_slider(page, "seed", share)
        press(page, "Pin the current settings")
    expect(page.get_by_text("already pinned, as run 2")).to_be_visible()
    page.reload()
    expect(page.locator("table.pins tbody tr")).to_have_count(3)
    for n_left, delay in ((2, 0), (1, 600)):
        unpin = choose(settle(page), f"pinned_run_{2 - n_left}", "Run 1").get_by_role("button", name="Unpin")
        unpin.locator("visible=true").dblclick(delay=delay)
        expect(settle(page).locator("table.pins tbody tr")).to_have_count(n_left)


def test_a_project_is_renamed_updated_downloaded_deleted_and_uploaded(visit, tmp_path):
    page = go_to(press(offer(visit("data"), *COAUTHORS), "Use this data"), "Predict")
    edited, picker = at_desk(page, "Shift+Digit0"), control(page, "dataset").get_by_role("combobox")
    enter(go_to(page, "Data"), "project_name", "Topics")
    expect(picker).to_have_value("Topics (project)")

    page.reload()  # so that the label file is no longer in the form
    switch(settle(page), "source", "Upload")
    (tmp_path / "newer.csv").write_text(COAUTHORS[0].read_text("utf-8") + f"{edited},Newcomer,1\n", "utf-8")
    dialog = press(upload(page, "upload_source", tmp_path / "newer.csv"), "Update the project").get_by_role("dialog")
    for line in ("1 node added: 'Newcomer'", "0 nodes removed", "1 edit kept", "0 edits in conflict"):
        expect(dialog).to_contain_text(line)
    (tmp_path / "copy.mlviz").write_bytes(download(press(page, "Replace the data"), "Download project"))
    copy = mlviz.load(tmp_path / "copy.mlviz")
    assert (copy.name, copy.n_nodes, copy.known.sum()) == ("Topics", 37, 23)

    press(press(page, "Undo the update"), "Go back to the earlier data")
    expect(page.get_by_test_id("stMetricValue").first).to_have_text("36")
    expect(press(press(page, "Delete"), "Delete the project").locator(".mlviz-name")).to_have_text("world")
    press(page, "Use this data")
    expect(picker).to_have_value("newer (project)")
    upload(switch(go_to(page, "Data"), "source", "Projects"), "upload_project", tmp_path / "copy.mlviz")
    expect(go_to(page, "Predict").get_by_text("1 edit saved in this project")).to_be_visible()
    assert picker.input_value() == "Topics (project)" and not page.get_by_test_id("stAlert").count()
