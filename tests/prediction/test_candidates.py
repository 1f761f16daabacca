import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

import mlviz
from mlviz.core import cache
from mlviz.core.edits import Editor
from mlviz.evaluation.settings import Settings
from mlviz.io.node_lists import find_nodes
from mlviz.methods.blend import likeness
from mlviz.methods.blend import lists as list_models
from mlviz.methods.blend.ridge import PENALTY
from mlviz.methods.registry import METHODS
from mlviz.prediction.cross_check import too_few_note
from mlviz.prediction.training import Training
from mlviz.projects.history import History


@pytest.fixture(scope="module")
def lists(network):
    given = network.labels & (np.random.default_rng(0).random(network.labels.shape) < 0.6)
    return network.with_labels(given, given.any(axis=1), incomplete=True)


def test_every_node_outside_the_list_is_ranked_and_the_hidden_members_come_first(network, lists):
    table = mlviz.candidates(lists, lists.label_names[0])
    nodes = pd.Index(lists.node_ids).get_indexer(table["node"])
    assert sorted(nodes) == np.flatnonzero(~lists.labels[:, 0]).tolist()
    assert lists.known[nodes].any()
    assert table["score"].is_monotonic_decreasing
    assert roc_auc_score(network.labels[nodes, 0], table["score"]) > 0.85


def test_complete_labels_leave_only_the_unknown_nodes(network, partly_known):
    table = mlviz.candidates(partly_known, partly_known.label_names[1])
    assert set(table["node"]) == set(np.array(network.node_ids)[~partly_known.known])
    with pytest.warns(mlviz.Notice, match="incomplete=True"):
        assert mlviz.candidates(network, network.label_names[0]).empty


def test_no_signal_of_a_node_depends_on_its_own_answer(lists):
    answers = lists.labels[:, 0].astype(np.float32)
    flipped = np.where(np.arange(len(answers)) == 7, 1 - answers, answers)
    for each in likeness.likenesses(mlviz.Setup(lists)):
        assert each.of_others(flipped)[7] == pytest.approx(each.of_others(answers)[7], abs=1e-4)


def test_a_ridge_signal_is_that_of_a_regression_without_the_node():
    rng = np.random.default_rng(0)
    rows, answers = rng.standard_normal((30, 5)), rng.standard_normal(30)
    rows -= rows.mean(axis=0)
    expected = Ridge(PENALTY, fit_intercept=False).fit(rows[1:], answers[1:]).predict(rows[:1])[0]
    assert likeness.ridge("", rows).of_others(answers)[0] == pytest.approx(expected, abs=1e-5)


def test_the_check_tells_a_real_list_from_a_random_one(lists):
    real = mlviz.CandidateList(lists, lists.label_names[0]).recovery()
    random = mlviz.CandidateList(lists, np.random.default_rng(1).choice(lists.node_ids, 60, replace=False)).recovery()
    assert real.found > 2 * real.by_chance
    assert random.found < 2 * random.by_chance
    assert str(real).startswith(f"Of {real.hidden} hidden members, {real.found} came back in the first {real.first}")


def test_no_candidate_scores_above_its_parent(lists):
    child, parent = lists.label_names[:2]
    data = replace(lists, label_parents={child: (parent,)}, label_titles={parent: "The parent"})
    low, high = (mlviz.candidates(data, each).set_index("node")["score"] for each in (child, "The parent"))
    assert (low[high.index] <= high).all()


def test_a_table_gives_its_columns_as_evidence(table):
    found = mlviz.CandidateList(table.without_labels(), np.array(table.node_ids)[table.labels[:, 0]][::2])
    reasons = {reason.title: reason for reason in found.reasons(found.nodes[0])}
    assert reasons["Own attributes"].names[0].startswith("feature")


PEOPLE = mlviz.Dataset(
    name="people",
    node_ids=["1", "2", "3", "4", "5"],
    node_names=["Ada Lovelace", "Hopper, Grace", "TP53", "Kim", "Kim"],
    label_names=[],
    labels=np.zeros((5, 0), bool),
    known=np.zeros(5, bool),
    features=np.eye(5),
)


@pytest.mark.parametrize(
    "source",
    [
        [1, 2, 3],
        "1, 2, 3\n",
        "1 2\n3\n",
        "['1', '2', '3']\n",
        "gene\r\n1\r\n2\r\n\r\n3\r\n3\r\n",
        "ada lovelace\nHopper, Grace\ntp53\n",
        'Ada Lovelace,"Hopper, Grace",TP53\n',
        "rank,who\n4,Ada Lovelace\n4,2\n5,TP53\n",
        io.BytesIO("\ufeffid;note\n1;x\n2;y\n3;z\n".encode()),
        pd.DataFrame({"note": list("xyz"), "id": [1.0, 2.0, 3.0]}),
    ],
)
def test_a_list_is_read_as_people_write_it(source):
    found = find_nodes(PEOPLE, source)
    assert (found.nodes.tolist(), found.problems) == ([0, 1, 2], "")


def test_what_was_not_found_is_named():
    with pytest.warns(
        mlviz.Notice, match="1 not found: 'Turing'. 1 left out, since several nodes have the name: 'Kim'"
    ):
        assert set(mlviz.candidates(PEOPLE, ["TP53", "Turing", "Kim"])["node"]) == {"1", "2", "4", "5"}
    with pytest.raises(mlviz.DataError, match="names no node"):
        mlviz.candidates(PEOPLE, ["Turing"])


