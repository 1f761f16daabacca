"""The options of the readers. Command-line flags and the upload form derive from this declaration."""

from dataclasses import dataclass, field, fields
from typing import Any, get_args, get_origin

from mlviz.core.errors import DataError

NONE = "none"
"""Turns off an option that would otherwise be guessed, as in `weight_column="none"`."""

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
LIST_SEPARATORS = SEPARATORS | {"newline": "\n"}
QUOTES = {"double": '"', "single": "'"}
ENCODINGS = (
    *("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("mac-roman", "koi8-r", "cp932", "euc_jis_2004", "cp949", "gb18030", "big5hkscs"),
)
KINDS = ("links", "table", "texts", "memberships", "matrix", "neighbors")
_IN_ROW = (*SEPARATORS, NONE)
_QUOTES = (*QUOTES, NONE)
_IN_CELL = (NONE, *LIST_SEPARATORS)
_SHORT_ROWS, _ERRORS = ("fill", "skip"), ("empty", "skip")
_SPELLINGS = {mark: name for name, mark in SEPARATORS.items()} | {
    "\\t": "tab",
    "whitespace": "space",
    ".": "point",
}


def _option(help: str, *choices: str, is_open: bool = False) -> Any:
    return field(default=None, metadata={"help": help, "choices": choices, "is_open": is_open})


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read the files. Whatever is left as None comes from the format or the column names, or is assumed.

    A column is given by its name or by its number, counted from 1.
    """

    kind: str | None = _option("What the rows hold.", *KINDS)
    separator: str | None = _option("What separates the cells.", *_IN_ROW, is_open=True)
    quote: str | None = _option("The quotes around a cell, or none if quotes are part of the text.", *_QUOTES)
    encoding: str | None = _option("The text encoding.", *ENCODINGS, is_open=True)
    decimal: str | None = _option("The decimal mark.", "point", "comma")
    skip_lines: int | None = _option("How many lines to pass over at the top.")
    header: bool | None = _option("Whether the first row names the columns.")
    header_rows: int | None = _option("How many rows the header has, as survey tools write two or three.")
    short_rows: str | None = _option("Whether rows that lack cells get empty ones, or are left out.", *_SHORT_ROWS)
    total_row: str | None = _option("Whether a last row that starts with Total is data.", "keep", "skip")
    error_cells: str | None = _option("What becomes of spreadsheet errors such as #DIV/0!.", *_ERRORS)
    sheet: str | None = _option("The sheet of a workbook.")
    json_key: str | None = _option("The key of a JSON object under which the rows stand.")
    archive_file: str | None = _option("The file inside a zip archive.")

    source_column: str | None = _option("The column with one end of each link.")
    target_column: str | None = _option("The column with the other end.")
    weight_column: str | None = _option("The column or link attribute with the weights, or none.")
    type_column: str | None = _option("The column or link attribute with the links' types, or none.")
    sign_column: str | None = _option("The column or link attribute that says + or − beside the weights, or none.")
    direction_column: str | None = _option("The column that says which links are directed, or none.")
    directed: bool | None = _option("Whether a link leads from its source to its target.")
    kind_column: str | None = _option("The node column with each node's kind, such as paper or author, or none.")
    evidence_columns: tuple[str, ...] | None = _option(
        "Link ends that hold another kind of node, with ids of its own and no labels."
    )
    target_separator: str | None = _option("What separates several ends in a cell.", *_IN_CELL, is_open=True)
    member_column: str | None = _option("The side of a membership table that becomes the nodes.")
    group_column: str | None = _option("The side of a membership table that links them.")
    member_separator: str | None = _option("What separates the members in a cell.", *_IN_CELL, is_open=True)
    largest_group: int | None = _option("Groups with more members than this are left out.")
    min_shared: int | None = _option("How many groups two members must share to be linked.")
    drop_unlinked: bool | None = _option("Whether to leave out nodes without links.")
    id_column: str | None = _option("The column that names a feature table's rows, or none.")
    network_variable: str | None = _option("The MATLAB or NumPy variable with the links, or none.")
    label_variable: str | None = _option("The MATLAB or NumPy variable with the labels, or none.")
    feature_variable: str | None = _option("The MATLAB or NumPy variable with the features, or none.")

    ignore_columns: tuple[str, ...] | None = _option("Columns to leave out, in any of the files; * matches any text.")
    keep_columns: tuple[str, ...] | None = _option("Columns to use as features, even if they look like labels or text.")
    text_columns: tuple[str, ...] | None = _option("The columns of free text, or none.")
    category_columns: tuple[str, ...] | None = _option(
        "Columns of categories or codes, even if they look like numbers."
    )
    number_columns: tuple[str, ...] | None = _option("Columns of numbers, even if they look like codes or lists.")
    list_columns: tuple[str, ...] | None = _option("Columns with several items in a cell.")
    date_columns: tuple[str, ...] | None = _option("Columns of dates.")
    day_first: bool | None = _option("Whether 03/04/2020 is the 3rd of April.")
    text_features: bool | None = _option("Whether free text, and names that are words, become features.")
    name_column: str | None = _option("The column with the names to show, or none.")
    match_ids: str | None = _option(
        "Whether ids match as written, whatever their case and leading zeros, or one number apart.",
        *("exact", "loose", "shifted"),
    )
    confirmed: tuple[str, ...] | None = _option("Checks of the outcome whose question you answered with yes.")
    overlap: str | None = _option(
        "In adding to a project: whether what it has already stays, gives way, or is added once more.",
        *("merge", "replace", "append"),
    )
    first_node: int | None = _option("The node that the first row is about, in a file without ids.")

    label_columns: tuple[str, ...] | None = _option(
        "The columns or node attributes with the labels, or none; * matches any text."
    )
    label_layout: str | None = _option(
        "Label names in the cells, 0/1 columns, a label and its members in each row, or only its members.",
        *("names", "columns", "members", "groups"),
    )
    label_case: str | None = _option("Whether labels that are spelled almost alike are one.", "keep", "merge")
    list_separator: str | None = _option("What separates the labels in one cell.", *_IN_CELL, is_open=True)
    missing_label: str | None = _option("A word that stands for no label given, such as NA.")
    empty_labels: str | None = _option("What an empty cell means beside 0 and 1.", "unknown", "no")
    incomplete: bool | None = _option("Whether a node that is not listed with a label may still have it.")
    repeated_rows: str | None = _option("Which of a node's rows give its labels.", "all", "commonest", "last")
    zero_rows: str | None = _option(
        "Whether a node without labels in a matrix is known to have none.", "known", "unknown"
    )

    label_separator: str | None = _option("What separates the label file's cells.", *_IN_ROW, is_open=True)
    label_quote: str | None = _option("The quotes around the label file's cells.", *_QUOTES)
    label_encoding: str | None = _option("The label file's text encoding.", *ENCODINGS, is_open=True)
    label_skip_lines: int | None = _option("How many lines to pass over in the label file.")
    label_header: bool | None = _option("Whether the label file's first row names the columns.")
    label_header_rows: int | None = _option("How many rows the label file's header has.")
    label_short_rows: str | None = _option("What becomes of the label file's rows that lack cells.", *_SHORT_ROWS)
    label_error_cells: str | None = _option("What becomes of the label file's spreadsheet errors.", *_ERRORS)
    label_sheet: str | None = _option("The sheet with the labels.")
    label_archive_file: str | None = _option("The label file inside a zip archive.")
    label_id_column: str | None = _option("The label file's column of node ids.")

    attribute_separator: str | None = _option("What separates the attribute file's cells.", *_IN_ROW, is_open=True)
    attribute_quote: str | None = _option("The quotes around the attribute file's cells.", *_QUOTES)
    attribute_encoding: str | None = _option("The attribute file's text encoding.", *ENCODINGS, is_open=True)
    attribute_decimal: str | None = _option("The attribute file's decimal mark.", "point", "comma")
    attribute_skip_lines: int | None = _option("How many lines to pass over in the attribute file.")
    attribute_header: bool | None = _option("Whether the attribute file's first row names the columns.")
    attribute_header_rows: int | None = _option("How many rows the attribute file's header has.")
    attribute_short_rows: str | None = _option("What becomes of attribute rows that lack cells.", *_SHORT_ROWS)
    attribute_error_cells: str | None = _option("What becomes of the attributes' spreadsheet errors.", *_ERRORS)
    attribute_layout: str | None = _option("A column for each attribute, or a row for each value.", "wide", "long")
    attribute_sheet: str | None = _option("The sheet with the node attributes.")
    attribute_archive_file: str | None = _option("The attribute file inside a zip archive.")
    attribute_id_column: str | None = _option("The attribute file's column of node ids.")

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            object.__setattr__(self, name, option.check(getattr(self, name)))


@dataclass(frozen=True)
class Option:
    """One field of `ReadOptions`."""

    name: str
    type: type
    """str, int, bool or tuple (of str)."""
    help: str
    choices: tuple[str, ...]
    is_open: bool
    """Whether values other than `choices` are accepted too."""

    def check(self, value: Any) -> Any:
        """Return `value` in its usual spelling, or refuse it."""
        if value is None or (isinstance(value, str | tuple | list) and not value):
            return None
        if self.type is tuple:
            return (str(value),) if isinstance(value, str | int) else tuple(map(str, value))
        if self.type is bool:
            if value not in (True, False):
                raise DataError(f"{self.name} must be True or False, not {value!r}.")
            return bool(value)
        text = str(value)
        if self.type is int:
            if not text.isdecimal():
                raise DataError(f"{self.name} must be a whole number of 0 or more, not {value!r}.")
            return int(text)
        choice = _SPELLINGS.get(text.lower(), text.lower())
        if choice in self.choices:
            return choice
        if self.choices and not self.is_open:
            raise DataError(f"{self.name} must be one of {', '.join(self.choices)}, not {value!r}.")
        return text


def _value_type(annotation: Any) -> type:
    given, _none = get_args(annotation)
    return get_origin(given) or given


OPTIONS = {f.name: Option(f.name, _value_type(f.type), **f.metadata) for f in fields(ReadOptions)}
