"""One small network, written as this field's tools write it, and with values as people spell them."""

import io
import json
import warnings
from pathlib import Path

import numpy as np
import pytest

import mlviz
from mlviz.core.errors import DataError, QuestionWarning

INPUTS = Path(__file__).parents[1] / "fixtures" / "inputs"
CASES = {
    f"{group}/{case}": expected
    for group in ("field", "values")
    for case, expected in json.loads((INPUTS / group / "expected.json").read_text()).items()
}
FILES = ("source", "labels", "attributes")


def load(case, **answer):
    arguments = {name: INPUTS / case / value if name in FILES else value for name, value in CASES[case]["load"].items()}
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
    members = sorted(sorted(np.compress(has, data.node_ids)) for has in data.labels.T)
    if sorted(map(sorted, expected.get("same_label", members))) != members:
        return False
    return data.n_features >= expected.get("least_features", 0) and all(
        found[name] == expected[name] for name in found if name in expected
    )


@pytest.mark.parametrize(
    "case", [case for case in CASES if not CASES[case].keys() & {"or_ask", "must_name", "must_ask"}]
)
def test_a_known_format_is_read_without_a_question(case):
    data = load(case)
    # GAF and GMT do not say whether their lists are complete.
    assert is_as_expected(data, CASES[case]) and len(data.questions) == ("gaf" in case or "gmt" in case)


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


@pytest.mark.parametrize("case", [case for case in CASES if CASES[case].keys() & {"must_name", "must_ask"}])
def test_a_damaged_or_implausible_file_is_asked_about(case):
    try:
        said = [question.text for question in load(case).questions]
    except DataError as refusal:
        said = [str(refusal)]
    assert CASES[case].get("must_name", "") in said[0]
