"""Files of numbers: NumPy's, Matrix Market and SVMlight."""

import io
import math
import re
import zipfile
from typing import IO, Any

import numpy as np
from scipy import sparse

from mlviz.core import limits
from mlviz.io.feature_matrix import checked
from mlviz.io.files import File, decode
from mlviz.io.parts import LabelPart, Parts, Variables
from mlviz.io.reading import Reading
from mlviz.io.tables.cells import row_numbers

_SVMLIGHT_LINE = re.compile(r"\s*([-+\d.,]+(\s+|$))?((qid|\d+):[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?(\s+|$))*(#.*)?")


def read_npy(reading: Reading, file: File) -> Any:
    """Without pickles: https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html"""
    with reading.parsing("a NumPy file"):
        if (array := _load(reading, io.BytesIO(file.content))) is None:
            raise reading.refusal("pickles are not read, since they can run code. Save an array of numbers.")
    return array


def read_npz(reading: Reading, file: File) -> Any:
    """The one matrix of SciPy's `save_npz`, or else the variables."""
    with reading.parsing("a NumPy file"), zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        arrays = {name[:-4]: _load(reading, archive.open(name)) for name in archive.namelist() if name.endswith(".npy")}
        if "format" in arrays:
            return sparse.load_npz(io.BytesIO(file.content))
        # A sparse matrix is stored in four pieces, such as adj_data, adj_indices, adj_indptr and adj_shape.
        for start in [name.removesuffix("indptr") for name in arrays if re.search(r".[._]indptr$", name)]:
            data, indices, indptr, shape = (
                arrays.pop(start + piece) for piece in ("data", "indices", "indptr", "shape")
            )
            arrays[start[:-1]] = sparse.csr_array((data, indices, indptr), tuple(shape))
    return Variables.of(arrays)


def _load(reading: Reading, stream: IO[bytes]) -> Any:
    """None for a pickle. NumPy sets aside what the header declares, so that is checked first."""
    major, _ = np.lib.format.read_magic(stream)
    shape, _, dtype = (np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0)(
        stream
    )
    limits.check("bytes after decompression", math.prod(shape) * max(dtype.itemsize, 1), reading.name)
    stream.seek(0)
    return None if dtype.hasobject else np.lib.format.read_array(stream, allow_pickle=False)


def read_matrix_market(reading: Reading, file: File) -> Any:
    """https://math.nist.gov/MatrixMarket/formats.html"""
    import scipy.io

    reading.show_lines(text := decode(reading, file))
    # SciPy would stop reading a number at Fortran's exponent, as in 1.5D+02.
    content = re.sub(rb"[dD](?<=[\d.].)(?=[-+]?\d)", b"e", text.rstrip().encode()) + b"\n"
    with reading.parsing("Matrix Market"):
        n_rows, n_columns, n_entries, *_ = scipy.io.mminfo(io.BytesIO(content))
        limits.check("nodes", max(n_rows, n_columns), reading.name)
        if n_entries > 2 * len(content):
            raise reading.refusal(f"the file is too short for its declared number of entries, {n_entries:,}.")
        return scipy.io.mmread(io.BytesIO(content))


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
    if not label_sets:
        raise reading.refusal("the file has no rows of data.")
    ids = row_numbers(len(label_sets))
    classes, columns = np.unique([label for labels in label_sets for label in labels], return_inverse=True)
    limits.check_size(len(ids), labels=len(classes), subject=reading.name)
    values = np.zeros((len(ids), len(classes)), bool)
    values[np.repeat(np.arange(len(ids)), np.fromiter(map(len, label_sets), int)), columns] = True
    names, known = [f"{number:.15g}" for number in classes], np.ones(len(ids), bool)
    if names == ["-1", "0", "1"] and values.sum() == len(ids):
        choices = {"It means not known": {"missing_label": "0"}, "It is a label": {"missing_label": "?"}}
        reading.ask("the class 0 beside +1 and −1 is read as not known, as SVMlight defines it.", choices)
        if reading.choose("missing_label", "0") == "0":
            names, values, known = names[::2], values[:, ::2], ~values[:, 1]
    labels = LabelPart(reading, ids, names, values, known).with_zero_rows("unknown")
    limits.check("features", features.shape[1], reading.name)
    features = checked(reading, ids, row_numbers(features.shape[1]).tolist(), features)
    return Parts(labels=labels, features=features, numbered=True)
