import re
from dataclasses import replace

import numpy as np
import pytest

import mlviz

NETWORK = mlviz.generate(n_nodes=80, n_labels=3, degree=4)
FIRST, SECOND, _ = NETWORK.label_names
ONE_LIST = NETWORK.with_labels(NETWORK.labels[:, :1], NETWORK.labels[:, 0], ["only"], incomplete=True)
ANSWERED = np.random.default_rng(0).random(NETWORK.labels.shape) < 0.7
WITH_GAPS = replace(
    NETWORK,
    labels=NETWORK.labels & ANSWERED,
    lacks=~NETWORK.labels & ANSWERED,
    label_titles={FIRST: "Oak", SECOND: "Tree"},
    label_parents={FIRST: (SECOND,)},
)


def words(page):
    texts = [each.value for kind in ("markdown", "caption", "info", "error") for each in page.get(kind)]
    topics = page.session_state["channel"].latest.values() if "channel" in page.session_state else ()
    texts += [topic[-1] for topic in topics if isinstance(topic, list)]
    texts += [each.proto.json for each in page.get("bidi_component") if each.proto.component_name == "mlviz_desk"]
    return " ".join([*texts, *(each.proto.body for each in page.get("html"))])


@pytest.mark.parametrize(
    ("name", "view"),
    [
        ("playground", {}),
        ("neighborhoods", {"neighborhoods": "Sizes and metrics"}),
        ("compare", {"methods": "wvrn,prior", "fractions": "0.5"}),
        ("tune", {}),
        ("predict", {"list": "All labels", "reliability": "1"}),
        ("data", {}),
    ],
)
def test_no_page_gives_one_list_an_f1(open_page, name, view):
    page = open_page(name, ONE_LIST, view, folds=2)
    assert not page.error
    assert not re.search(r"cro-F1|Accuracy|\bnan\b", words(page))
    assert not any("F1" in option for menu in page.selectbox if menu.label == "Metric" for option in menu.options)


@pytest.mark.parametrize(
    ("data", "view", "said"),
    [
        (ONE_LIST, {}, "hidden members, .* came back"),
        (replace(ONE_LIST, adjacency=None), {}, "Members among its nearest rows"),
        (WITH_GAPS, {"list": "Candidates"}, "<b>Oak</b> has"),
        (NETWORK, {"list": "Candidates"}, "Every node is known to have or lack"),
        (NETWORK, {"list": "Candidates", "lists_incomplete": "True"}, "candidate 1 of"),
        (NETWORK.without_labels(), {"list": "Candidates"}, "Name some members"),
    ],
)
def test_the_candidates_come_with_their_check_or_the_way_to_get_some(open_page, data, view, said):
    page = open_page("predict", data, view)
    assert re.search(said, words(page))
    assert all(each.proto.help for kind in ("button", "selectbox", "toggle", "text_area") for each in page.get(kind))


def test_the_desk_shows_labels_by_their_titles(open_page):
    said = words(open_page("predict", WITH_GAPS.revealing(np.arange(80) < 60)))
    assert "Tree" in said
    assert SECOND not in said
