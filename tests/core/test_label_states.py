"""A label is yes, no or not known for each node, and may have parents."""

import numpy as np
import pytest

import mlviz
from mlviz.core.edits import Editor

PARENTS = {"oak": ("tree",), "tree": ("plant",)}


def dataset(*rows, names=("oak", "tree", "plant"), **fields):
    """Each row has a y, n or ? for each label."""
    cells = np.array([list(row) for row in rows])
    return mlviz.Dataset(
        name="plants",
        node_ids=list("abcdef"[: len(rows)]),
        label_names=list(names),
        labels=cells == "y",
        lacks=cells == "n",
        known=(cells != "?").any(axis=1),
        features=np.eye(len(rows)),
        **fields,
    )


def states(data):
    return ["".join(row) for row in np.where(data.labels, "y", np.where(data.lacks, "n", "?"))]


def answered(data, *answers):
    editor = Editor(data)
    for node, label, has in answers:
        editor.answer(np.array([node]), label, has)
    return data.with_answers(editor.finished())


def test_complete_labels_are_the_same_data_however_they_are_given():
    data = dataset("ynn", "nny", "???")
    assert data.answers.is_complete
    assert data.digest == data.with_labels(data.labels, data.known).digest
    assert data.answers_digest == data.scores_digest


def test_what_is_not_known_changes_the_cache_key_but_not_the_stored_digest():
    complete = dataset("ynn", "nny")
    others = dataset("yn?", "nny"), dataset("yn?", "nny", incomplete=True), dataset("y??", "??y")
    assert {each.scores_digest for each in others} == {complete.scores_digest}
    assert len({each.digest for each in (complete, *others)}) == 4


def test_revealing_hides_a_no_as_well_as_a_yes():
    assert states(dataset("yn?", "n?y").revealing(np.array([True, False]))) == ["yn?", "???"]


def test_a_yes_holds_for_the_ancestors_and_a_no_for_the_descendants():
    assert states(dataset("y??", "?n?", "y?n", label_parents=PARENTS)) == ["yyy", "nn?", "yyy"]


def test_a_cycle_is_refused_by_name():
    with pytest.raises(mlviz.DataError, match="'oak' → 'tree' → 'plant' → 'oak'"):
        dataset("y??", label_parents=PARENTS | {"plant": ("oak",)})


def test_an_answer_leaves_the_other_labels_alone():
    data = answered(dataset("ynn", "???", "???"), (0, "tree", True), (1, "oak", True), (2, "oak", False))
    assert states(data) == ["yyn", "y??", "n??"]
    assert data.known.tolist() == [True, True, False]


def test_an_answer_follows_the_parents():
    data = dataset("yyy", "nnn", label_parents=PARENTS)
    assert states(answered(data, (0, "tree", False), (1, "tree", True))) == ["nny", "nyy"]


def test_a_new_label_is_a_no_for_the_others_only_if_whole_nodes_are_labeled_with_it():
    data = dataset("ynn", "nyn")
    editor = Editor(data)
    editor.label(0, ["fern"])
    assert states(data.with_answers(editor.finished())) == ["nnny", "nynn"]
    assert states(answered(data, (0, "fern", True))) == ["ynny", "nyn?"]


def test_a_project_keeps_all_of_it(tmp_path):
    data = dataset("y??", "?n?", "???", incomplete=True, label_parents=PARENTS, label_titles={"oak": "Quercus"})
    mlviz.Project.create(tmp_path / "plants.mlviz", data)
    stored = mlviz.load(tmp_path / "plants.mlviz")
    assert (states(stored), stored.titles) == (["yyy", "nn?", "???"], ["Quercus", "tree", "plant"])
    assert stored.answers_digest == data.answers_digest
