"""The desk's Candidates queue."""

import io
from urllib.parse import parse_qs, urlparse

import pandas as pd
from playwright.sync_api import expect

import mlviz
from benchmarks.browser import settle
from mlviz.projects.shelf import Shelf
from tests.browser.actions import at_desk, click_row, download, name_shown, press, switch

MEMBERS = ["5", "6", "7", "11"]


def part(page, name):
    return page.locator(f"[data-part={name}]")


def downloaded(page, name):
    return pd.read_csv(io.BytesIO(download(page, name)), dtype={"node": str})


def listed_project():
    key = Shelf.usual().add(mlviz.load("karate"), method="wvrn")
    project = Shelf.usual().open(key)
    project.start_list("friends", MEMBERS)
    return f"predict?project={key}&job=Candidates&candidate_label=friends", project


def test_from_a_pasted_list_to_reviewed_candidates(visit):
    karate = mlviz.load("karate")
    ranked = mlviz.candidates(karate, MEMBERS)
    page = visit("predict?data=karate&job=Candidates")
    page.get_by_text("Every node is known to have or lack").wait_for()
    page.get_by_text("Start from a list").click()
    page.get_by_role("textbox", name="Members").fill("5, 6, 7\n11\nnobody")
    page.get_by_role("button", name="Find candidates").click()
    page.get_by_text("The list has 4 members. 1 not found: 'nobody'.").wait_for()
    page.get_by_text("Of 4 hidden members").wait_for()
    expect(part(settle(page), "status")).to_contain_text("candidate 1 of 30")

    yes, no, third = (at_desk(page, key) for key in "yny")
    assert [yes, no, third] == ranked["node"][:3].tolist()
    at_desk(page, "u")
    expect(part(page, "said")).to_have_text(f"Undid the yes to list 1 for {third}.")
    expect(page.locator(".quality")).to_contain_text("has 5 members, and 1 node known not to be one")
    left = downloaded(page, "Candidates")
    assert left["node"].tolist() == ranked["node"][2:].tolist()
    expect(part(page, "status")).to_have_text(f"candidate 3 of 30, score {left['score'][0]:.3g}")
    answers = downloaded(page, "Answers")
    assert dict(zip(answers["node"], answers["member"], strict=True)) == dict.fromkeys([*MEMBERS, yes], 1) | {no: 0}

    page.keyboard.press("t")
    expect(part(page, "status")).to_contain_text("candidate 1 of 28")
    data = Shelf.usual().open(parse_qs(urlparse(settle(page).url).query)["project"][0]).data
    assert downloaded(page, "Candidates")["node"].tolist() == mlviz.candidates(data, "list 1")["node"].tolist()
    assert (data.labels[:, :2] == karate.labels).all()


def test_a_notice_outlives_a_second_copy_of_the_press_that_caused_it(visit):
    page = visit("predict?data=karate&job=Candidates")
    page.get_by_text("Start from a list").click()
    press(page, "Find candidates")
    notice = page.get_by_text("Paste some members, or give a file of them.")
    expect(notice).to_be_visible()
    page.evaluate("mlvizOutboxes.buttons_pressed.transmit()")  # as when a busy server is late with its answer
    settle(page, 300)
    assert notice.count() == 1


def test_two_people_get_other_candidates_and_replace_no_answer_unasked(visit):
    address, project = listed_project()
    mine, theirs = visit(address), visit(address)
    answered = [at_desk(page, "n") for _ in range(12) for page in (mine, theirs)]
    assert project.edits()["node"].tolist() == MEMBERS + answered
    assert len(set(answered)) == 24

    name = name_shown(mine)
    project.answer(name, "friends", False)
    at_desk(mine, "y")
    expect(part(mine, "question")).to_contain_text("now has a no to friends. You chose: yes to friends.")
    assert project.edits()["kind"].iloc[-1] == "answer no"
    mine.keyboard.press("o")
    expect(part(mine, "said")).to_have_text(f"Saved {name}: yes to friends.")
    assert project.edits()[["kind", "node"]].iloc[-1].tolist() == ["answer", name]


def test_undo_and_redo_say_what_they_take_in_any_queue(visit):
    address, project = listed_project()
    page = switch(visit(address), "list", "Filter")
    edited = at_desk(page, "Shift+Digit0")
    switch(page, "list", "Candidates").keyboard.press("u")
    expect(part(page, "said")).to_have_text(f"Undid the edit of {edited}.")
    settle(page).keyboard.press("r")
    expect(part(page, "said")).to_have_text(f"Redid the edit of {edited}.")
    assert project.edits()["node"].tolist() == [*MEMBERS, edited]


def test_a_released_address_opens_on_its_node_and_the_table_brings_another(visit):
    page = visit(
        "predict?data=karate&job=Candidates&candidate_label=Officer&lists_incomplete=True&candidate_node=id-12"
    )
    assert name_shown(page) == "12"
    expect(page.locator(".quality")).to_contain_text("Officer has 17 members, and 0 nodes known not to be one")
    ranked = downloaded(page, "Candidates")["node"]
    assert name_shown(click_row(page, 2)) == ranked[2]
    at_desk(page, "s")
    assert name_shown(page) == ranked[3]
