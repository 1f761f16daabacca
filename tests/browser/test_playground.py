import json

import pytest
from playwright.sync_api import expect

import mlviz
from app import PAGES
from benchmarks.browser import control, hold_slider, move_slider, settle, slider_value
from tests.browser.actions import Graph, cells, download, go_to, press, select, switch, unfold, upload

FILM_SAMPLE = "?data=films&sample=snowball"
# What shows for only a moment is noted in the page, since polling can miss it.
NOTE_PLAYING = """addEventListener("mlviz:step", () => {
  const root = document.querySelector(".st-key-graph_player .stBidiComponentIsolated").shadowRoot;
  window.hasPlayed ||= root.querySelector(".play").textContent === "Pause";
})"""
NOTE_STEPS = """root => {
  window.steps = [];
  new MutationObserver(() => steps.push(Number(root.dataset.step))).observe(root, { attributeFilter: ["data-step"] });
}"""


def micro_f1(page):
    board = cells(page, "scoreboard")
    return dict(zip(next(iter(board.values())), board["Micro-F1 ↑"], strict=True))


def from_the_library(name="films", **values):
    results = mlviz.evaluate(mlviz.load(name), "scrn,wvrn,an,prior", folds=1, **values)
    return {result.method.title: f"{result.mean('micro_f1'):.3f}" for result in results}


def test_the_first_screen_plays_by_itself_and_fits_the_window(visit, dashboard):
    page = visit("data", calm=False)
    page.add_init_script(NOTE_PLAYING)
    page.goto(dashboard.url)
    graph = Graph(page)
    page.wait_for_function("window.hasPlayed")
    expect(graph.root).to_have_attribute("data-step", "10")
    settle(page)
    for part in (graph.root, page.locator(".scoreboard")):
        expect(part).to_be_in_viewport(ratio=1)
    assert micro_f1(page) == from_the_library("world")


def test_play_scrub_step_zoom_and_hover(visit):
    page = visit(FILM_SAMPLE)
    graph = Graph(page)
    last = graph.pixels()
    graph.scrub(1)
    assert graph.pixels() != last
    graph.press("Step forward")
    expect(graph.root).to_have_attribute("data-step", "2")
    graph.press("Play")
    expect(graph.root).to_have_attribute("data-step", "10")
    expect(graph.root.locator(".play")).to_have_text("Play")
    assert graph.pixels() == last
    graph.press("Zoom in")
    assert graph.pixels() != last
    graph.press("Fit")
    page.mouse.move(*graph.point(node := graph.hidden_node()))
    expect(graph.root.locator(".tip")).to_contain_text(graph.read("scene.atlas.names")[node])


def test_every_coloring_and_two_methods_give_their_own_picture(visit):
    page = visit(FILM_SAMPLE)
    graph = Graph(page)
    pictures = [graph.pixels()]
    for button in ("Drama", "Right and wrong"):
        press(page, button, graph.root)
        pictures.append(graph.pixels())
    select(page, "show_beside", "wvRN")
    assert graph.read("scene.panels.map(panel => panel.title.split(' ')[0])") == ["SCRN", "wvRN"]
    assert len({*pictures, graph.pixels()}) == 4


def test_a_clicked_node_shows_its_labels_and_votes(visit):
    page = visit(FILM_SAMPLE)
    graph = Graph(page)
    graph.click(node := graph.hidden_node())
    panel = control(page, "node_panel")
    for text in (
        graph.read("scene.atlas.names")[node],
        "True labels",
        "SCRN predicts",
        "Vote of",
        "Scores after step 10",
    ):
        expect(panel).to_contain_text(text)
    expect(panel).to_contain_text("more neighbors, summed")
    expect(unfold(page, "List all neighbors").get_by_text("more neighbors, summed")).to_have_count(0)
    graph.scrub(3)
    expect(panel).to_contain_text("Scores after step 3")
    switch(page, "graph_worked", "AN")
    expect(panel).to_contain_text("AN takes no steps")


