"""The Explore page."""

import io
import json
import re
from dataclasses import replace
from itertools import combinations
from urllib.parse import parse_qs, urlencode, urlparse
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import mlviz
from benchmarks.browser import settle
from mlviz.projects.shelf import Shelf
from tests.browser.actions import Graph, cells, download, go_to, press, unfold

N = 240
TOPICS = "chess engine", "serif font", "audio player"


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    extras = random.choice(["small", "fast", "free", "classic", "simple"], N)
    return pd.DataFrame(
        {
            "id": [f"p{row}" for row in range(N)],
            "about": [f"A {extra} {TOPICS[row % 3]} for desktop {row}" for row, extra in enumerate(extras)],
            "shelf": pd.Categorical(random.choice(["new", "old", "<i>rare</i>"], N)),
            "size": random.integers(20, size=N),
            "added": pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(700, size=N), "D"),
        }
    )


@pytest.fixture
def explore(visit, rows):
    return lambda data=None: mapped(visit(f"explore?project={Shelf.usual().add(data or mlviz.load(rows))}"))


def mapped(page):
    page.get_by_role("heading", name="map region").wait_for()
    return at_rest(page)


def at_rest(page):
    page.wait_for_selector("body:not(.selection-changing)", state="attached")
    return settle(page, 200)


def chart(page, name):
    return page.locator(".chart").filter(has=page.get_by_role("heading", name=name))


def expect_selected(page, chosen):
    """On the map, in the summary, the table and the sidebar."""
    expect(page.locator(".summary h2")).to_have_text(f"{chosen.sum()} of {len(chosen)} nodes")
    assert Graph(at_rest(page)).read("[...scene.selected]") == list(chosen)
    expect(page.locator(".rows footer")).to_contain_text(f"of {chosen.sum()}" if chosen.any() else "No rows")
    expect(page.locator(".mlviz-name")).to_have_text(f"{chosen.sum()} selected")


def test_filters_combine_everything_follows_and_the_address_restores_them(explore, visit, rows):
    page = explore()
    page.keyboard.press("/")
    page.keyboard.type("CHESS")
    expect_selected(page, is_chess := rows.about.str.contains("chess"))
    expect(page.locator(".traits")).to_contain_text("engine (about)100%0%")
    chart(page, "shelf").get_by_role("button", name="<i>rare</i>").click()
    chart(page, "shelf").get_by_role("button", name="old").click()
    expect_selected(page, is_shelved := is_chess & (rows.shelf != "new"))
    bins = chart(page, "size").locator("i")
    bins.nth(3).drag_to(bins.nth(11))
    expect_selected(page, is_sized := is_shelved & rows["size"].between(3, 11))
    chart(page, "added").get_by_label("from").fill("2022-01-01", force=True)
    expect_selected(page, chosen := is_sized & (rows.added.dt.year == 2022))

    page.locator(".rows").get_by_role("button", name="size").click()
    expect(page.locator(".rows tbody td.number").first).to_have_text(str(rows["size"][chosen].max()))
    saved = pd.read_csv(io.BytesIO(download(at_rest(page), f"Download {chosen.sum()} rows")))
    assert saved[["node", "size"]].to_numpy().tolist() == rows[chosen][["id", "size"]].to_numpy().tolist()
    expect_selected(mapped(visit(page.url)), chosen)

    page.locator(".chip", has_text="added").click()
    expect_selected(page, is_sized)
    page.go_back()
    expect_selected(page, chosen)
    page.locator(".query").fill("no such word")
    expect_selected(page, chosen & False)
    expect(page.get_by_text("No node passes every filter")).to_be_visible()


def test_a_released_address_and_a_new_one_each_keep_their_region_of_the_same_name(visit):
    name = "Qantas · Australia"
    released = urlencode({"data": "world", "opened": "map region", "select": json.dumps([["is", "map region", name]])})
    page = mapped(visit(f"explore?{released}"))
    expect(page.locator(".summary h2")).to_have_text("32 of 915 nodes")
    press(page, "Clear all")
    chart(page, "map region").get_by_title(f"{name}:").click()
    today = mlviz.regions(mlviz.load("world")).region == name
    expect_selected(page, today)
    expect_selected(mapped(visit(page.url)), today)
    page.go_back()
    at_rest(page).go_back()
    expect(page.locator(".summary h2")).to_have_text("32 of 915 nodes")


def test_a_region_is_renamed_labeled_and_downloaded(explore, visit):
    data = mlviz.load("world")
    page = explore(data)
    expect(page.get_by_role("button", name="Give")).to_have_count(0)
    members = mlviz.regions(data).region == "Ryanair"
    chart(page, "map region").get_by_title("Ryanair:").click()
    at_rest(page).get_by_role("textbox", name="Region's name").fill("Western Europe")
    page.keyboard.press("Enter")
    expect(page.locator(".chip")).to_contain_text("Western Europe")
    press(at_rest(page), f"Give “Western Europe” to {members.sum()} nodes")
    expect(chart(page, "labels")).to_contain_text(f"Western Europe{members.sum()}")

    page = mapped(visit(page.url))
    expect_selected(page, members)
    assert "Western Europe" in Graph(page).read("player.painters[0].nameBoxes.map((box) => box.region?.name)")
    saved = pd.read_csv(io.BytesIO(download(page, f"Download {members.sum()} rows")))
    assert set(saved["map region"]) == {"Western Europe"}


