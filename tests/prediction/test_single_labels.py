"""An edit of one label changes only what was decided."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mlviz
from mlviz.explore.maps import map_of
from mlviz.explore.selection import Selection
from mlviz.explore.table import LABELS, PREDICTION, NodeTable
from mlviz.figures.node_map import map_scene
from mlviz.prediction import queues
from mlviz.prediction.cross_check import cross_check
from mlviz.prediction.prediction_file import prediction_file
from mlviz.prediction.review import Review
from mlviz.projects.history import BULK, SPOT_CHECK, Verdict

WORLD = mlviz.load("world")
KNOWN = np.arange(WORLD.n_nodes) % 3 == 0
DATA = WORLD.revealing(KNOWN)


@pytest.fixture
def project(tmp_path):
    return mlviz.Project.create(tmp_path / "work.mlviz", DATA)


def labels_in(table):
    return {node: set(filter(None, cell.split("|"))) for node, cell in zip(table["node"], table["labels"], strict=True)}


@pytest.mark.parametrize("method", ["blend", "wvrn"])
@pytest.mark.parametrize("label", [DATA.label_names[0], "new"])
def test_a_mark_leaves_the_other_predictions(project, method, label):
    before, held = labels_in(mlviz.hand_over(project, method)), mlviz.predict(DATA, method)
    nodes = np.flatnonzero(~KNOWN)[::12].tolist()
    ids = [DATA.node_ids[node] for node in nodes]
    project.mark(ids, label)
    review = Review(project.history, held)
    assert [set(review.labels(node)) for node in nodes] == [before[node] | {label} for node in ids]
    retrained = labels_in(mlviz.hand_over(project, method))
    assert np.mean([name in retrained[node] for node in ids for name in before[node]]) > 0.85


@pytest.mark.parametrize("method", ["blend", "scrn"])
def test_starting_a_list_changes_no_other_label(project, method):
    before = mlviz.predict(DATA, method)
    project.start_list("shortlist", DATA.node_ids[:6])
    after = mlviz.predict(project.data, method)
    assert_allclose(after.scores[:, :-1], before.scores)
    assert (after.labels[:, :-1] == before.labels).all()


def test_a_pasted_list_comes_back_from_the_hand_over_and_no_other_node_is_a_no(project):
    project.start_list("shortlist", DATA.node_ids[:6])
    table = mlviz.hand_over(project)
    back = mlviz.load(WORLD, labels=mlviz.io.Upload("out.csv", mlviz.io.table_csv(table)))
    column = back.label_names.index("shortlist")
    assert np.flatnonzero(back.labels[:, column]).tolist() == list(range(6)) and not back.lacks[:, column].any()
    assert set(table["status"][:6]) == {"corrected"}


def test_a_spot_check_leaves_a_node_on_a_list(project):
    project.start_list("shortlist", DATA.node_ids[:3], by="colleague")
    project.record(SPOT_CHECK, [Verdict(DATA.node_ids[1], (DATA.label_names[0],))], by="me")
    assert project.history.known_labels(1) == (DATA.label_names[0], "shortlist")


def test_a_refused_label_has_no_part_in_the_confidence(project):
    held = mlviz.predict(DATA)
    node = int(np.flatnonzero((held.labels.sum(axis=1) == 1) & (held.confidence > 0.9) & ~KNOWN)[0])
    refused = held.labels[node].argmax()
    project.answer(DATA.node_ids[node], DATA.label_names[refused], False)
    review = Review(project.history, held)
    assert review.labels(node) == ()
    assert review.verdict(node, ()).confidence == pytest.approx(1 - np.delete(held.scores[node], refused).max())


def test_an_answer_leaves_the_other_labels_that_were_accepted_in_bulk(project):
    first, second, third = DATA.label_names[:3]
    project.record(BULK, [Verdict(DATA.node_ids[1], (first, second), confidence=0.9)])
    project.answer(DATA.node_ids[1], first, False)
    project.answer(DATA.node_ids[1], third, True)
    assert set(Review(project.history, None).labels(1)) == {second, third}


def test_among_classes_a_yes_replaces_the_predicted_class(tmp_path):
    data = mlviz.generate(n_nodes=200, n_labels=3, overlap=0).revealing(np.arange(200) < 100)
    project = mlviz.Project.create(tmp_path / "classes.mlviz", data)
    project.mark(data.node_ids[100:130], data.label_names[0])
    assert set(mlviz.hand_over(project)["labels"][100:130]) == {data.label_names[0]}


def test_an_update_keeps_an_edit_that_was_not_on_screen(project):
    first, second = DATA.label_names[:2]
    seen = project.history
    project.label(DATA.node_ids[1], [first])
    newer = WORLD.with_labels(WORLD.labels & (np.array(WORLD.label_names) == second), WORLD.known)
    project.replace_data(newer, edits_win=False, seen=seen)
    assert project.history.known_labels(1) == (first,)
    with pytest.raises(mlviz.DataError, match="updated meanwhile"):
        project.replace_data(DATA, seen=seen)


def test_a_partly_known_node_is_not_its_own_evidence(project):
    project.mark(DATA.node_ids[1:3], DATA.label_names[0])
    why = mlviz.predict(project.data).explain(1)
    assert why.evidence and all(each.node != 1 for each in why.evidence)


def test_a_partly_known_node_is_not_its_own_twin(tmp_path):
    data = mlviz.generate(n_nodes=200, n_labels=3).revealing(np.arange(200) < 100)
    project = mlviz.Project.create(tmp_path / "marked.mlviz", data)
    project.mark(data.node_ids[100:180], "urgent")
    assert "repeat a known row" not in cross_check(project.data, mlviz.Blend(), mlviz.Settings()).expectation()


@pytest.mark.parametrize("format", ["graphml", "gexf"])
def test_an_exported_graph_brings_no_prediction_of_a_partly_known_node_back(project, format):
    project.start_list("shortlist", DATA.node_ids[:6])
    content = prediction_file(mlviz.predict(project.data, "wvrn"), format)
    back = mlviz.load(mlviz.io.Upload(f"out.{format}", content))
    for node in np.flatnonzero(back.known):
        own = DATA.node_ids.index(back.node_ids[node])
        assert set(back.answers.names_of(node)) == set(project.data.answers.names_of(own))
    assert back.known.sum() == KNOWN.sum()


def test_a_node_stays_in_its_queue_until_every_label_has_an_answer(project):
    held = mlviz.predict(DATA, "wvrn")
    queue = queues.Queue(np.array([0, 1, 2]), since=0)

    def waiting():
        return queue.waiting(Review(project.history, held)).tolist()

    project.start_list("shortlist", DATA.node_ids[:3])
    project.mark(DATA.node_ids[1:3], DATA.label_names[0])
    for label in DATA.label_names[1:-1]:
        project.answer(DATA.node_ids[1], label, False)
    assert waiting() == [True, True, True]
    project.answer(DATA.node_ids[1], DATA.label_names[-1], False)
    assert waiting() == [True, False, True]


def test_the_map_draws_no_prediction_as_known(project):
    project.start_list("shortlist", DATA.node_ids[:6])
    data = project.data
    review = Review(project.history, mlviz.predict(data, "wvrn"))
    drawn = map_of(data)
    table = NodeTable.of(data, drawn.adjacency, review).on_map(drawn, [])
    scene = map_scene(Selection(table), PREDICTION)
    assert scene.known.tolist() == KNOWN.tolist()
    assert "squares, if all their labels are known" in scene.caption


@pytest.fixture
def with_two_noes():
    """The data says of node 1 only that it lacks two labels, and nothing of node 2."""
    no = DATA.lacks.copy()
    no[1, :2] = True
    return DATA.with_labels(DATA.labels, (DATA.labels | no).any(axis=1), lacks=no)


def test_a_partly_given_node_that_is_accepted_in_bulk_says_which_labels_are_open(with_two_noes, tmp_path):
    project = mlviz.Project.create(tmp_path / "gaps.mlviz", with_two_noes)
    project.record(BULK, [Verdict(DATA.node_ids[1], (DATA.label_names[2],), confidence=0.9)])
    row = mlviz.hand_over(project, "wvrn").iloc[1]
    assert (row["labels"], row["not_known"], row["bulk"]) == (DATA.label_names[2], "(all others)", True)


def test_explore_does_not_take_some_noes_for_no_label(with_two_noes):
    table = NodeTable.of(with_two_noes, None)
    assert not table.frame(np.array([1]))["known"].item()
    assert list(table.column(LABELS).cells(np.array([1]))) == list(table.column(LABELS).cells(np.array([2])))
