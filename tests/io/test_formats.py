import bz2
import gzip
import io
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

from mlviz import DataError
from mlviz.core import limits
from mlviz.io import Upload, project_memberships, read

FRAME = pd.DataFrame({"source": [1, 2], "target": [2.0, 3.0], "weight": [2, 0.5]})
CSV = b"source,target,weight\n1,2,2\n2,3,0.5\n"
MATRIX = sparse.csc_array([[0, 2, 0], [2, 0, 0.5], [0, 0.5, 0]])
FLAGS = np.array([[1, 1], [0, 1], [0, 0]])
LINKS = {("1", "2"): 2, ("2", "3"): 0.5}
ARFF = """% a comment
@relation 'toy{option}'
@attribute name string
@attribute\tsize numeric
@attribute wet {{YES,NO}}
@attribute a {{0,1}}
@attribute b {{0,1}}
@data
{rows}
"""
XML = '<labels xmlns="http://mulan.sourceforge.net/labels"><label name="b"/><label name="a"/></labels>'


def written(write):
    output = io.BytesIO()
    write(output)
    return output.getvalue()


def zipped(files):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()


def matlab(**variables):
    return written(lambda output: scipy.io.savemat(output, variables, do_compression=True))


@pytest.mark.parametrize(
    "source",
    [
        FRAME,
        gzip.compress(CSV),
        bz2.compress(CSV),
        zipped({"README.txt": "words " * 99, "__MACOSX/._e.csv": "x" * 99, "e.csv": CSV}),
        written(FRAME.to_parquet),
        written(lambda output: FRAME.to_excel(output, index=False, startrow=2, startcol=1)),
        written(lambda output: scipy.io.mmwrite(output, MATRIX)),
        matlab(links=MATRIX),
        nx.from_pandas_edgelist(FRAME, edge_attr=True),
    ],
    ids=["frame", "gzip", "bzip2", "zip", "parquet", "excel", "matrix market", "matlab", "networkx"],
)
def test_formats_are_told_by_content(source, read_text, links_of):
    assert links_of(read_text(source, name="links")) == LINKS


def test_labels_in_the_same_archive_or_workbook(read_text, labels_of):
    def workbook(output):
        with pd.ExcelWriter(output) as book:
            pd.DataFrame({"id": [1], "topic": ["x"]}).to_excel(book, sheet_name="Labels", index=False)
            FRAME.to_excel(book, sheet_name="Edges", index=False)

    for source in written(workbook), zipped({"edges.csv": CSV, "labels.csv": "1,x"}):
        assert labels_of(read_text(source)) == {"1": {"x"}}


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gexf, nx.write_gml])
def test_graph_files(write, read_text, links_of, labels_of):
    graph = nx.MultiDiGraph()
    graph.add_weighted_edges_from([("1", "2", 1), ("1", "2", 1), ("2", "1", 1), ("3", "2", 0.5)])
    nx.set_node_attributes(graph, {"1": {"genres": "a|b", "town": "Rome"}, "2": {"genres": "b"}})
    content = written(lambda output: write(graph, output))
    assert links_of(read_text(content)) == LINKS
    assert labels_of(read_text(content)) == {"1": {"a", "b"}, "2": {"b"}}
    assert labels_of(read_text(content, label_columns="town")) == {"1": {"Rome"}}


def test_python_objects(labels_of):
    assert labels_of(read(MATRIX, FLAGS)) == {"0": {"0", "1"}, "1": {"1"}, "2": set()}
    assert labels_of(read(FRAME, {1: ["a, b", 7], 2: {"c"}})) == {"1": {"a, b", "7"}, "2": {"c"}}
    by_index = pd.DataFrame({"a": [1, 0], "b": [False, True]}, index=[3, 1])
    assert labels_of(read(FRAME, by_index)) == {"3": {"a"}, "1": {"b"}}
    assert read(MATRIX, FLAGS.tolist()).digest == read(MATRIX, FLAGS).digest
    assert read(nx.karate_club_graph()).label_names == ["Mr. Hi", "Officer"]
    assert read(nx.grid_2d_graph(2, 2)).n_links == 4
    with pytest.raises(DataError, match="no ids to join by"):
        read(FRAME, FLAGS)


