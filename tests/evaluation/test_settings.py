import json

import pandas as pd
import pytest

import mlviz
from mlviz import SavedSettings, Settings
from mlviz.evaluation.settings import PARAMETERS
from mlviz.graph.edge_clustering import N_CLUSTERS
from mlviz.methods.registry import METHODS
from mlviz.methods.relational.inference import BETA

VERSION_1 = {
    "format": "mlviz-settings",
    "version": 1,
    "dataset": {"name": "toy", "digest": "0" * 64},
    "settings": {"beta": 0.3, "wvrn.beta": 1, "decision": "threshold"},
}


def test_a_value_for_one_method_wins_for_that_method_only(network):
    settings = Settings.parse(["wvrn.beta=1", "beta = 0.3"])
    assert [settings.setup(network, METHODS[name])[BETA] for name in ("wvrn", "scrn")] == [1, 0.3]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("beta=nan", "from 0 to 1"),
        ("beta=0,3", "a number"),
        ("max_iter=2.5", "whole number"),
        ("decision=best", "one of cardinality"),
        ("an.beta=1", "AN has no parameter"),
        ("scrn.seed=1", "same splits"),
        ("svm.beta=1", "no method"),
        ("beta", "NAME=VALUE"),
    ],
)
def test_a_bad_setting_names_its_cause(text, cause):
    with pytest.raises(mlviz.DataError, match=cause):
        Settings.parse([text])


def test_every_parameter_has_one_line_of_help_and_valid_stops():
    for parameter in PARAMETERS.values():
        assert 20 < len(parameter.help) < 120 and "\n" not in parameter.help
        assert all(parameter.check(value) == value for value in (parameter.default, *parameter.stops))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_version_1_file_opens(encoding):
    saved = SavedSettings.from_json(json.dumps(VERSION_1).encode(encoding), "saved.json")
    assert saved.settings.values == VERSION_1["settings"]
    assert json.loads(saved.to_json()) == VERSION_1 | {"version": 3, "methods": []}
    assert "other data" in saved.mismatch(mlviz.load("toy"))


def test_other_link_types_are_other_data():
    links = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"]})
    first, second = (mlviz.load(links.assign(relation=types)) for types in (["x", "y"], ["y", "x"]))
    saved = SavedSettings.of(first, Settings())
    assert saved.fits(first) and not saved.fits(second)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "not an mlviz settings file"),
        (json.dumps(VERSION_1 | {"version": 4}), "Upgrade"),
        (json.dumps(VERSION_1 | {"version": 2, "methods": "an"}), "a list of names"),
        (json.dumps(VERSION_1 | {"fractions": [2]}), "saved.json: labeled must be"),
        (json.dumps(VERSION_1 | {"settings": {"beta": [1]}}), "saved.json: beta must be"),
    ],
)
def test_a_bad_file_names_its_cause(content, cause):
    with pytest.raises(mlviz.DataError, match=cause):
        SavedSettings.from_json(content.encode(), "saved.json")


def test_a_slider_that_was_moved_still_offers_the_default_for_this_data():
    airlines = mlviz.load("airlines")
    default = Settings().setup(airlines)[N_CLUSTERS]
    assert default not in (1000, 500, 200)
    assert {default, 7} <= set(N_CLUSTERS.options(Settings({"n_clusters": 7}).setup(airlines)))
