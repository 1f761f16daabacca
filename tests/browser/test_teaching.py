"""The Learn page and the Sandbox."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import AT_REST, control, move_slider, settle
from mlviz.datasets.sketch import MOST_NODES, Sketch
from mlviz.ui.learn.lessons import LESSONS
from tests.browser.actions import Graph, cells, download, go_to, press, select, switch, unfold

CONTROLS = [
    lambda page: move_slider(page, "lesson_homophily", 0),
    lambda page: move_slider(page, "lesson_max_iter", 0),
    lambda page: move_slider(page, "lesson_beta", 0.5),
    lambda page: select(page, "lesson_example", "Airlines"),
    lambda page: select(page, "lesson_feature_similarity", "Histogram intersection"),
    lambda page: move_slider(page, "lines_lam", 1),
    lambda page: select(page, "lesson_decision", "True count"),
    lambda page: move_slider(page, "evidence_homophily", 0),
    lambda page: move_slider(page, "lesson_weight_sells_to", 0),
    lambda page: settle(control(page, "lesson_mixing_0_0").locator("label").click() or page),
    lambda page: move_slider(page, "lesson_hops", 1),
    lambda page: move_slider(page, "lesson_learning_rate", 0),
]


def picture(page):
    return page.locator(".player canvas, .scatterlayer, table.results").evaluate_all(
        "parts => parts.map(part => part.toDataURL?.() ?? part.innerHTML)"
    )


def test_a_student_completes_every_lesson(visit):
    page = visit("learn")
    for lesson, use_control in zip(LESSONS, CONTROLS, strict=True):
        expect(page.get_by_role("heading", level=1)).to_contain_text(lesson.title)
        question = control(page, "question")
        assert not question.locator(".verdict").count()
        press(page, lesson.choices[0], question)
        expect(question.locator(".verdict")).to_contain_text(lesson.choices[lesson.answer(*lesson.defaults).choice])
        before = picture(page)
        use_control(page)
        assert picture(page) != before, lesson.title
        if lesson is not LESSONS[-1]:
            press(page, "Next lesson")
    expect(page.get_by_text("12 of 12 questions answered")).to_be_visible()
    page.reload()
    expect(page.get_by_text("12 of 12 questions answered")).to_be_visible()
    press(page, "Clear my answers").reload()
    expect(settle(page).get_by_text("0 of 12 questions answered")).to_be_visible()


def test_a_graph_is_drawn_undone_and_handed_out(visit):
    page = press(visit("sandbox"), "Empty")
    graph = Graph(page)
    graph.press("Add node")
    for position in ([-0.6, 0], [0, 0.3], [0.6, 0], [0, -0.5]):
        graph.click(position)
    graph.press("Link")
    graph.drag(0, 1)
    graph.click(1)
    graph.click(2)
    for tool, node in (("A", 0), ("A", 1), ("B", 2), ("Hide", 1), ("Erase", 3)):
        graph.press(tool)
        graph.click(node)
    graph.press("Move")
    graph.drag(1, [0, -0.4])
    drawn = {"nodes": [[-60, 0, 1, 0], [0, -40, 1, 1], [60, 0, 2, 0]], "links": [[0, 1], [1, 2]]}
    assert graph.read("scene.sketch") == drawn

    def wvrn_vote(page):
        return [float(cell) for cell in cells(switch(page, "sandbox_worked", "wvRN"), "worksheet")["Vote M"][1:]]

    graph.click(1)
    assert wvrn_vote(page) == [0.5, 0.5, 0]
    graph.press("Erase")
    graph.click([0.3, -0.2])
    assert wvrn_vote(page) == [1, 0, 0]
    graph.press("Undo")
    student = visit(page.url)
    assert Graph(student).read("scene.sketch") == drawn and wvrn_vote(student) == [0.5, 0.5, 0]


def test_the_sandbox_resets_its_own_settings_only(visit):
    page = press(unfold(visit("sandbox?beta=0.9&sandbox_beta=1.0"), "Link"), "Reset settings")
    assert page.url.endswith("?data=world&beta=0.9")


def test_a_damaged_link_says_so(visit):
    expect(visit("sandbox?sketch=0.0.1.0_40.4").get_by_text("The graph in this link is damaged")).to_be_visible()


def test_a_drawing_comes_back_after_an_example_another_page_and_a_reload(visit):
    page = press(visit("sandbox"), "Empty")
    graph = Graph(page)
    graph.press("Add node")
    graph.click([0.5, 0.5])
    go_to(go_to(press(page, "Chain"), "Learn"), "Sandbox").reload()
    assert len(Graph(settle(page, 1500)).read("scene.sketch.nodes")) == 6
    page.get_by_role("heading", level=1).click()
    page.keyboard.press("Control+z")
    assert Graph(settle(page)).read("scene.sketch") == {"nodes": [[50, 50, 0, 0]], "links": []}


def test_the_tools_hold_still_and_the_keyboard_keeps_its_place(visit):
    page = press(visit("sandbox"), "Empty")
    graph = Graph(page)

    def boxes():
        return [part.bounding_box() for part in (graph.canvas, graph.root.get_by_role("button", name="Undo"))]

    def with_tool(tool, keys):
        graph.press(tool)
        for key in keys.split():
            graph.canvas.press(key)
            settle(page, 300)
        return graph.read("scene.sketch.nodes")

    page.mouse.move(0, 0)
    before = boxes()
    first, (x, y, _, _) = with_tool("Add node", "Enter Enter")
    assert with_tool("Hide", "Enter") == [first, [x, y, 0, 0]]
    expect(graph.root.get_by_text("Node 2 has no label to hide")).to_be_visible()
    with_tool("A", "Enter")
    assert with_tool("Hide", "Enter Shift+ArrowLeft Shift+ArrowLeft") == [first, [x - 10, y, 1, 1]]
    assert with_tool("B", "ArrowUp Enter") == [[*first[:2], 2, 0], [x - 10, y, 1, 1]]
    assert boxes() == before


def test_the_whole_canvas_can_be_drawn_on(visit):
    page = press(visit("sandbox?sandbox_show=wvRN", width=1280, height=800), "Empty")
    graph = Graph(page)
    graph.press("Add node")
    box = graph.canvas.bounding_box()
    spots = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x in (0.03, 0.97) for y in (0.15, 0.92)]
    for node, spot in enumerate(spots):
        page.mouse.click(*spot)
        assert graph.point(node) == pytest.approx(spot, abs=4)


def test_a_tab_that_cleared_its_answers_leaves_later_ones_alone(browser, dashboard):
    with browser.new_context() as context:
        context.add_init_script(path=AT_REST)
        first, second = context.new_page(), context.new_page()
        for page, lesson in ((first, 1), (second, 2)):
            page.goto(f"{dashboard.url}/learn?lesson={lesson}")
            press(page, LESSONS[lesson - 1].choices[0], control(page, "question"))
            if page is first:
                press(page, "Clear my answers")
        expect(first.get_by_text("1 of 12 questions answered")).to_be_visible()
        move_slider(first, "lesson_homophily", 0.5)
        second.reload()
        expect(second.get_by_text("1 of 12 questions answered")).to_be_visible()


def test_the_sandbox_forgets_the_zoom_cancels_a_link_and_says_when_it_is_full(visit):
    page = visit("sandbox")
    graph = Graph(page)
    graph.press("Zoom in")
    press(page, "Chain")
    assert graph.read("camera.zoom") == 1
    graph.press("Link")
    graph.click(0)
    page.keyboard.press("Escape")
    graph.click(3)
    assert len(graph.read("scene.sketch.links")) == 5

    full = Sketch.of([(5 * number - 100, 50, 1, 0) for number in range(MOST_NODES)], [])
    graph = Graph(visit(f"sandbox?sketch={full}"))
    graph.press("Add node")
    graph.click([0, -0.4])
    expect(graph.root.get_by_text("The graph is full")).to_be_visible()


def test_no_button_covers_the_offline_sandbox(visit, browser, tmp_path):
    (file := tmp_path / "run.html").write_bytes(download(visit("sandbox"), "Download this run"))
    with browser.new_page() as page:
        page.goto(file.as_uri())
        page.wait_for_selector(".player[data-step]")
        canvas = page.locator("canvas").bounding_box()
        assert page.get_by_role("button", name="Fit").bounding_box()["y"] >= canvas["y"] + canvas["height"]


def test_link_types_keep_their_legend_beside_right_and_wrong(visit):
    legend = Graph(visit("learn?lesson=9&link_types_judge=True")).root.locator(".legend")
    expect(legend).to_contain_text("Wrong")
    expect(legend).to_contain_text("sells to")
