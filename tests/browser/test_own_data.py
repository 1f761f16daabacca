"""The Data page."""

from pathlib import Path

from playwright.sync_api import expect

import mlviz
from benchmarks.browser import control, settle
from tests.browser.actions import Graph, cells, download, go_to, name_shown, offer, press, switch, unfold, upload

INPUTS = Path(__file__).parents[1] / "fixtures" / "inputs"


def choose(page, key_start, option):
    box = page.locator(f"[class*=st-key-{key_start}]").get_by_role("combobox")
    box.evaluate("box => box.scrollIntoView({ block: 'center' })")
    settle(page)  # scrolling closes a menu
    box.click()
    page.get_by_role("option", name=option).click()


def test_an_upload_is_previewed_corrected_and_seen_by_nobody_else(visit):
    page = offer(visit("data"), INPUTS / "excel-europe/edges.csv", INPUTS / "excel-europe/labels.csv")
    expect(page.get_by_text("Read as 4 nodes")).to_be_visible()
    choose(page, "separator_", "tab")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("edges.csv")
    press(press(page, "Guess again"), "Use this data")
    expect(page).to_have_title("Explore · mlviz")
    assert name_shown(go_to(page, "Data")) == "edges"
    stranger = visit("data?data=upload")
    expect(stranger.get_by_text("Upload it again")).to_be_visible()
    assert name_shown(stranger) == "films"


def test_an_upload_asks_first_and_outlives_a_change_of_page(visit):
    folder = INPUTS / "field" / "tags-split-by-spaces"
    page = offer(visit("data?data=toy"), folder / "links.csv", folder / "labels.csv")
    result = control(page, "reading_result")
    expect(result).to_contain_text("8 nodes, 11 links, 5 labels")
    expect(result.get_by_role("button", name="Use this data").first).to_be_disabled()
    go_to(go_to(press(page, "Split at spaces"), "Learn"), "Data")
    expect(result).to_contain_text("3 labels")
    choose(page, "role_labels_1_", "ignored")
    expect(result).to_contain_text("0 labels")
    assert name_shown(go_to(press(page, "Use this data"), "Data")) == "links"


def test_an_upload_opens_with_a_sentence_to_confirm_or_change(visit):
    page = offer(visit("data?data=toy"), INPUTS / "exports/label-and-text-under-short-names/messages.csv")
    sentence, result = control(page, "sentence"), control(page, "reading_result")
    expect(sentence.get_by_role("combobox", name="What each row is")).to_have_value("a text")
    expect(sentence).to_contain_text("v1")
    expect(result).to_contain_text("Confirm the sentence above to go on")
    choose(page, "kind_", "a link")
    expect(result).to_contain_text("links, 0 labels")
    choose(page, "kind_", "a text")
    expect(result).to_contain_text("36 rows")
    press(press(page, "That is right"), "Use this data")
    expect(page).to_have_title("Explore · mlviz")


def test_labels_are_laid_over_built_in_data(visit, tmp_path):
    (tmp_path / "mine.csv").write_text(f"id,label\n{mlviz.load('toy').node_ids[0]},p|q|r\n")
    page = upload(switch(visit("data?data=toy"), "source", "Upload"), "upload_labels", tmp_path / "mine.csv")
    expect(press(page, "Lay it over toy").get_by_text("9 nodes, 14 links, 3 labels, with 1 known")).to_be_visible()


def test_a_failed_upload_names_file_line_and_cause_and_loses_nothing(visit):
    page = offer(visit("data?data=airlines"), INPUTS / "weight-is-text/edges.csv")
    for text in ("edges.csv", "line 3", "heavy"):
        expect(page.get_by_test_id("stAlertContentError")).to_contain_text(text)
    assert name_shown(page) == "airlines"


def test_markup_in_names_stays_text(visit):
    folder = INPUTS / "markup-in-names"
    page = press(offer(visit("data"), folder / "edges.csv", folder / "labels.csv"), "Use this data")
    expect(page.locator(".chart").first).to_contain_text("**ml**")
    expect(page.locator(".rows")).to_contain_text("<b>ada</b>")
    assert b"'=1+1" in download(page, "rows")
    go_to(page, "Predict")
    assert name_shown(page) == "[bo](x)"
    expect(page.locator(".desk-neighbors")).to_have_text("=1+1$db$")
    assert b"'=1+1" in download(press(page, "Hand over"), "Edited labels")
    page.keyboard.press("Escape")
    assert "=1+1" in cells(unfold(page, "The arithmetic, and the known nodes behind it"), "origins")
    graph = Graph(go_to(page, "Edge clusters"))
    page.mouse.move(*graph.point(graph.read("scene.atlas.names").index("<b>ada</b>")))
    expect(graph.root.locator(".tip")).to_contain_text("<b>ada</b>")


def test_data_is_generated_or_taken_from_the_catalog(visit, benchmark_data):
    page = switch(visit("data"), "source", "Generate")
    page.get_by_test_id("stButton").get_by_role("button", name="Generate").first.click()
    assert name_shown(settle(page)).startswith("synthetic")
    press(switch(page, "source", "Catalog"), "Use dblp")
    expect(page.get_by_test_id("stMetricValue").first).to_have_text("6,442")
    expect(press(page, "Explore this data").get_by_role("heading", name="All 6,442 nodes")).to_be_visible()


def test_an_answer_outlives_another_file_and_a_column_changes_its_type(visit, tmp_path):
    folder, nodes = INPUTS / "values" / "minus-hundred", tmp_path / "nodes.csv"
    nodes.write_text("id,region,joined\n" + "".join(f"{n},{n % 4},2020-01-{n + 1:02}\n" for n in range(31)))
    page = offer(visit("data?data=toy"), folder / "links.csv", folder / "labels.csv")
    expect(control(page, "question_0")).to_contain_text("−100 is read as not known")
    upload(press(page, "It is a label"), "upload_attributes", nodes)
    result = control(page, "reading_result")
    expect(result).to_contain_text("31 nodes, 83 links, 4 labels, 2 features")
    expect(control(page, "question_0")).to_have_count(0)
    choose(page, "type_attributes_1_", "category")
    expect(result).to_contain_text("4 labels, 5 features")
