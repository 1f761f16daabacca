import json

import pytest

from tests.browser.actions import cells
from tests.test_released import RELEASED

LINKS = json.loads((RELEASED / "links.json").read_text("utf-8"))


@pytest.mark.parametrize("link", LINKS)
def test_a_released_link_shows_its_figure(visit, link):
    assert LINKS[link] in cells(visit(link.removeprefix("/")), "scoreboard")["Micro-F1 ↑"]
