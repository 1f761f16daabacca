"""The exported course, from files, and a teacher's way from a view to a lesson."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import control, move_slider
from mlviz import cli
from mlviz.ui.learn.lessons import LESSONS
from tests.browser.actions import Graph, cells, download, enter, press, select, unfold

MARKUP = "<b>One</b> **cluster**"


@pytest.fixture(scope="module")
def course(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    with pytest.raises(SystemExit, match="0"):
        cli.main(["course", "--out", str(folder)])
    return folder


@pytest.fixture
def phone(browser):
    """A tab that may neither crash nor ask for anything but files."""
    faults = []
    with browser.new_page(viewport={"width": 390, "height": 800}, reduced_motion="reduce") as page:
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("request", lambda sent: sent.url.startswith(("file:", "data:", "blob:")) or faults.append(sent.url))
        yield page
    assert not faults


def picture(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator(".player canvas, .charts, .row").evaluate_all(
        "parts => parts.map(part => part.toDataURL?.() ?? part.innerHTML)"
    )


def move_first_control(page):
    packet = page.locator("body").get_attribute("data-packet")
    first = page.locator(".control :is(input, select)").first
    match first.evaluate("input => input.type"):
        case "range":
            first.press("Home")
        case "checkbox":
            first.click()
        case _:
            first.select_option(index=1)
    expect(page.locator("body")).not_to_have_attribute("data-packet", packet)


def test_a_student_takes_the_whole_course_from_files_on_a_phone(course, phone):
    assert sum(file.stat().st_size for file in course.iterdir()) < 25e6
    phone.goto((course / "index.html").as_uri())
    phone.get_by_role("link", name="1. Homophily").click()
    for lesson in LESSONS:
        expect(phone.get_by_role("heading", level=1)).to_contain_text(lesson.title)
        phone.wait_for_selector("body[data-packet]")
        phone.get_by_role("button", name=lesson.choices[0], exact=True).click()
        expect(phone.locator(".verdict")).to_contain_text(lesson.choices[lesson.answer(*lesson.defaults).choice])
        before = picture(phone)
        move_first_control(phone)
        assert picture(phone) != before, lesson.title
        assert phone.evaluate("document.documentElement.scrollWidth") <= 390, lesson.title
        if lesson is not LESSONS[-1]:
            phone.get_by_role("link", name="Next lesson").click()


def test_an_exported_lesson_follows_its_slider_its_step_and_its_address(course, phone):
    phone.goto((course / "lesson-5.html").as_uri())
    expect(phone.locator(".scoreboard")).to_contain_text("1.000")
    phone.get_by_role("slider", name="Step").fill("1")
    expect(phone.locator(".outcome")).to_contain_text("After step 1,")
    phone.get_by_role("slider", name="Edge clusters").fill("0")
    phone.wait_for_url("**#bridge_n_clusters=1*")
    phone.reload()
    phone.wait_for_selector(".scoreboard")
    assert cells(phone, "scoreboard")["Accuracy ↑"] == ["0.429", "0.429"]


def describe_lesson(page, parameter):
    unfold(page, "Make a lesson of this view")
    enter(page, "made_title", MARKUP)
    enter(page, "made_question", "Does it matter?")
    control(page, "made_choices").get_by_role("textbox").fill("No\n* Yes")
    return select(page, "made_controls", parameter)


def test_a_teacher_makes_a_lesson_of_the_sandbox_and_exports_it(visit, phone, tmp_path):
    page = describe_lesson(visit("sandbox?sandbox_node=id-11"), "Edge clusters")
    link = page.get_by_role("link", name="Open the lesson").get_attribute("href")
    student = press(visit(link), "Yes")
    expect(student.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(student.locator(".verdict")).to_contain_text("Right")
    assert Graph(student).read("view.node") == 10
    move_slider(student, "control_n_clusters", 0)
    assert cells(student, "scoreboard")["Micro-F1 ↑"] == ["0.429", "0.429"]

    with pytest.raises(SystemExit, match="0"):
        cli.main(["course", "--out", str(tmp_path), "--no-built-in", "--lesson", link])
    phone.goto((tmp_path / "lesson-1.html").as_uri())
    expect(phone.get_by_role("heading", level=1)).to_have_text(f"1. {MARKUP}")
    expect(phone.locator(".scoreboard")).to_contain_text("1.000")


def test_a_teacher_downloads_a_lesson_of_the_playground(visit, phone, tmp_path):
    page = describe_lesson(visit("?data=karate&show=wvRN"), "β")
    (tmp_path / "lesson.html").write_bytes(download(page, "Download the lesson"))
    phone.goto((tmp_path / "lesson.html").as_uri())
    phone.wait_for_selector("body[data-packet]")
    expect(phone.get_by_role("slider", name="β")).to_have_attribute("aria-valuetext", "0.5")
