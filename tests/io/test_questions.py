"""An assumption that matters is asked about, and a clean file raises nothing."""

import io
import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mlviz
from mlviz.core.errors import DataError, QuestionWarning
from mlviz.io import ReadOptions, Upload, labels_csv, preview, project_memberships
from tests.io.test_text_files import EDGES, EXAMPLES, EXPECTED, INPUTS

RING = "source,target\n" + "".join(f"{node},{(node + 1) % 60}\n" for node in range(60))
CLASSES = np.random.default_rng(0).integers(3, size=60)
CLASS_FILE = "id,label\n" + "".join(f"{node},{'xyz'[each]}\n" for node, each in enumerate(CLASSES))


def node_file(**columns):
    return pd.DataFrame({"id": range(60), "size": np.random.default_rng(1).random(60), **columns}).to_csv(index=False)


@pytest.mark.parametrize("case", [case for case in EXPECTED if "refused" not in EXPECTED[case]])
def test_files_that_are_only_awkward_raise_no_question(case):
    assert mlviz.load(*sorted((INPUTS / case).iterdir())).questions == []


def test_the_examples_raise_no_question():
    labels = EXAMPLES / "coauthors-labels.csv"
    assert not mlviz.load(EXAMPLES / "songs-table.csv").questions
    assert not mlviz.load(EXAMPLES / "tickets.csv").questions
    assert not mlviz.load(EXAMPLES / "coauthors-links.csv", labels).questions
    assert not mlviz.load(EXAMPLES / "papers-memberships.csv", labels, kind="memberships").questions


