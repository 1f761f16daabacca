import networkx as nx
import numpy as np
import pandas as pd
import pytest

import mlviz
from mlviz import io

ROWS = [["a", "b", "cites", 2], ["b", "a", "cites", 1], ["b", "c", "cites", 1], ["a", "b", "rates", -3]]
TEXT = "source,target,relation,weight\n" + "".join(",".join(map(str, row)) + "\n" for row in ROWS)
LABELS = {f"p{paper}": ["odd" if paper % 2 else "even"] for paper in range(16)}


def rows_of(data):
    return data.links.table(data.node_ids).to_numpy().tolist()


def papers():
    rows = [(f"p{paper}", f"a{(paper + step) % 9}", "written by") for paper in range(24) for step in (0, 2)]
    rows += [(f"p{paper}", f"s{paper % 2}", "about") for paper in range(24)]
    return pd.DataFrame(rows, columns=["source", "target", "type"])


def unknown(data):
    return set(np.array(data.node_ids)[data.unknown])


def test_type_direction_and_sign_are_kept_and_the_merge_has_no_negative_link(read_text, links_of):
    data = read_text(TEXT, directed=True)
    assert (rows_of(data), data.links.directed, data.questions) == (ROWS, True, [])
    assert links_of(data) == {("a", "b"): 2, ("b", "c"): 1}


def test_direction_is_asked_for_and_never_assumed(read_text):
    data = read_text(TEXT)
    assert not data.links.directed
    assert list(data.questions[0].choices.values()) == [{"directed": False}, {"directed": True}]
    for text in ("a,b\nb,c\n", "a,b\nb,a\nb,c\nc,b\n"):
        assert (read_text(text).links, read_text(text).questions) == (None, [])


@pytest.mark.parametrize("write", [lambda graph: graph, nx.generate_graphml, nx.generate_gexf, nx.generate_gml])
def test_graphs_supply_all_three(write, read_text):
    graph = nx.MultiDiGraph([(a, b, {"relation": kind, "weight": weight}) for a, b, kind, weight in ROWS])
    data = read_text(graph if (written := write(graph)) is graph else "\n".join(written), name="net")
    assert (rows_of(data), data.links.directed, data.questions) == (ROWS, True, [])


@pytest.mark.parametrize(
    ("name", "text", "rows"),
    [
        ("n.csv", "_start,_end,_type\nb,a,KNOWS\n", [["b", "a", "KNOWS", 1]]),
        ("n.csv", ":START_ID,:END_ID,:TYPE\nb,a,KNOWS\n", [["b", "a", "KNOWS", 1]]),
        ("n.csv", "Source,Target,Type,Kind\nb,a,Directed,pays\n", [["b", "a", "pays", 1]]),
        ("n.csv", "from,to,sign,weight\nb,a,-,2\nb,c,+,1\n", [["a", "b", "link", -2], ["b", "c", "link", 1]]),
        ("n.sif", "b pd a\nb pp c\n", [["b", "a", "pd", 1], ["b", "c", "pp", 1], ["c", "b", "pp", 1]]),
        ("n.sif", "b pp a\n", [["a", "b", "pp", 1]]),
    ],
)
def test_what_other_programs_write(name, text, rows, read_text):
    assert rows_of(read_text(text, name=name)) == rows


@pytest.mark.parametrize("format", ["csv", "graphml", "gexf"])
@pytest.mark.parametrize("directed", [True, False])
def test_exports_keep_all_of_it(format, directed, read_text):
    frame = papers().assign(weight=np.where(np.arange(72) % 7, 1.5, -2))
    data = mlviz.load(frame, LABELS, directed=directed)
    content = io.links_csv(data) if format == "csv" else io.graph_file(data, format, None, np.arange(data.n_links))
    back = read_text(content, LABELS, name=f"n.{format}")
    assert (rows_of(back), back.links.directed, unknown(back)) == (rows_of(data), directed, unknown(data))


