import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import mlviz
from mlviz.core import memory
from mlviz.explore.lasso import inside
from mlviz.explore.maps import map_of
from mlviz.methods.registry import METHODS

pytestmark = pytest.mark.slow

NETWORK = mlviz.generate(n_nodes=40, n_labels=3, degree=4)
EVERYONE = np.ones(40, bool)
FIRST_HALF = sparse.diags_array(np.arange(40) < 20, dtype=float)
AWKWARD = {
    "no links": replace(NETWORK, adjacency=sparse.csr_array((40, 40)), features=None, feature_names=None),
    "isolated nodes": replace(NETWORK, adjacency=FIRST_HALF @ NETWORK.adjacency @ FIRST_HALF).revealing(
        np.arange(40) % 3 > 0
    ),
    "one label": NETWORK.with_labels(NETWORK.labels[:, :1], EVERYONE, ["only"]),
    "no labels": NETWORK.with_labels(NETWORK.labels[:, :0], ~EVERYONE, []),
    "one known node": NETWORK.revealing(np.arange(40) == 0),
    "an unused label": NETWORK.with_labels(NETWORK.labels * [True, True, False], EVERYONE),
    "known to have none": NETWORK.with_labels(NETWORK.labels & False, np.arange(40) < 30),
    "a table": replace(NETWORK, adjacency=None).revealing(np.arange(40) < 30),
    "two nodes": mlviz.load(sparse.csr_array([[0, 1], [1, 0]]), labels={"0": ["a"], "1": ["b"]}),
}
VIEWS = {
    "playground": ("playground", {"graph_node": "1", "show": "SCRN | AN"}),
    "clusters": ("edge_clusters", {"clusters_node": "1", "scope": "Cluster the sample"}),
    "whole clusters": ("edge_clusters", {"clusters_node": "1", "scope": "Whole graph's clusters", "sample": "label"}),
    "one row": ("neighborhoods", {}),
    "all rows": ("neighborhoods", {"neighborhoods": "Sizes and metrics"}),
    "compare": ("compare", {"methods": ",".join(METHODS), "fractions": "0.5"}),
    "tune": ("tune", {"way": "sweep", "y": "max_iter"}),
    "search": ("tune", {"tuned_from": "defaults", "trials": "20"}),
    "predict": ("predict", {}),
    "label next": ("predict", {"list": "Label next", "predict_method": "scrn"}),
    "reliability": ("predict", {"reliability": "1", "predict_method": "an"}),
    "data": ("data", {}),
    "explore": ("explore", {"map_node": "id-1", "select": '[["near","1"]]', "color": "prediction", "size": "links"}),
}
WIDGETS = "button", "download_button", "selectbox", "multiselect", "radio", "text_input", "toggle"


def sliders(page):
    components = [each.proto for each in page.get("bidi_component")]
    return [json.loads(each.json) for each in components if each.component_name == "mlviz_slider"]


def words(page):
    texts = [each.value for kind in ("header", "markdown", "caption", "info", "error") for each in page.get(kind)]
    desk = [each.proto.json for each in page.get("bidi_component") if each.proto.component_name == "mlviz_desk"]
    topics = page.session_state["channel"].latest.values() if "channel" in page.session_state else ()
    stepped = [versions[-1] for versions in topics if isinstance(versions, list)]
    texts += [part for topic in topics if isinstance(topic, dict) for part in topic.get("parts", {}).values()]
    texts += [topic for topic in topics if isinstance(topic, str)]
    texts += [each.label for each in page.button]
    return " ".join([*texts, *desk, *(each.proto.body for each in page.get("html")), *stepped])