@pytest.mark.parametrize("names", [("network", "group"), ("graph", "label")])
def test_matlab(names, read_text, labels_of):
    content = matlab(**dict(zip(names, (MATRIX, FLAGS), strict=True)), classes=[[5, 5, 6]])
    assert labels_of(read_text(content)) == {"1": {"1", "2"}, "2": {"2"}, "3": set()}
    assert read_text(content, zero_rows="unknown").known.tolist() == [True, True, False]
    assert read_text(content, label_variable="classes").label_names == ["5", "6"]
    with pytest.raises(DataError, match="numbered 1 to 3, so there is no '0'"):
        read_text(content, "0,x\n1,y\n")


@pytest.mark.parametrize("rows", ["p,1.5,YES,1,0\n'q r',0,NO,0,1", "{0 p,1 1.5,3 1}\n{0 'q r',2 NO,4 1}"])
@pytest.mark.parametrize(("option", "xml"), [(": -C -2", None), (": -C 2", XML)])
def test_arff(rows, option, xml, read_text, labels_of):
    data = read_text(ARFF.format(option=option, rows=rows), xml)
    assert labels_of(data) == {"p": {"a"}, "q r": {"b"}}
    assert data.features.toarray().tolist() == [[1.5, 1], [0, 0]]


def test_a_matlab_file_that_crashes_its_parser_is_refused(read_text):
    content = bytearray(written(lambda output: scipy.io.savemat(output, {"a": np.eye(2)})))
    content[176] = 0  # the type of the numbers
    with pytest.raises(DataError, match="damaged"):
        read_text(bytes(content))


def test_arff_refusal_names_the_line(read_text):
    with pytest.raises(DataError, match="line 10: a value that is not a number"):
        read_text(ARFF.format(option="", rows="p,1,NO,1,0\nq,big,NO,1,0\nr,1,NO,1,0"), XML)


def test_only_a_path_finds_the_xml_beside_it(tmp_path):
    path = tmp_path / "toy-train.arff"
    path.write_text(ARFF.format(option="", rows="p,1,NO,1,0\nq,2,NO,1,0"))
    (tmp_path / "toy.xml").write_text(XML)
    assert read(path).label_names == ["a", "b"]
    alone = read(Upload(str(path), path.read_bytes()))
    assert alone.label_names == [] and "which attributes are labels" in alone.questions[0].text


def test_svmlight(read_text, labels_of):
    data = read_text("0,2 1:0.5 3:1\n2 2:1\n 1:1\n", name="rows.txt")
    assert labels_of(data) == {"1": {"0", "2"}, "2": {"2"}}
    assert data.features.toarray().tolist() == [[0.5, 0, 1], [0, 1, 0], [1, 0, 0]]
    with pytest.raises(DataError, match="line 2"):
        read_text("0 1:1 2:1\n1 1:x\n")


@pytest.mark.parametrize("root", ["graphml", "gexf", "labels"])
def test_xml_entities_are_refused(root, read_text):
    xml = f'<?xml version="1.0"?><!DOCTYPE x [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><{root}>&b;</{root}>'
    with pytest.raises(DataError, match="EntitiesForbidden"):
        read_text(*((ARFF, xml) if root == "labels" else (xml,)))


def test_pickles_and_missing_files_are_refused(read_text, tmp_path):
    with pytest.raises(DataError, match="pickles are not read"):
        read_text(written(FRAME.to_pickle), name="links.pkl")
    with pytest.raises(DataError, match="cannot open"):
        read(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("limit", "source"),
    [
        ("bytes", CSV),
        ("bytes after decompression", gzip.compress(CSV)),
        ("bytes after decompression", zipped({"e.csv": CSV})),
        ("bytes after decompression", matlab(network=MATRIX)),
        *((limit, CSV) for limit in ("nodes", "links", "labels", "nodes × labels", "columns", "cells")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(limit, source, read_text, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, limit, 1)
    with pytest.raises(DataError, match=f"{limit}; the limit is 1"):
        read_text(source, "1,x\n2,y\n")


def test_sizes_are_refused_before_they_are_allocated(read_text):
    with pytest.raises(DataError, match="nodes; the limit"):
        read_text("%%MatrixMarket matrix coordinate real general\n9000000000 9000000000 1\n1 2 1\n")
    with pytest.raises(DataError, match=r"'all'.* links made by a projection"):
        project_memberships((member, "all") for member in range(100_000))
