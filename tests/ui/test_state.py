from mlviz.methods.inputs import SCALING
from mlviz.ui.shared.recipes import Origin
from mlviz.ui.shared.state import Session


def test_a_stored_lambda_keeps_the_scaling_that_it_was_chosen_under(table):
    first = Session(browser="test")
    first.switch_to(key := first.new_project(table, Origin("table.csv")))
    first.set({"lam": 0.2})
    first.store_choices()
    released_link = {"project": key, "lam": "2"}
    for link, expected in (
        (first.link_parameters(), "columns"),
        ({"project": key}, "columns"),
        (released_link, "none"),
    ):
        (second := Session(browser="test")).restore(link)
        assert second.setup[SCALING] == expected
    second.switch_to("toy")
    assert not second.settings.values
