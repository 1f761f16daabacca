import csv
import io
from dataclasses import replace
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from mlviz import DataError
from mlviz.io import graph_file, table_csv, write_whole
from mlviz.io.exports.saving import writing_whole


def test_formulas_stay_text_and_numbers_stay_numbers():
    frame = pd.DataFrame({"=name": ["=1+1", "@é", None], "score": [-0.5, np.nan, 2], "mixed": [-1, "-x", "a"]})
    rows = list(csv.reader(io.StringIO(table_csv(frame).decode("utf-8-sig"))))
    assert rows == [["'=name", "score", "mixed"], ["'=1+1", "-0.5", "-1"], ["'@é", "", "'-x"], ["", "2", "a"]]


@pytest.mark.parametrize(("format", "parse"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_graph_file(format, parse, read_text, links_of):
    data = read_text("c,<b>,3\na,c,2\n")
    table = pd.DataFrame({"predicted": ["x|y", None, "\x01"], "score": np.float32([0.5, 1, np.nan])})
    content = graph_file(data, format, table, np.array([7, 8]))
    graph = parse(io.BytesIO(content))
    assert graph.nodes["<b>"] == {"label": "<b>", "predicted": "x|y", "score": 0.5}
    assert (graph["<b>"]["c"]["cluster"], graph["a"]["c"]["cluster"]) == (7, 8)
    assert links_of(read_text(content)) == links_of(data)


@pytest.mark.parametrize(("format", "parse"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_graph_files_carry_attributes_and_positions(format, parse, read_text):
    data = read_text("a,b\n", None, 'id,age,zip,"x & y"\na,30,007,"p\n""q"""\nb,,010,\n')
    one, other = parse(io.BytesIO(graph_file(replace(data, coordinates=np.eye(2)), format))).nodes.values()
    assert (one["age"], one["zip"], one["x & y"]) == (30, "007", 'p\n"q"') and "age" not in other
    one, other = (node["viz"]["position"] if format == "gexf" else node for node in (one, other))
    assert one["x"] > other["x"] and one["y"] < other["y"]


def test_a_graph_file_keeps_lists_vectors_and_small_numbers(read_text):
    data = read_text("a,b\n", None, "id,tags,vector,rate\na,p|q,0.123456789012 2.5,0.00001\nb,q,,\n")
    content = graph_file(data, "graphml")
    one, other = nx.read_graphml(io.BytesIO(content)).nodes.values()
    assert (one["tags"], one["vector"], one["rate"]) == ("p|q", "[0.123456789012, 2.5]", 1e-5)
    assert other["tags"] == "q" and not {"vector", "rate"} & set(other)


def test_features_without_a_table_are_written_by_name(read_text):
    features = np.array([[1, 1, 0.5], [0, 0, 0]])
    data = replace(read_text("a,b\n"), features=features, feature_names=["cast: Ada", "cast: Bo", "size"])
    nodes = nx.read_graphml(io.BytesIO(graph_file(data, "graphml"))).nodes
    assert dict(nodes) == {"a": {"label": "a", "cast": "Ada|Bo", "size_": 0.5}, "b": {"label": "b", "size_": 0}}


@pytest.mark.parametrize(("format", "attribute"), [("graphml", "label"), ("gexf", "kind")])
@pytest.mark.parametrize(
    ("links", "kinds"),
    [
        ("source,target,type,weight\na,b,friend,1\na,b,foe,-1\n", {"friend", "foe"}),
        ("source,target,weight\na,b,1\na,b,-1\n", {"link", "link (negative)"}),
    ],
)
def test_gephi_is_told_which_links_to_keep_apart(format, attribute, links, kinds, read_text):
    data = read_text(links)
    content = graph_file(data, format)
    assert {edge.get(attribute) for edge in ElementTree.fromstring(content).findall(".//{*}edge")} == kinds
    assert read_text(content).links.table(data.node_ids).equals(data.links.table(data.node_ids))


def test_no_node_column_is_named_like_a_drawing_property(read_text):
    data = read_text("a,b\n", None, "id,Size,color,r,g,b,z\na,1,red,2,3,4,5\nb,2,red,3,4,5,6\n")
    node = nx.read_graphml(io.BytesIO(graph_file(data, "graphml"))).nodes["a"]
    assert node == {"label": "a", "Size_": 1, "color_": "red", "r_": 2, "g_": 3, "b_": 4, "z_": 5}


def test_a_read_only_file_is_not_replaced(tmp_path):
    write_whole(target := tmp_path / "out.csv", b"old")
    target.chmod(0o444)
    with pytest.raises(DataError, match=r"out\.csv: it is read-only"):
        write_whole(target, b"new")
    assert target.read_bytes() == b"old"


def test_gexf_has_only_what_its_schema_allows(read_text):
    content = graph_file(read_text("a,b\nb,c\n"), "gexf", pd.DataFrame({"n": [1, 2, 3], "known": True}), np.arange(2))
    allowed = {
        "graph": {"defaultedgetype", "mode"},
        "attributes": {"class", "mode"},
        "attribute": {"id", "title", "type"},
        "node": {"id", "label"},
        "edge": {"id", "source", "target", "weight"},
    }
    for name, attributes in allowed.items():
        elements = ElementTree.fromstring(content).findall(f".//{{*}}{name}")
        assert elements and all(set(element.attrib) <= attributes for element in elements)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    target = tmp_path / "out.csv"
    write_whole(target, b"old")
    with pytest.raises(DataError, match="No space left"), writing_whole(target) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    with pytest.raises(DataError, match="there is no folder"):
        write_whole(tmp_path / "absent" / "out.csv", b"new")