# What each view is for, as a table's class or a chart's key, and words that come with it.
CONTENT = {
    "playground": ("scoreboard", "True labels"),
    "clusters": ("Cluster ",),
    "whole clusters": ("Cluster ",),
    "one row": ("neighbors", "Adaptive neighborhood", "nearest row"),
    "all rows": ("sizes", "lam_sweep_chart", "hidden row"),
    "compare": ("results", "overall", "per_label", "confusion", *(method.title for method in METHODS.values())),
    "tune": ("sweep_chart", "Pinned runs"),
    "search": ("The choice scores|The choice is", "best_so_far", "Every trial"),
    "predict": ("neighborhood|doubts no known label", "Expect Micro-F1"),
    "label next": ("would teach the most",),
    "reliability": ("reliability", "follows the diagonal"),
    "data": ("Linked nodes|Too few links",),
    "explore": ("and its neighbors", "Select them", "Rows 1 to", "Give a label"),
}
MEASURING = "playground", "one row", "all rows", "compare", "tune", "search"
TOO_FEW = "needs at least two labeled nodes"
# The only views that may give a message in place of their content.
MESSAGES = {
    ("two nodes", "search"): "too few to tune on",
    ("two nodes", "predict"): "cannot be estimated yet",
    **{(case, view): TOO_FEW for case in ("no labels", "one known node") for view in MEASURING},
    **{
        (case, view): "cannot be estimated yet"
        for case in ("no labels", "one known node", "known to have none")
        for view in ("predict", "reliability")
    },
    **{("no links", view): "nothing to cluster" for view in ("clusters", "whole clusters")},
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_gives_the_pages_content_or_the_reason(open_page, case, view):
    name, choices = VIEWS[view]
    page = open_page(name, AWKWARD[case], choices, folds=2)
    assert not re.search(r"\b(nan|inf)\b", words(page), re.IGNORECASE)
    message, shown = (
        MESSAGES.get((case, view)),
        " ".join([words(page), *(each.proto.id for each in page.get("plotly_chart"))]),
    )
    assert [
        each for each in ([message] if message else CONTENT[view]) if not re.search(each, shown.replace("**", ""))
    ] == []
    assert len(page.error) == (message in (TOO_FEW, "too few to tune on"))


@pytest.mark.parametrize("values", [{"beta": 0}, {"beta": 1, "alpha": 0}, {"alpha": 1, "max_iter": 1}, {"lam": 1000}])
@pytest.mark.parametrize("name", ["playground", "neighborhoods"])
def test_extreme_settings_give_a_result(open_page, name, values):
    page = open_page(name, NETWORK, {"graph_node": "1"}, **values)
    assert not page.error and not re.search(r"\bnan\b", words(page), re.IGNORECASE)


@pytest.mark.parametrize(("name", "choices"), [*VIEWS.values(), ("learn", {}), ("sandbox", {})])
def test_every_control_has_help(open_page, name, choices):
    page = open_page(name, NETWORK, choices, folds=2)
    controls = [widget for kind in (*WIDGETS, "button_group") for widget in page.get(kind)]
    assert controls and not [widget.proto.label for widget in controls if not widget.proto.help]
    assert all(slider["help"] for slider in sliders(page))


@pytest.mark.parametrize(
    ("name", "data", "choices", "message"),
    [
        ("compare", NETWORK, {"fractions": "0.9", "methods": "prior"}, "leave only 50%"),
        ("predict", NETWORK.revealing(np.arange(40) < 6), {}, "label 14 more"),
        ("tune", NETWORK, {"way": "sweep", "x": "seed"}, "its best point flatters"),
    ],
)
def test_figures_that_could_mislead_come_with_a_remark(open_page, name, data, choices, message):
    assert message in words(open_page(name, data, choices, folds=2))


def test_a_search_brings_what_it_found_to_the_desk(open_page):
    page = open_page("predict", NETWORK.revealing(np.arange(40) < 30), {"predict_node": "35", "predict_method": "rn"})
    assert '"card": {"node": 35,' in words(page)
    page.text_input("predict_search").set_value(NETWORK.names[12]).run()
    assert '"card": {"node": 12,' in words(page)


@pytest.mark.parametrize("title", ["Whisper", "ICA", "cdRN", "nBC", "Spreading"])
@pytest.mark.parametrize(("name", "player", "hidden"), [("playground", "graph", "2"), ("sandbox", "sandbox", "1")])
def test_any_stepping_method_plays_with_its_own_arithmetic(open_page, plugin_methods, name, player, hidden, title):
    choices = {"show": title, "sandbox_show": title, f"{player}_node": hidden, f"{player}_worked": title}
    page = open_page(name, NETWORK, choices | {f"{player}_step": "2"}, labeled=0.3, seed=1)
    own_words = {
        "Whisper": "surest neighbor",
        "ICA": "A regression",
        "cdRN": "typical mix",
        "nBC": "Bayes",
        "Spreading": "mass",
    }
    assert not page.error and own_words[title] in words(page) and f'"col">{title}<' in words(page)
    assert ("Rounds" in [slider["label"] for slider in sliders(page)]) == (title == "Whisper")


def test_a_link_cannot_name_a_plugin(open_page, plugin_file):
    page = open_page("compare", NETWORK, {"methods": f"{plugin_file},prior", "plugin": str(plugin_file)}, folds=2)
    assert page.multiselect("methods").value == ["prior"] and "twohops" not in METHODS


def test_own_data_is_compared_when_asked_with_blend_and_all_its_labels(open_page):
    page = open_page("compare", NETWORK, folds=2)
    assert "The lead is" not in words(page)
    assert "blend" in page.multiselect("methods").value and page.multiselect("fractions").value == [1]
    assert "The lead is" in words(next(each for each in page.button if each.label == "Run 10 folds").click().run())


def test_one_random_split_is_judged_by_further_folds(open_page):
    page = open_page("compare", NETWORK, {"methods": "wvrn,random"}, folds=1)
    assert "besides this split" in words(page) and "✓ real" in words(page)


def test_icas_inference_can_be_swept_against_beta(open_page):
    page = open_page(
        "tune", None, {"way": "sweep", "tune_method": "ica", "x": "inference", "y": "beta"}, folds=2, inference="gibbs"
    )
    assert page.selectbox("y").value == "beta" and not page.error


def test_the_desk_follows_a_second_lasso(open_page):
    page = open_page("predict", NETWORK.revealing(np.arange(40) < 6), {"predict_method": "rn"})
    current = page.session_state["session"]
    drawn = map_of(current.history.given, current.project)
    for side in (99999, -99999):
        outline = f"{drawn.cache_key[:6]}_0_-99999_0_99999_{side}_0"
        current.view |= {"list": "Selection", "select": json.dumps([["lasso", outline]])}
        page.run()
        lassoed = np.flatnonzero(inside(outline, drawn))
        assert 0 < len(lassoed) < 40
        assert sorted(page.session_state["desk_state"].place.queue.nodes) == lassoed.tolist()


def test_a_list_s_uploader_takes_no_more_than_can_be_read(open_page):
    (uploader,) = open_page("predict", NETWORK, {"list": "Candidates"}).get("file_uploader")
    assert uploader.proto.max_upload_size_mb == 1000


def test_results_that_would_not_fit_are_refused_before_they_are_run(open_page, monkeypatch):
    monkeypatch.setattr(memory, "for_results", lambda *_: 20e9)
    page = open_page("compare", NETWORK)
    assert "results needs about 20 GB" in page.error[0].value and not page.button
