"""No action is lost or done twice. Each kind is made in a tab of its own, and all meet the same fault at once."""

import re
from contextlib import ExitStack, suppress
from urllib.parse import parse_qs, urlparse

import pytest
from playwright.sync_api import expect

import mlviz
from benchmarks.browser import PATIENCE, control, hold_slider, server, settle, slider_value
from mlviz.core.locations import DATA_FOLDER
from mlviz.datasets.sketch import Sketch
from mlviz.projects.shelf import Shelf
from tests.browser.actions import Graph, at_desk, cells, name_shown, press
from tests.browser.proxy import proxy_to

COAUTHORS = [DATA_FOLDER / "examples" / f"coauthors-{name}.csv" for name in ("links", "labels")]


def in_address(page, name):
    expect(page).to_have_url(re.compile(f"[?&]{name}="))
    return parse_qs(urlparse(settle(page).url).query)[name][0]


def wait_until(page, condition):
    for _ in range(PATIENCE // 100):
        if condition():
            return
        page.wait_for_timeout(100)
    pytest.fail("The server never did the action.")


# Each kind is a generator. It opens its page, acts, and checks. Having acted, it may yield a wait for the server.


def slider_and_pick(visit):
    page = visit("?data=airlines")
    graph, before = Graph(page), cells(page, "scoreboard")
    place = graph.hidden_node()
    name = graph.read(f"scene.atlas.names[{place}]")
    yield
    page.mouse.click(*graph.point(place))
    hold_slider(page, "beta", 0.9)
    page.mouse.up()
    yield
    assert float(in_address(page, "beta")) == slider_value(page, "beta") == pytest.approx(0.9, abs=0.02)
    expect(page.locator(".mlviz-name").first).to_have_text(name)
    fresh = visit(f"?{urlparse(page.url).query}")
    assert cells(page, "scoreboard") == cells(fresh, "scoreboard") != before
    assert name_shown(fresh) == name


def sandbox_edits(visit):
    page = press(visit("sandbox"), "Empty")
    graph = Graph(page)
    graph.press("Add node")
    yield
    for position in ([0.4, 0.4], [0.6, 0.6]):
        page.mouse.click(*graph.point(position))
    yield
    wait_until(page, lambda: len(Sketch.parse(parse_qs(urlparse(page.url).query).get("sketch", [""])[0]).nodes) == 2)
    assert len(Graph(settle(page)).read("scene.sketch.nodes")) == 2


def _desk(visit):
    key = Shelf.usual().add(mlviz.load(*COAUTHORS))
    page = visit(f"predict?project={key}&list=Least+sure&predict_method=wvrn")
    expect(page.get_by_text("Expect Micro-F1")).to_be_visible()
    return settle(page), Shelf.usual().open(key)


def _answered(page):
    page.wait_for_function("window.mlvizOutboxes.desk.actions.length === 0")
    expect(page.get_by_text("not saved")).to_have_count(0)


def desk_correction(visit):
    page, project = _desk(visit)
    name = name_shown(page)
    yield
    page.keyboard.press("Shift+Digit0")
    yield lambda: wait_until(page, lambda: project.history.steps)
    _answered(page)
    assert project.edits()[["node", "labels"]].to_numpy().tolist() == [[name, ()]]


def desk_undo(visit):
    page, project = _desk(visit)
    first, _ = at_desk(page, "a"), at_desk(page, "a")
    yield
    page.keyboard.press("u")
    yield lambda: wait_until(page, lambda: len(project.history.steps) > 2)
    _answered(page)
    assert project.edits()["node"].tolist() == [first]


def first_edit_of_built_in_data(visit):
    def projects():
        return set(Shelf.usual().folder.glob("*.mlviz"))

    def has_steps(path):
        with suppress(mlviz.DataError):  # it is still being written
            return mlviz.Project.open(path).history.steps

    page = visit("predict?data=airlines&predict_method=wvrn")
    expect(page.get_by_text("while this node's labels were hidden")).to_be_visible()
    settle(page)
    yield
    before = projects()
    page.keyboard.press("Enter")
    yield lambda: wait_until(page, lambda: any(map(has_steps, projects() - before)))
    key = in_address(page, "project")
    _answered(page)
    assert projects() - before == {Shelf.usual().path(key)} and len(Shelf.usual().open(key).history.steps) == 1


def click(page, name):
    page.get_by_role("button", name=name).locator("visible=true").first.click()


def _pressed(page):
    page.wait_for_function("window.mlvizOutboxes.buttons_pressed.actions.length === 0")
    expect(settle(page).get_by_text("The connection was lost")).to_have_count(0)


def button_that_counts(visit):
    page = visit("edge_clusters?data=airlines&sample=random+walk")
    yield
    click(page, "Another sample")
    yield
    _pressed(page)
    assert in_address(page, "sample_number") == "1"


def button_that_changes_the_page(visit):
    page = visit("data?data=airlines")
    yield
    click(page, "Explore this data")
    yield
    expect(page).to_have_title("Explore · mlviz")


def menu(visit):
    page = visit("edge_clusters?data=airlines")
    yield
    control(page, "sample").get_by_role("combobox").click()
    page.get_by_role("option", name="ego network").click()
    yield
    expect(control(page, "center")).to_be_visible()
    assert in_address(page, "sample") == control(page, "sample").get_by_role("combobox").input_value() == "ego network"


def label_for_a_selection(visit):
    key = Shelf.usual().add(mlviz.load(*COAUTHORS))
    page, project = visit(f'explore?project={key}&select=[["search","a"]]'), Shelf.usual().open(key)
    expect(page.get_by_role("button", name="Give “a” to").first).to_be_enabled()
    yield
    click(page, "Give “a” to")
    yield lambda: wait_until(page, lambda: project.history.steps)
    _pressed(page)
    assert len(project.history.steps) == 1 and "a" in project.history.label_names


def acceptance_in_bulk(visit):
    page, project = _desk(visit)
    press(page, "Accept in bulk")
    yield
    click(page, re.compile(r"Accept \d"))
    yield lambda: wait_until(page, lambda: project.history.steps)
    wait_until(page, lambda: project.history.steps)
    _pressed(page)
    assert len(project.history.steps) == 1 and project.history.in_bulk


def answer_about_a_candidate(visit):
    key = Shelf.usual().add(mlviz.load(*COAUTHORS))
    page, project = visit(f"predict?project={key}&list=Candidates"), Shelf.usual().open(key)
    name = name_shown(page)
    yield
    page.keyboard.press("y")
    yield lambda: wait_until(page, lambda: project.history.steps)
    _answered(page)
    assert len(project.history.steps) == 1 and project.edits()["node"].tolist() == [name]


def pin(visit):
    key = Shelf.usual().add(mlviz.load("karate"))
    page, project = visit(f"tune?project={key}&folds=2&tune_method=wvrn"), Shelf.usual().open(key)
    yield
    click(page, "Pin the current settings")
    yield lambda: wait_until(page, lambda: project.pins)
    _pressed(page)
    assert len(project.pins) == page.locator("table.pins tbody tr").count() == 1


def answer_in_a_lesson(visit):
    page = visit("learn")
    yield
    control(page, "question").get_by_role("button").locator("visible=true").first.click()
    yield
    _pressed(page)
    expect(page.get_by_text(re.compile(r"^1 of \d+ questions answered"))).to_be_visible()


IN_COMPONENTS = slider_and_pick, sandbox_edits, desk_correction, desk_undo, first_edit_of_built_in_data
ON_BUTTONS = button_that_counts, button_that_changes_the_page, label_for_a_selection, acceptance_in_bulk
KINDS = {
    "components": IN_COMPONENTS,
    "widgets": (*ON_BUTTONS, answer_about_a_candidate, menu, pin, answer_in_a_lesson),
}


@pytest.mark.parametrize("lost", ["requests", "answers"])
@pytest.mark.parametrize("fault", ["cut", "restart"])
@pytest.mark.parametrize("group", KINDS)
def test_every_kind_of_action_is_done_once(visit, dashboard, group, fault, lost):
    with ExitStack() as first, proxy_to(dashboard.url) as proxy:
        if fault == "restart":
            proxy.mend(first.enter_context(server()).url)
        kinds = [kind(lambda path: visit(f"{proxy.url}/{path}")) for kind in KINDS[group]]
        list(map(next, kinds))
        proxy.lose(lost)
        for wait_for_server in filter(None, [*map(next, kinds)]):
            if lost == "answers":
                wait_for_server()
        proxy.cut()
        first.close()
        proxy.mend(dashboard.url)  # after a restart, this server has never seen the tabs
        for kind in kinds:
            next(kind, None)


@pytest.mark.parametrize("fault", ["cut", "restart"])
def test_a_press_in_a_dialog_is_done_after_a_cut_and_reported_after_a_restart(visit, dashboard, fault):
    key = Shelf.usual().add(mlviz.load(*COAUTHORS))
    with ExitStack() as first, proxy_to(dashboard.url) as proxy:
        if fault == "restart":
            proxy.mend(first.enter_context(server()).url)
        page = press(visit(f"{proxy.url}/data?project={key}"), "Delete")
        proxy.lose("requests")
        click(page, "Delete the project")
        proxy.cut()
        first.close()
        proxy.mend(dashboard.url)
        if fault == "cut":
            assert in_address(page, "data") == "world"
        else:
            expect(page.get_by_text("when you pressed “Delete the project”")).to_be_visible()
        assert Shelf.usual().has(key) == (fault == "restart")


def test_a_server_that_is_slow_to_answer_is_not_asked_again(visit, dashboard):
    with proxy_to(dashboard.url) as proxy:
        page = visit(f"{proxy.url}/?data=karate")
        proxy.lose("answers")
        hold_slider(page, "beta", 0.9)
        page.mouse.up()
        due = page.evaluate("window.mlvizOutboxes.beta.dueAt")
        page.wait_for_timeout(1500)
        assert page.evaluate("window.mlvizOutboxes.beta.dueAt") == due > 0


def test_a_button_is_marked_busy_until_its_press_is_done(visit, dashboard):
    with proxy_to(dashboard.url) as proxy:
        page = visit(f"{proxy.url}/edge_clusters?data=airlines&sample=random+walk")
        proxy.lose("requests")
        click(page, "Another sample")
        busy = page.locator("button[aria-busy]")
        expect(busy).to_have_text("Another sample")
        proxy.cut()
        proxy.mend(dashboard.url)
        assert in_address(page, "sample_number") == "1"
        expect(busy).to_have_count(0)
