"""Tables as they come out of spreadsheets and business systems."""

import networkx as nx
import pytest
from numpy.testing import assert_allclose

import mlviz

LINKS = "source,target\nada,bo\nbo,cy\n"


@pytest.mark.parametrize(("heading", "step"), [("Customer No", 7), ("#", 7), ("Kundennummer", 7), ("Anything", 1)])
def test_serial_numbers_name_the_rows(read_text, heading, step):
    ids = [str(1001 + step * row) for row in range(12)]
    data = read_text(f"{heading},size,A,B\n" + "".join(f"{name},0.5,1,0\n" for name in ids))
    assert (data.node_ids, data.feature_names) == (ids, ["size"])


def test_distinct_measurements_stay_a_feature(read_text):
    data = read_text("age,size,A,B\n" + "".join(f"{20 + 3 * row},0.5,1,0\n" for row in range(12)))
    assert data.feature_names == ["age", "size"]


@pytest.mark.parametrize("labels", ["Name,ml,db\nada,✓,✓\nbo,,✓\n", 'Name,Tags\nada,"ml\ndb"\nbo,db\n'])
def test_check_marks_and_line_breaks_give_labels(read_text, labels_of, labels):
    assert labels_of(read_text(LINKS, labels)) == {"ada": {"ml", "db"}, "bo": {"db"}}


@pytest.mark.parametrize("date", ["2020-01-31", "31.01.2020", "1/31/2020 10:15"])
def test_a_date_is_not_the_end_of_a_link(read_text, links_of, date):
    data = read_text(f"Date,Caller,Callee,Minutes\n{date},ada,bo,3\n{date},bo,cy,4\n")
    assert links_of(data) == {("ada", "bo"): 3, ("bo", "cy"): 4}


def test_percentages_prices_and_dates_are_features(read_text):
    data = read_text("id;share;price;joined;labels\na;4,5 %;1.200,50 €;01.02.2020;x\nb;10 %;3 €;03.04.2021;y\n")
    assert data.feature_names == ["share", "price", "joined"]
    assert_allclose(data.features.toarray()[:, :2], [[0.045, 1200.5], [0.1, 3]])


def test_a_matrix_may_have_a_heading_in_its_corner(read_text, links_of):
    data = read_text("Name,ada,bo,cy\nada,0,1,0\nbo,1,0,2\ncy,0,2,0\n")
    assert links_of(data) == {("ada", "bo"): 1, ("bo", "cy"): 2}


def test_lists_of_authors_are_split_and_titles_are_not(read_text, links_of):
    papers = "Paper,Authors\nOne; or two,ada; bo\nThree,bo; cy\nFour,bo;ada;\n"
    assert links_of(read_text(papers, member_column="Authors")) == {("ada", "bo"): 2, ("bo", "cy"): 1}


def test_lists_that_stay_whole_are_pointed_out(read_text):
    data = read_text('Name,Friends\nada,"bo, cy"\nbo,cy\n', 'Name,Skills\nada,"ml, db"\nbo,ml;db\n')
    assert sum("kept whole" in note for note in data.notes) == len(data.questions) == 1


def test_one_bar_in_a_caption_does_not_make_captions_labels():
    graph = nx.path_graph(12)
    for node in graph:
        graph.nodes[node].update(label=f"name {node}" if node else "a|b", topics="xy"[node % 2])
    assert mlviz.load(graph).label_names == ["x", "y"]
