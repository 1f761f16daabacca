"""A damaged file gives a dataset or a DataError, and nothing else."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlviz.io import Upload, preview
from tests.io.test_field_files import CASES, FILES, INPUTS
from tests.io.test_specifications import ARFF, GEXF, GRAPHML

pytestmark = pytest.mark.slow

PIECES = [*" \t\n,;|:{}[]<>\"'\\%#*!?-", "", "-1", "0", "2", "1e999", "nan", "9" * 20, "é", "²", "none", "id", "label"]
SAMPLES = {
    case: {
        role: (name, (INPUTS / case / name).read_text()) for role, name in CASES[case]["load"].items() if role in FILES
    }
    for case in CASES
    if case.startswith("field") or re.search("blanks|savetxt|date|lists|json|two-classes|svm", case)
} | {
    "arff": {"source": ("a.arff", ARFF.replace("relation r", "relation '-C -2'"))},
    "gexf": {"source": ("a.gexf", GEXF)},
    "graphml": {"source": ("a.graphml", GRAPHML)},
}
EDITS = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 3), st.sampled_from(PIECES)), min_size=1, max_size=4)


@pytest.mark.parametrize("case", SAMPLES)
@settings(max_examples=12)
@given(edits=EDITS, which=st.integers(0, 2), length=st.none() | st.integers(1, 60))
def test_damage(case, edits, which, length):
    files = dict(SAMPLES[case])
    role = list(files)[-1 - which % len(files)]
    words = re.findall(r"\w+|\W", files[role][1])
    for place, size, piece in edits:
        start = place % len(words)
        words[start : start + size] = [piece]
    files[role] = files[role][0], "".join(words[:length])
    seen = preview(**{role: Upload(name, text.encode()) for role, (name, text) in files.items()})
    assert (
        seen.dataset.n_nodes > 0 if seen.dataset else seen.error.startswith(tuple(name for name, _ in files.values()))
    )
