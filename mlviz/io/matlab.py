"""MATLAB files, up to version 7."""

import io
import struct
import subprocess
import sys
import zlib
from typing import Any

import pandas as pd

from mlviz.core import limits
from mlviz.io.files import File
from mlviz.io.matrices import matrix_entries, matrix_features, matrix_labels, matrix_links
from mlviz.io.options import NONE
from mlviz.io.parts import Parts, row_numbers
from mlviz.io.reading import Reading, listing

_VARIABLES = {
    "network_variable": ("network", "graph", "adjacency", "adj", "a", "w"),
    "label_variable": ("group", "label", "labels", "y", "target", "targets", "gnd"),
    "feature_variable": ("features", "attributes", "x", "data", "fea"),
}
_COPY = """
import io, sys, scipy.io
found = scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read()), variable_names=sys.argv[1:])
copy = io.BytesIO()
scipy.io.savemat(copy, {name: value for name, value in found.items() if name in sys.argv[1:]})
sys.stdout.buffer.write(copy.getvalue())
"""


def read_matlab(reading: Reading, file: File, with_labels: bool) -> Parts:
    import scipy.io

    if file.content.startswith(b"MATLAB 7.3"):
        raise reading.refusal("version 7.3 files are not read. In MATLAB, save it with the option -v7.")
    with reading.parsing("a MATLAB file"):
        _check_inflated_size(reading, file.content)
        listed = scipy.io.whosmat(io.BytesIO(file.content))
        reading.sample = pd.DataFrame(listed, columns=["variable", "shape", "type"]).astype(str)
        shapes = {name: shape for name, shape, kind in listed if kind not in ("char", "cell", "struct", "object")}
        squares = [name for name, shape in shapes.items() if shape[0] == shape[-1] > 1]
        chosen = []
        for option, usual in _VARIABLES.items():
            guesses = [name for word in usual for name in shapes if name.lower() == word]
            if option == "network_variable":
                guesses = [name for name in guesses + squares if name in squares]
            chosen.append(reading.choose_among(option, (*guesses, NONE)[0], list(shapes), optional=True))
        for name in set(chosen) & set(shapes):
            limits.check("nodes", max(shapes[name]), reading.name)
        variables = _load(reading, file.content, chosen)
    network, labels, features = (variables.get(name) for name in chosen)
    if network is None and features is None:
        raise reading.refusal(f"set network_variable or feature_variable to one of {listing(shapes, 12)}.")
    ids = row_numbers(matrix_entries(reading, features if network is None else network).shape[0])
    return Parts(
        links=None if network is None else matrix_links(reading, matrix_entries(reading, network), ids),
        labels=matrix_labels(reading, labels, ids) if with_labels and labels is not None else None,
        features=None if features is None else matrix_features(reading, features, ids),
        numbered=True,
    )


def _load(reading: Reading, content: bytes, names: list[str]) -> dict[str, Any]:
    """Damaged files can crash SciPy's parser, so another process reads them and hands back a clean copy."""
    import scipy.io

    copy = subprocess.run([sys.executable, "-P", "-c", _COPY, *names], input=content, capture_output=True)
    if copy.returncode:
        raise reading.refusal("the MATLAB file is damaged.")
    return scipy.io.loadmat(io.BytesIO(copy.stdout))


def _check_inflated_size(reading: Reading, content: bytes) -> None:
    """MATLAB compresses each variable, and the first bytes inside tell how long it is."""
    layout, position, total = "<II" if content[126:128] == b"IM" else ">II", 128, 0
    while content.startswith(b"MATLAB") and position + 8 <= len(content):
        element_type, size = struct.unpack_from(layout, content, position)
        position += 8
        if element_type == 15:
            start = zlib.decompressobj().decompress(content[position : position + 1024], 8)
            total += struct.unpack(layout, start)[1]
            limits.check("bytes after decompression", total, reading.name)
        position += size
