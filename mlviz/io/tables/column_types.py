"""Telling a column's type from its cells, and parsing them into values of that type."""

import json
import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlviz.core.arrays import Floats, Ints
from mlviz.core.columns import TEXT, list_column, natural_order
from mlviz.io.tables import headers
from mlviz.io.tables.cells import (
    NUMBER,
    Cells,
    all_match,
    any_contain,
    as_text,
    distinct_values,
    factorize,
    has_any,
    holds_prose,
    is_categorical,
    is_missing,
    mask,
    matches,
    split,
    text_array,
    text_of,
    whole_numbers,
)

MOST_CATEGORIES = 100
"""A column with more values becomes features only if it is declared a category."""
DATE = r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?/\d\d?/\d\d|(\d\d?[-./ ]\w{1,9}|[A-Za-z]{3,9} \d\d?,?)[-./ ]\d{4}"
_TIME = r"[ T,]+(\d\d?:[-+:.\dA-Za-z ]+)"
_DAY_FIRST = "%d %m %Y", "%d %m %y"
_DATE_FORMATS = *_DAY_FIRST, "%m %d %Y", "%m %d %y", "%Y %m %d", "%d %b %Y", "%b %d %Y"
_LIKE_A_NUMBER = r"[-+−]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?"
_PLAIN_NUMBER = r"-?([1-9]\d{0,17}|0|\d+\.\d+)"
_DIGITS = "0123456789"
_UNIT = "[%$€£¥]"
# How thousands are grouped, for each decimal mark.
_GROUPING = {"point": "[,' ]", "comma": "[.' ]"}
_GROUPED = {
    "point": r"[-+−]?[1-9]\d{0,2}([,' ]\d{3})+(\.\d*)?",
    "comma": r"[-+−]?[1-9]\d{0,2}([.' ]\d{3})+(,\d*)?",
}
_GAP = "nan|NaN|null|None"
_NUMBERS = rf'[\[(",\s]*(({NUMBER}|{_GAP})[,;|"\s]+)*({NUMBER}|{_GAP})[\])",\s]*'
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10}
"""Hours ahead of UTC. A time in any other named zone is taken as written."""
_PRINTED_LIST = r"""(?s)\[\s*(["'\d].*)?\]|\{["'][^:]*\}|c\(["'\d].*\)"""
_ITEM = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^,\s][^,]*)""")


def typed(cells: pd.Series, kind: str | None = None) -> pd.Series:
    """The values of a column of text. It stays a category or text wherever parsing would lose a cell or be a guess."""
    kind, decimal = kind or guess_type(cells), "point"
    if kind == "number":
        decimal = decimal_mark(cells) or "point"
    if decimal != "either" and not (kind == "date" and len(date_formats(cells)) > 1):
        values = parse(cells, kind, decimal if kind == "number" else None)
        if not (mask(values.isna()) & ~is_missing(cells)).any():
            return values
    return parse(cells, category_or_text(cells))


def guess_type(cells: pd.Series) -> str:
    """The column's name counts too, as the name of `cells`."""
    values = distinct_values(cells)
    if not len(values):
        return "text"
    if not has_any(values, _DIGITS + "|;,[{("):
        return category_or_text(cells)
    if all_match(values, _PLAIN_NUMBER):
        return "number"
    if not has_any(values, ".,"):
        # Leading zeros, a gene such as 2310009E13, or more digits than a number holds.
        code = r"0\d{2,}|\d{3,}E\d+|\d{19,}" + r"|0\d" * (len(values) < len(cells) / 2)
        if matches(values, code).any():
            return category_or_text(cells)
    is_like_number = matches(values, "[^A-DF-Za-df-z]*")
    if is_like_number.all() and all_match(values, NUMBER):
        return "number"
    if date_formats(values):
        return "date"
    if _may_be_lists(values) and not holds_sentences(cells) and _list_mark(pd.Series(values, dtype=TEXT)):
        return "list"
    return "number" if is_like_number.any() and share_of_numbers(cells) > 0.5 else category_or_text(cells)


