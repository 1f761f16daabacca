import io
import json
import shlex
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import mlviz
from mlviz.core.locations import DATA_FOLDER
from mlviz.evaluation.metrics import METRICS
from mlviz.methods.registry import METHODS
from mlviz.tuning.study import Study
from mlviz.tuning.sweeps import Sweep
from mlviz.ui.shared import recipes

INPUTS = Path(__file__).parents[1] / "fixtures" / "inputs"
EXAMPLE = (
    DATA_FOLDER / "examples" / "coauthors-links.csv",
    "--labels",
    DATA_FOLDER / "examples" / "coauthors-labels.csv",
)


def test_info(run_cli):
    code, out, _ = run_cli("info", INPUTS / "clean/edges.csv", "--labels", INPUTS / "clean/labels.csv", "--json")
    assert code == 0
    assert json.loads(out).items() >= {"nodes": 4, "links": 4, "total_weight": 5.5, "labels": 3, "known": 3}.items()
    assert "| machine learning | 5 " in run_cli("info", "toy")[1]


def test_evaluate_prints_only_json(run_cli):
    _, out, _ = run_cli("evaluate", "airlines", "--folds", 3, "--set", "beta=0.3", "--set", "an.lam=0.5", "--json")
    scrn, _, an = results = json.loads(out)["results"]
    assert [result["method"] for result in results] == ["scrn", "wvrn", "an"]
    assert list(scrn["metrics"]) == list(METRICS) and set(scrn["metrics"]["coverage"]) == {"mean", "std"}
    assert (scrn["settings"]["beta"], scrn["settings"]["labeled"], an["settings"]["lam"]) == (0.3, 0.1, 0.5)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["evaluate", "missing.csv"], "missing.csv"),
        (["evaluate", "toy", "--method", "svm"], "no method"),
        (["evaluate", "toy", "--labeled", "10"], "labeled must be"),
        (["evaluate", "toy", "--settings", "missing.json"], "missing.json"),
        (["evaluate"], "Name the data"),
        (["info", INPUTS / "weight-is-text/edges.csv"], "line 3"),
        (["predict", *EXAMPLE, "--decision", "true-count"], "peeks"),
        (["predict", *EXAMPLE, "--out", "labels.pdf"], "csv, graphml, gexf"),
        (["predict", *EXAMPLE, "--method", "rn", "--out", "nowhere/labels.csv"], "no folder"),
        (["sweep", "toy", "--vary", "lam"], "no effect"),
        (["reproduce", "scrn-9"], "no table"),
    ],
)
def test_a_refusal_exits_non_zero_with_its_cause_on_standard_error(run_cli, words, cause):
    code, out, errors = run_cli(*words)
    assert (code, out) == (1, "") and cause in errors


def test_predict_prints_csv_and_the_quality_to_expect(run_cli):
    _, out, errors = run_cli("predict", *EXAMPLE)
    expected = mlviz.predict(mlviz.load(EXAMPLE[0], labels=EXAMPLE[2])).table()
    assert_frame_equal(pd.read_csv(io.StringIO(out)), expected, check_dtype=False)
    assert "Expect Micro-F1" in errors


def test_what_to_label_next_works_before_any_label(run_cli):
    rows = json.loads(run_cli("predict", EXAMPLE[0], "--next", 3, "--json")[1])["rows"]
    assert len(rows) == 3 and all(row["unreached"] for row in rows)


def test_saved_settings_give_the_same_result(run_cli):
    _, first, _ = run_cli(
        "evaluate", "airlines", "--seed", 4, "--set", "wvrn.beta=1", "--save-settings", "s.json", "--json"
    )
    assert run_cli("evaluate", "--settings", "s.json", "--json") == (0, first, "")
    assert "other data" in run_cli("evaluate", "toy", "--settings", "s.json")[2]


