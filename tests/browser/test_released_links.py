import json

import pytest

from tests.browser.actions import cells
from tests.test_released import RELEASED

LINKS = json.loads((RELEASED / "links.json").read_text("utf-8"))


@pytest.mark.parametrize("link", LINKS)
def test_a_released_link_shows_its_figure(visit, link):
    board = cells(visit(link.removeprefix("/")), "scoreboard")
    assert LINKS[link] in board.get("Micro-F1 at the end", board["Micro-F1 ↑"])
