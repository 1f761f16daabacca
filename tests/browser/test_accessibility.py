"""Every page in both themes under axe-core, and at the widths of a small laptop and a phone."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from benchmarks.browser import settle

PAGES = [
    'explore?data=world&map_node=id-IST&select=[["range","links",2,50]]',
    "?data=world",
    "?data=world&graph_node=5",
    "?data=world&baseline=beta:0.1",
    "edge_clusters?data=airlines",
    "edge_clusters?data=world&clusters_node=id-VIE",
    "neighborhoods?data=airlines",
    "compare?data=airlines&folds=2",
    "tune?data=airlines&folds=2&way=sweep",
    "tune?data=karate&labeled=0.5&trials=20&tuned_from=defaults",
    "predict?data=airlines&predict_method=wvrn",
    "data?data=airlines",
    "learn?lesson=5",
    "learn?lesson=10",
    "learn?lesson=11",
    "sandbox?sandbox_node=0",
]

TINY_HEADINGS = """headings => headings
    .filter((each) => each.checkVisibility() && parseFloat(getComputedStyle(each).fontSize) < 12)
    .map((each) => each.textContent)"""
SIDEWAYS = """boxes => boxes.filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.textContent)"""
BROKEN_WORDS = """elements => elements.flatMap((element) => [...element.childNodes])
    .filter((node) => node.nodeType === Node.TEXT_NODE)
    .flatMap((node) => [...node.data.matchAll(/\\p{L}+/gu)].filter(({ 0: word, index }) => {
        const range = new Range();
        range.setStart(node, index);
        range.setEnd(node, index + word.length);
        return new Set([...range.getClientRects()].map(({ top }) => top)).size > 1;
    }).map(([word]) => word))"""


def axe_violations(page):
    rules = Axe().run(page).response["violations"]
    return [(rule["id"], node["html"][:150], node["failureSummary"][:300]) for rule in rules for node in rule["nodes"]]


@pytest.mark.parametrize("address", PAGES)
def test_a_page_can_be_read_in_both_themes_and_on_small_screens(visit, address):
    page = visit(address, width=1024, height=768)
    assert axe_violations(page) == []
    assert page.locator("h1, h2, th").evaluate_all(TINY_HEADINGS) == []
    assert page.locator(".mlviz-scroll").evaluate_all(SIDEWAYS) == []

    page.set_viewport_size({"width": 390, "height": 844})
    assert settle(page).locator("[data-testid=stMain] *").evaluate_all(BROKEN_WORDS) == []
    assert axe_violations(visit(address, dark=True)) == []
