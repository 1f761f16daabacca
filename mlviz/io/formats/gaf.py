"""Gene Ontology annotations: https://geneontology.org/docs/go-annotation-file-gaf-format-2.2/"""

import pandas as pd

from mlviz.io.files import File
from mlviz.io.formats.line_lists import split_lines
from mlviz.io.options import NONE
from mlviz.io.reading import Reading

_FEWEST_CELLS = 15  # as in version 1. The two that version 2 adds may be empty


def read_gaf(reading: Reading, file: File) -> pd.DataFrame:
    """A gene is named by its id and by its symbol. The one that the network uses joins them."""
    rows, denied = [], 0
    for number, cells in split_lines(reading, file, comment="!", separator="\t"):
        if len(cells) < _FEWEST_CELLS:
            raise reading.refusal(f"an annotation has 17 cells between tabs, not {len(cells)}.", f"line {number}")
        _, gene, symbol, relation, term, *_ = cells
        if "NOT" in relation.split("|"):
            denied += 1
        else:
            rows.append((gene, symbol, term))
    reading.count(denied, "annotation", "with NOT left out")
    reading.layout = {"label_columns": ("GO ID",), "list_separator": NONE}
    return pd.DataFrame(rows, columns=["DB Object ID", "DB Object Symbol", "GO ID"])
