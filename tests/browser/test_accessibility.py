"""Every page in both themes under axe-core, and at the widths of a small laptop and a phone."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from benchmarks.browser import settle

PAGES = [
    "?data=world",
    "?data=world&graph_node=5",
    "edge_clusters?data=airlines",
    "neighborhoods?data=airlines",
    "compare?data=airlines&folds=2",
    "tune?data=airlines&folds=2",
    "predict?data=world",
    "data?data=airlines",
    "learn?lesson=5",
    "sandbox?sandbox_node=0",
]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_of_ours(visit, theme):
    found = []
    for address in PAGES:
        page = settle(visit(address, dark=theme == "dark"), 1000)
        for rule in Axe().run(page).response["violations"]:
            found += [(address, rule["id"], node["html"][:150], node["failureSummary"][:300]) for node in rule["nodes"]]
        page.goto("about:blank")
    assert found == []