@pytest.mark.parametrize(
    ("files", "cause", "answer"),
    [
        (["wer,wen\nada,bo\nbo,cy\n"], "line 1: 'wer', 'wen' is read as a link", {"header": True}),
        (["from,to,minutes\na,b,3\nb,c,4\n"], "'minutes' is read as the links' weight", {"weight_column": "none"}),
        (["from,to,p,q\na,b,3,1\nb,c,4,2\n"], "no column is read as", {"weight_column": "q"}),
        (["a b 1700000000\nb c 1700000060\n"], "'column 3' is read as", {"weight_column": "none"}),
        (["1 2 3\n2 3\n3 4\n4 5\n"], "rows differ in length", {"kind": "neighbors"}),
        (["from,to,weight\na,b,2\nb,c"], "line 3: the row lacks a cell", {"short_rows": "skip"}),
        (["from,to,weight\na,b,2\nb,c,"], "line 3: the row lacks a cell", {"short_rows": "skip"}),
        (
            ["nr,x,y\n" + "".join(f"{n},{n % 4},{n % 5}\n" for n in range(9))],
            "ends of a link",
            {"source_column": "x", "target_column": "y"},
        ),
        (
            ["who,what\n" + "".join(f"p{n},g{n % 3}\n" for n in range(12)), None, None, {"header": True}],
            "no id is in both",
            {"kind": "memberships"},
        ),
        (
            ["id,x,member,y,a,b\nr,.5,1,.2,1,0\ns,.7,0,.4,0,1\n"],
            "which columns hold the labels",
            {"label_columns": ("member",)},
        ),
        (["from,to\nŁukasz,Wałęsa\n".encode("cp1250")], "not Unicode", {"encoding": "cp1250"}),
        ([EDGES, "id,tags\nada,a/b\nbo,a\ncy,b\n"], "'a/b' is read as one label", {"list_separator": "/"}),
        ([EDGES, 'id,tags\nada,"Arts, Culture"\nbo,Law\n'], "several labels", {"list_separator": "none"}),
        ([EDGES, "id,tags\nada,none\nbo,law\n"], "'none' is read as a label", {"missing_label": "none"}),
        ([EDGES, "id,label\nada,-1\nbo,0\ncy,1\n"], "−1 is read as a label", {"missing_label": "-1"}),
        ([EDGES, "id,a,b\nada,-1,-1\nbo,1,-1\n"], "−1 is read as no", {"missing_label": "-1"}),
        ([EDGES, "id,genre,topic\nada,a,p\nbo,b,p\ncy,a,q\n"], "'genre' is assumed", {"label_columns": ("topic",)}),
        ([EDGES, "id,a,b\nada,1,0\nbo,1\n"], "labels.csv, line 3: the row lacks", {"label_short_rows": "skip"}),
        (
            [EDGES, "art ada bo\nlaw bo cy di\nsport di cy\n"],
            "most of its cells name nodes",
            {"label_layout": "members"},
        ),
        (
            ["a likes b\nb likes c\nc knows d\nd likes a\n"],
            "ends of a link",
            {"source_column": "column 1", "target_column": "column 3"},
        ),
        (["from,to\na,b;c\nb,c\n"], "'b;c' is read as one id", {"target_separator": "semicolon"}),
        (["4 5\n0 1\n1 2\n2 3\n3 0\n0 2\n"], "line 1: '4', '5' is read as a link", {"skip_lines": 1}),
        (["id,x,label\nr,.5,a\ns,.7,a\nt,0,b\nTotal,1.2,\n"], "the last row, 'Total'", {"total_row": "skip"}),
        ([EDGES, "id,tags\nAda,a\nbo,b\n"], "'Ada' and 'ada'", {"match_ids": "loose"}),
        (["1,2\n2,007\n", "id,tags\n7,a\n2,b\n"], "'7' and '007'", {"match_ids": "loose"}),
        (["0,1\n1,2\n", "id,tags\n1,a\n2,b\n3,a\n"], "may count from 1", {"match_ids": "shifted"}),
        ([EDGES, "ada,a\n" + "".join(f"p{n},b\n" for n in range(5))], "5 of its 6 ids", {"drop_unlinked": True}),
        ([EDGES, "id,tags\nada,law\nbo,law.\n"], "spelled almost alike", {"label_case": "merge"}),
        ([EDGES, "ada bo cy\nbo di\n"], "most of its cells name nodes", {"label_layout": "groups"}),
        (["1,2\n2,3\n", "0\n1\n0\n1\n"], "about node 0", {"first_node": 1}),
    ],
)
def test_a_question_offers_the_other_reading(files, cause, answer, read_text):
    options = files.pop() if isinstance(files[-1], dict) else {}
    with pytest.warns(QuestionWarning, match=cause):
        data = read_text(*files, **options)
    question = next(question for question in data.questions if cause in question.text)
    assert answer in question.choices.values()
    confirmed, other = (
        read_text(*files, **options, **each) for each in (next(iter(question.choices.values())), answer)
    )
    assert confirmed.digest == data.digest != other.digest
    assert question not in confirmed.questions + other.questions


@pytest.mark.parametrize(
    "labels",
    [
        "id,tags\nada,machine learning\nbo,deep learning\ncy,art history\ndi,art\n",
        "id,tags\nada,use::games\nbo,use::editing\ncy,role::program\n",
        "id,name,age,ml,db\nada,Ada,30,1,0\nbo,Bo,30,0,1\n",
        "node,labels\nada,ml\nbo\n",
    ],
)
def test_ordinary_labels_raise_no_question(labels, read_text):
    assert read_text(EDGES, labels).questions == []


def test_a_refusal_offers_the_way_on(read_text):
    with pytest.raises(DataError) as refusal:
        read_text(EDGES, "id,city,job\nada,Rome,cook\n")
    (question,) = pickle.loads(pickle.dumps(refusal.value)).questions
    assert read_text(EDGES, "id,city,job\nada,Rome,cook\n", **question.choices["job"]).label_names == ["cook"]


def test_a_warning_points_at_the_callers_line():
    with warnings.catch_warnings(record=True, action="always") as caught:
        mlviz.load(io.StringIO("from,to,minutes\na,b,3\n"))
    assert [warning.filename for warning in caught] == [__file__] and "weight_column='none'" in str(caught[0].message)


