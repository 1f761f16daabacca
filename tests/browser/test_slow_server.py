"""Every key at the desk does what it would have done with an instant server. Here each answer takes a second."""

import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import mlviz
from benchmarks.browser import settle
from mlviz.projects.shelf import Shelf
from mlviz.ui.predict.desk_view import AHEAD
from tests.browser.actions import download, name_shown
from tests.browser.proxy import proxy_to

NETWORK = mlviz.generate(n_nodes=200, n_labels=10, degree=6).revealing(np.arange(200) < 100)
FEW_LABELS = mlviz.generate(n_nodes=200, n_labels=3, degree=6).revealing(np.arange(200) < 100)


@pytest.fixture
def open_desk(visit, dashboard):
    """A desk on a fresh project, behind a proxy that delays the answers once the page stands."""
    with proxy_to(dashboard.url) as proxy:

        def opened(delay=1, data=NETWORK, queue="Least+sure"):
            key = Shelf.usual().add(data, method="wvrn")
            proxy.delay = 0
            page = visit(f"{proxy.url}/predict?project={key}&list={queue}")
            expect(page.locator(".quality")).to_contain_text("came back" if queue == "Candidates" else "Expect")
            settle(page)
            proxy.delay = delay
            return page, Shelf.usual().open(key)

        opened.proxy = proxy
        yield opened


def type_keys(page, keys, pause=150):
    """Return the name that was on the desk at each key. With no pause, each key waits for the server."""
    names = []
    for key in keys.split():
        names.append(name_shown(page))
        page.keyboard.press(key)
        page.wait_for_timeout(pause) if pause else settle(page, 100)
    settle(page, 1500 if pause else 100)
    return names


def edits(project):
    return project.edits()[["node", "labels"]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("data", "queue", "keys", "n_edits"),
    [
        (NETWORK, "Least+sure", "9 a " * 10, 10),
        (FEW_LABELS, "Least+sure", "a c M u s i c a l Enter a 4 a c o u r s Enter a 5 a", 5),
        (NETWORK, "Least+sure", "a s s ArrowLeft 8 a a u u r s a u 7 a Shift+Digit0 a a a", 7),
        (NETWORK, "Least+sure", "ArrowLeft a a u u u c u r t Enter a a", 2),
        (NETWORK, "Spot+check", "1 a 2 a u 3 a s Shift+Digit4", 3),
        (NETWORK, "Candidates", "y n s y u n u r s y ArrowLeft n y y", 7),
    ],
)
def test_keys_do_the_same_at_any_delay(open_desk, data, queue, keys, n_edits):
    outcomes = []
    for delay, pause in ((0, 0), (1, 150)):
        page, project = open_desk(delay, data, queue)
        type_keys(page, keys, pause)
        expect(page.locator("[data-part=note]")).to_be_hidden()
        outcomes.append((project.edits().drop(columns=["time"]).to_numpy().tolist(), name_shown(page)))
    assert outcomes[0] == outcomes[1]
    assert len(outcomes[0][0]) == n_edits


def test_a_correction_goes_to_the_card_and_the_label_that_were_shown(open_desk):
    page, project = open_desk()
    expected = []
    for _ in range(10):
        ninth = page.locator(".desk-labels input").nth(8).get_attribute("aria-label")
        expected.append([name_shown(page), (ninth,)])
        page.keyboard.press("Shift+Digit9")
    expect(page.locator("[data-part=said]")).to_contain_text(f"Saved {expected[-1][0]}")
    assert edits(project) == expected


def test_keys_past_the_last_card_sent_answer_nothing_and_say_so(open_desk):
    page, project = open_desk()
    open_desk.proxy.lose("requests")
    shown = []
    for _ in range(1 + AHEAD + 3):
        shown.append(name_shown(page))
        page.keyboard.press("a")
    page.keyboard.press("u")  # of the last of those, so no edit goes
    expect(page.locator("[data-part=said]")).to_contain_text(f"{1 + AHEAD} edits not saved yet")
    open_desk.proxy.cut()
    open_desk.proxy.mend(f"http://127.0.0.1:{open_desk.proxy.port_behind}")
    expect(page.locator("[data-part=note]")).to_contain_text("3 answers were not saved")
    assert project.edits()["node"].tolist() == shown[: 1 + AHEAD]
    assert name_shown(settle(page)) not in shown


def test_a_conflict_is_asked_about_while_the_later_answers_are_saved(open_desk):
    page, project = open_desk()
    first = name_shown(page)
    project.label(first, "theirs")
    _, second, third = type_keys(page, "Shift+Digit0 a a")
    expect(page.locator("[data-part=question]")).to_contain_text("now has: theirs. You chose: no label.")
    assert project.edits()["node"].tolist() == [first, second, third]
    type_keys(page, "o")
    assert edits(project)[-1] == [first, ()]
    expect(page.locator("[data-part=question]")).to_be_hidden()


def test_a_card_that_was_decided_elsewhere_is_passed_over_unless_it_is_begun(open_desk):
    page, project = open_desk()
    ahead = page.evaluate("window.mlvizOutboxes.desk.mount.data.around.map((card) => card.name)")
    project.label(ahead[0], "theirs")
    type_keys(page, "a")
    assert name_shown(page) == ahead[1]
    project.label(ahead[2], "theirs")
    type_keys(page, "a c m i n e")
    assert name_shown(page) == ahead[2]
    type_keys(page, "r u n Enter a")
    expect(page.locator("[data-part=question]")).to_contain_text("minerun")


def test_answers_about_data_that_was_replaced_meanwhile_are_counted(open_desk):
    page, project = open_desk(delay=2)
    project.replace_data(FEW_LABELS)
    type_keys(page, "a a a", pause=10)
    expect(page.locator("[data-part=said]")).to_contain_text("3 answers were not saved, since the data has changed")
    assert project.edits().empty


def test_a_download_has_the_answers_that_were_still_on_their_way(open_desk):
    page, _ = open_desk(queue="Candidates")
    answered = []
    for key in "yn":
        answered.append(name_shown(page))
        page.keyboard.press(key)
    answers = pd.read_csv(io.BytesIO(download(page, "Answers")), dtype=str, index_col="node")
    assert answers["member"][answered].tolist() == ["1", "0"]
