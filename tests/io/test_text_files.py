import json
from pathlib import Path

import pytest

from mlviz import DataError
from mlviz.io import ReadOptions, Upload, preview, project_memberships, read

INPUTS = Path(__file__).parents[1] / "fixtures" / "inputs"
EXAMPLES = Path(__file__).parents[2] / "data" / "examples"
EXPECTED = json.loads((INPUTS / "expected.json").read_text())
EDGES = "source,target,weight\nada,bo,2\nbo,cy,1.5\ncy,di,1\n"
LINKS = {("ada", "bo"): 2, ("bo", "cy"): 1.5, ("cy", "di"): 1}
LABELS = {"ada": {"ml", "db"}, "bo": {"ml"}, "di": {"ir"}}


@pytest.mark.parametrize("case", [case for case in EXPECTED if "refused" not in EXPECTED[case]])
def test_awkward_files(case):
    data = read(*sorted((INPUTS / case).iterdir()))
    found = [data.n_nodes, data.n_links, data.adjacency.sum() / 2, data.n_labels, data.known.sum()]
    assert found == list(EXPECTED[case].values())


def test_ids_that_do_not_match_are_refused():
    with pytest.raises(DataError, match=r"no id.*'1'.*'ada'"):
        read(*sorted((INPUTS / "ids-do-not-match").iterdir()))


def test_a_negative_weight_is_kept_out_of_the_merged_network():
    data = read(*sorted((INPUTS / "negative-weight").iterdir()))
    assert (data.links.weight.min(), len(data.links), data.n_links) == (-1, 4, 3)


@pytest.mark.parametrize(
    "text",
    [
        "ada,bo,2\nbo,cy,1.5\ncy,di,1",
        "```csv\nada,bo,2\nbo,cy,1.5\ncy,di,1\n```\n",
        '{"nodes": [{"id": "ada"}], "links": [{"source": "ada", "target": "bo", "value": 2}, '
        '{"source": "bo", "target": "cy", "value": 1.5}, {"source": "di", "target": "cy", "value": 1}]}',
        "ada;bo;2\rbo;cy;1,5\rcy;di;1\r",
        "sep=|\nSOURCE|TARGET|WEIGHT\nada|bo|2\nbo|cy|1.5\ncy|di|1\n",
        "  ada   bo 2\n% a remark\nbo\tcy  1.5 \n\ncy di 1\n",
        "ada bo {'weight': 2, 'year': 1}\nbo cy {'weight': 1.5}\ncy di {}\n",
        'Weight, To, From\n2, "bo", "ada"\n"1,5", cy, bo\n1, di, cy\n',
        "Report, May\nMade by:,me\n\nwer,wen,Anzahl\nada,bo,2\nbo,cy,1.5\ncy,di,1\n",
        ",gene_a,gene_b,score\n0,ada,bo,2\n1,bo,cy,1.5\n2,cy,di,1\n",
        "source,target,weight,\nada,bo,2,\n#remark\nsource,target,weight,\nbo,cy,1.5,\ncy,di,1,\n,,,\n",
        'source,target,weight,remark\nada,bo,2,"two\nlines"\nbo,cy,1.5,5" disk\ncy,di,1\n',
        ",ada,bo,cy,di\nbo,2,0,1.5,0\nada,0,2,0,0\ncy,0,1.5,0,1\ndi,0,0,1,0\n",
        '"source" "target" "weight"\n"1" "ada" "bo" 2\n"2" "bo" "cy" 1.5\n"3" "cy" "di" 1\n',
        '"ada" "bo" "cy" "di"\n"ada" 0 2 0 0\n"bo" 2 0 1.5 0\n"cy" 0 1.5 0 1\n"di" 0 0 1 0\n',
        "ada,bo,cy,di\n0,2,0,0\n2,0,1.5,0\n0,1.5,0,1\n0,0,1,0\n",
    ],
)
def test_ways_to_write_links(text, read_text, links_of):
    assert links_of(read_text(text)) == LINKS