def test_a_table_with_its_own_edited_labels_keeps_its_features():
    songs = mlviz.load(EXAMPLES / "songs-table.csv")
    edited = songs.with_labels(songs.labels ^ (np.arange(60) < 9)[:, None], songs.known)
    again = mlviz.load(EXAMPLES / "songs-table.csv", Upload("edited.csv", labels_csv(edited)))
    assert (again.feature_names, again.scores_digest, again.questions) == (
        songs.feature_names,
        edited.scores_digest,
        [],
    )


@pytest.mark.parametrize(
    "column",
    [CLASSES + 4, CLASSES == 1, CLASSES != 1, np.take(["p", "q", "r"], CLASSES), np.append(CLASSES[:-1], 9)],
    ids=["class number", "one label", "its opposite", "other words", "one correction"],
)
def test_a_feature_that_gives_a_label_away_is_asked_about(column, read_text):
    files = RING, CLASS_FILE, node_file(code=column)
    (question,) = read_text(*files).questions
    assert "'code'" in question.text and "'size'" not in question.text
    assert read_text(*files, **question.choices["Leave out"]).feature_names == ["size"]
    assert read_text(*files, **question.choices["Use as features"]).questions == []


def test_a_leak_is_found_in_a_matrix_and_chance_is_none():
    noise = np.random.default_rng(2).integers(2, size=(60, 300))
    assert mlviz.load(noise, CLASSES).questions == []
    (question,) = mlviz.load(np.column_stack([noise, CLASSES]), CLASSES).questions
    assert mlviz.load(np.column_stack([noise, CLASSES]), CLASSES, **question.choices["Leave out"]).n_features == 300


def test_labels_are_laid_over_built_in_data():
    toy = mlviz.load("toy")
    first, last = toy.node_ids[0], toy.node_ids[-1]
    data = mlviz.load("toy", labels={last: ["new"], first: ["new", "old"], "stranger": ["old"]})
    assert (data.node_ids, data.structure_digest, data.credit) == (toy.node_ids, toy.structure_digest, toy.credit)
    assert (data.labels[[0, -1]].tolist(), data.known.sum()) == ([[True, True], [True, False]], 2)
    airlines = mlviz.load("airlines")
    assert mlviz.load("airlines", Upload("edited.csv", labels_csv(airlines))).scores_digest == airlines.scores_digest


def test_columns_get_roles_and_keep_their_cells(read_text):
    nodes = "id,name,about,age,zip,split,topic\nbo,Bo K,likes long walks,07,1,test,db\n"
    nodes += "ada,,writes much code,30,2,train,ml\n"
    options = {"ignore_columns": "zip", "text_features": False}
    data = read_text(EDGES, nodes, nodes, **options)
    assert (data.feature_names, data.label_names, data.text_columns) == (["age"], ["db", "ml"], ["about"])
    assert data.names == ["ada", "Bo K", "cy", "di"]
    assert data.rows.columns.tolist() == ["name", "about", "age", "zip", "split"]
    assert data.rows["age"].tolist() == [30, 7, pd.NA, pd.NA]
    assert read_text(EDGES, nodes, nodes, name_column="about").names[0] == "writes much code"
    assert read_text(EDGES, nodes, nodes, text_columns="none").text_columns == []
    assert data.digest != read_text(EDGES, nodes, nodes.replace("walks", "talks"), **options).digest
    with pytest.raises(DataError, match="ignore_columns has 'zap'"):
        read_text(EDGES, nodes, nodes, ignore_columns="zap")


def test_masks_are_neither_labels_nor_features(read_text):
    data = read_text("id,x,a,b,train_mask,test_mask\nr,.5,1,0,1,0\ns,.7,0,1,0,1\n")
    assert (data.feature_names, data.label_names) == (["x"], ["a", "b"])


