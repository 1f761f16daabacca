import json

import pytest

from tests.browser.actions import cells
from tests.test_released import RELEASED

LINKS = {
    link: figure
    for file in sorted(RELEASED.glob("*/links.json"))
    for link, figure in json.loads(file.read_text("utf-8")).items()
}


@pytest.mark.parametrize("link", LINKS)
def test_a_released_link_shows_its_figure(visit, link):
    board = cells(visit(link.removeprefix("/")), "scoreboard")
    assert LINKS[link] in board.get("Micro-F1 at the end", board["Micro-F1 ↑"])
