"""MATLAB files: through SciPy up to version 7, and through h5py for version 7.3."""

import io
import json
import struct
import subprocess
import sys
import zlib
from pathlib import Path
from typing import Any

from mlviz.core import limits
from mlviz.io.files import File
from mlviz.io.parts import Variables
from mlviz.io.reading import Reading

_COPIER = Path(__file__).with_name("matlab_copy.py")


def read_matlab(reading: Reading, file: File) -> Variables:
    import scipy.io

    content, others = file.content, []
    with reading.parsing("a MATLAB file"):
        if content[512:516] == b"\x89HDF":
            sizes = json.loads(_copy(reading, content, "measure"))
            limits.check("bytes after decompression", sum(filter(None, sizes.values())), reading.name)
            others = [name for name, size in sizes.items() if size is None]
            content = _copy(reading, content, "copy", *(name for name in sizes if name not in others))
        _check_inflated_size(reading, content)
        listed = scipy.io.whosmat(io.BytesIO(content))
    shapes = {name: shape for name, shape, kind in listed if kind not in ("char", "cell", "struct", "object")}
    others += [name for name, *_ in listed if name not in shapes]

    def load(names: list[str]) -> dict[str, Any]:
        with reading.parsing("a MATLAB file"):
            return scipy.io.loadmat(io.BytesIO(_copy(reading, content, "copy", *names)))

    return Variables(shapes, load, others, first_id=1)


def _copy(reading: Reading, content: bytes, *words: str) -> bytes:
    """Damaged files can crash the parsers, so another process reads them and hands back a clean copy."""
    done = subprocess.run([sys.executable, "-P", _COPIER, *words], input=content, capture_output=True)
    if done.returncode:
        raise reading.refusal("the MATLAB file is damaged.")
    return done.stdout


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