@pytest.mark.parametrize(
    "text",
    [
        "ada,ml\nada,db\nbo,ml\ndi,ir\n",
        "Mitarbeiter;Themen\nada;ml, db\nbo;ml\ndi;ir\n",
        "Label,Node\nml,ada\ndb,ada\nml,bo\nir,di\n",
        "topic,members\nml,ada;bo\ndb,ada\nir,di\n",
        '{"ml": ["ada", "bo"], "db": ["ada"], "ir": ["di"]}',
        "ada ml db\nbo ml\ncy\ndi ir\n",
        "node,labels\nada,ml,db\nbo,ml\ndi,ir\n",
        "node,label 1,label 2\nada,ml,db\nbo,ml,\ndi,ir,\ncy,N/A,\n",
        """,id,tags\n0,ada,"['ml', 'db']"\n1,bo,['ml']\n2,cy,[]\n3,di,['ir']\n""",
        "Id,Label,Topics\nada,Ada L,ml;db\nbo,Bo K,ml\ndi,Di M,ir\n",
        "person,city,ml,db,ir\nada,Rome,TRUE,yes,0\nbo,Oslo,x,,\ncy,Rome,,,\ndi,Bern,no,0,1.0\n",
        '{"ada": ["ml", "db"], "bo": "ml", "cy": [], "di": ["ir"]}',
        '"node" "label"\n"1" "ada" "ml"\n"2" "ada" "db"\n"3" "bo" "ml"\n"4" "di" "ir"\n"5" "cy" NA\n',
        '"ml" "db" "ir"\n"ada" 1 1 0\n"bo" 1 0 0\n"di" 0 0 1\n',
        """id;tags\nada;('ml', 'db')\nbo;('ml',)\ncy;()\ndi;('ir',)\n""",
        """id;tags\nada;{'ml', 'db'}\nbo;{'ml'}\ncy;set()\ndi;{'ir'}\n""",
        """id\ttags\nada\tc("ml", "db")\nbo\tml\ncy\tcharacter(0)\ndi\tir\n""",
        'id,tags\nada,"{ml,db}"\nbo,{ml}\ncy,{}\ndi,{ir}\n',
        "id,variable,value\nada,ml,1\nbo,ml,1\ndi,ml,0\nada,db,1\nbo,db,0\ndi,ir,1\ncy,ir,\n",
        "Id,Label,timeset,modularity_class,Category\nada,Ann,,0,ml;db\nbo,Ann,,1,ml\ncy,Cy,,1,\ndi,Di,,2,ir\n",
    ],
)
def test_ways_to_write_labels(text, read_text, labels_of):
    assert labels_of(read_text(EDGES, text)) == LABELS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding, read_text):
    assert read_text("From\tTo\r\nJosé\tZoë\r\n".encode(encoding), "Jose\u0301,x").node_ids == ["José", "Zoë"]


def test_valid_utf8_is_never_taken_for_windows_text(read_text):
    data = read_text("id,size,mass,calm,happy\nr1,1.5,−2,1,0\nr2,2.25,1\xa0300.5,0,1.0e+00\n")
    assert data.features.toarray().tolist() == [[1.5, -2], [2.25, 1300.5]]


@pytest.mark.parametrize(
    ("edges", "labels", "message"),
    [
        ("", None, "edges.csv: the file is empty"),
        ("source,target\n", None, "no rows of data"),
        ("ada\nbo\n", None, "two columns"),
        ("source,target\na,b\n\nc\n", None, "line 4: no id in the column 'target'"),
        ('source,target\na,b\n"c,d\ne,f\n', None, "line 3: a quote is not closed"),
        ('source,target,weight\n"a\nb",c,1\nc,d,heavy\n', None, "line 4: 'heavy'.* not a number"),
        ("source,target,weight\na,b,nan\n", None, "line 2: the weight 'nan'"),
        ("source,target,weight\na,b,1e999\n", None, "line 2: .*too large"),
        ("source,target,weight\na,b,1\nb,c,1,5\n", None, "line 3: one cell too many"),
        ("source;target;weight\na;b;1,500\n", None, "line 2: .*decimal or a thousands"),
        (EDGES, "id,ml,db\nada,1,0\nbo,2,1\ncy,0,1\n", "labels.csv, line 3: '2'.*neither 0 nor 1"),
        (EDGES, "id,city,job\nada,Rome,cook\n", "which of 'city', 'job' hold the labels"),
        (EDGES, '{"ada": ["ml",]}', "labels.csv: .*line 1"),
    ],
)
def test_refusals_name_file_line_and_cause(edges, labels, message, read_text):
    with pytest.raises(DataError, match=message):
        read_text(edges, labels)


