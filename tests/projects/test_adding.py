"""Adding to a project. The reference is what `mlviz.load` makes of the files joined end to end."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import mlviz
from mlviz import Project
from mlviz.prediction import queues
from mlviz.prediction.review import Review

WORDS = ["red", "green", "apples", "pears", "plums", "late", "refund", "card", "broken", "screen"]
WITHOUT_IDS = ["price", "text", "visits", "zone", "labels"]


def tickets(n_rows=60):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "id": [f"t{number}" for number in range(n_rows)],
            "text": [" ".join(rng.choice(WORDS, 6)) for _ in range(n_rows)],
            "price": rng.normal(size=n_rows).round(2),
            "visits": rng.integers(0, 9, n_rows),
            "zone": rng.choice(["007", "010", "120"], n_rows),
            "paid": rng.choice(["yes", "no"], n_rows),
            "opened": rng.choice(["2024-01-05", "2024-03-17"], n_rows),
            "parts": rng.choice(["a|b", "b", "a|c", "c"], n_rows),
            "labels": rng.choice(["bug", "bill", "bug|ship", "ship"], n_rows),
        }
    )
    table.loc[[3, n_rows - 2], "price"] = np.nan
    table.loc[n_rows - 1, ["zone", "parts", "labels"]] = "999", "a|d", "praise"
    return table


def network(n_nodes=40):
    rng = np.random.default_rng(1)
    pairs = sorted({(int(rng.integers(node)), node) for node in range(1, n_nodes) for _ in range(3)}, key=max)
    links = pd.DataFrame([(f"n{first}", f"n{second}") for first, second in pairs], columns=["source", "target"])
    ids = [f"n{node}" for node in range(n_nodes)]
    labels = pd.DataFrame({"node": ids, "labels": rng.choice(["x", "y", "x|y"], n_nodes)})
    nodes = pd.DataFrame(
        {"node": ids, "age": rng.integers(20, 30, n_nodes), "town": rng.choice(["Ulm", "Rom"], n_nodes)}
    )
    return links, labels, nodes


@pytest.fixture
def csv(tmp_path):
    def written(frame, name):
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
        return tmp_path / f"{name}.csv"

    return written


@pytest.fixture
def start(tmp_path):
    return lambda *files, **options: Project.create(tmp_path / "work.mlviz", load(*files, **options))


def load(*files, **options):
    return mlviz.load(*files, text_model="none", **options)


def content(data):
    """All that a dataset says, whatever the order of its nodes and labels."""
    found = {}
    for name in ("labels", "lacks"):
        nodes, labels = np.nonzero(getattr(data, name))
        found[name] = {
            (data.node_ids[node], data.label_names[label]) for node, label in zip(nodes, labels, strict=True)
        }
    found["nodes"] = dict(zip(data.node_ids, zip(data.names, data.unknown, strict=True), strict=True))
    if data.features is not None:
        features = pd.DataFrame(data.features.toarray().round(5), data.node_ids, data.feature_names or None)
        found["features"] = features.to_dict("index")
    if data.rows is not None:
        found["rows"] = data.rows.set_axis(data.node_ids).astype(str).fillna("").to_dict("index")
    if data.is_network:
        links = pd.read_csv(io.BytesIO(mlviz.io.links_csv(data)), dtype=str).to_numpy().tolist()
        is_directed = data.links is not None and data.links.directed
        found["links"] = sorted(row if is_directed else [*sorted(row[:2]), *row[2:]] for row in links)
    return found


def added(project, *files, **options):
    data = project.read_newer(*files, add=True, **options)
    assert not data.questions
    found = project.replace_data(data, data.reading)
    assert not (found.removed or found.links_removed or found.labels_removed or found.features_removed)
    return found


@pytest.mark.parametrize("n_new", [1, 20])
@pytest.mark.parametrize("first_column", ["id", "text", "price"])
@pytest.mark.parametrize("labels", ["given", "empty", "no column"])
def test_added_rows_give_what_one_file_of_all_rows_gives(start, csv, n_new, first_column, labels):
    table = tickets().loc[:, first_column:].assign(text=tickets()["text"])
    if labels != "given":
        table.loc[60 - n_new :, "labels"] = ""
    new = table[-n_new:].drop(columns="labels") if labels == "no column" else table[-n_new:]
    project = start(csv(table[:-n_new], "old"))
    found = added(project, csv(new, "new"))
    assert len(found.added) == n_new and not (found.relabeled or found.cells_changed or found.other)
    assert content(mlviz.load(project.path)) == content(load(csv(table, "all")))


def test_rows_are_added_day_after_day_and_a_whole_file_still_updates(start, csv):
    table = tickets()[WITHOUT_IDS]
    project = start(csv(table[:40], "old"))
    project.label("7", "mine")
    for first in (40, 50):
        assert project.add(csv(table[first : first + 10], "new")).kept == ["7"]
    whole = project.compare(project.read_newer(csv(table, "all")))
    assert not (whole.added or whole.removed or whole.relabeled or whole.cells_changed or whole.great_loss)
    assert project.undo() and project.data.n_nodes == 50


def test_frames_keep_an_index_that_is_free_and_are_otherwise_numbered_on(start):
    table = tickets()[WITHOUT_IDS]
    project = start(table[:40])
    assert added(project, table[50:52]).added == ["50", "51"]
    assert added(project, table[40:42].reset_index(drop=True)).added == ["52", "53"]


def test_label_columns_of_zeros_and_ones(start, csv):
    table = tickets()[["price", "visits", "zone"]].join(tickets()["labels"].str.get_dummies()[["bug", "bill"]])
    table = table.astype({"bug": "Int64", "bill": "Int64"})
    table.loc[58:, ["bug", "bill"]] = None
    project = start(csv(table[:55], "old"), label_columns=["bug", "bill"])
    added(project, csv(table[55:58], "labeled"))
    added(project, csv(table[58:].drop(columns=["bug", "bill"]), "unlabeled"))
    assert content(project.data) == content(load(csv(table, "all"), label_columns=["bug", "bill"]))


def test_a_label_is_read_as_the_project_has_it(start, csv):
    table = tickets()[["id", "price", "visits"]].assign(answer=["yes", "no", "maybe, later"] * 20)
    options = {"label_columns": "answer", "label_layout": "names", "list_separator": "none"}
    project = start(csv(table[:57], "old"), **options)
    for row in range(57, 60):
        added(project, csv(table[row : row + 1], "new"))
    assert content(project.data) == content(load(csv(table, "all"), **options))
    other = csv(table[:1].assign(id="new", answer="Yes"), "other")
    assert "spelled almost like" in project.read_newer(other, add=True).questions[0].text
    assert added(project, other, label_case="merge").labels_added == []


def test_a_row_with_a_known_id_overwrites_nothing_unasked(start, csv):
    table = tickets()[["id", "price", "visits", "labels"]]
    project = start(csv(table[:50], "old"))
    assert added(project, csv(table[45:52], "overlapping")).added == ["t50", "t51"]
    other = csv(table[55:57].assign(id=["t0", "t1"]), "other")
    asked = project.read_newer(other, add=True)
    assert "other cells for 2 ids" in asked.questions[0].text and not project.compare(asked).cells_changed
    replaced = project.read_newer(other, add=True, overlap="replace")
    assert (
        replaced.table()[["price", "labels"]][:2].to_numpy().tolist() == table.iloc[55:57, [1, 3]].to_numpy().tolist()
    )
    assert added(project, other, overlap="append").added == ["other t0", "other t1"]
    assert project.read_newer(other, add=True).questions  # the answer was about that file alone


@pytest.mark.parametrize("rows", [slice(40, 50), slice(0, 60)], ids=["added twice", "a longer export"])
def test_rows_without_ids_that_the_project_has_are_asked_about(start, csv, rows):
    table = tickets()[WITHOUT_IDS]
    project = start(csv(table[:50], "old"))
    assert "already" in project.read_newer(csv(table[rows], "new"), add=True).questions[0].text
    added(project, csv(table[rows], "new"), overlap="merge")
    assert content(project.data) == content(load(csv(table[: rows.stop], "all")))


def test_missing_columns_are_named(start, csv):
    project = start(csv(tickets()[:50], "old"))
    renamed = csv(tickets()[50:].rename(columns={"text": "body"}), "new")
    assert "lacks the project's 'text'" in project.read_newer(renamed, add=True).questions[0].text
    with pytest.raises(mlviz.DataError, match=r"none of the project's columns|a network"):
        project.add(csv(network()[2], "other"))


@pytest.mark.parametrize("look", ["plain", "weighted", "typed, directed and signed"])
@pytest.mark.parametrize("in_one_step", [True, False])
def test_added_links_labels_and_attributes_give_what_whole_files_give(start, csv, look, in_one_step):
    links, labels, nodes = network()
    options = {}
    if look != "plain":
        links = pd.concat([links, links[:2]]).assign(weight=lambda frame: np.arange(len(frame)) % 3 + 1.5)
    if look.startswith("typed"):
        links = links.assign(type=np.resize(["calls", "pays"], len(links)), weight=links["weight"] - 2)
        options = {"directed": True}
    project = start(csv(links[:80], "links"), csv(labels[:25], "labels"), csv(nodes[:30], "nodes"), **options)
    new = csv(links[80:], "a"), csv(labels[25:35], "b"), csv(nodes[30:], "c")
    for files in [new] if in_one_step else zip(new):  # each alone is given as the source
        added(project, *files)
    assert content(project.data) == content(load(links, labels[:35], nodes, **options))


def test_a_link_that_an_unweighted_network_has_gets_no_weight(start):
    links, labels, _ = network()
    project = start(links[:80], labels)
    found = added(project, links[70:].rename(columns={"source": "target", "target": "source"}))
    assert (found.links_added, found.weights_changed) == (len(links) - 80, 0)


def test_a_file_of_links_gets_the_type_that_it_is_named_after(start, csv):
    links, labels, _ = network()
    project = start([csv(links[:40], "calls"), csv(links[40:80], "pays")], labels)
    added(project, csv(links[80:90], "pays-week-2"))
    assert np.bincount(project.data.links.type).tolist() == [40, 50]
    assert "no type" in project.read_newer(csv(links[90:], "more"), add=True).questions[0].text


def test_new_nodes_get_the_kind_that_their_links_imply(start):
    rng = np.random.default_rng(2)
    names = ["".join(rng.choice(list("abcdefgh"), 7)) for _ in range(60)]
    papers, authors = names[:40], names[40:]
    links = pd.DataFrame({"paper": papers * 2, "author": authors * 2 + authors[1:] * 2 + authors[:2]})
    project = start(links, {paper: ["ab"[place % 2]] for place, paper in enumerate(papers[:30])})
    assert project.data.evidence_kinds == ["author"]
    added(project, pd.DataFrame({"paper": ["fresh", "fresh", "lone"], "author": [authors[0], "newcomer", "hermit"]}))
    assert dict(zip(project.data.node_ids[60:], project.data.node_kinds[60:], strict=True)) == {
        "fresh": "paper",
        "lone": "paper",
        "newcomer": "author",
        "hermit": "author",
    }
    assert project.history.is_new.sum() == 2


def test_a_node_keeps_its_labels_and_a_second_class_is_asked_about(start):
    links, labels, _ = network()
    project = start(links, labels.assign(labels=["x", "y"] * 20))
    other = pd.DataFrame({"node": ["n0"], "labels": ["y"]})
    both = project.read_newer(labels=other, add=True)
    assert "other labels for 1 node" in both.questions[0].text and both.answers.names_of(0) == ("x", "y")
    added(project, labels=other, overlap="replace")
    assert project.data.answers.names_of(0) == ("y",) and project.data.is_single_label


def test_lists_stay_lists(start, tmp_path):
    links = network()[0]
    for name, members in {"frauds": "n0 n2", "frauds-may": "n4 n5", "all": "n0 n2 n4 n5"}.items():
        (tmp_path / f"{name}.txt").write_text(members.replace(" ", "\n"))
    project = start(links, tmp_path / "frauds.txt")
    added(project, tmp_path / "frauds-may.txt")
    data = project.data
    assert (data.label_names, data.incomplete, data.labels.sum(), data.lacks.sum()) == (["frauds"], True, 4, 0)


def test_labels_are_added_to_a_table(start, csv):
    table = tickets()
    project = start(csv(table.assign(labels=table["labels"][:30]), "old"))
    added(project, csv(table[["id", "labels"]][30:], "answers"))
    assert content(project.data) == content(load(csv(table, "all")))


def test_built_in_data_takes_links_and_labels(tmp_path):
    old = mlviz.load("world")
    project = Project.create(tmp_path / "work.mlviz", old)
    links = pd.DataFrame({"source": ["XXX", "XXX"], "target": old.node_ids[:2]})
    found = added(project, links, {"XXX": [old.label_names[0]]})
    assert (found.added, found.links_added, found.relabeled, found.cells_changed) == (["XXX"], 2, [], {})
    assert project.data.names[:-1] == old.names and project.data.answers.names_of(old.n_nodes) == (old.label_names[0],)


def test_rows_of_a_matrix_are_appended(start):
    features = np.random.default_rng(3).normal(size=(30, 4))
    labels = np.eye(3, dtype=int)[np.arange(30) % 3]
    project = start(features[:25], labels[:25])
    added(project, features[25:], labels[25:])
    assert content(project.data) == content(load(features, labels))


def test_the_command_offers_to_add_and_the_desk_has_the_new_nodes(start, csv, run_cli):
    links, labels, _ = network()
    project = start(csv(links[:90], "links"), csv(labels[:30], "labels"))
    before = project.path.read_bytes()
    words = "update", project.path, csv(links[90:], "week")
    code, output, errors = run_cli(*words, "--json")
    assert code == 1 and "removes 90 of 90 links" in errors and "--add" in errors and "--replace" in errors
    assert not json.loads(output)["updated"] and "--add" in run_cli(*words, "--dry-run")[2]
    assert run_cli(*words, "--add", "--dry-run")[0] == 0 and project.path.read_bytes() == before
    assert run_cli(*words, "--replace", "--no-drop-unlinked")[0] == run_cli("update", project.path, "--undo")[0] == 0

    new = json.loads(run_cli(*words, "--add", "--json")[1])["added"]
    assert content(project.data) == content(load(links, labels[:30]))
    project.label(new[0], "x")
    review = Review(project.history, mlviz.predict(project.data, "wvrn"))
    queue = queues.new_nodes(review)
    assert {project.data.node_ids[node] for node in queue.nodes[queue.waiting(review)]} == set(new[1:]) != set()


@pytest.mark.parametrize("has_ids", [True, False])
def test_an_update_with_other_rows_says_what_it_would_lose(start, csv, has_ids):
    table = tickets() if has_ids else tickets()[WITHOUT_IDS]
    project = start(csv(table[:30], "old"))
    expected = "removes 30 of 30 rows" if has_ids else "overwrites 30 rows"
    with pytest.warns(UserWarning, match=expected):
        project.replace_data(project.read_newer(csv(table[30:], "new")))