def test_the_command_ranks_from_a_file(tmp_path, run_cli):
    (members := tmp_path / "members.txt").write_text("5\n6\n7\n11\n99\n")
    _, out, err = run_cli("candidates", "karate", "--list", members, "--top", 3, "--json")
    rows = json.loads(out)["rows"]
    assert (len(rows), rows[0]["node"]) == (3, "17")
    assert "Links to members: " in rows[0]["evidence"]
    assert "not found: '99'" in err
    assert "Of 4 hidden members" in err


def test_classes_rank_the_unknown_nodes_though_those_have_no_other_label():
    whole = mlviz.generate(n_nodes=300, n_labels=3, overlap=0)
    data = whole.revealing(np.arange(300) % 2 == 0)
    scores = mlviz.candidates(data, data.label_names[0])["score"]
    assert scores.mean() == pytest.approx(whole.label_frequencies[0], abs=0.1)


def test_a_copy_of_a_label_is_not_checked_against_that_label(network):
    random = np.random.default_rng(0).random((network.n_nodes, 2)) < 0.2
    data = network.with_labels(random, network.known, ["a", "b"])
    check = mlviz.CandidateList(data, np.array(data.node_ids)[random[:, 0]]).recovery()
    assert check.found < 2 * check.by_chance


def test_typed_links_and_kinds_of_node_give_candidates_of_the_labeled_kind():
    rows = [(f"p{paper}", f"a{paper % 2}{each}", "author") for paper in range(20) for each in range(2)]
    rows += [(f"p{paper}", f"p{paper + 2}", "cites") for paper in range(18)]
    links = pd.DataFrame(rows, columns=["source", "target", "type"])
    data = mlviz.load(links, {f"p{paper}": ["xy"[paper % 2]] for paper in range(14)}, directed=True)
    ranked = mlviz.candidates(data, "x")["node"].tolist()
    assert (set(ranked[:3]), set(ranked[3:])) == ({"p14", "p16", "p18"}, {"p15", "p17", "p19"})


def test_the_cardinality_of_a_list_counts_only_its_members(lists):
    assert lists.cardinality == pytest.approx(lists.labels[lists.known].sum(axis=1).mean())


def test_lists_from_selections_are_not_cross_validated_and_the_note_says_why(network):
    editor = Editor(network.without_labels())
    for name, has in zip(network.label_names, network.labels[:30].T, strict=True):
        editor.mark(np.flatnonzero(has), name, True)
    history = History.of(network.with_answers(editor.finished()))
    assert not Training.of(history, METHODS["wvrn"], Settings()).can_be_checked
    assert "0 known nodes beside those that were labeled as a selection" in too_few_note(history.data)


def test_handed_over_lists_load_as_lists_again(lists, tmp_path):
    mlviz.hand_over(lists, "wvrn").to_csv(file := tmp_path / "lists.csv", index=False)
    again = mlviz.load(lists, labels=file)
    assert again.incomplete and (again.known == lists.known).all()
    assert mlviz.load(file).incomplete


def test_tuning_on_one_known_member_names_the_labeled_fraction(network):
    members = np.arange(network.n_nodes) < 6
    data = network.with_labels(members[:, None], members, ["list"], incomplete=True)
    with pytest.raises(mlviz.DataError, match="labeled fraction"):
        mlviz.tune(data, "scrn", {"beta": [0.2, 0.5]})


def test_the_evidence_calls_only_members_of_lists_known(lists):
    evidence = mlviz.predict(lists).explain(int(lists.unknown.argmax())).evidence
    voters = [(each.kind.split()[0], lists.known[each.node]) for each in evidence if each.node is not None]
    assert {voter for voter in voters if voter[0] in ("known", "unlisted")} == {("known", True)}


def test_labels_that_began_with_selections_stay_lists_after_an_edit_at_the_desk(network, tmp_path):
    project = mlviz.Project.create(tmp_path / "lists.mlviz", network.without_labels())
    project.mark(network.node_ids[:5], "x")
    project.mark(network.node_ids[5:10], "y")
    project.label(network.node_ids[10], [])
    assert project.data.incomplete


def answered(data, name, nodes, has):
    editor = Editor(data)
    editor.answer(nodes, name, has)
    return data.with_answers(editor.finished())


def test_a_list_whose_best_candidates_were_all_refused_gets_few_more_members(lists):
    name = lists.label_names[0]
    best = mlviz.CandidateList(lists, name).nodes[:25]
    others = lists.unknown & ~np.isin(np.arange(lists.n_nodes), best)
    before = mlviz.predict(lists)
    refused = mlviz.predict(answered(lists, name, best, False))
    accepted = mlviz.predict(answered(lists, name, best, True))
    assert refused.scores[others, 0].mean() < 0.6 * before.scores[others, 0].mean()
    assert refused.labels[others, 0].sum() < accepted.labels[others, 0].sum()


def fall_beside_noes(lists):
    """How much further the logits fall at the neighbors of five refused nodes than elsewhere."""
    name = lists.label_names[0]
    best = mlviz.CandidateList(lists, name).nodes[:5]
    others = lists.unknown & ~np.isin(np.arange(lists.n_nodes), best)
    is_linked = (lists.adjacency[best].sum(axis=0) > 0)[others]
    before = mlviz.predict(lists).scores[others, 0]
    after = mlviz.predict(answered(lists, name, best, False)).scores[others, 0]
    fall = logit(before) - logit(after)
    return fall[is_linked].mean() - fall[~is_linked].mean()


def test_a_no_lowers_the_nodes_that_are_linked_to_it(lists, monkeypatch):
    with_noes = fall_beside_noes(lists)
    answers = list_models._answers
    monkeypatch.setattr(list_models, "_answers", lambda has, _, is_training: answers(has, has & False, is_training))
    cache.clear()
    without = fall_beside_noes(lists)
    cache.clear()
    assert with_noes > 0.05
    assert abs(without) < with_noes / 2
