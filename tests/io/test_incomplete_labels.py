"""Reading what is not known, lists, and the table of label names and parents."""

import numpy as np
import pandas as pd
import pytest

import mlviz
from mlviz.io import Upload

LINKS = Upload("links.csv", b"source,target\na,b\nb,c\nc,d\n")


def load(name, text, **options):
    return mlviz.load(LINKS, labels=Upload(name, text.encode()), **options)


def states(data):
    return ["".join(row) for row in np.where(data.labels, "y", np.where(data.lacks, "n", "?"))]


def gaf(*rows):
    lines = (f"DB\tP{gene}\t{gene}\t{relation}\t{term}\tref\tIDA" + "\tx" * 10 for gene, relation, term in rows)
    return "!gaf-version: 2.2\n" + "\n".join(lines)


GAF = gaf(
    ("a", "enables", "GO:1"), ("b", "enables", "GO:2"), ("b", "NOT|enables", "GO:1"), ("c", "NOT|enables", "GO:2")
)


@pytest.mark.parametrize(
    ("name", "text", "assumed", "other"),
    [
        ("t.gaf", GAF, ["y?", "ny", "?n", "??"], ["yn", "ny", "??", "??"]),
        ("t.gmt", "x\t\ta\ny\t\tb\n", ["y?", "?y", "??", "??"], ["yn", "ny", "??", "??"]),
        ("t.csv", "id,x,y\na,1,\nb,0,1\n", ["y?", "ny", "??", "??"], ["yn", "ny", "??", "??"]),
        ("t.csv", "id,x,y\na,1,\nb,,1\n", ["y?", "?y", "??", "??"], ["yn", "ny", "??", "??"]),
        ("t.csv", "id,label,value\na,art,1\nb,art,0\nb,law,1\n", ["y?", "ny", "??", "??"], ["yn", "ny", "??", "??"]),
    ],
)
def test_what_a_file_leaves_out_is_not_known_until_a_question_is_answered(name, text, assumed, other):
    data = load(name, text)
    (question,) = data.questions
    answered = [load(name, text, **choice) for choice in question.choices.values()]
    assert [states(each) for each in (data, *answered)] == [assumed, assumed, other]
    assert not any(each.questions for each in answered)


def test_people_can_say_that_their_lists_are_incomplete():
    text = "id,label\na,x\nb,y\n"
    assert states(load("t.csv", text)) == ["yn", "ny", "??", "??"]
    assert states(load("t.csv", text, incomplete=True)) == ["y?", "?y", "??", "??"]
    assert not mlviz.load("karate", incomplete=True).lacks.any()


@pytest.mark.parametrize("text", ["a\nc\n", "id,label\na,x\nc,x\n", "id,x\na,1\nb,\nc,1\n"])
def test_one_list_is_incomplete_unless_people_say_otherwise(text):
    data = load("t.csv", text)
    assert (states(data), data.incomplete, data.questions) == (["y", "?", "y", "?"], True, [])
    assert states(load("t.csv", text, incomplete=False)) == ["y", "n", "y", "n"]


def test_nan_in_a_matrix_and_a_question_mark_in_arff_are_not_known():
    arff = "@relation 'r: -C 2'\n@attribute x {0,1}\n@attribute y {0,1}\n@attribute f numeric\n@data\n1,?,1\n0,1,2\n"
    for data in mlviz.load(Upload("t.arff", arff.encode())), mlviz.load(np.eye(2, 3), np.array([[1, np.nan], [0, 1]])):
        assert (states(data), data.questions) == (["y?", "ny"], [])


@pytest.mark.parametrize(
    "table",
    [
        "label,name,parents\nx,Oak,t\ny,Fern,p\nt,Tree,p\np,Plant,\nz,Unused,p\n",
        "x\tOak\tt\ny\tFern\tp\nt\tTree\tp\np\tPlant\t\n",
        "parent;term;title\nt;x;Oak\np;x;Oak\nPlant;y;Fern\np;t;Tree\nNA;p;Plant\n",
        pd.DataFrame(
            {"id": list("xytp"), "name": ["Oak", "Fern", "Tree", "Plant"], "is_a": [["t", "p"], ["p"], ["p"], []]}
        ),
    ],
)
def test_a_table_gives_labels_names_and_ancestors(table):
    source = Upload("names.csv", table.encode()) if isinstance(table, str) else table
    data = load("t.csv", "id,label\na,x\nb,y\n", label_names=source)
    assert dict(zip(data.label_names, data.titles, strict=True)) == {"x": "Oak", "y": "Fern", "t": "Tree", "p": "Plant"}
    assert states(data)[:2] == ["ynyy", "nyny"]


def test_labels_of_one_name_are_told_apart():
    names = pd.DataFrame({"label": ["x", "y"], "name": ["Oak", "Oak"]})
    assert load("t.csv", "id,label\na,x\nb,y\n", label_names=names).titles == ["Oak (x)", "Oak (y)"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [("label,parent\nx,t\nt,p\np,t\n", "cycle: .*'t' → 'p'"), ("label,name\nq,Q\n", "no row is about")],
)
def test_a_wrong_table_is_refused(table, cause):
    with pytest.raises(mlviz.DataError, match=cause):
        load("t.csv", "id,label\na,x\nb,y\n", label_names=Upload("names.csv", table.encode()))
