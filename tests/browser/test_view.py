"""A page's picture, tables, panels, downloads and address agree."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import control, hold_slider, move_slider, settle
from tests.browser.actions import Graph, cells, download, enter, name_shown, press, select, switch, unfold
from tests.browser.proxy import proxy_to

FADED = "0.4"
CAMERA = "[camera.zoom, ...camera.center]"


def test_the_lasso_lists_the_nodes_that_the_filter_shows(visit):
    page = visit("?data=world&graph_only=mistakes")
    graph = Graph(page)
    graph.canvas.press("l")
    for step in (10, 1):
        graph.scrub(step)
        count = graph.read("player.painters[0].nAmong")
        expect(page.locator(".mlviz-name")).to_have_text(f"{count:,} nodes with mistakes in the lasso")
        assert cells(page, "region")["All labels right ↑"][0] == "0.0%"


def test_the_node_panel_fades_during_a_drag_and_during_play(visit):
    page = visit("?data=airlines&graph_node=5&max_iter=30")
    panel = control(page, "following_node")
    hold_slider(page, "beta", 0.1)
    expect(panel).to_have_css("opacity", FADED)
    page.mouse.up()
    expect(panel).to_have_css("opacity", "1")
    Graph(settle(page)).canvas.press("Space")
    expect(panel).to_have_css("opacity", FADED)
    expect(panel).to_have_css("opacity", "1")


def test_a_picture_that_waits_for_its_scores_is_faded(visit, dashboard):
    with proxy_to(dashboard.url) as proxy:
        page = visit(f"{proxy.url}/?data=airlines")
        canvas = Graph(page).canvas
        proxy.lose("answers")
        hold_slider(page, "beta", 0.9)
        page.mouse.up()
        expect(canvas).to_have_css("opacity", FADED)
        proxy.cut()
        proxy.mend(dashboard.url)
        expect(canvas).to_have_css("opacity", "1")


def test_a_lessons_table_follows_the_step_and_its_answer_the_slider(visit):
    page = press(visit("learn?lesson=2&votes_step=1"), "Just as many as RN")
    shares = set()
    for _ in range(2):
        rn, wvrn = cells(page, "scoreboard")["Unreached"]
        expect(control(page, "question")).to_contain_text(f"leaves {wvrn} of the hidden nodes unreached")
        assert rn == wvrn != "0.0%"
        shares.add(rn)
        move_slider(page, "lesson_labeled", 0.4)
    assert len(shares) == 2


def test_the_address_and_the_offline_page_hold_the_whole_view(visit, tmp_path):
    page = visit("?data=airlines")
    graph = Graph(page)
    graph.click(graph.hidden_node())
    graph.scrub(2)
    graph.press("Right and wrong")
    graph.press("Zoom in")
    before = graph.read(CAMERA)
    graph.drag([0, 0], [0.05, 0.05])
    view, camera = graph.read("view"), graph.read(CAMERA)
    (file := tmp_path / "run.html").write_bytes(download(page, "Download this run as HTML"))
    other = visit(page.url)
    for address in (page.url, file.as_uri()):
        other.goto(address)
        expect(Graph(other).root).to_have_attribute("data-step", "2")
        assert Graph(other).read("view") == view and Graph(other).read(CAMERA) == pytest.approx(camera, abs=1e-3)
    page.go_back()
    assert Graph(settle(page, 800)).read(CAMERA) == pytest.approx(before, abs=1e-3) != camera


def test_a_picked_cluster_stays_until_it_is_gone(visit):
    page = visit("edge_clusters?data=airlines&sample=ego+network&scope=Cluster+the+sample")
    graph = Graph(page)
    for change in (
        lambda: enter(page, "center_search", "Seattle"),
        lambda: move_slider(page, "sample_clusters", 0),
        lambda: switch(page, "scope", "Whole graph's clusters"),
    ):
        graph.root.locator(".focus").select_option(index=2)
        graph.press("Zoom in")
        assert graph.read("view.focus") is not None and "clusters_focus" in page.url
        change()
        assert graph.read("view.focus") is None and "clusters_focus" not in page.url


def test_a_chosen_row_outlasts_searches_and_settings(visit):
    page = visit("neighborhoods?data=emotions")
    first = name_shown(page)
    assert name_shown(select(unfold(page, "More settings"), "scaling", "unit")) == first
    found = name_shown(enter(page, "an_row_search", "123"))
    assert found == "123" != first
    for query in ("no such row", ""):
        assert name_shown(enter(page, "an_row_search", query)) == found


def test_a_neighbors_line_keeps_its_color_as_lambda_moves(visit):
    page, legends = visit("neighborhoods?data=emotions"), set()
    for share in (0.05, 0.45, 0.8):
        move_slider(page, "lam", share)
        legends.add(tuple(control(page, "weight_path").locator(".legendtext").all_text_contents()))
    assert len(legends) == 1 and len(legends.pop()) > 3


def test_a_films_arithmetic_starts_in_sight_and_fits_a_small_laptop(visit):
    page = visit("?data=films&sample=snowball", width=1280, height=800)
    graph = Graph(page)
    graph.click(graph.hidden_node())
    expect(page.locator(".worksheet tbody tr").first).to_be_in_viewport(ratio=1)
    tables = control(page, "node_panel").locator(".mlviz-scroll")
    assert tables.evaluate_all("all => all.every((each) => each.scrollWidth <= each.clientWidth)")
    numbers = page.locator(".worksheet tbody tr").first.locator("td")
    assert len(set(numbers.evaluate_all("cells => cells.map((cell) => cell.getBoundingClientRect().top)"))) == 1


def test_a_sample_finds_a_node_that_it_does_not_draw(visit):
    page = visit("edge_clusters?data=airlines&sample=snowball&clusters_drawn=20")
    graph = Graph(page)
    name = graph.read("scene.directory.find((name) => !scene.atlas.names.includes(name))")
    graph.root.get_by_label("Search by name").fill(name)
    page.keyboard.press("Enter")
    expect(control(page, "following_node")).to_contain_text(name)


def test_a_pick_in_the_sandbox_follows_its_node(visit):
    page = visit("sandbox?sandbox_node=3")
    graph = Graph(page)
    spot = graph.read("scene.sketch.nodes[view.node]")
    graph.press("Erase")
    graph.click(1)
    assert graph.read("scene.sketch.nodes[view.node]") == spot and name_shown(page) == "3"
    graph.click(2)
    assert graph.read("view.node") is None and "sandbox_node" not in page.url


def test_a_link_that_is_cut_in_its_settings_says_so(visit):
    page = select(press(visit("sandbox"), "Chain"), "sandbox_decision", "Threshold")
    warning = re.compile("cut short")
    expect(visit(page.url).get_by_text(warning)).to_have_count(0)
    for cut in (page.url[:-3], page.url.rpartition("&")[0]):
        expect(visit(cut).get_by_text(warning)).to_be_visible()