def category_or_text(cells: pd.Series) -> str:
    n_values = len(distinct_values(cells))
    n_given = np.count_nonzero(~is_missing(cells))
    # Values that never recur are names or texts, also where some nodes lack one.
    may_recur = n_given if headers.word(str(cells.name)) in headers.TEXTS | {"name"} else len(cells)
    if n_values <= n_given / 2:
        return "category"
    are_few = n_values < min(MOST_CATEGORIES + 1, may_recur)
    return "category" if are_few and not holds_sentences(cells) else "text"


def parse(cells: pd.Series, kind: str, spelling: str | None = None) -> pd.Series:
    """The cells as values of one type, with NA for those that are missing or no such value.

    `spelling` is as in `Column`. Without it, numbers have a decimal point, and the cells tell the rest.
    """
    if kind == "number":
        return pd.Series(_as_numbers(cells, spelling or "point"), cells.index, name=cells.name, copy=False)
    if kind == "category":
        return pd.Series(_as_categories(cells), cells.index, name=cells.name, copy=False)
    codes, distinct = factorize(cells)
    if kind == "list":
        values = _as_lists(distinct, spelling or list_mark(distinct))
    elif kind == "date":
        values = _as_dates(distinct, spelling or next(iter(date_formats(distinct)), "%Y %m %d"))
    else:
        values = distinct.mask(distinct == "")
    return pd.Series(values.array.take(codes), cells.index, name=cells.name)


def _as_categories(cells: pd.Series) -> pd.Categorical:
    """In natural order. An empty cell has no category."""
    if is_categorical(cells):
        codes, texts = factorize(cells)
        distinct = text_array(texts)
    else:
        encoded = text_array(cells).dictionary_encode()
        codes = encoded.indices.fill_null(-1).to_numpy()
        distinct = encoded.dictionary
    dtype, ranks = _category_type(distinct)
    return pd.Categorical.from_codes(ranks[codes], dtype=dtype, validate=False)


def _category_type(distinct: pa.Array) -> tuple[pd.CategoricalDtype, Ints]:
    """And each text's code, with a last one for a missing cell."""
    order = natural_order(distinct)
    order = order[pc.binary_length(distinct).to_numpy()[order] > 0]
    ranks = np.full(len(distinct) + 1, -1, np.int32)
    ranks[order] = np.arange(len(order))
    names = pd.Index(pd.arrays.ArrowStringArray(distinct.take(order)), TEXT, copy=False)
    return pd.CategoricalDtype(names), ranks


def holds_sentences(cells: pd.Series) -> bool:
    """Text that is more than a name or a title."""
    is_named = headers.is_text_name(str(cells.name)) and headers.word(str(cells.name)) != "title"
    # A column called `comments` may count them.
    return (is_named and not cells.head(200).astype(TEXT).str.fullmatch(r"\d*").all()) or holds_prose(cells)


def share_of_numbers(cells: pd.Series) -> float:
    """How many of the values look like numbers, however they are punctuated."""
    codes, distinct = factorize(cells)
    bare = _without_unit(distinct)[0]
    # A date or an address has several dots too, but they do not group thousands.
    is_dotted = mask(bare.str.fullmatch(r"\d+(\.\d+){2,}")) & ~mask(bare.str.fullmatch(_GROUPED["comma"]))
    is_number = mask(bare.str.fullmatch(_LIKE_A_NUMBER)) & ~is_dotted
    return is_number[codes].sum() / max((~is_missing(distinct))[codes].sum(), 1)


def _without_unit(cells: pd.Series) -> tuple[pd.Series, float]:
    """The cells less their one currency or percent sign, and what to divide their numbers by."""
    units = set(re.findall(_UNIT, "".join(cells[mask(cells.str.contains(_UNIT))].unique())))
    if len(units) != 1:
        return cells, 1
    return cells.str.replace(f" ?{_UNIT} ?", "", n=1, regex=True), 100 if units == {"%"} else 1


def decimal_mark(cells: pd.Series) -> str | None:
    """`comma` if a number has one where no thousands separator can stand, and `either` for 1,500."""
    cells = _without_unit(cells[mask(cells.str.contains(",", regex=False))].astype(TEXT))[0]
    as_decimal = mask(cells.str.fullmatch(r"[-+−]?[\d.' ]*,\d+([eE][-+]?\d+)?"))
    as_grouping = mask(cells.str.fullmatch(_GROUPED["point"]))
    if (as_decimal != as_grouping).any():
        return "comma" if (as_decimal > as_grouping).any() else "point"
    return "either" if as_decimal.any() else None


