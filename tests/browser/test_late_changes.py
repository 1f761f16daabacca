"""What changes while a page is being used reaches all of its parts."""

import io

import pandas as pd
from playwright.sync_api import expect

import mlviz
from benchmarks.browser import control, settle
from mlviz.core.locations import DATA_FOLDER
from mlviz.projects.shelf import Shelf
from tests.browser.actions import at_desk, download, offer, press, upload

COAUTHORS = [DATA_FOLDER / "examples" / f"coauthors-{name}.csv" for name in ("links", "labels")]


def test_a_running_comparison_can_be_downloaded_and_its_test_is_for_the_fraction_shown(visit, dashboard):
    page, missing = visit("learn"), []
    page.on("response", lambda response: response.status == 404 and "/media/" in response.url and missing.append(1))
    page.goto(f"{dashboard.url}/compare?data=films&methods=edgecluster,prior&folds=999")
    for _ in range(2):
        assert len(pd.read_csv(io.BytesIO(download(page, "CSV"))))
        assert rb"\begin{tabular}" in download(page, "LaTeX")
    press(page, "Stop", page.get_by_test_id("stMain"))
    expect(page.get_by_text("Stopped:")).to_be_visible()
    expect(control(page, "at").get_by_role("combobox")).to_have_value("10%")
    expect(page.get_by_role("heading", name="at 10% labeled")).to_be_visible()
    assert not missing


def test_edits_made_while_the_hand_over_menu_is_open_are_in_the_download(visit):
    key = Shelf.usual().add(mlviz.load(*COAUTHORS))
    page = visit(f"predict?project={key}&list=Least+sure&predict_method=wvrn")
    expect(page.get_by_text("Expect Micro-F1")).to_be_visible()
    accepted = at_desk(press(settle(page), "Hand over"), "a")
    expect(page.get_by_test_id("stPopoverBody")).to_contain_text("1 accepted")
    project = Shelf.usual().open(key)
    other = project.data.node_ids[project.data.known.argmin()]
    project.label(other, "from elsewhere")
    table = pd.read_csv(io.BytesIO(download(page, "CSV")), index_col="node")
    assert (table["status"][accepted], table["labels"][other]) == ("accepted", "from elsewhere")


def test_a_file_that_replaces_another_is_read_afresh(visit, tmp_path):
    files = {tmp_path / "commas.csv": "from,to\na,b\nb,c\n", tmp_path / "semicolons.csv": "source;target\na;b\nc;d\n"}
    for file, text in files.items():
        file.write_text(text)
    page = offer(visit("data?data=toy"), tmp_path / "semicolons.csv")
    for file, n_nodes in [*zip(files, (3, 4), strict=True)] * 2:
        expect(upload(page, "upload_source", file).get_by_text(f"Read as {n_nodes} nodes")).to_be_visible()
        assert not page.get_by_role("button", name="Guess again").count()