def test_the_player_works_from_the_keyboard(visit):
    page = visit(FILM_SAMPLE)
    graph = Graph(page)
    graph.canvas.focus()
    for key in ("Home", "ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(control(page, "node_panel")).to_contain_text(graph.read("scene.atlas.names[scene.atlas.ranking[1]]"))
    expect(graph.root).to_have_attribute("data-step", "2")
    page.keyboard.press("Space")
    expect(graph.root).to_have_attribute("data-step", "10")


def test_beta_and_lambda_change_their_own_methods_and_keep_the_view(visit):
    page = visit(FILM_SAMPLE)
    graph = Graph(page)
    graph.press("Zoom in")
    graph.scrub(4)
    before, view, picture = (
        cells(page, "scoreboard"),
        graph.read("[camera.zoom, timeline.time, scene.atlas.layout]"),
        graph.pixels(),
    )

    def changed_methods(now):
        return {
            name
            for index, name in enumerate(now["Step 4"])
            if any(now[row][index] != before[row][index] for row in now)
        }

    move_slider(page, "beta", 0.95)
    assert changed_methods(cells(page, "scoreboard")) == {"SCRN", "wvRN"}
    assert graph.pixels() != picture and graph.read("[camera.zoom, timeline.time, scene.atlas.layout]") == view
    before = cells(page, "scoreboard")
    move_slider(page, "lam", 0.9)
    assert changed_methods(cells(page, "scoreboard")) == {"AN"}


def test_two_tabs_at_once_each_get_their_own_result(visit):
    pages = visit("?data=films"), visit("?data=airlines")
    for share in (0.2, 0.8):
        for page in pages:
            hold_slider(page, "beta", share)
        for page in pages:
            page.mouse.up()
    for page, name in zip(pages, ("films", "airlines"), strict=True):
        assert micro_f1(settle(page)) == from_the_library(name, beta=slider_value(page, "beta"))


@pytest.mark.parametrize("name", PAGES)
def test_each_page_opens_cold_by_its_address(visit, name):
    page = visit("" if name == "playground" else f"{name}?data=airlines", width=1024, height=768, dark=True)
    expect(page).to_have_title(f"{PAGES[name]} · mlviz")
    assert page.locator(".player, .js-plotly-plot, .desk-card, .space, [data-testid=stMetricValue]").count()
    assert not page.get_by_test_id("stAlertContentError").count()
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_choices_carry_across_pages_and_the_link_restores_them(visit):
    page = select(visit(), "dataset", "airlines")
    move_slider(unfold(page, "More settings"), "alpha", 0.3)
    move_slider(page, "seed", 0.3)
    switch(page, "menu_feature_similarity", "Cosine")
    graph = Graph(page)
    graph.click(graph.hidden_node())
    graph.scrub(2)
    shown = cells(page, "scoreboard"), cells(page, "worksheet")
    assert "airlines" in go_to(page, "Edge clusters").inner_text("body")
    for same in (go_to(page, "Playground"), visit(page.url)):
        assert (cells(same, "scoreboard"), cells(same, "worksheet")) == shown


def test_a_settings_file_restores_data_and_settings(visit, tmp_path, run_cli):
    first = unfold(visit("?data=airlines&beta=0.9&seed=3"), "Link and settings file")
    (file := tmp_path / "saved.json").write_bytes(download(first, "Save settings"))
    second = upload(unfold(visit("?data=films"), "Link and settings file"), "settings_file", file)
    assert cells(second, "scoreboard") == cells(first, "scoreboard")
    _, printed, _ = run_cli("evaluate", "--settings", file, "--folds", 1, "--json")
    assert f"{json.loads(printed)['results'][0]['metrics']['micro_f1']['mean']:.3f}" == micro_f1(first)["SCRN"]


def test_a_link_cannot_name_a_file_or_a_bad_value(visit):
    page = visit("?data=data/toy-links.csv&beta=7")
    expect(page.get_by_test_id("stAlert")).to_contain_text("Showing films instead")
    expect(page.get_by_test_id("stAlert")).to_contain_text("beta")
    assert micro_f1(page) == from_the_library()


def test_a_picture_and_a_run_download_and_the_run_plays_offline(visit, tmp_path):
    page = visit()
    assert download(press(page, "Figure"), "Download PNG").startswith(b"\x89PNG")
    page.keyboard.press("Escape")
    (file := tmp_path / "run.html").write_bytes(download(page, "Download this run as HTML"))
    page.context.set_offline(True)
    page.goto(file.as_uri())
    graph = Graph(page)
    graph.root.evaluate(NOTE_STEPS)
    graph.root.get_by_role("button", name="Play").click()
    page.wait_for_function("steps.some((step) => step > 0 && step < 10) && steps.at(-1) === 10")


def test_a_notebooks_picture_plays_without_a_server(visit, tmp_path):
    picture = mlviz.show(mlviz.load("karate"), "scrn,wvrn", labeled=0.2)
    cell = tmp_path / "cell.html"
    cell.write_text(f"<meta charset=utf-8><h1>Notebook</h1>{picture._repr_html_()}", "utf-8")
    page = visit("sandbox")
    page.goto(cell.as_uri())
    player = page.frame_locator("iframe").locator(".player")
    expect(player).to_contain_text("Step 10 of 10")
    player.get_by_role("button", name="Step back").click()
    expect(player).to_contain_text("Step 9 of 10")
