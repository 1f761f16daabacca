"""A student's work on a teacher's link, by touch on a phone."""

from playwright.sync_api import expect

from benchmarks.browser import control, settle, slider_point, slider_value
from tests.browser.actions import Graph, cells

PHONE = {"width": 390, "height": 720, "touch": True}


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).locator("visible=true").first.tap()
    return settle(page, 200)


def swipe(page, start, end, steps=8):
    screen = page.context.new_cdp_session(page)
    for step in range(steps + 1):
        x, y = (a + (b - a) * step / steps for a, b in zip(start, end, strict=True))
        kind = "touchMove" if step else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    settle(page)


def scrolled(page):
    return page.get_by_test_id("stMain").evaluate("main => main.scrollTop")


def test_a_student_edits_a_sketch_and_hands_it_back(visit):
    page = visit("sandbox", **PHONE)
    graph = Graph(page)
    above, below = graph.read("player.viewports().map(({ top, width, height }) => ({ top, width, height }))")
    assert below["top"] == above["height"] > 200 and below["width"] > 340
    for tool, targets in (("Add node", [[0.05, -0.6]]), ("Link", [11, 3]), ("B", [11]), ("Move", [3])):
        tap(page, tool)
        for target in targets:
            page.touchscreen.tap(*graph.point(target))
            settle(page, 200)
    expect(control(page, "node_panel")).to_contain_text("SCRN predicts")
    swipe(page, graph.point(11), graph.point([0.8, 0.5]))
    sketch = graph.read("scene.sketch")
    x, y, label, _ = sketch["nodes"][11]
    assert abs(x - 80) < 3 and abs(y - 50) < 3 and label == 2 and [3, 11] in sketch["links"]

    x, y = graph.point([-0.9, -0.6])
    before = scrolled(page)
    swipe(page, (x, y), (x, y - 100))
    assert scrolled(page) > before

    page.get_by_test_id("stExpandSidebarButton").tap()
    picture = Graph(settle(page)).pixels()
    swipe(page, slider_point(page, "sandbox_beta", 0.5), slider_point(page, "sandbox_beta", 0.1))
    assert slider_value(page, "sandbox_beta") < 0.2 and graph.pixels() != picture
    assert page.get_by_test_id("stSidebar").bounding_box()["y"] > graph.canvas.bounding_box()["y"] + above["height"]
    teacher = visit(page.url)
    assert Graph(teacher).read("scene.sketch") == sketch and cells(teacher, "scoreboard") == cells(page, "scoreboard")


def test_a_student_answers_tries_the_slider_and_goes_on(visit):
    page = tap(visit("learn", **PHONE), "About as well as Prior, or worse")
    expect(control(page, "question")).to_be_focused()
    graph = Graph(page)
    picture = graph.pixels()
    graph.canvas.evaluate("canvas => canvas.scrollIntoView({ block: 'end' })")
    for part in (control(page, "lesson_homophily"), graph.canvas):
        expect(part).to_be_in_viewport(ratio=0.99)
    swipe(page, slider_point(page, "lesson_homophily", 0.95), slider_point(page, "lesson_homophily", 0))
    assert graph.pixels() != picture
    heading = tap(page, "Next lesson").get_by_role("heading", level=1)
    expect(heading).to_contain_text("2. From RN")
    expect(heading).to_be_focused()
    assert scrolled(page) == 0
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_two_fingers_zoom_the_picture(visit):
    page = visit("sandbox", **PHONE)
    graph, screen = Graph(page), page.context.new_cdp_session(page)
    x, y = graph.point([0, 0.6])
    for gap in range(30, 91, 10):
        fingers = [{"x": x + side * gap, "y": y, "id": side + 1} for side in (-1, 1)]
        kind = "touchMove" if gap > 30 else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert 2.5 < Graph(settle(page)).read("camera.zoom") < 3.5
