import io

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import f1_score

import mlviz
from mlviz.evaluation.settings import Settings
from mlviz.io.exports.excel_files import table_xlsx
from mlviz.methods.registry import METHODS
from mlviz.prediction import queues
from mlviz.prediction.cross_check import cross_check
from mlviz.prediction.hand_over import hand_over_table, writer_for
from mlviz.prediction.review import Review, relabeled
from mlviz.prediction.shift import shift_warning
from mlviz.prediction.spot_check import measured
from mlviz.projects.history import BULK, LABEL, labels_of

LINKS = pd.DataFrame({"source": ["007", "b", "c", "d", "e", "=f", "y"], "target": ["b", "c", "d", "e", "=f", "g", "z"]})


@pytest.fixture
def start(tmp_path):
    """A project, and a function that gives its review as it stands."""

    def started(data):
        project, prediction = mlviz.Project.create(tmp_path / "work.mlviz", data), mlviz.predict(data, "wvrn")
        return project, lambda: Review(project.history, prediction)

    return started


def reviewed(start, first="x"):
    attributes = pd.DataFrame({"node": ["007", "b"], "status": ["=1+1", "ok"], "=age": ["31", "4"]})
    project, now = start(mlviz.load(LINKS, labels={"007": ["x"], "g": ["y"]}, attributes=attributes))
    at = project.history.positions
    project.record(
        LABEL, [now().verdict(at["b"], (first,)), now().verdict(at["c"], ()), now().verdict(at["g"], ("y",))]
    )
    project.record(BULK, [now().verdict(at["=f"], now().predicted(at["=f"]))])
    project.label("d", ["y", first])
    return project, now()


def test_the_hand_over_has_every_node_with_its_own_columns_and_status(start):
    table = hand_over_table(reviewed(start)[1]).set_index("node")
    assert table.columns.tolist() == ["status (original)", "=age", "labels", "confidence", "status", "bulk"]
    assert {node: (row.labels, row.status, row.bulk) for node, row in table.drop(["y", "z"]).iterrows()} == {
        "007": ("x", "given", False),
        "b": ("x", "accepted", False),
        "c": ("", "corrected", False),
        "d": ("y|x", "corrected", False),
        "e": ("y", "predicted", False),
        "=f": ("y", "accepted", True),
        "g": ("y", "given", False),
    }
    assert table.loc["z", ["status", "confidence"]].tolist() == ["unreached", 0]
    assert 0.5 < table.loc["=f", "confidence"] < 1


@pytest.mark.parametrize("first", ["x", "a|b, c", "art law", "[1]", "=sum", "NA", "N/A", "?", "nan"])
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_the_hand_over_loads_back_with_only_checked_labels_known(start, name, first):
    project, review = reviewed(start, first)
    file = mlviz.io.Upload(name, writer_for(name)(hand_over_table(review)))
    back, data = mlviz.load(LINKS, labels=file, attributes=file), project.data
    assert back.node_ids == data.node_ids and not back.questions
    assert all(name.startswith(("status (original)", "=age")) for name in back.feature_names)
    assert_array_equal(back.known, data.known)
    assert [set(labels_of(back, node) or ()) for node in range(9)] == [
        set(labels_of(data, node) or ()) for node in range(9)
    ]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_the_hand_over_comes_back_with_its_statuses(start, name, tmp_path):
    project, review = reviewed(start, "NA")
    project.mark(["y"], "y")
    first = hand_over_table(Review(project.history, review.prediction))
    back = mlviz.load(LINKS, labels=mlviz.io.Upload(name, writer_for(name)(first)))
    again = mlviz.hand_over(mlviz.Project.open(mlviz.Project.create(tmp_path / "again.mlviz", back).path), "wvrn")
    decided = first["status"].isin(["given", "accepted", "corrected"])
    columns = ["node", "confidence", "status", "bulk"]
    assert again[decided][columns].equals(first[decided][columns]) and first["status"].nunique() == 6
    assert again[first["bulk"]]["labels"].tolist() == ["y"] and back.answers.marked.sum() == 1
    assert again["status"].equals(first["status"].replace("unreached", "predicted"))


def test_a_tables_hand_over_is_that_table_again(table):
    data = table.revealing(np.arange(120) < 60)
    back = mlviz.load(mlviz.io.Upload("out.csv", mlviz.io.table_csv(mlviz.hand_over(data, "wvrn"))))
    assert back.scores_digest == data.scores_digest and back.node_ids == data.node_ids


