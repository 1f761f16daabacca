import json
import re

import pytest

from mlviz.core.locations import APP_FOLDER
from mlviz.ui.live import old_links
from mlviz.ui.shared.state import Session


@pytest.mark.parametrize("default", old_links.EARLIER_DEFAULTS, ids=lambda default: default.name)
def test_only_an_old_link_gets_an_earlier_default(default):
    page = default.page or "Any"
    for sign in default.signs:
        assert old_links.upgraded({sign: "1"}, page)[default.name] == default.value
        today = Session(browser="test", page=page, view={sign: "1"})
        today.spell_out(default.name, "today's")
        assert old_links.upgraded(today.view, page) == today.view
    plain = Session(browser="test", page=page)
    plain.spell_out(default.name, "today's")
    assert not plain.view


def test_a_new_link_to_a_region_is_not_taken_for_an_old_one():
    view = {"select": json.dumps([["is", "map region", "Ryanair"]])}
    link = Session(choice="toy", browser="test", view=view).link_parameters()
    assert old_links.upgraded(link, "Explore") == {"data": "toy", **view}
    assert old_links.upgraded(view, "Explore") != view


def test_no_other_part_of_the_dashboard_has_a_rule_for_old_links():
    files = [*APP_FOLDER.glob("pages/*.py"), *APP_FOLDER.glob("mlviz/ui/**/*.py")]
    rule = re.compile(r"\b[Oo]ld link|earlier release|regions_from|with_scaling|Sketch\.of_rows|UNNAMED_DATA")
    assert [file.name for file in files if rule.search(file.read_text("utf-8"))] == ["old_links.py"]
