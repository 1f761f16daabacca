"""The Playground's curves, its baseline and its first screen."""

import re

import numpy as np
from playwright.sync_api import expect

import mlviz
from benchmarks.browser import control, hold_slider, move_slider, settle, slider_value
from tests.browser.actions import Graph, cells, press, select, switch, unfold

WORLD = mlviz.load("world")


def on_one_split(method="scrn", **values):
    return mlviz.evaluate(WORLD, method, folds=1, **values)[0]


def figure(method="scrn", **values):
    return f"{on_one_split(method, **values).mean('micro_f1'):.3f}"


def measured(page):
    page.locator(".all-measured").wait_for()
    return settle(page)


def test_every_control_shows_where_it_leads_and_fades_while_another_moves(visit):
    page = measured(visit())
    expect(page.locator(".all-measured")).to_contain_text("hidden labels")
    expect(page.locator(".control.is-measured")).to_have_count(page.locator(".control").count())
    menu = control(page, "menu_feature_similarity")
    assert menu.locator(".figure").all_inner_texts() == [
        figure(feature_similarity=choice) for choice in ("ghi", "cosine", "inner")
    ]
    expect(menu.locator(".is-best")).to_contain_text("Cosine")
    for key, method in (("max_iter", "scrn"), ("lam", "an")):
        best, value = re.search(
            r"best is (\S+), at (\S+)\.", control(page, key).locator("#summary").text_content()
        ).groups()
        assert best == figure(method, **{key: value}) == control(page, key).locator(".best").inner_text()

    hold_slider(page, "beta", 0.9)
    expect(control(page, "max_iter").locator(".plot")).to_have_css("opacity", "0.3")
    expect(control(page, "beta").locator(".plot")).to_have_css("opacity", "1")
    page.mouse.up()
    expect(menu.locator(".figure").nth(1)).to_have_text(figure(beta=0.9, feature_similarity="cosine"))
    expect(control(page, "max_iter").locator(".plot")).to_have_css("opacity", "1")


def test_a_folded_control_that_would_gain_much_says_so(visit):
    page = measured(visit("?data=world&link_similarity=pearson"))
    expect(page.locator(".folded-gain")).to_contain_text(f"Link similarity: Link weight would take SCRN to {figure()}")
    switch(unfold(page, "More settings"), "menu_link_similarity", "Link weight")
    assert cells(page, "scoreboard")["Micro-F1 ↑"][0] == figure()


def test_a_baseline_shows_what_a_drag_changes_and_is_in_the_address(visit):
    page = press(visit("?data=world&feature_similarity=cosine"), "Hold as baseline")
    before, after = (on_one_split(feature_similarity="cosine", beta=beta) for beta in (0.5, 0.1))
    was_right, is_right = (
        (each.folds[0].sample.labels == WORLD.labels[each.folds[0].split.test]).all(axis=1) for each in (before, after)
    )
    mended, broken = np.sum(is_right & ~was_right), np.sum(was_right & ~is_right)
    change = round(after.mean("micro_f1"), 3) - round(before.mean("micro_f1"), 3)

    hold_slider(page, "beta", 0.1)
    expect(page.locator(".scoreboard .changes td").first).to_have_text(f"+{mended}, −{broken}")
    expect(page.locator(".scoreboard .difference").first).to_have_text(f"{change:+.3f}".replace("-", "−"))
    # Bold is kept for a lead that holds over other draws.
    expect(page.locator(".scoreboard .difference").first).to_have_css("font-weight", "400")
    expect(page.locator(".step-curve polyline.ghost")).to_have_count(1)
    page.mouse.up()
    Graph(settle(page)).root.locator(".only").select_option("broken")
    select(settle(page), "show_beside", "the baseline")

    other = visit(page.url)
    graph = Graph(other)
    expect(graph.root.locator(".extent")).to_contain_text(f"{broken} broken")
    assert graph.read("scene.panels.map(({ title }) => title)") == ["SCRN", "Baseline: SCRN"]
    graph.canvas.press("l")
    expect(other.locator(".mlviz-name")).to_contain_text(re.compile(r"\d nodes? broken in the lasso"))
    assert slider_value(press(press(other, "Baseline"), "Go back to it"), "beta") == 0.5
    assert "graph_only" not in press(other, "Drop it").url and "Mended, broken" not in cells(other, "scoreboard")


def test_back_undoes_a_gesture_and_the_pick_that_it_cleared_at_once(visit):
    page = visit("?data=world&show=SCRN+%7C+wvRN&graph_only=disputes")
    before = page.url
    assert "graph_only" not in select(page, "show_beside", "nothing").url
    page.go_back()
    assert settle(page, 800).url == before and Graph(page).read("view.only") == "disputes"


def test_the_first_screen_states_the_task_and_offers_three_ways_on(visit):
    page = visit()
    expect(page.get_by_role("heading", level=1)).to_have_text("Which airlines serve this airport?")
    expect(page.locator(".method-key")).to_contain_text("Weighted-vote relational neighbor")
    assert len(cells(page, "scoreboard")) == 3 < len(cells(unfold(page, "All metrics"), "scoreboard"))
    for label, title in (("Learn it", "Learn"), ("Tune it", "Tune"), ("Use your own data", "Data")):
        expect(press(visit(), label)).to_have_title(f"{title} · mlviz")


def test_a_slider_stays_in_place_as_its_value_grows(visit):
    page = visit("?data=karate")
    slider = control(page, "beta").get_by_role("slider")
    before = slider.bounding_box()
    move_slider(page, "beta", 0.55)
    assert slider_value(page, "beta") == 0.55 and slider.bounding_box() == before
    assert control(page, "beta").locator("label").evaluate("label => label.scrollWidth <= label.clientWidth")
