"""Multi-label SVMlight files."""

import io
import re

import numpy as np

from mlviz.core import limits
from mlviz.io.files import File, decode
from mlviz.io.parts import Labels, Parts, row_numbers
from mlviz.io.reading import Reading
from mlviz.io.roles.matrices import matrix_features, with_zero_rows

_SVMLIGHT_LINE = re.compile(r"\s*([-+\d.,]+(\s+|$))?((qid|\d+):[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?(\s+|$))*(#.*)?")


def read_svmlight(reading: Reading, file: File) -> Parts:
    from sklearn.datasets import load_svmlight_file

    # The Extreme Classification Repository puts the three sizes on the first line.
    text = re.sub(r"\A\d+ \d+ \d+ *(?=\n)", "", decode(reading, file))
    reading.show_lines(text)
    with reading.parsing("SVMlight"):
        try:
            features, label_sets = load_svmlight_file(io.BytesIO(text.encode()), multilabel=True)
        except ValueError as error:
            for number, line in enumerate(text.split("\n"), 1):
                if not _SVMLIGHT_LINE.fullmatch(line):
                    cause = "expected labels and features, as in 1,4 2:0.5 7:1."
                    raise reading.refusal(cause, f"line {number}") from error
            raise
    ids = row_numbers(len(label_sets))
    classes, columns = np.unique([label for labels in label_sets for label in labels], return_inverse=True)
    limits.check_size(len(ids), labels=len(classes), subject=reading.name)
    values = np.zeros((len(ids), len(classes)), bool)
    values[np.repeat(np.arange(len(ids)), np.fromiter(map(len, label_sets), int)), columns] = True
    labels = Labels(reading, ids, [f"{number:.15g}" for number in classes], values, np.ones(len(ids), bool))
    return Parts(
        labels=with_zero_rows(labels, "unknown"),
        features=matrix_features(reading, features, ids),
        numbered=True,
    )
