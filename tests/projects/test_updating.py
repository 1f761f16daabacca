import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mlviz
from mlviz import Project
from mlviz.projects.history import BULK, Verdict
from mlviz.projects.updating import read_newer

IDS = [f"n{number}" for number in range(12)]
LINKS = pd.DataFrame({"from": IDS[:-1], "to": IDS[1:], "minutes": 2, "how": ["calls", "writes"] * 5 + ["calls"]})
LABELS = pd.DataFrame({"node": ["n0", "n5", "n11", "alone"], "labels": ["x", "x|y", "y", "y"]})
NODES = pd.DataFrame(
    {
        "node": IDS,
        "caption": [f"Note {letter}" for letter in "abcdefghijkl"],
        "region": [1, 2, 3] * 4,
        "year": range(2000, 2012),
        "about": ["red apples and pears", "green pears and plums", "red plums"] * 4,
    }
)
OPTIONS = {"weight_column": "minutes", "type_column": "how", "directed": True, "name_column": "caption"}
OPTIONS |= {"category_columns": ["region"], "text_columns": ["about"]}
NEWER = {
    "source": pd.concat([LINKS.assign(minutes=6), LINKS[:1].assign(to="new")]),
    "labels": pd.concat([LABELS, pd.DataFrame({"node": ["n3", "late"], "labels": ["z", "x"]})]),
    "attributes": pd.concat([NODES.assign(year=2020 + np.arange(12) % 2), NODES[:1].assign(node="row", caption="Row")]),
}


@pytest.fixture
def files(tmp_path):
    def written(frames, week):
        for role, frame in frames.items():
            frame.to_csv(tmp_path / f"{role}-{week}.csv", index=False)
        return {role: tmp_path / f"{role}-{week}.csv" for role in frames}

    return written({"source": LINKS, "labels": LABELS, "attributes": NODES}, 1), written(NEWER, 2)


@pytest.fixture
def project(tmp_path, files):
    return Project.create(tmp_path / "work.mlviz", mlviz.load(**files[0], **OPTIONS))


def content(data):
    """All that a dataset says, whatever the order of its nodes."""
    features = pd.DataFrame(data.features.toarray().round(6), columns=data.feature_names)
    nodes = data.table().astype(str).join(features.add_suffix(" feature")).set_index("node").sort_index()
    links = data.links.table(data.node_ids).astype(str)
    return nodes.to_dict("index"), sorted(links.to_numpy().tolist()), data.links.directed, data.text_columns


@pytest.mark.parametrize("roles", ["source", "labels", "attributes", "source labels", "source labels attributes"])
def test_an_update_gives_what_reading_all_the_files_gives(project, files, roles):
    newer = {role: files[1][role] for role in roles.split()}
    for _ in range(2):  # the second time, from what the first one recorded
        data = project.read_newer(**newer)
        assert not data.questions
        project.replace_data(data)
        got, expected = content(mlviz.load(project.path)), content(mlviz.load(**files[0] | newer, **OPTIONS))
        assert got == expected


def test_a_dataset_without_labels_and_attributes_keeps_the_projects(project, files):
    link_options = {name: OPTIONS[name] for name in ("weight_column", "type_column", "directed")}
    found = project.replace_data(mlviz.load(files[1]["source"], **link_options))
    assert content(project.data) == content(mlviz.load(**files[0] | {"source": files[1]["source"]}, **OPTIONS))
    assert (found.added, found.removed, found.relabeled, found.cells_changed, found.other) == (["new"], [], [], {}, [])


def test_the_report_names_weights_cells_overwritten_bulk_labels_and_conflicts(project, files):
    project.record(BULK, [Verdict("n3", ("x",)), Verdict("n4", ("x",))])
    found = project.compare(project.read_newer(**files[1]))
    assert (found.links_added, found.links_removed, found.weights_changed) == (1, 0, 11)
    assert (found.cells_changed, found.overwritten, found.kept) == ({"year": 12}, ["n3"], ["n4"])
    assert "11 link weights changed" in str(found) and "12 cells changed, in 'year'" in str(found)
    project.mark(["n3", "n2"], "y")
    assert [each.node for each in project.compare(project.read_newer(**files[1])).conflicts] == ["n3"]
    turned = project.compare(project.read_newer(LINKS.assign(**{"from": LINKS["to"], "to": LINKS["from"]})))
    assert (turned.links_added, turned.links_removed) == (11, 11)