def test_a_file_for_each_type(tmp_path):
    for name, rows in papers().groupby("type"):
        rows.drop(columns="type").to_csv(tmp_path / f"{name}.csv", index=False)
    first, second = tmp_path.iterdir()
    by_type = dict(list(papers().set_index("type").groupby("type")))
    by_type = {name: rows.reset_index(drop=True) for name, rows in by_type.items()}
    for data in (mlviz.load([first, second]), mlviz.load(first, more_links=[second]), mlviz.load(by_type)):
        assert rows_of(data) == rows_of(mlviz.load(papers()))


@pytest.mark.parametrize("form", ["typed", "untyped", "ends in any order", "node attribute"])
def test_only_the_kind_with_labels_is_left_to_label(form):
    source = papers().drop(columns="type" if form != "typed" else [])
    if form == "ends in any order":
        source.iloc[::3] = source.iloc[::3, ::-1].to_numpy()
    elif form == "node attribute":
        source = nx.from_pandas_edgelist(source)
        nx.set_node_attributes(source, {node: node[0] for node in source}, "kind")
    data = mlviz.load(source, LABELS)
    assert unknown(data) == {f"p{paper}" for paper in range(16, 24)}
    assert not any("not used" in note for note in data.notes)
    assert mlviz.load(source, LABELS, kind_column="none").is_predicted.all()


def test_a_rare_type_or_an_unlabeled_category_makes_no_kind():
    ring = pd.DataFrame({"source": range(60), "target": np.roll(range(60), 1), "type": "next"})
    links = pd.concat([ring, pd.DataFrame({"source": [0, 1], "target": [99, 99], "type": "rare"})], ignore_index=True)
    nodes = pd.DataFrame({"id": range(60), "type": ["common"] * 55 + ["odd"] * 5})
    assert mlviz.load(links, {node: [f"l{node % 3}"] for node in range(20)}, nodes).is_predicted.all()


def test_users_and_items_may_share_numbers():
    links = pd.DataFrame({"user_id": [0, 0, 1, 1, 2], "item_id": [0, 1, 1, 2, 2]})
    labels = {0: ["new"], 1: ["old"]}
    answer = mlviz.load(links, labels).questions[0].choices["They differ, and the labels are of 'user_id'"]
    data = mlviz.load(links, labels, **answer)
    assert (data.n_nodes, data.n_links, unknown(data), data.evidence_kinds) == (6, 5, {"2"}, ["item"])


def test_types_that_are_the_labels_are_not_used():
    world = mlviz.load("world")
    routes, carriers = np.nonzero(world.link_labels)
    links = mlviz.core.links.Links.of_matrix(world.adjacency).table(world.node_ids).iloc[routes]
    links = links.assign(type=[f"carrier {number}" for number in carriers]).reset_index(drop=True)
    data = mlviz.load(links, io.Upload("labels.csv", io.labels_csv(world)))
    assert world.links is None
    assert data.links is None
    assert "give the labels away" in data.questions[0].text


def test_too_many_types_are_refused():
    links = pd.DataFrame({"source": range(201), "target": range(1, 202), "type": [f"t{each}" for each in range(201)]})
    with pytest.raises(mlviz.DataError, match="201 link types; the limit is 200") as refusal:
        mlviz.load(links)
    (answer,) = refusal.value.questions[0].choices.values()
    assert mlviz.load(links, **answer).links is None


def test_the_names_in_gephis_label_column_are_no_kinds(read_text):
    links = "Source,Target\n" + "".join(f"{node},{(node + 1) % 12}\n" for node in range(12))
    departments = ["IT", "IT", "", "HR", "HR", "HR"] * 2
    rows = "".join(f"{node},Person {'ABCDEFGHIJKL'[node]},{each}\n" for node, each in enumerate(departments))
    data = read_text(links, f"Id,Label,department\n{rows}", label_columns="department")
    assert data.node_kinds is None and data.unknown.sum() == 2
