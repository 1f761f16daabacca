"""The Tune page."""

from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

import mlviz
from benchmarks.browser import control, move_slider, settle, slider_value
from tests.browser.actions import cells, download, go_to, press, unfold, upload

SMALL = "data=airlines&folds=3"


def link(page):
    return {name: value for name, (value,) in parse_qs(urlsplit(page.url).query).items()}


def click_chart(page, across, up):
    """Click at shares of the plot's width and height."""
    expect(page.get_by_text("Running:")).to_have_count(0)
    box = settle(page).locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"], steps=3)
    expect(page.locator(".hovertext")).to_be_attached()  # Plotly clicks on what it last saw hovered
    settle(page, 200).mouse.down()
    page.mouse.up()
    return settle(page)


def test_a_click_on_the_curve_is_adopted_everywhere(visit):
    page = click_chart(visit(f"tune?{SMALL}"), 0.99, 0.1)
    assert float(link(page)["beta"]) == 1 == slider_value(go_to(page, "Playground"), "beta")


def test_a_click_in_the_corner_of_a_cell_adopts_that_cell(visit):
    page = click_chart(visit(f"tune?{SMALL}&x=decision&y=threshold"), 0.32, 0.5)
    assert link(page).items() >= {"decision": "cardinality", "threshold": "0.5"}.items()
    click_chart(page, 0.35, 0.01)
    assert link(page).items() >= {"decision": "threshold", "threshold": "0.05"}.items()


def test_tune_for_me_measures_against_what_the_user_had(visit):
    page = press(visit(f"tune?{SMALL}&x=threshold"), "Tune for me")
    expect(page.get_by_text("another decision rule, which is not on this chart")).to_be_visible()
    data = mlviz.load("airlines")
    (had,), tuned = mlviz.evaluate(data, "scrn", folds=1), mlviz.tune(data, "scrn", ["threshold"])
    assert cells(page, "tuned")["You had"] == [f"{had.mean('micro_f1'):.3f}", "cardinality"]
    expect(press(page, "Use ").get_by_text("The choice is now in use")).to_be_visible()
    expect(page.get_by_text(tuned.verdict)).to_be_visible()
    assert link(page).items() >= {"decision": "threshold", "threshold": str(tuned.choice["threshold"])}.items()


def test_runs_are_pinned_compared_and_restored(visit):
    page = press(visit(f"tune?{SMALL}&seed=2&beta=0.3&tune_method=an"), "Pin the current settings")
    move_slider(page, "seed", 0.9)
    _, first, second = cells(press(page, "Pin the current settings"), "pins").values()
    assert first[:3] == ["seed = 2", "10%", "3"] and first != second and link(page)["seed"] != "2"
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
