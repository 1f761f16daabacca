"""Array types, and the few array operations that every layer needs."""

import hashlib
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = sparse.csr_array
Matrix: TypeAlias = Any  # dense or sparse, as a caller may pass it


def as_csr(matrix: Matrix) -> Sparse:
    """Return float64 CSR with sorted 32-bit indices and no stored zero, as the kernels expect."""
    csr = sparse.csr_array(matrix, dtype=np.float64)
    if not (csr.has_canonical_format and csr.data.all()):
        csr = csr.copy()
        csr.sum_duplicates()
        csr.eliminate_zeros()
    csr.indices, csr.indptr = sparse.safely_cast_index_arrays(csr, np.int32)
    return csr


def normalize_rows(values: Floats) -> Floats:
    """Scale each row to sum to 1, and leave a zero row alone."""
    totals = values.sum(axis=-1, keepdims=True)
    return values / np.where(totals > 0, totals, 1)


def alike_columns(flags: Bools) -> list[Ints]:
    """The columns in groups of equal ones.

    >>> alike_columns(np.array([[True, False, True]]))
    [array([0, 2]), array([1])]
    """
    groups: dict[bytes, list[int]] = {}
    for place, column in enumerate(flags.T):
        groups.setdefault(np.packbits(column).tobytes(), []).append(place)
    return list(map(np.array, groups.values()))


def digest(*parts: Matrix | str | None) -> str:
    """Hash the whole content of arrays, CSR matrices and strings."""
    hasher = hashlib.sha256()
    for part in parts:
        if part is None or isinstance(part, str):
            hasher.update(repr(part).encode())
            continue
        hasher.update(repr(tuple(map(int, part.shape))).encode())
        for array in (part.indptr, part.indices, part.data) if sparse.issparse(part) else (part,):
            hasher.update(np.ascontiguousarray(array).reshape(-1).data)
    return hasher.hexdigest()
