"""One small network, written as this field's tools write it."""

import io
import json
import warnings
from pathlib import Path

import pytest

import mlviz
from mlviz.core.errors import DataError, QuestionWarning

FIELD = Path(__file__).parents[1] / "fixtures" / "inputs" / "field"
CASES = json.loads((FIELD / "expected.json").read_text())
FILES = ("source", "labels", "attributes")


def load(case, **answer):
    arguments = {name: FIELD / case / value if name in FILES else value for name, value in CASES[case]["load"].items()}
    if CASES[case].get("pass_open_files"):
        arguments = {name: io.BytesIO(path.read_bytes()) for name, path in arguments.items()}
    with warnings.catch_warnings(action="ignore", category=QuestionWarning):
        return mlviz.load(**arguments | answer)


def is_as_expected(data, expected):
    found = {
        "nodes": data.n_nodes,
        "links": data.n_links,
        "labels": data.n_labels if isinstance(expected.get("labels"), int) else data.label_names,
        "known": data.known.sum(),
        "assigned": data.labels.sum(),
        "features": data.n_features,
        "total_weight": data.is_network and pytest.approx(data.adjacency.sum() / 2),
    }
    return all(found[name] == expected[name] for name in found if name in expected)


@pytest.mark.parametrize("case", [case for case in CASES if not CASES[case].keys() & {"or_ask", "must_name"}])
def test_a_known_format_is_read_without_a_question(case):
    data = load(case)
    assert is_as_expected(data, CASES[case]) and not data.questions


@pytest.mark.parametrize("case", [case for case in CASES if "or_ask" in CASES[case]])
def test_an_ambiguous_file_is_read_right_or_one_answer_away(case):
    data = load(case)
    readings = [data]
    for question in data.questions:
        answered = [load(case, **choice) for choice in question.choices.values()]
        assert answered[0].scores_digest == data.scores_digest
        assert not any(question in each.questions for each in answered)
        readings += answered
    assert any(is_as_expected(each, CASES[case]) and not each.questions for each in readings)


@pytest.mark.parametrize("case", [case for case in CASES if "must_name" in CASES[case]])
def test_a_damaged_table_names_the_line(case):
    try:
        said = [question.text for question in load(case).questions]
    except DataError as refusal:
        said = [str(refusal)]
    assert CASES[case]["must_name"] in said[0]
