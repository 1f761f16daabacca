from mlviz.methods.inputs import SCALING
from mlviz.ui.shared.recipes import Origin
from mlviz.ui.shared.state import Session


def test_a_stored_lambda_keeps_the_scaling_that_it_was_chosen_under(table):
    first = Session(browser="test", page="Predict")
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


def opened(link, page="Playground"):
    session = Session(browser="test", page=page)
    session.restore(link)
    return session


def test_a_projects_address_holds_its_settings_when_those_are_the_defaults(network):
    key = Session(browser="test").new_project(network)
    address = opened({"project": key}).link_parameters()
    reviewer = opened(address, "Predict")
    reviewer.set({"beta": 0.1})
    reviewer.remember("predict_method", "wvrn")
    reviewer.store_choices()
    assert opened(address).link_parameters() == address
    assert opened({"project": key}).link_parameters() == address | {"beta": "0.1", "predict_method": "wvrn"}


def test_looking_changes_no_project(network):
    visitor = opened({"project": Session(browser="test").new_project(network)})
    before = visitor.project.settings
    visitor.set({"beta": 0.1})
    visitor.store_choices()
    assert visitor.project.settings == before


def test_restoring_a_pinned_run_leaves_the_choices_of_predict_and_compare(open_page, network):
    others = {"predict_method": "rn", "methods": "rn,prior", "fractions": "0.3,0.5"}
    page = open_page("tune", network, others | {"tune_method": "wvrn"}, folds=2, beta=0.3)
    session = page.session_state["session"]
    next(each for each in page.button if each.label == "Pin the current settings").click().run()
    session.set({"beta": 0.9})
    session.remember("tune_method", "an")
    next(each for each in page.run().button if each.label == "Restore").click().run()
    assert session.settings.values["beta"] == 0.3
    assert session.view.items() >= (others | {"tune_method": "wvrn"}).items()


def test_a_bare_address_opens_the_same_data_on_every_page():
    assert opened({}, "Compare").choice == opened({}).choice == "world"
    assert opened({"beta": "0.7"}).choice == "films"


def test_kept_settings_survive_the_address():
    first = opened({"data": "toy"})
    first.keep_settings("tuned_from")
    first.set({"beta": 0.3, "an.lam": 0.5})
    first.keep_settings("baseline")
    second = opened(first.link_parameters())
    assert second.kept_settings("baseline") == first.settings
    assert second.kept_settings("tuned_from").values == {}


def test_kept_settings_keep_several_label_shares():
    first = opened({"data": "world"})
    first.set({"shares": {first.data.label_names[0]: 0.2, first.data.label_names[1]: 0.1}, "beta": 0.3})
    first.keep_settings("baseline")
    second = opened(first.link_parameters())
    assert second.kept_settings("baseline") == first.settings and not second.notices