def has_decimal_point(cells: pd.Series) -> bool:
    """Whether a number has a point where no thousands separator can stand."""
    cells = _without_unit(cells.astype(TEXT))[0]
    return bool((mask(cells.str.contains(".", regex=False)) & ~mask(cells.str.fullmatch(_GROUPED["comma"]))).any())


def _as_numbers(cells: pd.Series, decimal: str) -> np.ndarray | pd.arrays.IntegerArray:
    texts = text_array(cells)
    divisor = 1.0
    is_number = matches(texts, NUMBER if decimal == "point" else "[0-9]+")
    if not (is_number.all() or (is_number | is_missing(texts)).all()):
        plain, divisor = _without_punctuation(cells.astype(TEXT), decimal)
        texts = text_array(plain)
        is_number = matches(texts, NUMBER)
    given = texts if is_number.all() else texts.filter(is_number)
    if divisor == 1 and not has_any(given, ".eE+"):
        with suppress(pa.ArrowInvalid):  # too many digits
            whole = np.zeros(len(texts), np.int64)
            whole[is_number] = given.cast(pa.int64()).to_numpy()
            return whole if is_number.all() else pd.arrays.IntegerArray(whole, ~is_number)
    numbers = np.full(len(texts), np.nan)
    numbers[is_number] = given.cast(pa.float64()).to_numpy() / divisor
    return numbers


def _without_punctuation(cells: pd.Series, decimal: str) -> tuple[pd.Series, float]:
    """Numbers as a program writes them, and what to divide them by."""
    cells, divisor = _without_unit(cells.str.replace("−", "-"))
    grouped = mask(cells.str.fullmatch(_GROUPED[decimal]))
    cells = cells.mask(grouped, cells[grouped].str.replace(_GROUPING[decimal], "", regex=True))
    return cells.str.replace(",", ".") if decimal == "comma" else cells, divisor


def floats(numbers: pd.Series) -> Floats:
    return numbers.to_numpy(np.float64, na_value=np.nan)


def date_formats(cells: Cells) -> list[str]:
    """The formats that fit nearly all cells best. Where there are two, the one with the day first comes first."""
    values = distinct_values(cells)
    first = values[:1000]
    if not any_contain(first, r"\d[-./, ]+\w") or matches(first, rf"({DATE})({_TIME})?").mean() < 0.9:
        return []
    days = pd.Series(values, dtype=TEXT).str.replace(f"{_TIME}$", "", regex=True).drop_duplicates()
    layouts = _DAY_FIRST if days.str.contains(".", regex=False).all() else _DATE_FORMATS
    fits = {layout: _as_dates(days, layout).notna().mean() for layout in layouts}
    return [layout for layout, share in fits.items() if share == max(fits.values()) >= 0.9]


def _as_dates(cells: pd.Series, layout: str) -> pd.Series:
    """In UTC, where a time has a zone."""
    days = cells.str.replace(f"{_TIME}$", "", regex=True).str.replace(r"([A-Za-z]{3})[a-z]*", r"\1", regex=True)
    days = pd.to_datetime(days.str.replace(r"[-./, ]+", " ", regex=True), "coerce", format=layout)
    times = _with_offsets(cells.str.extract(f"{_TIME}$", expand=False).fillna("00:00"))
    dates = pd.to_datetime(days.astype(TEXT) + " " + times, "coerce", format="mixed", utc=True)
    return dates.dt.tz_localize(None).dt.as_unit("us")


def _with_offsets(times: pd.Series) -> pd.Series:
    """Zones as plain offsets. The parser would take UTC+2 as POSIX does, for two hours behind."""
    if not times.str.contains("[A-Z]{3}").any():
        return times
    times = times.str.replace(r"(UTC|GMT) ?([-+])(\d)(:\d\d)?$", r"\1\2 0\3\4", regex=True)
    times = times.str.replace(r"(UTC|GMT) ?([-+]) ?", r"\2", regex=True)
    has_offset = times.str.contains(r"[-+]\d")
    zones = times.str.extract("([A-Z]{3,5})$", expand=False)
    offsets = zones.map({zone: f"{hours:+03}:00" for zone, hours in _ZONES.items()}).astype(TEXT)
    return times.str.replace(" ?[A-Z]{3,5}$", "", regex=True) + offsets.mask(has_offset).fillna("")


