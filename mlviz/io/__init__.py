"""Reading the files that people have, and writing results. `docs/data.md` describes the formats."""

from mlviz.io.export import graph_file, labels_csv, links_csv, table_csv, write_whole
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