def test_labels_keep_their_names_parents_and_gaps(tmp_path):
    table = pd.DataFrame({"label": ["x", "y"], "name": ["Ex", "Why"], "parent": ["top", "top"]})
    links = LINKS[["from", "to"]]
    data = mlviz.load(links, LABELS, label_names=table, incomplete=True)
    project = Project.create(tmp_path / "lists.mlviz", data)
    for newer in ({"source": links[1:]}, {"labels": NEWER["labels"]}):
        project.replace_data(project.read_newer(**newer))
        now = project.data
        assert now.incomplete and (now.label_titles, now.label_parents) == (data.label_titles, data.label_parents)
        assert now.labels[now.node_ids.index("n0")].sum() == 2


def test_a_project_of_version_1_takes_newer_links_and_gives_them_back(tmp_path):
    released = Path(__file__).parents[1] / "fixtures" / "released" / "8d76d76" / "project.mlviz"
    project = Project.open(shutil.copyfile(released, tmp_path / "old.mlviz"))
    old = project.data
    links = pd.read_csv(io.BytesIO(mlviz.io.links_csv(old)), dtype={"source": str, "target": str})
    found = project.replace_data(project.read_newer(links.assign(weight=3 * links["weight"])))
    assert (found.weights_changed, found.added, found.relabeled, found.other) == (96, [], [], [])
    assert project.data.names == old.names and abs(project.data.features - old.features).max() < 1e-6
    assert project.undo() and project.data.digest == old.digest


def test_a_nightly_job(project, files, run_cli, tmp_path):
    def hand_over():
        assert run_cli("hand-over", project.path, "--method=wvrn", "-o", tmp_path / "out.csv")[0] == 0
        return pd.read_csv(tmp_path / "out.csv", index_col="node")

    first, words = hand_over(), ("update", project.path, files[1]["source"], "--labels", files[1]["labels"])
    before = project.path.read_bytes()
    code, output, _ = run_cli(*words, "--dry-run", "--json")
    assert code == 0 and json.loads(output).items() >= {"updated": False, "added": ["late", "new"]}.items()
    LABELS.replace("n5", "N5").to_csv(tmp_path / "odd.csv", index=False)
    code, output, errors = run_cli("update", project.path, "--labels", tmp_path / "odd.csv", "--json")
    assert code == 1 and "--match-ids=loose" in errors and json.loads(output)["questions"]
    assert project.path.read_bytes() == before and "change" not in first

    assert "11 link weights changed" in run_cli(*words)[1]
    for table in (hand_over(), hand_over()):
        expected = {
            node: "same" if first["labels"][node] == table["labels"][node] else "changed" for node in first.index
        }
        assert table["change"].to_dict() == expected | {"late": "new", "new": "new"} and expected["n3"] == "changed"
    assert run_cli("update", project.path, "--undo")[0] == 0 and hand_over().equals(first)


def test_without_an_earlier_hand_over_the_marks_go_by_the_data_before_the_update(project, files):
    project.replace_data(project.read_newer(labels=files[1]["labels"]))
    marks = mlviz.hand_over(project, "wvrn").set_index("node")["change"]
    assert marks[["late", "n3", "n0"]].tolist() == ["new", "changed", "same"]


def test_a_project_that_had_no_labels_takes_them_from_a_new_column():
    links = pd.DataFrame({"source": list("abc"), "target": list("bcd")})
    rows = pd.DataFrame({"id": list("abcd"), "shelf": list("uuvv"), "size": [1, 2, 3, 4]})
    old = mlviz.load(links, rows, label_columns="none")
    assert read_newer(old, old.reading, {"labels": rows}, {}).label_names == []
    newer = read_newer(old, old.reading, {"labels": rows.assign(labels=list("xyxy"))}, {})
    assert newer.label_names == ["x", "y"]


@pytest.mark.parametrize("roles", ["attributes", "source attributes"])
def test_the_labels_column_in_newer_attributes_stays_out_of_the_features(tmp_path, roles):
    nodes = NODES[["node", "year"]].assign(team=["x", "y"] * 6)
    files = {"source": LINKS[["from", "to"]], "attributes": nodes}
    project = Project.create(tmp_path / "work.mlviz", mlviz.load(**files, labels=nodes[["node", "team"]][:4]))
    for _ in range(2):
        project.replace_data(project.read_newer(**{role: files[role] for role in roles.split()}))
        assert project.data.feature_names == list(project.data.rows) == ["year"]


def test_a_link_file_that_is_left_out_does_not_erase_its_type(tmp_path):
    by_type = {name: LINKS[["from", "to"]][start::3] for start, name in enumerate("abc")}
    project = Project.create(tmp_path / "work.mlviz", mlviz.load(by_type, labels=LABELS))
    project.replace_data(project.read_newer(labels=NEWER["labels"]))
    for fewer in (by_type["a"], {name: by_type[name] for name in "ab"}):
        with pytest.raises(mlviz.DataError, match="several files"):
            project.read_newer(fewer)
    assert project.read_newer(by_type).links.type_names == ("a", "b", "c")


