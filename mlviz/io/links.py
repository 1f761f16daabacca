"""Links from a table: a list of links, or a list of memberships."""

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Floats
from mlviz.io import headers
from mlviz.io.cells import as_text, factorize, mask, unsplit_lists
from mlviz.io.parts import Links
from mlviz.io.reading import listing
from mlviz.io.table import Table

_LIST_MARK = "[;|\n]"
_DATE = r"(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})($|[ T])"


def read_links(table: Table) -> Links:
    reading = table.reading
    source, target = _choose_pair(table, "source_column", "target_column")
    weight = table.choose_column("weight_column", _guess_weight(table, source, target), optional=True)
    table.refuse_overflow(but=weight)
    if unused := [column for column in table.columns if column not in (source, target, weight)]:
        reading.count(len(unused), "column", f"not used: {listing(unused)}")
    n_rows = len(table.cells)
    limits.check("links", n_rows, reading.name)
    ends, ids = factorize(pd.concat([table.ids(source), table.ids(target)], ignore_index=True))
    # Ids are numbered as they first appear, so here no target was seen as a source.
    if n_rows > 10 and ends[n_rows:].min() > ends[:n_rows].max():
        reading.note("no id is on both sides. If these are members and their groups, set kind to memberships.")
    lists = unsplit_lists(ids)
    reading.count(len(lists), "id", f"kept whole, though like a list: {listing(lists)}. Give each link its own row")
    weights = read_weights(table, weight) if weight else np.ones(n_rows)
    entries = sparse.coo_array((weights, (ends[:n_rows], ends[n_rows:])), shape=(len(ids), len(ids)))
    return Links(reading, ids, entries)


def read_weights(table: Table, column: str) -> Floats:
    weights, empty = table.numbers(column), mask(table[column] == "")
    table.refuse_rows(np.isnan(weights) & ~empty, column, "the weight {cell} is not a number.")
    table.refuse_rows(weights < 0, column, "a negative weight, {cell}. Weights must be zero or more.")
    table.reading.count(empty.sum(), "link", "without a weight taken as 1")
    return np.where(empty, 1, weights)


def read_memberships(table: Table) -> Links:
    """Link the members that share groups. The weight is the number of groups they share."""
    reading = table.reading
    member, group = _choose_pair(table, "member_column", "group_column")
    min_shared = reading.choose("min_shared", 1)
    table.refuse_overflow()
    pairs = pd.DataFrame({column: table.ids(column) for column in (member, group)})
    for column in (member, group):
        pairs = _one_per_row(table, pairs, column)
    (members, ids), (groups, group_ids) = factorize(pairs[member]), factorize(pairs[group])
    belongs = sparse.coo_array((np.ones(len(members)), (members, groups))).tocsr()
    reading.count(len(members) - belongs.nnz, "repeated membership", "counted once")
    belongs.data[:] = 1
    sizes = belongs.sum(axis=0)
    largest = f"{reading.name}, whose largest group is {listing([group_ids[sizes.argmax()]])},"
    limits.check("links made by a projection", (sizes * (sizes - 1) / 2).sum(), largest)
    shared = sparse.triu(belongs @ belongs.T, k=1, format="coo")
    weak = shared.data < min_shared
    reading.count(len(group_ids), "group", f"projected into links among {len(ids):,} members")
    reading.count(weak.sum(), "pair", f"with fewer than {min_shared} shared groups left unlinked")
    shared.data[weak] = 0
    shared.eliminate_zeros()
    return Links(reading, ids, shared)


def _one_per_row(table: Table, pairs: pd.DataFrame, column: str) -> pd.DataFrame:
    """Split lists such as `ada; bo`. A title with a semicolon is no list: its parts do not recur."""
    is_list = mask(pairs[column].str.contains(_LIST_MARK))
    if not is_list.any() or _split_cells(pairs[[column]].drop_duplicates(), column)[column].is_unique:
        return pairs
    table.reading.count(is_list.sum(), "list", f"in the column {listing([column])} split")
    return _split_cells(pairs, column)


def _split_cells(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    rows = rows.assign(**{column: rows[column].str.split(_LIST_MARK, regex=True)}).explode(column, ignore_index=True)
    rows[column] = as_text(rows[column])
    return rows[mask(rows[column] != "")]


def _choose_pair(table: Table, first_option: str, second_option: str) -> tuple[str, str]:
    reading, columns = table.reading, table.columns
    if len(columns) < 2:
        raise reading.refusal(
            f"links need two columns, and there is one: {listing(table[columns[0]])}. Check the separator.",
            f"{table.unit} {table.cells.index[0]}",
        )
    if table.has_header and len(columns) > 2 and columns[0] in headers.ROW_NUMBERS:
        columns = columns[1:]
    dates = [column for column in columns[:4] if table[column].head(100).str.match(_DATE).all()]
    likely = [*(headers.link_ends(columns) or ()), *sorted(columns, key=lambda c: len(columns) > 2 and c in dates)]
    taken = reading.given(second_option) and reading.find(second_option, reading.given(second_option), table.columns)
    first = table.choose_column(first_option, next(column for column in likely if column != taken))
    second = table.choose_column(second_option, next(column for column in likely if column != first))
    if first == second:
        raise reading.refusal(f"{first_option} and {second_option} are both {first!r}.")
    return first, second


def _guess_weight(table: Table, source: str, target: str) -> str | None:
    others = [column for column in table.columns if column not in (source, target)]
    if by_name := [column for column in others if "weight" in column.lower()]:
        return min(by_name, key=len)
    if not table.has_header:
        candidates = others[:1]
    elif not (candidates := headers.named(others, headers.WEIGHTS)):
        after = table.columns[table.columns.index(target) + 1 : table.width]
        candidates = after if len(after) == 1 and not headers.named(after, headers.NOT_WEIGHTS) else []
    return next((c for c in candidates if c in others and table.share_of_numbers(c) >= 0.5), None)
