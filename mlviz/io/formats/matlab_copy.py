"""A script that reads a MATLAB file from standard input, in a process of its own.

`measure` prints the bytes that each variable of a version 7.3 file takes, or null if it is no matrix.
`copy NAME...` writes those variables as a version 5 file.
"""

import io
import json
import sys
from typing import Any

import scipy.io
from scipy import sparse


def _arrays(file: Any, name: str) -> dict[str, Any]:
    """The arrays of a numeric variable. HDF5 can point at other files, which an upload must not reach."""
    import h5py

    def own(group: Any, key: str) -> Any:
        return group[key] if isinstance(group.get(key, getlink=True), h5py.HardLink) else None

    item = own(file, name)
    if item is None or item.attrs.get("MATLAB_class") in (b"char", b"cell") or "MATLAB_empty" in item.attrs:
        return {}
    arrays = {key: own(item, key) for key in item} if "MATLAB_sparse" in item.attrs else {"dense": item}
    is_plain = (
        isinstance(a, h5py.Dataset) and a.dtype.kind in "biuf" and not (a.external or a.is_virtual)
        for a in arrays.values()
    )
    return arrays if all(is_plain) else {}


def _matrix(file: Any, name: str) -> Any:
    arrays = {key: array[()] for key, array in _arrays(file, name).items()}
    if "dense" in arrays:
        return arrays["dense"].T  # MATLAB stores by column
    shape = int(file[name].attrs["MATLAB_sparse"]), len(arrays["jc"]) - 1
    matrix = sparse.csc_array((arrays.get("data", []), arrays.get("ir", []), arrays["jc"]), shape, float)
    matrix.check_format()
    return matrix


def main(task: str, *names: str) -> bytes:
    content, copy = io.BytesIO(sys.stdin.buffer.read()), io.BytesIO()
    if content.getvalue()[512:516] == b"\x89HDF":
        import h5py

        file = h5py.File(content)
        if task == "measure":
            sizes = {
                name: sum(a.nbytes for a in _arrays(file, name).values()) or None for name in file if name[0] != "#"
            }
            return json.dumps(sizes).encode()
        found = {name: _matrix(file, name) for name in names}
    else:
        found = scipy.io.loadmat(content, variable_names=names)
    scipy.io.savemat(copy, {name: found[name] for name in names})
    return copy.getvalue()


if __name__ == "__main__":
    sys.stdout.buffer.write(main(*sys.argv[1:]))
