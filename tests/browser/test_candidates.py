import os
from pathlib import Path
from urllib.parse import parse_qs, urlparse

import mlviz
from benchmarks.browser import settle


def shown(page):
    return page.locator(".candidate .mlviz-name").inner_text()


def press(page, key, then):
    page.keyboard.press(key)
    page.locator(".candidate .mlviz-name", has_text=then).wait_for()
    settle(page)


def test_from_a_pasted_list_to_reviewed_candidates(visit):
    karate = mlviz.load("karate")
    ranked = mlviz.candidates(karate, ["5", "6", "7", "11"])["node"].tolist()
    page = visit("predict?data=karate&job=Candidates")
    page.get_by_text("Every node is known to have or lack").wait_for()
    page.get_by_text("Start from a list").click()
    page.get_by_role("textbox", name="Members").fill("5, 6, 7\n11\nnobody")
    page.get_by_role("button", name="Find candidates").click()
    page.get_by_text("The list has 4 members. 1 not found: 'nobody'.").wait_for()
    page.get_by_text("Of 4 hidden members").wait_for()
    assert shown(settle(page)).startswith(f"{ranked[0]} candidate 1 of 30")

    press(page, "y", then="candidate 2 of")
    press(page, "n", then="candidate 3 of")
    press(page, "y", then="candidate 4 of")
    press(page, "u", then="candidate 3 of")
    press(page, "t", then="candidate 1 of 28")

    (key,) = parse_qs(urlparse(page.url).query)["project"]
    data = mlviz.load(next(Path(os.environ["MLVIZ_PROJECTS"]).rglob(f"{key}*.mlviz")))
    ids = [{data.node_ids[node] for node in each[:, 2].nonzero()[0]} for each in (data.labels, data.lacks)]
    assert ids == [{"5", "6", "7", "11", ranked[0]}, {ranked[1]}]
    assert (data.labels[:, :2] == karate.labels).all()