def test_a_rule_selects_and_a_download_just_after_it_has_its_rows(explore, rows):
    page = explore()
    page.locator(".query").fill('(chess OR "serif font") not shelf:old')
    chosen = rows.about.str.contains("chess|font") & (rows.shelf != "old")
    expect(page.locator(".summary h2")).to_have_text(f"{chosen.sum()} of {N} nodes")
    with page.expect_download() as saved:
        page.get_by_role("button", name=re.compile(r"Download \d+ rows")).click()
    assert pd.read_csv(saved.value.path())["node"].tolist() == rows.id[chosen].tolist()
    page.locator(".query").fill("size>big")
    expect(page.locator(".summary")).to_contain_text("size needs a number")


def test_names_stay_apart_and_outlast_a_small_selection(visit):
    page = mapped(visit("explore?data=films"))
    read_boxes = "player.painters[0].nameBoxes.filter((box) => box.region)"
    boxes = Graph(page).read(read_boxes)
    assert len(boxes) > 10
    for one, other in combinations(boxes, 2):
        sides = ("left", "width"), ("top", "height")
        assert any(a[start] + a[size] <= b[start] for start, size in sides for a, b in [(one, other), (other, one)])
    page.locator(".query").fill("godfather")
    assert len(Graph(at_rest(page)).read(read_boxes)) > 10


def test_small_maps_fill_the_window_and_one_selects_its_label(visit):
    data = mlviz.load("world")
    page = press(press(mapped(visit("explore?data=world")), "Small maps"), "Full window")
    corner = Graph(at_rest(page)).canvas.bounding_box()
    assert corner["width"] > 0.95 * page.viewport_size["width"]
    boxes = Graph(page).read("player.painters[0].smallMapBoxes")
    assert len(boxes) == data.n_labels
    page.mouse.click(corner["x"] + boxes[1]["left"] + 30, corner["y"] + boxes[1]["top"] + 30)
    page.keyboard.press("Escape")
    expect_selected(page, data.labels[:, data.titles.index(boxes[1]["region"]["name"])])


def test_an_offline_map_says_that_it_shows_predictions_and_which_links(explore, tmp_path):
    data = mlviz.generate(n_nodes=120, n_types=3, negative=0.2)
    page = explore(data.revealing(np.arange(120) % 2 == 0))
    for name in data.links.type_names:
        expect(page.locator(".links").get_by_role("button", name=name)).to_be_in_viewport()
    page.get_by_role("combobox", name="Color").select_option("prediction")
    chart(page, "prediction status").wait_for()
    (file := tmp_path / "map.html").write_bytes(download(at_rest(page), "Download this map as HTML"))
    page.goto(file.as_uri())
    expect(page.locator("#caption")).to_contain_text("predicts from 60 known nodes")
    for key in (*data.links.type_names, "negative link"):
        expect(page.locator(".legend")).to_contain_text(key)


def test_the_map_selects_by_region_lasso_and_neighbors(visit):
    data, page = mlviz.load("world"), mapped(visit("explore?data=world"))
    graph = Graph(page)
    box, corner = graph.read("player.painters[0].nameBoxes[0]"), graph.canvas.bounding_box()
    page.mouse.click(corner["x"] + box["left"] + 5, corner["y"] + box["top"] + 5)
    expect_selected(page, mlviz.regions(data).region == box["region"]["name"])
    press(page, "Clear all")

    graph.press("Lasso")
    page.mouse.move(*graph.point([-0.1, 0.25]))
    page.mouse.down()
    for point in ([0.25, 0.25], [0.25, 0.55], [-0.1, 0.55], [-0.1, 0.26]):
        page.mouse.move(*graph.point(point))
    page.mouse.up()
    expect(page.locator(".chip")).to_contain_text("lasso")
    (x, y), selected = mlviz.layout(data).T, np.array(Graph(at_rest(page)).read("[...scene.selected]"), bool)
    margin = np.min([x + 0.1, 0.25 - x, y - 0.25, 0.55 - y], axis=0)
    assert selected[margin > 0.01].all() and not selected[margin < -0.01].any()
    press(page, "Clear all")

    page.locator(".rows tbody button").first.click()
    hub = np.diff(data.adjacency.indptr).argmax()
    expect(page.locator(".node")).to_contain_text(f"{data.names[hub]}Close")
    press(page, "Select them")
    expect_selected(page, near := (data.adjacency[[hub]].toarray()[0] > 0) | (np.arange(data.n_nodes) == hub))
    assert json.loads(parse_qs(urlparse(page.url).query)["select"][0]) == [["near", data.node_ids[hub]]]

    go_to(page, "Playground")
    expect(page.get_by_text(f"{near.sum()} nodes in the selection")).to_be_visible()
    assert len(cells(page, "region")["Micro-F1 ↑"]) == 4


