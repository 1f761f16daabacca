"""One file for each format, found through one table.

A format's reader gives a `SourceTable`, a DataFrame, a `Graph`, `Variables` or a matrix, whose roles are still open.
A format that itself says what the labels and features are gives `Parts`.
"""

import codecs
import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import pandas as pd

from mlviz.io.files import NPZ, File
from mlviz.io.formats import arff, delimited, excel, json, line_lists, matrix_files, pajek, parquet, xml_graphs
from mlviz.io.formats.gml import read_gml
from mlviz.io.formats.matlab import read_matlab
from mlviz.io.formats.references import read_ris, read_web_of_science
from mlviz.io.reading import Reading
from mlviz.io.tables.table import SourceTable


class Format(NamedTuple):
    read: Callable[[Reading, File], Any] | str
    """Its reader, or why it is refused."""
    suffixes: str = ""
    signature: bytes = b""
    """How its content starts. The first that fits wins."""


FORMATS = {
    "npz": Format(matrix_files.read_npz, ".npz", NPZ),
    "excel": Format(excel.read_sheet, ".xlsx .xlsm .xlsb .ods", rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "archive": Format(
        "tar, 7z and RAR archives are not opened. Unpack it, and give the files inside.",
        signature=rb"[^\n]{257}ustar|7z\xbc\xaf|Rar!\x1a",
    ),
    "failed download": Format(
        "this stands in for a file that was not downloaded. Get the raw file again.",
        signature=rb"version https://git-lfs|\d{3}: [a-z ]+$",
    ),
    "other graph": Format(
        "this graph format is not read. Gephi and igraph can save it as GraphML.",
        ".tgf",
        rb"(strict )?(di)?graph[^\n,;]*\{|nodedef>|dl\s+n\s*=|(c [^\n]*\n)*p (edge|col|sp) \d",
    ),
    "npy": Format(matrix_files.read_npy, "", rb"\x93NUMPY"),
    "parquet": Format(parquet.read_parquet, ".parquet", rb"PAR1\x15"),
    "matlab": Format(read_matlab, ".mat", rb"MATLAB \d\.\d MAT-file"),
    "matrix market": Format(matrix_files.read_matrix_market, ".mtx", rb"%%MatrixMarket"),
    "web page": Format(
        "this is a web page, not data. Download the raw file, or save the table as CSV.",
        signature=rb"(<[?!][^>]*>\s*)*<(!doctype html|(html|head|body)[\s>]\s*[^,;\t])",
    ),
    "graphml": Format(xml_graphs.read_graphml, ".graphml", rb"<.*<graphml\b|<graphml\b"),
    "gexf": Format(xml_graphs.read_gexf, ".gexf", rb"<.*<gexf\b|<gexf\b"),
    "xml": Format("a table is needed here, not xml.", ".xml", rb"<\?xml|<labels\b"),
    "arff": Format(arff.read_arff, ".arff", rb"(%[^\n]*\n\s*)*@relation\s"),
    "gml": Format(read_gml, ".gml", rb"((Creator|Version|#)[^\n]*\n\s*)*graph\s*\["),
    "pajek": Format(pajek.read_pajek, "", rb"((%|\*network)[^\n]*\n\s*)*\*vertices\s"),
    "gaf": Format(line_lists.read_gaf, ".gaf", rb"(![^\n]*\n)*!\s*gaf-version"),
    "json": Format(json.read_json, ".json .jsonl .ndjson .cyjs", rb'\{\s*"[^"]*"\s*:|\[\s*\{\s*"'),
    "RIS": Format(read_ris, ".ris", rb"([^\n]*\n){0,5}TY  - \w+\s*\n"),
    "Web of Science": Format(read_web_of_science, ".ciw", rb"FN [^\n]*\nVR \d"),
    "BibTeX": Format(
        "BibTeX is not read. Zotero and JabRef can save it as RIS or CSV.",
        ".bib",
        rb"(%[^\n]*\n\s*)*@(article|book|inproceedings|incollection|misc|string|comment)\s*\{",
    ),
    "fastText": Format(line_lists.read_fasttext, "", rb'([^\n,\t]* )?__label__[^\s,;"]+\s'),
    "edge list": Format(line_lists.read_edge_list, "", rb"(#[^\n]*\n)*[^\s,;]+ [^\s,;]+ \{('[^\n]*)?\}\r?(\n|$)"),
    "sif": Format(line_lists.read_sif, ".sif"),
    "adjacency list": Format(line_lists.read_adjacency_list, ".adjlist"),
    "gmt": Format(line_lists.read_gmt, ".gmt"),
    "members": Format(line_lists.read_members, ".circles"),
    "groups": Format(line_lists.read_groups, ".cmty"),
    "svmlight": Format(matrix_files.read_svmlight, ".svm .svmlight .libsvm"),
    "pickle": Format(
        "pickles are not read, since they can run code. Save the data as CSV, Parquet or .npz.",
        ".pkl .pickle .gpickle .joblib .pt .pth",
    ),
    "text": Format(delimited.read_delimited),
}
_SVMLIGHT_ROW = rb"(?m)^[\d,]*( +\d+:[-+.\deE]+){2,} *\r?$"


def format_of(item: Any) -> str | None:
    """A file's format, told from its content and failing that from its name."""
    if not isinstance(item, File):
        return None
    start = item.content[:20_000].removeprefix(codecs.BOM_UTF8).lstrip()
    suffix = PurePosixPath(item.name.lower().removesuffix(".txt")).suffix
    found = [name for name, each in FORMATS.items() if each.signature and re.match(b"(?is)" + each.signature, start)]
    found += [name for name, each in FORMATS.items() if suffix in each.suffixes.split()]
    return found[0] if found else "svmlight" if re.search(_SVMLIGHT_ROW, start) else "text"


def read_content(reading: Reading, item: Any) -> Any:
    """What a file holds. A DataFrame becomes a `SourceTable`, and any other object stays as it is."""
    name = format_of(item)
    if name == "text" and not reading.prefix and reading.given("kind") == "neighbors":
        name = "adjacency list"
        reading.choose("kind", None)
    if name == "text" and reading.prefix == "label_" and reading.given("label_layout") in ("members", "groups"):
        name = reading.given("label_layout")
    if name:
        if isinstance(read := FORMATS[name].read, str):
            raise reading.refusal(read)
        item = read(reading, item)
    return SourceTable.from_frame(reading, item) if isinstance(item, pd.DataFrame) else item


def read_table(reading: Reading, item: Any, node_ids: pd.Series | None = None) -> SourceTable:
    """`node_ids`, the ids that the rows are about, help to tell a header from data."""
    reading.node_ids = node_ids
    if isinstance(table := read_content(reading, item), SourceTable):
        return table
    if name := format_of(item):
        raise reading.refusal(f"a table is needed here, not {name}.")
    raise reading.refusal(f"a {type(item).__name__} cannot be read here. Give a path or a DataFrame.")
