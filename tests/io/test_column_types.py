"""Each column has a type, which the dataset and its project keep."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mlviz
from mlviz.core.columns import cell_texts, column_type, is_vector
from mlviz.io import Upload
from mlviz.projects.project import Project


def table_of(cells, **options):
    frame = pd.DataFrame({"id": range(len(cells)), "size": 0.5, "c": cells, "label": "a"})
    return mlviz.load(Upload("table.csv", frame.to_csv(index=False).encode()), **options)


COLUMNS = [
    (["7", "7.5", "", "NA"], "number", ["7", "7.5", "", ""], ["c"]),
    (["$1,200.50", "$3"], "number", ["1200.5", "3"], ["c"]),
    (["9007199254740993", "", "1"], "number", ["9007199254740993", "", "1"], ["c"]),
    (["007", "7", "007"], "category", None, ["c=7", "c=007"]),
    (["2310009E13", "2310009E14"], "text", None, []),
    (["1234567890123456789", "1234567890123456788"], "text", None, []),
    (["yes", "no", "yes"], "category", None, ["c"]),
    (["Paris, France", "Lyon, France", "Paris, France"], "category", None, ["c=Lyon, France", "c=Paris, France"]),
    (["a|b", "b|c", ""], "list", None, ["c=a", "c=b", "c=c"]),
    (["['a', 'b|c']", "[]"], "list", ['["a", "b|c"]', "[]"], ["c=a", "c=b|c"]),
    (["3,17,250", "17", "3,4,17"], "list", ["3|17|250", "17", "3|4|17"], ["c=3", "c=4", "c=17", "c=250"]),
    (["0.5 1.5", "", "2.0 -1.0"], "list", ["[0.5, 1.5]", "", "[2.0, -1.0]"], ["c 1", "c 2"]),
    (["2020-01-31", "", "1969-07-20"], "date", None, ["c"]),
    (
        ["2020-01-31T12:00:00+02:00", "2020-01-31T12:30:00Z"],
        "date",
        ["2020-01-31 10:00:00", "2020-01-31 12:30:00"],
        ["c"],
    ),
    (["01.02.2020", "03.04.2021"], "date", ["2020-02-01", "2021-04-03"], ["c"]),
    (["1/2/2020", "3/14/2021"], "date", ["2020-01-02", "2021-03-14"], ["c"]),
    (["1/2/20 1:30 PM", "3/14/21 9:05 AM"], "date", ["2020-01-02 13:30:00", "2021-03-14 09:05:00"], ["c"]),
    (["5 May 2020", "14 September 2021"], "date", ["2020-05-05", "2021-09-14"], ["c"]),
    (["Jan 5, 2020", "Mar 14, 2021"], "date", ["2020-01-05", "2021-03-14"], ["c"]),
]


@pytest.mark.parametrize(("cells", "kind", "texts", "features"), COLUMNS)
def test_the_cells_tell_the_type_and_a_project_keeps_it(cells, kind, texts, features, tmp_path):
    data = table_of(cells)
    assert (column_type(data.rows["c"]), cell_texts(data.rows["c"]).tolist()) == (kind, texts or cells)
    assert (data.feature_names, data.questions) == (["size", *features], [])
    back = Project.open(Project.create(tmp_path / "work.mlviz", data).path).data
    pd.testing.assert_frame_equal(back.rows, data.rows, check_column_type=False)
    assert back.digest == data.digest


def test_a_date_is_a_year_with_its_fraction_and_a_vector_keeps_its_numbers():
    np.testing.assert_allclose(table_of(["2020-01-01", "1960-07-01"]).features[:, [1]].data, [2020, 1960.5], atol=0.01)
    data = table_of(["[0.5, 2]", "[1, -3]"])
    assert is_vector(data.rows["c"]) and data.features.toarray()[:, 1:].tolist() == [[0.5, 2], [1, -3]]


def test_dates_that_fit_both_orders_are_asked_about():
    cells = ["01/02/2020", "03/04/2021"]
    (question,) = table_of(cells).questions
    months = [table_of(cells, **answer).rows["c"].dt.month.tolist() for answer in question.choices.values()]
    assert months == [[2, 4], [1, 3]]


def test_codes_are_declared_by_the_user_or_by_the_source():
    path = Path(__file__).parents[1] / "fixtures" / "inputs" / "category-codes.csv"
    frame, declared = pd.read_csv(path), mlviz.load(path, category_columns=["region"])
    assert declared.n_features == 3 + frame["region"].nunique()
    for dtype in ("category", str):
        typed = frame.astype({"region": dtype})
        for source in (typed, io.BytesIO(typed.to_parquet())):
            data = mlviz.load(source)
            assert (data.scores_digest, column_type(data.rows["region"])) == (declared.scores_digest, "category")


def test_a_list_may_have_any_number_of_items():
    assert table_of([f"w{n}|w{n + 1}" for n in range(300)]).n_features == 302


def test_built_in_data_has_a_table():
    films = mlviz.load("films")
    row = films.rows.iloc[films.node_ids.index("Q593")]
    assert (row["country"], row["decade"], row["year"]) == (["Belgium", "France"], "2010s", 2011)
    assert "Daniel Duval" in row["cast"]


@pytest.mark.parametrize("letters", ["xyx", "xyz", "ffm"])
def test_letters_that_can_mean_yes_or_no_are_classes_beside_others(letters):
    table, names = pd.DataFrame({"size": np.arange(12) / 7, "team": list(letters) * 4}), sorted(set(letters))
    assert mlviz.load(table, label_columns=["team"]).label_names == names
    features = mlviz.load(table, label_columns=["none"]).feature_names
    assert features == ["size", *(f"team={name}" for name in names)]