def _may_be_lists(values: pa.Array) -> bool:
    """Whether there is a bracket, a mark, or a space between numbers."""
    return any_contain(values, r'[|;,\[\]{()"]|(\d\.?|nan|NaN|null|None)\s')


def _list_mark(values: pd.Series) -> str | None:
    """How some distinct cells list things: as `numbers`, `printed` by a program, or between a mark."""
    values = values.head(5000)
    if values.str.fullmatch(_NUMBERS + r"|\[\]").all():
        if values.str.contains(r"[\[|;]").any():
            return "numbers"
        is_single = values.str.fullmatch("|".join([NUMBER, r"-?\d+,\d+", *_GROUPED.values()]))
        items = split(values, ",")
        # 101,103,109 could be one number, but thousands have groups such as 050, and far more than a few.
        is_set = len(items) > max(2 * len(values), 2 * items.nunique(), 40) and not items.str.match("0").any()
        return "numbers" if is_set or (~is_single).mean() > 0.1 else None
    if values.str.fullmatch(_PRINTED_LIST).all():
        return "printed"
    for mark in "|;,":
        items = split(values[mask(values.str.contains(mark, regex=False))], mark)
        sizes, is_alone = items.groupby(level=0).size(), mask(items.isin(values))
        recur = len(sizes) > len(values) / 2 and not items.is_unique
        are_words = mark == "|" and len(sizes) > len(values) / 2 and not items.str.contains(" ").any()
        if mark != "," and (is_alone.any() or recur or are_words):
            return mark
    # Commas also stand in names and places, whose parts are equally many and do not occur alone.
    vary = recur and sizes.value_counts(normalize=True).iloc[0] < 0.6 and sizes.nunique() > 2
    return "," if vary or is_alone.sum() > 0.7 * len(items) else None


def list_mark(cells: pd.Series, earlier: str | None = None) -> str:
    """How a column of lists sets its items apart. Where the cells leave doubt, an `earlier` file's way holds."""
    values = factorize(cells)[1]
    values = values[~is_missing(values)]
    if shown := _list_mark(values):
        return shown
    if earlier and earlier in "|;,":
        return earlier
    present = (mark for mark in "|;," if values.str.contains(mark, regex=False).any())
    return next(present, " ")


def _as_lists(distinct: pd.Series, mark: str) -> pd.Series:
    values = distinct[~is_missing(distinct)]
    if mark == "numbers":
        spelled = values.str.replace(f'""|{_GAP}', "nan", regex=True)
        items = split(spelled.str.replace(r'[\]\[(),;|"\s]+', " ", regex=True), " ")
    elif mark == "printed":
        items = as_text(values.astype(object).map(printed_items).explode())
        items = items[mask(items != "")]
    else:
        items = split(values, mark)
    sizes = np.where(is_missing(distinct), -1, np.bincount(items.index.to_numpy(int), minlength=len(distinct)))
    if mark == "numbers" and len(set(sizes[sizes > 0])) == 1 and items.str.fullmatch(f"{NUMBER}|nan").all():
        vectors = floats(items.astype("float64[pyarrow]")).reshape(-1, sizes.max())
        is_printed = values.str.startswith("[").all() or sizes.max() > 5
        are_sets = len(vectors) >= 10 and (np.diff(vectors) > 0).all()
        repeats = (np.diff(np.sort(vectors)) == 0).any()
        if items.str.contains("[.eEn-]").any() or repeats or (is_printed and not are_sets):
            return list_column(vectors.ravel(), np.where(sizes > 0, sizes, -1))
    return list_column(whole_numbers(items), sizes)


def printed_items(cell: str) -> list[str]:
    """The items of a list as JSON, Python, NumPy or R prints it."""
    if cell.startswith('["') and "\\" in cell:
        with suppress(ValueError, RecursionError):
            return list(map(text_of, json.loads(cell)))
    inside = cell.removeprefix("c")[1:-1]
    if re.fullmatch(r"[\d\s]+", inside):  # NumPy puts no commas
        return inside.split()
    return [re.sub(r"\\(.)", r"\1", double or single) or bare for double, single, bare in _ITEM.findall(inside)]
