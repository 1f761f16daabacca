"""Reading the files that people have, and writing results. `docs/data.md` describes the formats.

A file goes from bytes (`files`) through its format (`formats`) to a table of typed columns (`tables`), whose columns
get roles (`roles`). The parts that this gives are joined by id (`joining`), and the result is checked (`outcome`).
`reading` records what was assumed on the way.
"""

from mlviz.io.exports.csv_files import labels_csv, links_csv, table_csv
from mlviz.io.exports.graph_files import graph_file
from mlviz.io.exports.saving import check_writable, write_whole
from mlviz.io.files import Upload
from mlviz.io.node_table import read_node_table
from mlviz.io.options import OPTIONS, Option, ReadOptions
from mlviz.io.previewing import FilePreview, Preview, preview
from mlviz.io.reader import project_memberships, read
from mlviz.io.reading import Setting

__all__ = [
    "OPTIONS",
    "FilePreview",
    "Option",
    "Preview",
    "ReadOptions",
    "Setting",
    "Upload",
    "check_writable",
    "graph_file",
    "labels_csv",
    "links_csv",
    "preview",
    "project_memberships",
    "read",
    "read_node_table",
    "table_csv",
    "write_whole",
]