def test_merges_are_counted(read_text, links_of):
    data = read_text("a,b,1\na,b,2\nb,a,2.5\nc,c,1\nc,d,0\n")
    assert links_of(data) == {("a", "b"): 3}
    assert (data.node_ids, data.n_labels, data.known.any()) == (["a", "b", "c", "d"], 0, False)
    for note in ("1 repeated link", "1 pair listed in both", "1 self-loop", "1 link of weight zero"):
        assert note in " ".join(data.notes)


def test_ids_sort_naturally_and_hashtags_are_ids(read_text):
    assert read_text("n10,n2\n#ml,Ada\nbo,n1\n").node_ids == ["#ml", "Ada", "bo", "n1", "n2", "n10"]


def test_numbered_ids_are_no_header(read_text, labels_of):
    data = read_text("node1,node2\nnode3,node4\n", "node1,topic1\nnode2,topic2\n")
    assert (data.n_links, labels_of(data)) == (2, {"node1": {"topic1"}, "node2": {"topic2"}})


def test_an_all_zero_row_is_known(read_text, labels_of):
    assert labels_of(read_text(EDGES, "id,ml,db\nada,0,0\nbo,1,0\ncy,,\n")) == {"ada": set(), "bo": {"ml"}}


def test_options_replace_guesses(read_text, links_of):
    text = "x;y;z;n\na;b;c;1,500\n"
    data = read_text(text, source_column="Z", target_column="1", weight_column="n", decimal="point")
    assert links_of(data) == {("a", "c"): 1500}
    with pytest.raises(DataError, match="not one of 'x', 'y'"):
        read_text(text, source_column="w", decimal="comma")
    with pytest.raises(DataError, match="kind must be one of"):
        ReadOptions(kind="tree")


def test_feature_table(read_text, labels_of):
    data = read_text("id;size;color;a;b\nr2;1,5;red;1;0\nr1;;blue;0;0\nr3;2,5;red;;\n")
    assert data.feature_names == ["size", "color=blue", "color=red"]
    assert data.features.toarray().tolist() == [[2, 1, 0], [1.5, 0, 1], [2.5, 0, 1]]
    assert labels_of(data) == {"r1": set(), "r2": {"a"}}


def test_label_columns_by_pattern(read_text):
    data = read_text("is_a,x,is_b,y\n1,0,0,1\n0,1,1,1\n", label_columns="is_*")
    assert (data.label_names, data.feature_names) == (["is_a", "is_b"], ["x", "y"])


def test_attributes_join_by_id(read_text):
    data = read_text(EDGES, attributes="age,name\n40,di\n30,ada\n50,stranger\n")
    assert data.features.toarray().ravel().tolist() == [30, 0, 0, 40, 50] and data.node_ids[-1] == "stranger"


def test_memberships(read_text, links_of):
    pairs = [("a", 1), ("b", 1), ("b", 1), ("a", 2), ("b", 2), ("c", 2)]
    assert links_of(project_memberships(pairs)) == {("a", "b"): 2, ("a", "c"): 1, ("b", "c"): 1}
    assert project_memberships(pairs, min_shared=2, drop_unlinked=True).node_ids == ["a", "b"]
    text = "author,paper\n" + "".join(f"{member},{group}\n" for member, group in pairs)
    assert links_of(read_text(text, member_column="paper")) == {("1", "2"): 2}


def test_preview_survives_a_refusal():
    seen = preview(Upload("e.csv", b"from;to;weight\na;b;x\n"), Upload("l.csv", b"node,label\na,x\n"))
    assert seen.dataset is None and "line 2" in seen.error
    assert [file.columns for file in seen.files] == [["from", "to", "weight"], ["node", "label"]]
    assert seen.settings["separator"].value == "semicolon"
    assert seen.settings["weight_column"].choices == ("from", "to", "weight", "none")


@pytest.mark.parametrize(
    ("source", "labels", "kind", "size"),
    [
        ("coauthors-links.csv", "coauthors-labels.csv", None, (36, 3, 22)),
        ("papers-memberships.csv", "coauthors-labels.csv", "memberships", (36, 3, 22)),
        ("songs-table.csv", None, None, (60, 3, 48)),
    ],
)
def test_examples_read_the_same_with_their_guesses_given(source, labels, kind, size):
    paths = EXAMPLES / source, labels and EXAMPLES / labels
    seen = preview(*paths, options=ReadOptions(kind=kind))
    options = ReadOptions(**{name: setting.value for name, setting in seen.settings.items()})
    data = read(*paths, options=options)
    assert (data.n_nodes, data.n_labels, data.known.sum()) == size
    assert data.digest == seen.dataset.digest