def test_a_node_made_unknown_is_handed_over_with_a_real_prediction(start):
    project, now = start(mlviz.load(LINKS, labels={"007": ["x"], "b": ["y"], "c": ["x"], "g": ["y"]}))
    before = hand_over_table(now()).set_index("node")
    project.label("b", None)
    after = hand_over_table(now()).set_index("node")
    assert after.loc["b", ["labels", "status"]].tolist() == ["x", "predicted"]
    assert after.drop("b").equals(before.drop("b"))


def test_text_stays_text_in_every_cell_and_heading_of_a_workbook():
    texts = ["=1+1", "{=A1}", "007", "1.50", "http://example.org", "2024-01-02", "<r>x</r>", "#N/A", "1e5", " a\nb "]
    frame = pd.DataFrame({text: [text] for text in texts} | {"size": ["-12.5"], "node": ["12"]})
    heading, row = openpyxl.load_workbook(io.BytesIO(table_xlsx(frame))).active.rows
    assert [cell.value for cell in heading] == [*texts, "size", "node"]
    assert [cell.value for cell in row] == [*texts, -12.5, "12"]
    assert {cell.data_type for cell in (*heading, *row[:-2])} == {"s"}
    assert table_xlsx(pd.DataFrame({"text": ["😀" * 16_383 + "é"]}))
    for too_long in ("a" * 40_000, "😀" * 16_384):
        with pytest.raises(mlviz.DataError, match="Write it as CSV"):
            table_xlsx(pd.DataFrame({"text": [too_long]}))


def test_order_and_place_survive_an_edit_and_its_undoing(start, partly_known):
    project, now = start(partly_known)
    queue = queues.Queue(queues.least_sure(now()), since=0)
    skipped, edited, *rest = queue.nodes.tolist()
    assert np.all(np.diff(now().confidence[queue.nodes]) >= 0)
    project.record(LABEL, [now().verdict(edited, ("new",))])
    assert queue.ahead(queue.waiting(now()), edited).tolist() == [*rest, skipped]
    project.undo()
    assert queue.ahead(queue.waiting(now()), skipped).tolist() == [edited, *rest]


def test_a_confirmed_doubt_leaves_its_queue_for_good(start, partly_known):
    project, now = start(partly_known)
    check = cross_check(partly_known, METHODS["wvrn"], Settings())
    first, *rest = queues.doubted(now(), check).tolist()
    project.record(LABEL, [now().verdict(first, now().labels(first))])
    assert queues.doubted(now(), check).tolist() == rest and now().status(first) == "given"


def test_a_filter_agrees_with_the_hand_over(start):
    review = reviewed(start)[1]
    table = hand_over_table(review)
    passing = queues.Filter("y", ("accepted", "predicted", "corrected"), (0.5, 0.999)).passing(review)
    assert table["node"][passing].tolist() == ["=f", "e"]
    assert table["node"][review.acceptable(0)].tolist() == ["e"]


def test_retraining_reports_the_nodes_that_changed(partly_known):
    before, after = (mlviz.predict(partly_known, method) for method in ("wvrn", "prior"))
    assert_array_equal(relabeled(before, after), (before.labels != after.labels).any(axis=1))


@pytest.mark.parametrize("size", [5, 30])
def test_the_interval_covers_the_true_quality(network, partly_known, size):
    prediction, rng = mlviz.predict(partly_known, "wvrn"), np.random.default_rng(0)
    truth, guess = network.labels[prediction.unknown], prediction.labels[prediction.unknown]
    samples = rng.integers(len(truth), size=(400, size))
    found = [
        measured(*([np.flatnonzero(each[node]) for node in nodes] for each in (truth, guess))) for nodes in samples
    ]
    assert np.mean([each.low <= f1_score(truth, guess, average="micro") <= each.high for each in found]) >= 0.93
    assert size < 30 or np.mean([each.high - each.low for each in found]) < 0.35


def test_unknown_nodes_that_differ_are_noticed_and_random_ones_are_not(network, table):
    for seed in range(10):
        for data in (network, table):
            assert not shift_warning(data.revealing(np.random.default_rng(seed).random(data.n_nodes) < 0.3))
    links = np.diff(network.adjacency.indptr)
    assert "fewer links" in shift_warning(network.revealing(links > np.median(links)))
    near = list(nx.bfs_tree(nx.from_scipy_sparse_array(network.adjacency), 0))[:90]
    assert "fewer known neighbors" in shift_warning(network.revealing(np.isin(range(300), near)))
    column = table.features.toarray()[:, 3]
    assert "features" in shift_warning(table.revealing(column > np.median(column)))
