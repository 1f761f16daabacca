"""Matrix Market, through SciPy: https://math.nist.gov/MatrixMarket/formats.html"""

import io
from typing import Any

from mlviz.core import limits
from mlviz.io.files import File, decode
from mlviz.io.reading import Reading


def load_matrix_market(reading: Reading, file: File) -> Any:
    import scipy.io

    reading.show_lines(text := decode(reading, file))
    content = text.rstrip().encode() + b"\n"
    with reading.parsing("Matrix Market"):
        n_rows, n_columns, n_entries, *_ = scipy.io.mminfo(io.BytesIO(content))
        limits.check("nodes", max(n_rows, n_columns), reading.name)
        if n_entries > 2 * len(content):
            raise reading.refusal(f"the file is too short for its declared number of entries, {n_entries:,}.")
        return scipy.io.mmread(io.BytesIO(content))