def test_a_new_node_does_not_round_the_others_whole_numbers(tmp_path):
    nodes = pd.DataFrame({"node": IDS, "serial": 2**60 + np.arange(12)})
    project = Project.create(tmp_path / "work.mlviz", mlviz.load(LINKS[["from", "to"]], attributes=nodes))
    assert project.read_newer(labels=LABELS).rows["serial"][:12].tolist() == nodes["serial"].tolist()


def test_only_a_real_conflict_drops_an_edit(project):
    project.label("n0", "y")
    parents = pd.DataFrame({"label": ["x", "y"], "parent": "letter"})
    found = project.replace_data(project.read_newer(label_names=parents), edits_win=False)
    assert (found.labels_added, found.relabeled, len(project.edits())) == (["letter"], [], 1)
    project.replace_data(project.read_newer(labels=LABELS.assign(labels=["z", "x", "y", "y"])), edits_win=False)
    assert project.edits().empty


def test_a_dropped_edit_is_not_counted_as_kept(project, run_cli, tmp_path):
    project.label("n0", "y")
    project.label("n4", "y")
    LABELS.assign(labels=["z", "x", "y", "y"]).to_csv(tmp_path / "new.csv", index=False)
    words = "update", project.path, "--labels", tmp_path / "new.csv"
    assert json.loads(run_cli(*words, "--dry-run", "--json")[1])["kept"] == ["n0", "n4"]
    assert json.loads(run_cli(*words, "--dry-run", "--json", "--drop-edits")[1])["kept"] == ["n4"]
    assert "\n1 edit kept\n" in run_cli(*words, "--drop-edits")[1]
    assert "\n1 edit kept\n" in project.history.last_update.report and project.edits()["node"].tolist() == ["n4"]


def test_a_bare_list_keeps_its_label_under_another_file_name(tmp_path):
    (tmp_path / "frauds.txt").write_text("n0\nn2\n")
    (tmp_path / "frauds-may.txt").write_text("n0\nn2\nn4\n")
    project = Project.create(tmp_path / "work.mlviz", mlviz.load(LINKS[["from", "to"]], labels=tmp_path / "frauds.txt"))
    newer = project.read_newer(labels=tmp_path / "frauds-may.txt")
    assert newer.label_names == ["frauds"] and newer.labels.sum() == 3


def test_a_table_gives_its_labels_back_only_when_asked(tmp_path):
    table = NODES[["node", "year"]].assign(team=["a", "b"] * 6)
    project = Project.create(tmp_path / "work.mlviz", mlviz.load(table, label_columns=["team"]))
    project.replace_data(project.read_newer(labels=LABELS))
    for options, names in (({}, ["x", "y"]), ({"label_columns": ["team"]}, ["a", "b"])):
        newer = project.read_newer(table, **options)
        assert (newer.label_names, newer.feature_names) == (names, ["year"])


def with_cells(first_row):
    """Data whose labels are 0/1 columns, which may have gaps."""
    cells = pd.DataFrame([first_row, [1, 0, 1], [0, 1, 0]], pd.Index(IDS[:3], name="node"), ["x", "y", "z"])
    return mlviz.load(LINKS[["from", "to"]], labels=cells.astype("Int64"), empty_labels="unknown")


@pytest.mark.parametrize(
    ("newer_row", "is_conflict"), [([0, 0, None], False), ([0, None, 0], True), ([1, None, None], True)]
)
def test_a_blank_cell_is_no_conflict(tmp_path, newer_row, is_conflict):
    project = Project.create(tmp_path / "work.mlviz", with_cells([0, None, None]))
    project.label("n0", "z")
    assert bool(project.compare(with_cells(newer_row)).conflicts) == is_conflict


def test_a_list_that_the_new_data_lacks_is_no_conflict_and_outlives_one(tmp_path):
    project = Project.create(tmp_path / "work.mlviz", with_cells([1, 0, 0]))
    project.label("n0", "y")
    project.start_list("shortlist", ["n0"])
    assert not project.compare(with_cells([0, 1, 0])).conflicts
    assert project.replace_data(with_cells([0, 0, 1]), edits_win=False).conflicts
    reopened = Project.open(project.path)
    assert reopened.data.answers.names_of(reopened.history.positions["n0"]) == ("z", "shortlist")
    assert reopened.edits()["labels"].tolist() == [("shortlist",)]