@pytest.mark.parametrize(
    ("place", "column", "role"),
    [
        (0, "n", "link end"),
        (0, "n", "weight"),
        (0, "weight", "ignored"),
        (1, "office", "label"),
        (1, "topic", "ignored"),
        (1, "office", "name"),
        (2, "age", "ignored"),
        (2, "age", "text"),
        (2, "about", "feature"),
        (2, "about", "ignored"),
        (2, "about", "name"),
    ],
)
def test_a_column_takes_the_role_that_it_is_given(place, column, role):
    texts = (
        "from,to,weight,n\n1,2,5,3\n2,3,1,1\n",
        "id,topic,office\n1,a,x\n2,b,y\n",
        "id,age,h,about\n1,3,1.5,a b\n2,4,2,c d\n",
    )
    files = [Upload(f"{number}.csv", text.encode()) for number, text in enumerate(texts)]
    before = preview(*files)
    after = preview(*files, ReadOptions(**before.assigning(before.files[place], column, role)))
    assert before.files[place].roles[column] != role == after.files[place].roles[column]
    assert after.error is None


def test_a_large_group_is_harmless_when_it_cannot_link_alone(links_of):
    pairs = [(member, "all") for member in range(30_000)] + [(member, member // 2) for member in range(30_000)]
    data = project_memberships(pairs, min_shared=2)
    assert (data.n_links, set(data.adjacency.data), data.questions) == (15_000, {2}, [])


@pytest.mark.parametrize("min_shared", [1, 2, 3])
def test_projection_counts_every_shared_group(min_shared):
    belongs = np.random.default_rng(0).random((30, 12)) < np.linspace(0.2, 0.9, 12)
    shared = belongs.astype(int) @ belongs.T * (1 - np.eye(30))
    data = project_memberships(np.argwhere(belongs).tolist(), min_shared=min_shared)
    assert (data.adjacency.toarray() == shared * (shared >= min_shared)).all()


@pytest.mark.parametrize("size", [9000, 10_001])
def test_the_largest_groups_can_be_left_out_before_they_are_linked(size):
    file = Upload(
        "m.csv",
        json.dumps([{"a": n, "g": "all"} for n in range(size)] + [{"a": n, "g": "few"} for n in range(3)]).encode(),
    )
    seen = preview(file, options=ReadOptions(kind="memberships"))
    assert seen.dataset is None and "'all'" in seen.error
    *_, leaving_out = seen.questions[0].choices.values()
    assert mlviz.load(file, kind="memberships", **leaving_out).n_links == 3


def test_the_command_line_prints_the_flags_that_answer(run_cli):
    Path("calls.csv").write_text("from,to,minutes\na,b,3\n")
    code, _, errors = run_cli("info", "calls.csv")
    assert code == 0 and errors.count("'minutes' is read as") == 1 and "No weights: --weight-column=none" in errors
    assert run_cli("info", "calls.csv", "--weight-column=none")[2] == ""
    Path("people.csv").write_text("id,city,job title\na,Rome,cook\n")
    code, _, errors = run_cli("info", "calls.csv", "--labels=people.csv", "--ignore-columns=minutes")
    assert code == 1 and "job title: '--label-columns=job title'" in errors


def test_a_category_that_is_also_an_id_does_not_make_a_table_links():
    ids, sections = ["perl", *(f"p{row}" for row in range(23))], ["perl", "games", "mail", "web", "text", "fonts"] * 4
    rows = pd.DataFrame({"id": ids, "section": sections, "labels": ["tool", "data", "docs"] * 8})
    data = mlviz.load(rows)
    assert not data.is_network and set(data.node_ids) == set(ids) and data.n_labels == 3
    assert mlviz.load(rows.rename(columns={"id": "package"})).digest == data.digest
    with pytest.warns(mlviz.QuestionWarning, match="hardly any id is in both"):
        mlviz.load(rows.rename(columns={"id": "package", "labels": "role"}))
    assert mlviz.load(rows.assign(section=ids[:6] * 4).drop(columns="labels").assign(weight=2)).is_network
