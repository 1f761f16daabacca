"""Tables as pandas, R, Gephi and databases write them."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import mlviz
from mlviz import DataError
from tests.io.test_text_files import EDGES

FEATURES = pd.DataFrame({"height": np.arange(12) + 0.5, "mass": np.arange(12) % 5 + 0.25})
ANSWERS = pd.DataFrame({"tall": FEATURES.height > 6, "heavy": (FEATURES.mass > 2).astype(int)})


def rows_agree(data):
    height, mass = data.features.toarray()[data.known].T
    return data.labels[data.known].tolist() == np.column_stack([height > 6, mass > 2]).tolist()


@pytest.mark.parametrize("rows", [range(12), [4, 5, 6, 9], [11, 3, 7]])
def test_frames_join_by_their_index(rows):
    data = mlviz.load(FEATURES.sample(frac=1, random_state=0), labels=ANSWERS.iloc[list(rows)])
    assert np.flatnonzero(data.known).tolist() == sorted(rows) and rows_agree(data)


def test_a_repeating_index_joins_nothing():
    features, answers = (frame.set_axis([0, 1] * 6) for frame in (FEATURES, ANSWERS))
    assert rows_agree(mlviz.load(features.assign(tall=answers.tall.array, heavy=answers.heavy.array)))
    with pytest.raises(DataError, match="the index repeats"):
        mlviz.load(features, labels=answers)


def test_two_files_without_ids_join_only_row_for_row(read_text):
    features = FEATURES.to_csv(index=False)
    assert rows_agree(read_text(features, ANSWERS.to_csv(index=False)))
    with pytest.raises(DataError, match="11 rows without ids for 12 nodes"):
        read_text(features, ANSWERS[1:].to_csv(index=False))


@pytest.mark.parametrize(
    "source", [FEATURES.assign(id=range(1, 13)), nx.path_graph(range(1, 13))], ids=["table", "network"]
)
def test_a_row_count_is_not_joined_to_ids(source):
    with pytest.raises(DataError, match="the index may only count rows"):
        mlviz.load(source, labels=ANSWERS)


@pytest.mark.parametrize("name", ["employee", "Mitarbeiter"])
def test_a_saved_index_is_not_the_id(name, read_text, labels_of):
    data = read_text("1,2\n2,3\n0,3\n", f",{name},label\n0,3,x\n1,1,y\n2,2,x\n")
    assert labels_of(data) == {"3": {"x"}, "1": {"y"}, "2": {"x"}}


@pytest.mark.parametrize(
    "nodes", ["id,age,topic\nada,30,ml\nbo,40,ml\ncy,50,db\n", "id,age,ml,db\nada,30,1,0\nbo,40,1,0\ncy,50,0,1\n"]
)
def test_labels_never_become_attributes(nodes, read_text):
    data = read_text(EDGES, nodes, nodes)
    assert (data.feature_names, sorted(data.label_names)) == (["age"], ["db", "ml"])


def test_matrices_without_names(read_text, links_of):
    graph = nx.Graph([(5, 3), (3, 8)])
    assert links_of(mlviz.load(nx.to_pandas_adjacency(graph))) == {("3", "5"): 1, ("3", "8"): 1}
    assert links_of(read_text("0,1,0,0\n1,0,2,0\n0,2,0,0\n0,0,0,0\n")) == {("1", "2"): 1, ("2", "3"): 2}
    assert links_of(read_text("0,3\n3,0\n", kind="matrix")) == {("1", "2"): 3}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Id,Label,timeset,modularity_class\nada,Ada,,0\nbo,Bo,,1\ncy,Cy,,2\ndi,Di,,0\n", ["0", "1", "2"]),
        ("id,name,sports,music,community\nada,Ada,1,0,1\nbo,Bo,0,1,0\n", ["sports", "music", "community"]),
        ("id,tags\nada,[1 2]\nbo,[ 2 10]\n", ["1", "2", "10"]),
        ("id,region\nada,NA\nbo,EU\n", ["EU", "NA"]),
        ("id,genre\nada,(none listed)\nbo,Drama\n", ["(none listed)", "Drama"]),
    ],
)
def test_label_names(text, names, read_text):
    assert read_text(EDGES, text).label_names == names


@pytest.mark.parametrize(
    ("text", "features"),
    [
        ("age,income,visits,target\n30,900,2,1\n41,1200,5,0\n30,700,1,0\n", ["age", "income", "visits"]),
        ("start,end,loud,calm\n0.5,1.5,1,0\n1.5,2.25,0,1\n0.5,3,1,1\n", ["start", "end"]),
        ("tempo,key,loud,calm\n90.5,5,1,0\n120,5,0,1\n100,7,1,1\n", ["tempo", "key"]),
        ('"mpg" "cyl" "manual"\n"Fiat" 32.4 4 1\n"Merc" 15.2 8 0\n', ["mpg", "cyl"]),
    ],
)
def test_tables_that_resemble_links(text, features, read_text):
    data = read_text(text)
    assert (data.is_network, data.feature_names) == (False, features)


@pytest.mark.parametrize(
    "text",
    [
        "wer,wen,Anzahl\n1,2,1\n2,3,1\n1,3,1\n",
        "user,movie,liked\n1,7,1\n2,8,0\n1,9,1\n",
        "buyer,seller,amount\n1,102,3\n3,104,1\n",
        "citing,cited\n0704.0001,0704.0002\n0704.0002,0705.0101\n",
    ],
)
def test_links_that_resemble_tables(text, read_text):
    assert read_text(text).is_network


def test_numbered_sources_are_not_row_names(read_text):
    with pytest.raises(DataError, match="one cell too many"):
        read_text("source,target\n1,2,5\n2,3,1\n")


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (pd.DataFrame({"n": [1, 0], "label": ["a", "b"]}), {"1": {"a"}, "0": {"b"}}),
        (pd.DataFrame({"film": [1, 0], "music": [0, 1]}, index=[3, 2]), {"3": {"film"}, "2": {"music"}}),
        (pd.DataFrame({"genre": ["a", "b"]}, index=[3, 2]), {"3": {"a"}, "2": {"b"}}),
    ],
)
def test_ids_in_a_column_or_in_the_index(labels, expected, labels_of):
    assert labels_of(mlviz.load(nx.path_graph(4), labels=labels)) == expected
