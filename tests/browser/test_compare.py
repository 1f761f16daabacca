"""The Compare page."""

import io
import json
import re
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import mlviz
from benchmarks.browser import control, server, settle
from mlviz.datasets.catalog import CATALOG
from tests.browser.actions import cells, click_row, download, go_to, press, unfold, upload

DASHBOARD_WITH_MIRROR = """
import sys
from dataclasses import replace
from streamlit.web.cli import main
from mlviz.datasets import catalog
catalog._FILES[:] = [replace(file, url=f"{sys.argv[1]}/{file.path}") for file in catalog._FILES]
main(["run", "app.py"])
"""


def test_a_comparison_stops_goes_on_and_exports_what_the_library_gives(visit):
    page = visit("compare?methods=scrn,prior&fractions=0.1&folds=3")
    exported = pd.read_csv(io.BytesIO(download(page, "CSV")))
    expected = mlviz.results_table(mlviz.evaluate(mlviz.load("films"), "scrn,prior", folds=3))
    numbers = [name for name in expected if "f1" in name]
    pd.testing.assert_frame_equal(exported[numbers], expected[numbers])
    assert cells(page, "leads")["Prior"][-1] == "✓ real"
    assert rb"\begin{tabular}" in download(page, "LaTeX")

    page.goto(page.url.replace("scrn", "edgecluster").replace("folds=3", "folds=100"))
    press(page, "Stop", page.get_by_test_id("stMain"))  # Streamlit's toolbar has a Stop of its own
    expect(page.get_by_text("Stopped:")).to_be_visible()
    expect(press(page, "Go on").get_by_text("Stopped:")).to_have_count(0)
    assert len(cells(page, "results")) == 3


@pytest.fixture
def own(tmp_path):
    """A split of airlines and scores for it, as files."""
    data, rng = mlviz.load("airlines"), np.random.default_rng(0)
    files = {"split": tmp_path / "split.csv", "scores": tmp_path / "mine.csv"}
    roles = np.where(rng.random(data.n_nodes) < 0.3, "train", "test")
    pd.DataFrame({"id": data.node_ids, "set": roles}).to_csv(files["split"], index=False)
    scores = pd.DataFrame((data.labels + 3 * rng.random(data.labels.shape)) / 4, data.node_ids, data.label_names)
    scores.sample(frac=1, random_state=0).to_csv(files["scores"], index_label="id")
    return files


@pytest.fixture
def comparing(visit):
    return unfold(visit("compare?data=airlines&methods=wvrn&folds=2"), "Your own split and scores")


def give(page, role, file):
    page.locator(f"[class*=st-key-own_{role}] input[type=file]").set_input_files(file)


def test_a_file_on_its_way_survives_the_arrival_of_another(comparing, own):
    page, held = comparing, []
    page.route("**/upload_file/**", lambda route: held.append(route), times=1)
    with page.expect_request("**/upload_file/**"):
        give(page, "scores", own["scores"])
    give(settle(page), "split", own["split"])
    expect(page.get_by_text("One split, from split.csv")).to_be_visible()
    settle(page)
    held[0].continue_()
    expect(page.locator("table.leads")).to_contain_text("mine")


def test_own_files_outlast_a_bad_one_and_a_page_change_and_can_be_taken_out(comparing, own):
    page, split = comparing, comparing.get_by_text("One split, from split.csv")
    give(page, "split", own["split"])
    expect(split).to_be_visible()
    give(page, "split", own["scores"])
    expect(page.get_by_test_id("stAlertContentError")).to_be_visible()
    expect(press(page, "Remove mine.csv").get_by_test_id("stAlertContentError")).to_have_count(0)
    expect(split).to_be_visible()

    results = page.locator("table.results")
    give(page, "scores", own["scores"])
    expect(results).to_contain_text("mine")
    press(page, "Remove mine.csv")
    expect(results).not_to_contain_text("mine")

    give(page, "scores", {"name": "split.csv", "mimeType": "text/csv", "buffer": own["scores"].read_bytes()})
    expect(results).to_contain_text("split")
    unfold(go_to(go_to(page, "Data"), "Compare"), "Your own split and scores")
    expect(split).to_be_visible()
    press(page, "split.csv")
    expect(split).to_have_count(0)
    expect(results).not_to_contain_text("split")
    press(page, "No node's score saw its label")
    expect(results).to_contain_text("split")
    press(page, "split.csv")
    expect(results).not_to_contain_text("split")


def test_ones_own_split_and_scores_are_compared_and_a_mistake_opens_its_node(comparing, own):
    page, data = comparing, mlviz.load("airlines")
    for role, file in own.items():
        give(page, role, file)
    expect(page.get_by_text("One split, from split.csv")).to_be_visible()
    expect(page.locator("table.leads")).to_contain_text("mine")
    results = mlviz.evaluate(data, {"wvRN": "wvrn", "mine": own["scores"]}, split=own["split"])
    shown = cells(settle(page), "results")
    for result in results:
        assert shown[result.method.title][shown["Method"].index("Micro-F1 ↑")] == f"{result.mean('micro_f1'):.3f}"

    third = page.get_by_test_id("glide-cell-0-2").text_content()
    expect(control(page, "mistake").locator(".mlviz-name")).not_to_have_text(third)
    expect(control(click_row(page, 2, height=70), "mistake").locator(".mlviz-name")).to_have_text(third)
    expect(control(page, "mistake")).to_contain_text("wvRN predicts")


