"""The Predict page."""

import io
from urllib.parse import parse_qs, urlparse

import networkx as nx
import pandas as pd
import pytest
from playwright.sync_api import expect

import mlviz
from benchmarks.browser import control, settle
from mlviz.core.locations import DATA_FOLDER
from mlviz.projects.history import labels_of
from mlviz.projects.shelf import Shelf
from tests.browser.actions import at_desk, download, enter, name_shown, press, switch

COAUTHORS = [DATA_FOLDER / "examples" / f"coauthors-{name}.csv" for name in ("links", "labels")]


@pytest.fixture
def at_work(visit):
    """The desk on a fresh project, and that project."""
    shelf = Shelf.usual()
    key = shelf.add(mlviz.load(*COAUTHORS))
    page = visit(f"predict?project={key}&list=Least+sure", width=1280, height=800)
    expect(page.get_by_text("Expect Micro-F1")).to_be_visible()
    return settle(page), shelf.open(key)


def taken_away(page, button):
    content = download(press(page, "Hand over"), button)
    page.keyboard.press("Escape")
    settle(page)
    return content


def hand_over(page):
    return pd.read_csv(io.BytesIO(taken_away(page, "CSV")), index_col="node", keep_default_na=False)


def test_a_review_from_the_first_key_to_the_hand_over(at_work):
    page, project = at_work
    for part in ("row", "neighbors", "labels", "evidence", "save"):
        expect(page.locator(f"[data-part={part}]")).to_be_in_viewport()
    before = hand_over(page)
    assert before["labels"].tolist() == mlviz.hand_over(project)["labels"].tolist()

    accepted, skipped = at_desk(page, "a"), at_desk(page, "s")
    page.keyboard.press("c")
    page.keyboard.type("new field")  # and no Enter
    corrected = name_shown(page)
    page.get_by_role("button", name="Save labels").dblclick(delay=120)
    settle(page)
    assert project.edits()["node"].tolist() == [accepted, corrected] and "new field" in project.edits()["labels"][1]
    undone = at_desk(page, "Shift+Digit0")
    at_desk(page, "u")
    assert name_shown(page) == undone and len(project.edits()) == 2

    after = hand_over(page)
    assert after["status"][[accepted, skipped, corrected]].tolist() == ["accepted", "predicted", "corrected"]
    assert after.drop([accepted, corrected]).equals(before.drop([accepted, corrected]))
    assert "score:new field" in taken_away(page, "Scores CSV").decode()
    assert set(nx.read_gexf(io.BytesIO(taken_away(page, "GEXF")))) == set(before.index)

    page.keyboard.press("t")
    expect(page.get_by_text("learned from 24 known nodes")).to_be_visible()
    retrained = hand_over(settle(page))
    n_changed = sum(set(a.split("|")) != set(b.split("|")) for a, b in zip(after.labels, retrained.labels, strict=True))
    expect(page.get_by_text(f"Retraining changed {n_changed} of 12 predictions")).to_be_visible()
    assert name_shown(page) == undone

    sure = retrained.index[(retrained["status"] == "predicted") & (retrained["confidence"] >= 0.8)]
    expect(press(page, "Accept in bulk").get_by_text("Expected precision")).to_be_visible()
    press(page, f"Accept {len(sure)} node")
    assert hand_over(page).query("bulk").index.equals(sure) and project.data.known.sum() == 24
    assert hand_over(press(page, "Undo")).equals(retrained)


def test_a_spot_check_is_blind_and_gives_an_interval(at_work):
    page, project = at_work
    desk = switch(page, "list", "Spot check").locator(".desk-card")
    assert not desk.locator(":checked, .desk-score, .evidence, .desk-predicted").count()
    page.keyboard.press("a")
    expect(desk).to_contain_text("Tick or type a label first")
    checked = [at_desk(page, "1 a") for _ in range(3)]
    expect(page.locator(".spot-check")).to_contain_text("95% interval")
    assert project.edits()[["kind", "node"]].to_numpy().tolist() == [["spot check", node] for node in checked]


def test_confirming_a_doubt_in_built_in_data_makes_a_project(visit):
    page = visit("predict?data=airlines&predict_method=wvrn")
    expect(page.get_by_text("while this node's labels were hidden")).to_be_visible()
    name = at_desk(settle(page), "Enter")
    expect(control(page, "dataset").get_by_role("combobox")).to_have_value("airlines (project)")
    project = Shelf.usual().open(parse_qs(urlparse(page.url).query)["project"][0])
    node = project.data.names.index(name)
    assert project.history.decided[node].labels and project.settings == ("wvrn", {})
    assert labels_of(project.data, node) == labels_of(mlviz.load("airlines"), node)
    expect(enter(page, "predict_search", name).locator(".desk .mlviz-name")).to_have_text(name)
    expect(control(visit("predict?data=toy&list=Reliability"), "reliability")).to_contain_text("Perfectly calibrated")


def test_a_model_with_the_newest_edits_is_downloaded_and_labels_new_rows(visit):
    shelf = Shelf.usual()
    key = shelf.add(mlviz.load(DATA_FOLDER / "examples" / "tickets.csv"))
    page = settle(visit(f"predict?project={key}&list=Least+sure", width=1280, height=800))
    at_desk(page, "Enter")
    press(page, "Hand over").get_by_role("button", name="Make a model").click()
    expect(page.get_by_text("holds the 96 rows that it learned from")).to_be_visible(timeout=60_000)
    content = download(page, "Download model")
    assert content == mlviz.fit(shelf.open(key)).to_bytes() and shelf.open(key).data.known.sum() == 58
    table = mlviz.Model.load(io.BytesIO(content)).predict(DATA_FOLDER / "examples" / "tickets-new.csv").table()
    assert table["labels"][0] == "billing"
