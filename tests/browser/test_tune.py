"""The Tune page."""

import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

import mlviz
from benchmarks.browser import control, move_slider, settle, slider_value
from tests.browser.actions import cells, download, go_to, press, switch, unfold, upload

SMALL = "data=airlines&folds=3"


def link(page):
    return {name: value for name, (value,) in parse_qs(urlsplit(page.url).query).items()}


def click_chart(page, across, up):
    """Click at shares of the plot's width and height."""
    expect(page.get_by_text("Running:")).to_have_count(0)
    plot, box = settle(page).locator(".nsewdrag"), None
    while box != (box := plot.bounding_box()):  # a new chart may still be fitting its margins
        page.mouse.move(box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"], steps=3)
        expect(page.locator(".hovertext")).to_be_attached()  # Plotly clicks on what it last saw hovered
        settle(page, 200)
    page.mouse.down()
    page.mouse.up()
    return settle(page)


def test_a_click_on_the_curve_is_adopted_everywhere(visit):
    page = click_chart(switch(visit(f"tune?{SMALL}"), "way", "Sweep one or two"), 0.99, 0.1)
    assert float(link(page)["beta"]) == 1 == slider_value(go_to(page, "Playground"), "beta")


def test_a_click_in_the_corner_of_a_cell_adopts_that_cell(visit):
    page = click_chart(visit(f"tune?{SMALL}&x=decision&y=threshold"), 0.32, 0.5)
    assert link(page).items() >= {"decision": "cardinality", "threshold": "0.5"}.items()
    click_chart(page, 0.35, 0.01)
    assert link(page).items() >= {"decision": "threshold", "threshold": "0.05"}.items()


def test_a_search_gives_the_librarys_choice_and_its_address_repeats_it(visit):
    page = press(visit("tune?data=world&tune_method=an&lam=0.5&trials=20"), "Tune for me")
    tuned = mlviz.tune(mlviz.load("world"), "an", lam=0.5, trials=20)
    figures = [f"{each.mean('micro_f1'):.3f}" for each in (tuned.default, tuned.chosen)]
    expect(page.get_by_text(tuned.verdict)).to_be_visible()
    expect(press(page, "Use this choice").get_by_text("The choice is now in use")).to_be_visible()
    page.reload()
    expect(page.get_by_text(tuned.verdict)).to_be_visible()
    assert cells(page, "tuned")["Hidden nodes"] == figures
    assert link(page).items() >= {f"an.{name}": str(value) for name, value in tuned.changes.items()}.items()
    expect(press(page, "See what it changes").locator(".scoreboard .difference.better").first).to_be_visible()
    expect(page.locator(".scoreboard tbody tr").first).to_contain_text(figures[1])


def test_a_choice_leaves_the_other_methods_alone_and_the_controls_show_it(visit):
    page = visit("tune?data=world&trials=20&tuned_from=defaults")
    tuned = mlviz.tune(mlviz.load("world"), "scrn", trials=20)
    assert {"beta", "max_iter"} & tuned.changes.keys(), "The choice must change what wvRN has too."
    expect(page.get_by_text(tuned.verdict)).to_be_visible()
    press(page, "See what it changes")
    expect(page.locator(".scoreboard .changes td")).to_have_text([re.compile(r"\+[1-9]"), *["+0, −0"] * 3])
    assert slider_value(page, "max_iter") == tuned.choice["max_iter"]
    expect(page.get_by_text("Set for SCRN alone:")).to_be_visible()


def test_trials_are_brushed_and_a_click_adopts_one(visit):
    page = visit("tune?data=world&tune_method=an&trials=20&tuned_from=defaults", height=1200)
    trials = mlviz.tune(mlviz.load("world"), "an", trials=20).trials
    social = trials[trials["description"] == "social"]
    chart = page.locator(".trials")
    expect(chart.locator(".count")).to_have_text("20 trials")
    track = settle(page).locator("[data-axis=description]").bounding_box()
    page.mouse.move(track["x"] + 5, track["y"] + 0.6 * track["height"])
    page.mouse.down()
    page.mouse.move(track["x"] + 5, track["y"] + 1.05 * track["height"], steps=3)
    page.mouse.up()
    expect(chart.locator(".count")).to_have_text(f"{len(social)} of 20 trials")
    chart.locator("g:not(.is-out) .reach").last.dispatch_event("click")
    best = social["micro_f1"].idxmax()
    expect(chart.get_by_role("button", name=f"{best + 1} is in use")).to_be_visible()
    assert link(settle(page))["an.description"] == "social"
    expect(press(page, "Clear the filters").locator(".trials .count")).to_have_text("20 trials")


def test_a_search_stops_with_a_verdict_and_goes_on(visit):
    page = visit("tune?data=karate&labeled=0.5&trials=400")
    page.get_by_role("button", name="Tune for me").first.click()
    page.locator(".importance").wait_for()
    press(page, "Stop", page.get_by_test_id("stMain"))
    expect(page.get_by_text("on this split")).to_be_visible()
    count = page.locator(".trials .count")
    stopped_at = count.inner_text()
    page.get_by_role("button", name="Go on").first.click()
    expect(count).not_to_have_text(stopped_at)


def test_runs_are_pinned_compared_and_restored(visit):
    page = press(visit(f"tune?{SMALL}&seed=2&beta=0.3&tune_method=an"), "Pin the current settings")
    move_slider(page, "seed", 0.9)
    _, first, second = cells(press(page, "Pin the current settings"), "pins").values()
    assert first[:3] == ["Seed = 2", "10%", "3"] and first != second and link(page)["seed"] != "2"
    assert link(press(page, "Restore"))["seed"] == "2"


def test_a_settings_file_keeps_the_method(visit, tmp_path):
    first = unfold(visit(f"tune?{SMALL}&tune_method=an&lam=0.5"), "Link and settings file")
    (file := tmp_path / "saved.json").write_bytes(download(first, "Save settings"))
    second = upload(unfold(visit("tune?data=toy"), "Link and settings file"), "settings_file", file)
    expect(control(second, "tune_method").get_by_role("combobox")).to_have_value("AN")
    assert link(second).items() >= link(first).items()


def test_a_click_on_a_gibbs_cell_keeps_the_axes_and_the_playground_follows(visit):
    page = click_chart(visit("tune?data=karate&folds=2&tune_method=cdrn&y=inference"), 0.5, 0.9)
    assert link(page)["inference"] == "gibbs"
    expect(control(page, "x").get_by_role("combobox")).to_have_value("β, weight of the new vote")
    expect(go_to(page, "Playground").locator(".scoreboard")).to_contain_text("cdRN")