def test_tuned_settings_keep_their_method_and_the_folds_that_were_given(run_cli):
    words = "sweep", "karate", "--method=an", "--vary=lam=0.05,0.2", "--labeled=0.5", "--tune", "--json"
    choice = json.loads(run_cli(*words, "--save-settings", "s.json")[1])["choice"]
    saved = mlviz.SavedSettings.read("s.json")
    assert (saved.methods, saved.settings.values) == (("an",), {"labeled": 0.5, **choice})

    def methods_run(*flags):
        results = json.loads(run_cli("evaluate", "--settings", "s.json", "--json", *flags)[1])["results"]
        return [result["method"] for result in results]

    assert methods_run() == ["an"] and methods_run("--method=scrn,wvrn,an") == ["scrn", "wvrn", "an"]
    assert json.loads(run_cli("predict", "--settings", "s.json", "--json")[1])["method"] == "an"


def test_a_sweep_of_rules_and_thresholds_names_each_rule(run_cli):
    cells = json.loads(run_cli("sweep", "karate", "--vary=decision", "--vary=threshold=0.5", "--json")[1])["cells"]
    assert [cell["decision"] for cell in cells] == ["cardinality", "threshold", "true-count"]


class TestRecipes:
    """The Python and the command that the dashboard shows give what the dashboard computed."""

    ORIGIN = recipes.Origin(str(EXAMPLE[0]), {"labels": str(EXAMPLE[2]), "header": True, "weight_column": "none"})
    SETTINGS = mlviz.Settings({"labeled": 0.5, "folds": 2, "seed": 3, "alpha": 0.8, "scrn.max_iter": 2})

    @pytest.fixture
    def data(self):
        return mlviz.load(self.ORIGIN.source, **self.ORIGIN.keywords)

    @pytest.fixture
    def follow(self, run_cli):
        def follow(recipe):
            printed = json.loads(run_cli(*shlex.split(recipe.command)[1:], "--json")[1])
            exec(recipe.python, variables := {})
            return variables, printed

        return follow

    def test_evaluation(self, data, follow):
        variables, printed = follow(recipes.evaluation_recipe(self.ORIGIN, ["scrn", "an"], [self.SETTINGS]))
        expected = [result.as_json() for result in mlviz.evaluate(data, "scrn,an", self.SETTINGS)]
        assert [result.as_json() for result in variables["results"]] == printed["results"] == expected

    def test_sweep(self, data, follow):
        plan = Sweep.plan(data, "scrn", {"beta": None, "link_similarity": None}, self.SETTINGS)
        variables, printed = follow(recipes.sweep_recipe(self.ORIGIN, plan))
        expected = mlviz.sweep(data, "scrn", plan.axes, self.SETTINGS)
        assert_frame_equal(variables["grid"], expected)
        assert_frame_equal(pd.DataFrame(printed["cells"]).drop(columns="decision"), expected)

    def test_tuning(self, data, follow):
        study = Study.plan(data, METHODS["an"], self.SETTINGS, METRICS["coverage"], ["unreached"])
        variables, printed = follow(recipes.tuning_recipe(self.ORIGIN, study, 6))
        expected = mlviz.tune(data, "an", settings=self.SETTINGS, metric="coverage", trials=6, fixed=["unreached"])
        assert variables["tuned"].chosen.as_json() == printed["chosen"] == expected.chosen.as_json()

    def test_prediction(self, data, follow):
        variables, printed = follow(recipes.prediction_recipe(self.ORIGIN, "scrn", self.SETTINGS))
        expected = mlviz.predict(data, "scrn", self.SETTINGS).table().to_dict("records")
        assert variables["prediction"].table().to_dict("records") == printed["rows"] == expected


@pytest.mark.parametrize("flag", ["--labels", "--more-links"])
def test_an_input_is_never_overwritten(run_cli, flag):
    labels = EXAMPLE[-1].read_bytes()
    Path("labels.csv").write_bytes(labels)
    code, _, errors = run_cli("predict", EXAMPLE[0], flag, "labels.csv", "--out", "./labels.csv")
    assert code == 1 and "one of the inputs" in errors
    assert Path("labels.csv").read_bytes() == labels


def test_a_threshold_without_its_rule_is_pointed_out(run_cli):
    assert "--decision threshold" in run_cli("evaluate", "toy", "--set", "theta=0.9")[2]