def test_scores_wait_for_their_split_and_a_reload_says_what_it_lost(comparing, own):
    page = comparing
    give(page, "scores", own["scores"])
    expect(page.get_by_text("Which nodes were the scores in mine.csv trained on?")).to_be_visible()
    expect(settle(page).locator("table.results")).not_to_contain_text("mine")
    give(page, "split", own["split"])
    expect(page.locator("table.results")).to_contain_text("mine")
    settle(page).reload()
    expect(page.get_by_text("This comparison had split.csv, mine.csv")).to_be_visible()
    assert "uploaded" not in press(page, "Go on without").url


@pytest.fixture
def mirror(benchmark_data, tmp_path):
    """The address of a server on loopback that has genbase's files, and no others."""
    (folder := tmp_path / "served").mkdir()
    (folder / "genbase").symlink_to(benchmark_data.resolve() / "genbase")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as files:
        threading.Thread(target=files.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{files.server_port}"
        files.shutdown()


def test_a_failed_download_lists_its_files_and_the_next_table_runs(visit, mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("MLVIZ_DATA", str(tmp_path / "my_data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with server([sys.executable, "-c", DASHBOARD_WITH_MIRROR, mirror]) as dashboard:
        page = press(visit(f"{dashboard.url}/compare?compare=The+papers'+tables&tables=scrn-5,an-2"), "Reproduce")
        expect(page.locator("table.mlviz-table")).to_contain_text("0.992")
        expect(page.get_by_text("Running:")).to_have_count(0)
        missing, paths = page.get_by_test_id("stAlert").get_by_role("listitem"), [f.path for f in CATALOG["dblp"].files]
        assert missing.all_inner_texts() == [f"{mirror}/{path} as {tmp_path / 'my_data' / path}" for path in paths]
        addresses = missing.get_by_role("link").evaluate_all("links => links.map(link => link.href)")
        assert addresses == [f"{mirror}/{path}" for path in paths]
    assert CATALOG["genbase"].is_downloaded


def test_a_notice_outlasts_the_reruns_of_a_task(visit):
    page = visit("compare?data=films&methods=scrn&fractions=0.1&folds=4&seed=913&beta=much")
    expect(page.locator("table.results")).to_be_visible()
    expect(page.get_by_text("Running:")).to_have_count(0)
    expect(settle(page).get_by_test_id("stAlert").first).to_contain_text("much")


def test_a_refusal_shows_a_users_text_exactly(visit):
    text = "a:smile: :red[b] www.c.org d@e.org http://f.org/_g_ -> <= -- *h* $i$ :material/home: ~=j~"
    shown = (
        visit(f"compare?{urlencode({'data': 'toy', 'methods': 'prior', 'beta': text})}").get_by_test_id("stAlert").first
    )
    assert text in shown.text_content() and not shown.get_by_role("link").count()


def test_score_files_with_one_name_stay_apart(comparing, own):
    content = own["scores"].read_bytes()
    for name, expected in (("gnn.csv", "gnn"), ("gnn.tsv", "gnn.tsv"), ("gnn.csv", "gnn.csv (2)")):
        buffer = content.replace(b",", b"\t") if name.endswith("tsv") else content
        give(comparing, "scores", {"name": name, "mimeType": "text/plain", "buffer": buffer})
        press(comparing, "No node's score saw its label")
        expect(
            comparing.locator("table.results").get_by_role("rowheader", name=expected, exact=True).first
        ).to_be_visible()
    expect(comparing.locator("table.leads")).not_to_contain_text("real")


def test_a_settings_file_keeps_the_labeled_fractions(visit, run_cli, tmp_path):
    first = unfold(visit("compare?data=karate&methods=prior&fractions=0.3,0.5&folds=2"), "Link and settings file")
    (file := tmp_path / "saved.json").write_bytes(download(first, "Save settings"))
    second = upload(unfold(visit("compare?data=toy&methods=rn"), "Link and settings file"), "settings_file", file)
    expect(control(second, "fractions")).to_contain_text(re.compile("30%.*50%"))
    results = json.loads(run_cli("evaluate", "--settings", file, "--json")[1])["results"]
    assert [result["settings"]["labeled"] for result in results] == [0.3, 0.5]


def test_another_papers_table_leaves_the_finished_one(visit, benchmark_data):
    page = press(visit("compare?compare=The+papers'+tables&tables=an-2"), "Reproduce")
    expect(page.locator("table.mlviz-table")).to_contain_text("0.992")
    control(page, "tables").get_by_role("combobox").click()
    page.get_by_role("option", name="Table 3").click()
    expect(page.get_by_text("mlviz reproduce an-2 an-3")).to_be_visible()
    expect(settle(page).locator("table.mlviz-table")).to_contain_text("0.992")