def test_searched_nodes_are_labeled_undone_reviewed_and_opened(explore, rows):
    page = explore()
    chart(page, "shelf").get_by_role("button", name="old").click()
    for word in ("chess", "font", "audio"):
        page.locator(".query").fill(word)
        count = (rows.about.str.contains(word) & (rows.shelf == "old")).sum()
        press(at_rest(page), f"Give “{word}” to {count} nodes")
    page.locator(".query").fill("AUDIO")  # the label that exists is meant, and no second one
    press(at_rest(page), f"Take “audio” from {count} nodes")
    press(page, f"Undo taking audio from {count} nodes")
    press(page, f"Undo giving audio to {count} nodes")
    press(page, "Clear all")
    expect(chart(page, "labels").locator(".value")).to_have_count(3)
    page.get_by_role("combobox", name="Color").select_option("prediction")
    chart(page, "prediction status").get_by_role("button", name="predicted").click()
    page.locator(".chart").first.get_by_role("button", name="font").click()
    expect(page.locator(".chip")).to_have_count(2)
    is_predicted = np.array(Graph(at_rest(page)).read("[...scene.selected]"), bool)
    assert rows.about[is_predicted].str.contains("font").mean() > 0.6  # a third by chance

    press(page, "Review at the desk")
    expect(page.locator(".desk")).to_contain_text("serif font")
    press(mapped(go_to(page, "Explore")), "Open as a dataset")
    expect(page.locator(".summary h2")).to_have_text(f"All {is_predicted.sum()} nodes")


def svg_texts(page):
    root = ElementTree.fromstring(download(page, "Download SVG"))
    return " ".join(each.text or "" for each in root.iter("{http://www.w3.org/2000/svg}text"))


def test_a_figure_says_what_it_shows(visit, tmp_path):
    page = press(mapped(visit("explore?data=world&color=latitude&size=links")), "Figure")
    page.get_by_label("Title").fill("Airports <& routes")
    assert download(page, "Download PNG").startswith(b"\x89PNG")
    assert all(text in svg_texts(page) for text in ("Airports <& routes", "Colors show latitude. Sizes show links."))
    page = press(visit("?data=world"), "Figure")
    assert "predictions, not the data. They were made from 92 known nodes" in svg_texts(page)

    mlviz.show(mlviz.load("world"), color="country", most_nodes=500).save(file := tmp_path / "map.html")
    page.goto(file.as_uri())
    expect(page.locator(".legend")).to_contain_text("United States")
    expect(page.locator(".extent")).to_contain_text("500 of 915 nodes")
    assert Graph(page).read("player.painters[0].nameBoxes[0].region.name") in set(
        mlviz.regions(mlviz.load("world")).region
    )


def test_a_legend_entry_selects_and_the_label_charts_follow(visit):
    page, data = mapped(visit("explore?data=world")), mlviz.load("world")
    page.locator(".legend").get_by_role("button", name="Ryanair").click()
    expect_selected(page, has := data.labels[:, data.label_names.index("Ryanair")])
    expect(unfold(page, "Homophily and label co-occurrence").get_by_text("of the selection")).to_contain_text(
        f"Among the {has.sum()} known nodes"
    )


def test_a_figure_has_a_key_for_each_type_of_link_that_is_drawn(visit):
    links = pd.DataFrame({"source": list("abc"), "target": list("bcd"), "type": ["cites", "reviews", "quotes"]})
    key = Shelf.usual().add(mlviz.load(links, type_column="type"))
    page = press(mapped(visit(f"explore?project={key}&links=cites|quotes")), "Figure")
    texts = {each.text for each in ElementTree.fromstring(download(page, "Download SVG")).iter()}
    assert texts & set(links.type) == {"cites", "quotes"}


def test_a_page_that_needs_labels_leads_to_explore(explore):
    expect(press(go_to(explore(), "Compare"), "Explore this data")).to_have_title("Explore · mlviz")


def test_a_thousand_columns_and_those_with_no_or_all_different_values(explore):
    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 1000))).add_prefix("gene ")
    odd = pd.DataFrame({"nothing": np.nan, "serial": pd.Categorical([f"s{row}" for row in range(80)])})
    page = explore(replace(mlviz.load(numbers), rows=odd.join(numbers)))
    expect(chart(page, "nothing")).to_contain_text("Every cell is empty")
    expect(chart(page, "serial")).to_contain_text("No two nodes share a value")
    expect(page.get_by_role("button", name="More charts")).to_contain_text("990 columns left")
    page.get_by_label("Find a column or value").fill("gene 987")
    expect(page.locator(".chart")).to_have_count(1)
    for column in ("nothing", "serial", "gene 987"):
        page.get_by_role("combobox", name="Color").select_option(column)
        expect(page.locator(".legend")).to_contain_text({"nothing": "(empty)", "serial": "s0"}.get(column, column))
