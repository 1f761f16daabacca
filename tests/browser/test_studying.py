"""The Edge clusters, Neighborhoods, Compare and Tune pages."""

import io
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

import mlviz
from benchmarks.browser import control, move_slider, settle
from tests.browser.actions import Graph, cells, download, enter, go_to, press, select, switch

SMALL = "data=airlines&folds=3"


def link(page):
    return {name: value for name, (value,) in parse_qs(urlsplit(page.url).query).items()}


def click_middle(page, part):
    box = part.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    page.wait_for_timeout(300)  # Plotly clicks on what it last saw hovered
    page.mouse.down()
    page.mouse.up()
    settle(page)


def test_clusters_change_and_the_layout_stays(visit):
    page = visit("edge_clusters")
    graph = Graph(page)
    positions, picture = graph.read("scene.positions"), graph.pixels()
    assert len(positions) == 95 and graph.read("scene.channels.length") == 10
    move_slider(page, "sample_clusters", 0.1)
    fewer = graph.pixels()
    switch(page, "scope", "Whole graph's clusters")
    assert graph.read("scene.positions") == positions and len({picture, fewer, graph.pixels()}) == 3
    graph.click(0)
    expect(control(page, "features")).to_contain_text("Social features")
    name = graph.read("scene.channels[1].name")
    press(page, name, graph.root)
    expect(page.get_by_text(f"{name} has")).to_be_visible()


def test_an_ego_network_is_found_by_name(visit):
    page = enter(select(visit("edge_clusters"), "sample", "ego network"), "center_search", "blade runner")
    assert any(name.startswith("Blade Runner") for name in Graph(page).read("scene.names"))


def test_lambda_shrinks_a_neighborhood(visit):
    page = visit("neighborhoods")

    def size():
        return int(page.get_by_role("heading", name="Adaptive neighborhood").inner_text().split()[2])

    before = size()
    move_slider(page, "lam", 1)
    assert size() < before
    expect(switch(page, "neighborhoods", "Two subspaces").get_by_text("on the query's own line")).to_be_visible()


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


def test_a_papers_table_is_rerun(visit, benchmark_data):
    page = press(visit("compare?compare=The+papers'+tables&tables=an-2"), "Reproduce")
    expect(page.locator("table.mlviz-table")).to_contain_text("0.992")


def test_a_click_on_the_curve_is_adopted_everywhere(visit):
    page = visit(f"tune?{SMALL}")
    click_middle(page, page.locator(".scatterlayer .point").last)
    assert float(link(page)["beta"]) == 1
    expect(control(go_to(page, "Playground"), "beta").get_by_role("slider")).to_have_value("1")


def test_a_click_on_the_heat_map_adopts_both_values(visit):
    page = visit(f"tune?{SMALL}&x=feature_similarity&y=link_similarity")
    assert page.locator(".scatterlayer .point").count() == 9
    click_middle(page, page.locator(".scatterlayer .point").last)
    assert link(page).items() >= {"feature_similarity": "inner", "link_similarity": "pearson"}.items()


def test_tune_for_me_reports_beside_the_defaults(visit):
    page = press(visit(f"tune?{SMALL}"), "Tune for me")
    _, (choice, (score, _)), (_, (default, _)) = cells(page, "tuned").items()
    tuned = mlviz.tune(mlviz.load("airlines"), "scrn", {"beta": None}, folds=3)
    assert float(score) - float(default) == pytest.approx(tuned.gain, abs=0.001)
    assert choice == f"β = {float(link(press(page, 'Use this choice'))['beta']):g}"


def test_runs_are_pinned_compared_and_restored(visit):
    page = press(visit(f"tune?{SMALL}&seed=2"), "Pin the current settings")
    move_slider(page, "seed", 0.9)
    _, first, second = cells(press(page, "Pin the current settings"), "pins").values()
    assert first != second and link(page)["seed"] != "2"
    assert link(press(page, "Restore"))["seed"] == "2"
