"""NumPy's `.npy` and `.npz`, without pickles: https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html"""

import io
import math
import re
import zipfile
from typing import IO, Any

import numpy as np
from scipy import sparse

from mlviz.core import limits
from mlviz.io.files import File
from mlviz.io.parts import Parts
from mlviz.io.reading import Reading
from mlviz.io.roles.variables import read_arrays


def load_lone_matrix(reading: Reading, file: File) -> Any:
    """The matrix of an `.npy` file or of SciPy's `save_npz`. For other archives, None."""
    with reading.parsing("a NumPy file"):
        if file.format == "npy":
            if (array := _load(reading, io.BytesIO(file.content))) is None:
                raise reading.refusal("pickles are not read, since they can run code. Save an array of numbers.")
            return array
        if "format.npy" not in zipfile.ZipFile(io.BytesIO(file.content)).namelist():
            return None
        _load_all(reading, file)
        return sparse.load_npz(io.BytesIO(file.content))


def read_npz(reading: Reading, file: File, with_labels: bool) -> Parts:
    with reading.parsing("a NumPy file"):
        arrays = _load_all(reading, file)
        # A sparse matrix is stored in four pieces, such as adj_data, adj_indices, adj_indptr and adj_shape.
        for start in [name.removesuffix("indptr") for name in arrays if re.search(r".[._]indptr$", name)]:
            data, indices, indptr, shape = (
                arrays.pop(start + piece) for piece in ("data", "indices", "indptr", "shape")
            )
            arrays[start[:-1]] = sparse.csr_array((data, indices, indptr), tuple(shape))
    return read_arrays(reading, arrays, with_labels)


def _load_all(reading: Reading, file: File) -> dict[str, Any]:
    archive = zipfile.ZipFile(io.BytesIO(file.content))
    return {name[:-4]: _load(reading, archive.open(name)) for name in archive.namelist() if name.endswith(".npy")}


def _load(reading: Reading, stream: IO[bytes]) -> Any:
    """None for a pickle. NumPy sets aside what the header declares, so that is checked first."""
    major, _ = np.lib.format.read_magic(stream)
    shape, _, dtype = (np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0)(
        stream
    )
    limits.check("bytes after decompression", math.prod(shape) * max(dtype.itemsize, 1), reading.name)
    stream.seek(0)
    return None if dtype.hasobject else np.lib.format.read_array(stream, allow_pickle=False)
