import io
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mlviz
from mlviz.core.edits import Editor
from mlviz.evaluation.settings import Settings
from mlviz.methods.registry import METHODS
from mlviz.prediction.cross_check import cross_check
from mlviz.prediction.origins import origins
from mlviz.prediction.prediction_file import prediction_file


def edited(data, verdicts):
    editor = Editor(data)
    for node, names in verdicts:
        if names is None:
            editor.forget(node)
        else:
            editor.label(node, names)
    return data.with_answers(editor.finished())


def test_known_labels_stay_and_the_rest_beat_the_prior(network, partly_known):
    prediction, unknown = mlviz.predict(partly_known), ~partly_known.known
    assert_array_equal(prediction.labels[~unknown], network.labels[~unknown])
    errors = [
        (each.labels != network.labels)[unknown].mean() for each in (prediction, mlviz.predict(partly_known, "prior"))
    ]
    assert errors[0] < 0.7 * errors[1]


def test_perfect_guesses_on_small_folds_promise_a_perfect_score():
    cliques = nx.disjoint_union_all([nx.complete_graph(6)] * 8)
    data = mlviz.load(cliques, labels={node: [f"group {node // 6}"] for node in cliques})
    check = cross_check(data, METHODS["wvrn"], Settings())
    assert check.quality == {"Micro-F1": f"1.000 ± {2 / 48:.3f}", "Macro-F1": "1.000"}


def test_results_can_be_pickled(partly_known):
    (result,), prediction = mlviz.evaluate(partly_known, "wvrn"), mlviz.predict(partly_known, "wvrn")
    assert pickle.loads(pickle.dumps(result)).as_json() == result.as_json()
    assert pickle.loads(pickle.dumps(prediction)).table().equals(prediction.table())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: mlviz.predict("toy"), "mlviz.load"),
        (lambda data: mlviz.evaluate("toy"), "mlviz.load"),
        (lambda data: mlviz.evaluate(data, [mlviz.EdgeClustering()]), "A method is a name"),
        (lambda data: mlviz.evaluate(data, ["scm"]), "no method called"),
        (lambda data: mlviz.evaluate(data, "prior")[0].mean("f1"), "no metric called"),
    ],
)
def test_slips_get_a_message(call, message, partly_known):
    with pytest.raises(mlviz.DataError, match=message):
        call(partly_known)


def test_one_label_goes_to_the_nodes_nearer_to_a_yes():
    data = mlviz.load(nx.path_graph(4), labels=pd.DataFrame({"node": [0, 3], "fraud": [1, 0]}))
    assert mlviz.predict(data, "scrn").labels[:, 0].tolist() == [True, True, False, False]


def test_films_without_a_genre_get_one():
    table = mlviz.predict(mlviz.load("films"), "scrn").table().set_index("name")
    assert 200 < len(table) < 260 and table["labels"].str.len().all()
    assert table.loc["Saw IV (2007)", "labels"].startswith("Horror")


@pytest.mark.parametrize("method", ["wvrn", "blend"])
def test_a_component_without_known_nodes_is_unreached(method):
    links = pd.DataFrame({"source": list("abx"), "target": list("bcy")})
    table = mlviz.predict(mlviz.load(links, labels={"a": ["p"], "c": ["q"]}), method).table()
    assert dict(zip(table["node"], table["reached"], strict=True)) == {"b": True, "x": False, "y": False}


@pytest.mark.parametrize("pick", [np.argmin, np.argmax])
def test_a_lone_unknown_node_is_not_given_the_average_count(pick):
    data = mlviz.load("airlines")
    counts = data.labels.sum(axis=1)
    node = pick(counts)
    predicted = mlviz.predict(edited(data, [(node, None)])).labels[node].sum()
    assert abs(predicted - counts[node]) <= 1 < abs(counts.mean() - counts[node])


def test_true_count_is_never_offered(partly_known):
    with pytest.raises(mlviz.DataError, match="peeks"):
        mlviz.predict(partly_known, "scrn", decision="true-count")


def test_nothing_to_predict_gives_an_empty_table(network):
    assert mlviz.predict(network, "scrn").table().empty


def test_the_expected_quality_is_that_of_cross_validation(partly_known):
    check = cross_check(partly_known, METHODS["scrn"], Settings())
    (result,) = mlviz.evaluate(partly_known, "scrn", labeled=1, folds=5)
    assert_allclose(check.metrics["micro_f1"], result.values("micro_f1"))
    assert check.reliability()["pairs"].sum() == partly_known.known.sum() * partly_known.n_labels


def test_a_planted_wrong_label_is_doubted_most():
    data = mlviz.generate(n_nodes=200, n_labels=2, overlap=0, homophily=1)
    wrong = data.label_names[data.labels[7].argmin()]
    doubts = cross_check(edited(data, [(7, (wrong,))]), METHODS["wvrn"], Settings()).doubts()
    assert (doubts.index[0], doubts["given"].iloc[0]) == (7, wrong)


def test_edits_add_change_and_remove_without_touching_the_original(partly_known):
    before = partly_known.labels.copy()
    node = int(np.flatnonzero(partly_known.known)[-1])
    data = edited(partly_known, [(1, ("group 1",)), (1, ("new",)), (node, None)])
    assert data.labels[1].tolist() == [False] * 4 + [True] and data.known[1] and not data.known[node]
    assert data.digest != partly_known.digest and data.structure_digest == partly_known.structure_digest
    assert_array_equal(partly_known.labels, before)


def test_origins_divide_up_wvrns_score(partly_known):
    data = partly_known
    scores = mlviz.WvRN(beta=1.0, alpha=1.0).fit(data.adjacency, np.eye(data.n_nodes), data.known).scores_
    node = int(np.flatnonzero(~data.known & scores.any(axis=1))[0])
    found = origins(data.adjacency, data.known, node)
    assert_allclose(found.shares, scores[node, found.nodes] / scores[node].sum())
    graph = nx.from_scipy_sparse_array(data.adjacency)
    assert all(nx.is_path(graph, path) and not data.known[path[:-1]].any() for path in found.paths)


@pytest.mark.parametrize(("format", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_graph_files_carry_predictions_and_edge_clusters(partly_known, format, read):
    prediction = mlviz.predict(partly_known, "scrn")
    graph, row = read(io.BytesIO(prediction_file(prediction, format))), prediction.table().iloc[0]
    assert graph.nodes[row["node"]]["labels"] == row["labels"] and not graph.nodes[row["node"]]["known"]
    clusters = mlviz.EdgeClustering().fit(partly_known.adjacency).labels_ + 1
    assert sorted(cluster for *_, cluster in graph.edges(data="cluster")) == sorted(clusters)


@pytest.mark.parametrize("format", ["graphml", "gexf"])
def test_predictions_do_not_read_back_as_given_labels(partly_known, format):
    content = prediction_file(mlviz.predict(partly_known, "wvrn"), format)
    data = mlviz.load(mlviz.io.Upload(f"predicted.{format}", content))
    assert_array_equal(data.known, partly_known.known)
    assert data.labels.sum() == partly_known.labels.sum()
