"""What each format's own document allows."""

import io
import zipfile

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from scipy import sparse

import mlviz
from mlviz import DataError
from mlviz.core import limits
from tests.io.test_formats import CSV, FLAGS, FRAME, LINKS, MATRIX, XML, matlab, written, zipped
from tests.io.test_text_files import EDGES, INPUTS

GEXF = """<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph mode="dynamic" defaultedgetype="undirected">
<attributes class="node" mode="dynamic">
<attribute id="0" title="topic" type="liststring"><default>[z]</default></attribute></attributes>
<nodes><node id="1" start="2020-01-01"><attvalues><attvalue for="0" value="old" end="2021-01-01"/>
<attvalue for="0" value="[a, b]" start="2021-01-01"/></attvalues>
<nodes><node id="2"/></nodes></node><node id="3"/></nodes>
<edges><edge source="1" target="2"/>
<edge source="2" target="1"><spells><spell start="2020-01-01"/></spells></edge>
<edge source="3" target="2" type="directed" weight="0.5"/></edges></graph></gexf>"""
GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="s" for="node" attr.name="selected" attr.type="boolean"/>
<key id="w" for="edge" attr.name="weight" attr.type="double"><default>2</default></key>
<graph edgedefault="undirected"><node id="1"><data key="s">true</data><graph edgedefault="directed">
<node id="2"><data key="s">false</data></node><node id="3"/><edge source="3" target="2"><data key="w">.5</data></edge>
</graph></node><edge source="1" target="2"/></graph></graphml>"""
ARFF = """@relation r % a remark
@attribute\t'it\\'s'\treal % another
@attribute "note" string
@attribute a {0, 1}
@attribute b {0, 1}
@data
1.5\t'50% \\'off\\''\t1\t0 % tabs
2, ?, 0, 1, {5}
{0 3, 1 x, 3 1}, {0.5}
"""


def test_gexf_may_be_dynamic_mixed_and_nested(read_text, links_of, labels_of):
    data = read_text(GEXF)
    assert (links_of(data), labels_of(data)) == (LINKS, {"1": {"a", "b"}, "2": {"z"}, "3": {"z"}})


def test_graphml_may_be_nested_and_selection_is_no_label(read_text, links_of):
    data = read_text(GRAPHML)
    assert (links_of(data), data.label_names, data.questions) == (LINKS, [], [])


@pytest.mark.parametrize(
    "text",
    [
        "*Vertices 3\n*Arcs\n1 2 2 c Blue\n*Edges\n3 2 0.5\n",
        "% remark\n*Network x\n*vertices 3\n1 1 0.1 0.2\n*Matrix\n0 2 0\n0 0 .5\n0 0 0\n",
        '*Vertices 3\n1 "3"\n2 "2"\n3 "1"\n*Edgeslist\n3 2 2\n*Edges\n1 2 .5\n',
    ],
)
def test_pajek(text, read_text, links_of):
    assert links_of(read_text(text)) == LINKS


def test_pajek_agrees_with_networkx(read_text):
    graph = nx.les_miserables_graph()
    data = read_text(written(lambda output: nx.write_pajek(graph, output)))
    assert (data.adjacency != nx.to_scipy_sparse_array(graph, data.node_ids)).nnz == 0


def test_sif_counts_a_repeat_once_and_tabs_allow_spaces(read_text, links_of):
    assert links_of(read_text("a b\tpp\tc\na b\tpp\tc\na b\tpd\tc\n", name="n.sif")) == {("a b", "c"): 2}


def test_arff_escapes_weights_comments_and_tabs(read_text, labels_of):
    data = read_text(ARFF, XML)
    assert (data.feature_names, data.features.toarray().ravel().tolist()) == (["it's"], [1.5, 2, 3])
    assert labels_of(data) == {"1": {"a"}, "2": {"b"}, "3": {"b"}}
    assert data.rows["note"].fillna("").tolist() == ["50% 'off'", "", "x"] and "2 instance weights" in data.notes[0]


@pytest.mark.parametrize("name", ["links.xls", "links.ods", "version-7.3.mat"])
def test_files_of_other_writers(name, read_text, links_of):
    assert links_of(read_text((INPUTS / name).read_bytes(), name="links")) == LINKS


def test_matlab_7_3_has_its_rows_first_and_unused_variables_are_named(read_text):
    data = mlviz.load(INPUTS / "version-7.3.mat")
    assert data.labels.tolist() == FLAGS.astype(bool).tolist() and "'remark'" in data.notes[0]
    assert "'ages'" in read_text(matlab(network=MATRIX, group=FLAGS, ages=[1, 2, 3])).notes[0]


def test_a_hidden_sheet_is_passed_over_and_escapes_are_undone(read_text):
    book = openpyxl.Workbook()
    book.active.title, book.active.sheet_state = "links", "hidden"
    book.active.append(["old", "stale"])
    book.create_sheet("New").append(["ada_x000D_", "bo"])
    assert read_text(written(book.save)).node_ids == ["ada", "bo"]
    assert read_text(written(book.save), sheet="links").node_ids == ["old", "stale"]
    book["New"]["XFD1048576"] = "far"
    with pytest.raises(DataError, match="cells; the limit"):
        read_text(written(book.save))


@pytest.mark.parametrize("encoding", [{}, {"use_dictionary": False, "column_encoding": {"source": "DELTA_BYTE_ARRAY"}}])
def test_binary_ids_in_parquet(encoding, read_text):
    table = pa.table({"source": [b"ada", b"\x00\xff"], "target": [b"bo", b"ada"]})
    content = written(lambda output: pyarrow.parquet.write_table(table, output, **encoding))
    assert read_text(content, "ada,x\n").node_ids == ["00ff", "ada", "bo"]


def test_a_repeated_text_in_parquet_is_expanded_only_if_it_is_used(read_text, monkeypatch):
    frame = pd.DataFrame({"source": range(1000), "target": range(1, 1001), "remark": "long " * 2000})
    content = written(frame.to_parquet)
    monkeypatch.setitem(limits.LIMITS, "bytes after decompression", 1_000_000)
    assert read_text(content).n_links == 1000
    with pytest.raises(DataError, match=r"'remark', has .* bytes after decompression"):
        read_text(content, source_column="remark")
    nodes = written(frame.rename(columns={"source": "id", "target": "size"}).assign(remark=frame.remark).to_parquet)
    assert read_text(content, attributes=nodes).rows.memory_usage(deep=True).sum() < 100_000


def test_networkx_direction_and_attributes_are_accounted_for():
    graph = nx.DiGraph([(1, 2, {"year": 2020})])
    nx.set_node_attributes(graph, {1: 30, 2: 40}, "age")
    notes = " ".join(mlviz.load(graph).notes)
    assert all(word in notes for word in ("'year'", "'age'")) and mlviz.load(graph).links.directed
    assert mlviz.load(graph, keep_columns="age").features.toarray().tolist() == [[30], [40]]


def test_an_edge_index_with_its_arrays(read_text, links_of, labels_of):
    edge_index, x, y = np.array([[0, 1, 1], [1, 0, 2]]), np.arange(8.0).reshape(4, 2), np.array([0, 2, -1, 1])
    arrays = {"edge_index": edge_index, "x": x, "y": y, "train_mask": y > 0}
    archive = written(lambda output: np.savez(output, **arrays, extra=np.array([{}], object)))
    for data in mlviz.load(arrays), mlviz.load(edge_index, y, x), read_text(archive):
        assert (links_of(data), data.features.toarray().tolist()) == ({("0", "1"): 1, ("1", "2"): 1}, x.tolist())
        assert labels_of(data) == {"0": {"0"}, "1": {"2"}, "3": {"1"}}


def test_sparse_matrices_in_npz(read_text, links_of):
    assert read_text(written(lambda output: sparse.save_npz(output, MATRIX))).n_links == 2
    pieces = {f"adj_{name}": getattr(MATRIX, name) for name in ("data", "indices", "indptr", "shape")}
    names = {"labels": [1, 0, 1], "class_names": ["no", "yes"], "node_names": ["p", "q", "r"]}
    data = read_text(written(lambda output: np.savez(output, **pieces, **names)))
    assert (data.n_links, data.label_names, data.names) == (2, ["no", "yes"], ["p", "q", "r"])


def test_the_benchmarks_in_npz(benchmark_data):
    for name, classes in ("cora", "labels"), ("minesweeper", "node_labels"):
        data = mlviz.load(path := benchmark_data / name / f"{name}.npz")
        assert (data.labels.argmax(axis=1) == np.load(path)[classes]).all()
        # Cora lists its citations one way, and 151 pairs both ways.
        asked = [list(question.choices.values()) for question in data.questions]
        assert asked == [[{"directed": False}, {"directed": True}]] * (name == "cora")


def test_attributes_by_row_number_and_in_long_form(read_text):
    assert read_text("0,1\n1,2\n", None, ".5,1\n.25,2\n0,3\n").features.toarray()[:, 1].tolist() == [1, 2, 3]
    for nodes in "id,word\nada,x\nada,y\ncy,y\n", '{"ada": ["x", "y"], "bo": [], "cy": ["y"]}':
        assert read_text(EDGES, None, nodes).features.toarray().tolist() == [[1, 1], [0, 0], [0, 1], [0, 0]]
    with pytest.raises(DataError, match="line 3: a second row") as refusal:
        read_text(EDGES, None, "id,k,v\nada,x,1\nada,y,2\n")
    assert [*refusal.value.questions[0].choices.values()] == [{"attribute_layout": "long"}]


@pytest.mark.parametrize("cell", ["[{'id': 1, 'name': 'é'}]", '{"\\u00e9": true, "b": false}', '["\\u00e9"]'])
def test_objects_in_a_cell(cell, read_text):
    assert read_text(EDGES, pd.DataFrame({"id": ["ada"], "tags": [cell]})).label_names == ["é"]


def test_a_list_with_a_place_for_each_label(read_text, labels_of):
    assert labels_of(read_text(EDGES, '{"ada": [0, 1, 1], "bo": [1, 0, 0]}')) == {"ada": {"1", "2"}, "bo": {"0"}}
    assert labels_of(read_text(EDGES, '{"ada": [0, 1], "bo": [1]}')) == {"ada": {"0", "1"}, "bo": {"1"}}


def test_vectors_and_lists_among_the_attributes(read_text):
    nodes = pd.DataFrame({"id": ["ada", "bo"], "vector": list(np.eye(2) / 2), "skills": ["x;y", "y"]})
    for data in read_text(EDGES, None, nodes), read_text(EDGES, None, nodes.to_csv(index=False)):
        assert data.feature_names == ["vector 1", "vector 2", "skills=x", "skills=y"]
        assert data.features[:2].toarray().tolist() == [[0.5, 0, 1, 1], [0, 0.5, 0, 1]]


def test_a_nominal_class_in_arff(read_text, labels_of):
    text = "@relation r\n@attribute a real\n@attribute kind {p,q}\n@data\n1,q\n2,?\n"
    assert labels_of(read_text(text, label_columns="kind")) == {"1": {"q"}}


def test_label_names_beside_a_matrix(labels_of):
    assert labels_of(mlviz.load(MATRIX, [["p"], [], ["p", "q"]])) == {"0": {"p"}, "2": {"p", "q"}}


def test_open_files_can_be_given_again(tmp_path):
    (tmp_path / "mine.csv").write_bytes(CSV)
    with (tmp_path / "mine.csv").open() as text:
        assert [mlviz.load(text).name for _ in range(2)] == ["mine", "mine"]
    with zipfile.ZipFile(io.BytesIO(zipped({"e.parquet": written(FRAME.to_parquet)}))) as archive:
        assert mlviz.load(archive.open("e.parquet")).n_links == 2


def test_windows_1251(read_text):
    assert read_text("source,target\nИван,Пётр\n".encode("cp1251")).node_ids == ["Иван", "Пётр"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("e.csv", "<!DOCTYPE html>\n<html><body>a, b, c</body></html>", "a web page"),
        ("e.jsonl", '{"source": 1, "target": 2}\n{"source": 2, "tar', "line 2: this is not a whole JSON"),
        ("e.net", "*Vertices 2\n*Edges\n1 2\n2 3\n", "line 4: '3' is no vertex"),
        ("e.net", "*Vertices 2\n*Edges\n1 2 1x\n", "line 3: .*1x"),
        ("e.net", "*Vertices 99000000\n", "nodes; the limit"),
        ("e.sif", "a pp b\nb pp\n", "line 2: expected a node"),
        ("e.arff", ARFF[:-14], "line 9: this is not a row"),
        ("e.csv", "version https://git-lfs.github.com/spec/v1\noid sha256:4d\nsize 9\n", "not downloaded"),
        ("e.dot", "digraph G {\n a -> b\n}\n", "save it as GraphML"),
        ("e.gmt", "set\tabout\ta\tb\n", "Give it as labels"),
    ],
)
def test_damaged_files_are_refused_with_the_cause(name, text, message, read_text):
    with pytest.raises(DataError, match=message):
        read_text(text, name=name)


@pytest.mark.parametrize("limit", ["links", "cells"])
def test_rows_are_counted_before_they_are_parsed(limit, read_text, monkeypatch):
    text = '# remark\nsource,target\n"a\nb",c\n\nc,d\n'
    monkeypatch.setitem(limits.LIMITS, "links", 2)
    assert read_text(text).n_links == 2
    monkeypatch.setitem(limits.LIMITS, limit, 1)
    monkeypatch.setattr("mlviz.io.formats.delimited.decode", None)
    with pytest.raises(DataError, match=f"{limit}; the limit"):
        read_text(text)
