"""A label is yes, no or not known for each node, and may have parents."""

from dataclasses import replace

import numpy as np
import pytest

import mlviz
from mlviz.core.edits import Answer, Edit, edited

PARENTS = {"oak": ("tree",), "tree": ("plant",)}


def dataset(*rows, names=("oak", "tree", "plant"), **fields):
    """Each row has a y, n or ? for each label."""
    cells = np.array([list(row) for row in rows])
    return mlviz.Dataset(
        name="plants",
        node_ids=list("abcdef"[: len(rows)]),
        label_names=list(names),
        labels=cells == "y",
        negatives=cells == "n",
        known=(cells != "?").any(axis=1),
        features=np.eye(len(rows)),
        **fields,
    )


def states(data):
    return ["".join(row) for row in np.where(data.labels, "y", np.where(data.lacks, "n", "?"))]


def test_complete_labels_are_the_same_data_however_they_are_given():
    data = dataset("ynn", "nny", "???")
    assert data.is_complete
    assert data.digest == replace(data, negatives=None).digest
    assert data.answers_digest == data.scores_digest


def test_what_is_not_known_changes_the_cache_key_but_not_the_stored_digest():
    complete = dataset("ynn", "nny")
    others = dataset("yn?", "nny"), dataset("y??", "??y", incomplete=True), dataset("y??", "??y")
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
    data = edited(
        dataset("ynn", "???", "???"), [Answer(0, "tree", True), Answer(1, "oak", True), Answer(2, "oak", False)]
    )
    assert states(data) == ["yyn", "y??", "n??"]
    assert data.known.tolist() == [True, True, False]


def test_an_answer_follows_the_parents():
    data = dataset("yyy", "nnn", label_parents=PARENTS)
    assert states(edited(data, [Answer(0, "tree", False), Answer(1, "tree", True)])) == ["nny", "nyy"]


def test_a_new_label_is_a_no_for_the_others_only_if_whole_nodes_are_labeled_with_it():
    data = dataset("ynn", "nyn")
    assert states(edited(data, [Edit(0, ("fern",))])) == ["nnny", "nynn"]
    assert states(edited(data, [Answer(0, "fern", True)])) == ["ynny", "nyn?"]


def test_a_project_keeps_all_of_it(tmp_path):
    data = dataset("y??", "?n?", "???", incomplete=True, label_parents=PARENTS, label_titles={"oak": "Quercus"})
    mlviz.Project.create(tmp_path / "plants.mlviz", data)
    stored = mlviz.load(tmp_path / "plants.mlviz")
    assert (states(stored), stored.titles) == (["yyy", "nn?", "???"], ["Quercus", "tree", "plant"])
    assert stored.answers_digest == data.answers_digest
