"""Projects in the dashboard: what they outlive, and who can reach them."""

import os
import signal
import sys
from urllib.parse import parse_qs, urlparse

import pytest
from playwright.sync_api import expect

import mlviz
from benchmarks.browser import control, open_tab, server, settle
from tests.browser.actions import at_desk, download, enter, go_to, name_shown, offer, press, select, switch, upload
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


def test_a_project_is_renamed_updated_downloaded_deleted_and_uploaded(visit, tmp_path):
    page = go_to(press(offer(visit("data"), *COAUTHORS), "Use this data"), "Predict")
    edited, picker = at_desk(page, "Shift+Digit0"), control(page, "dataset").get_by_role("combobox")
    enter(go_to(page, "Data"), "project_name", "Topics")
    expect(picker).to_have_value("Topics (project)")

    (tmp_path / "newer.csv").write_text(COAUTHORS[0].read_text("utf-8") + f"{edited},Newcomer,1\n", "utf-8")
    dialog = press(upload(page, "upload_source", tmp_path / "newer.csv"), "Update the project").get_by_role("dialog")
    for line in ("1 node added: 'Newcomer'", "0 nodes removed", "1 edit kept", "0 edits in conflict"):
        expect(dialog).to_contain_text(line)
    (tmp_path / "copy.mlviz").write_bytes(download(press(page, "Replace the data"), "Download project"))
    copy = mlviz.load(tmp_path / "copy.mlviz")
    assert (copy.name, copy.n_nodes, copy.known.sum()) == ("Topics", 37, 23)

    expect(press(press(page, "Delete"), "Delete the project").locator(".mlviz-name")).to_have_text("world")
    press(page, "Use this data")
    expect(picker).to_have_value("newer (project)")
    upload(switch(page, "source", "Projects"), "upload_project", tmp_path / "copy.mlviz")
    expect(go_to(page, "Predict").get_by_text("1 edit saved in this project")).to_be_visible()
    assert picker.input_value() == "Topics (project)" and not page.get_by_test_id("stAlert").count()
