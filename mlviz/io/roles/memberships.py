"""Links from a table of members and their groups."""

import re

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Ints, Sparse
from mlviz.core.wording import counted
from mlviz.io.options import LIST_SEPARATORS, NONE
from mlviz.io.parts import ListedLinks
from mlviz.io.reading import Reading, listing
from mlviz.io.roles.label_lists import ask_about_separator
from mlviz.io.roles.links import choose_pair
from mlviz.io.tables.cells import as_text, factorize, mask
from mlviz.io.tables.table import SourceTable

_LIST_MARK = "[;|\n]"
_PROJECTED = "links made by a projection"
LARGE_GROUP = 500
QUICK_LINKS = 2_000_000
"""The upload form asks before it makes more than these from large groups."""


def read_memberships(table: SourceTable) -> ListedLinks:
    """Link the members that share groups. The weight is the number of groups they share."""
    reading = table.reading
    reading.possible_roles = ("id", "group", "ignored")
    member, group = choose_pair(table, "member_column", "group_column")
    reading.roles = {member: "id", group: "group"}
    min_shared = max(reading.choose("min_shared", 1), 1)
    table.check_widths()
    pairs = pd.DataFrame({column: table.ids(column) for column in (member, group)})
    pairs = _one_per_row(reading, pairs, member, reading.choose("member_separator", None))
    pairs = _one_per_row(reading, pairs, group)
    (members, ids), (groups, group_ids) = factorize(pairs[member]), factorize(pairs[group])
    ask_about_separator(reading, "member_separator", ids[mask(ids.str.contains(","))], NONE, "member", ("comma",))
    belongs = sparse.coo_array((np.ones(len(members), np.float32), (members, groups))).tocsr()
    reading.count(len(members) - belongs.nnz, "repeated membership", "counted once")
    belongs.data[:] = 1

    sizes = np.bincount(belongs.indices, minlength=len(group_ids))
    largest = reading.choose("largest_group", None)
    order = np.argsort(sizes, kind="stable")[: None if largest is None else np.count_nonzero(sizes <= largest)]
    if largest:
        reading.count(len(sizes) - len(order), "group", f"of more than {counted(largest, 'member')} left out")
    belongs = belongs[:, order].sorted_indices()
    telling = _without_last(belongs, min_shared - 1)
    _check_size(reading, np.bincount(telling.indices, minlength=len(order)), sizes[order], group_ids.take(order))
    shared = sparse.triu(telling @ telling.T, k=1, format="coo")
    if min_shared > 1:
        shared.data = _shared_groups(belongs, shared.row, shared.col)
        shared.data[shared.data < min_shared] = 0
        shared.eliminate_zeros()
    reading.count(len(order), "group", f"projected into links among {counted(len(ids), 'member')}")
    return ListedLinks(reading, ids, shared.astype(np.float64))


def _without_last(belongs: Sparse, count: int) -> Sparse:
    """Two members that share more than `count` groups still share one without their `count` largest."""
    from_end = np.repeat(belongs.indptr[1:], np.diff(belongs.indptr)) - np.arange(belongs.nnz)
    rest = belongs.copy()
    rest.data[from_end <= count] = 0
    rest.eliminate_zeros()
    return rest


def _shared_groups(belongs: Sparse, first: Ints, second: Ints) -> np.ndarray:
    step = 200_000
    pieces = (
        (belongs[first[at : at + step]] * belongs[second[at : at + step]]).sum(axis=1)
        for at in range(0, len(first), step)
    )
    return np.concatenate([np.zeros(0), *pieces])


def _check_size(reading: Reading, linkable: Ints, sizes: Ints, names: pd.Series) -> None:
    """The groups come smallest first. `linkable` is how many of each one's members can be linked through it."""
    links = linkable * (linkable - 1.0) / 2
    total, is_large = links.sum(), linkable > LARGE_GROUP
    if not total:
        return
    largest = listing([names.iloc[links.argmax()]])
    if links[is_large].sum() > total / 2 or total > limits.LIMITS[_PROJECTED]:
        first_past = np.searchsorted(links.cumsum(), limits.LIMITS[_PROJECTED], "right")
        fitting = sizes[sizes < sizes[first_past]] if first_past < len(sizes) else sizes
        choices = {}
        for most in sorted(
            {int(sizes[~is_large & np.isin(sizes, fitting)].max(initial=1)), int(fitting.max(initial=1))}, reverse=True
        ):
            left_out = np.count_nonzero(sizes > most)
            answer = (
                f"Leave out the {counted(left_out, 'group')} of more than {most:,}" if left_out else "Keep all groups"
            )
            choices[f"{answer}: up to {counted(int(links[sizes <= most].sum()), 'link')}"] = {"largest_group": most}
        cause = f"the group {largest} alone links {int(links.max()):,} pairs of members, of {int(total):,} in all."
        if reading.ask(cause, choices) and reading.asks_first and QUICK_LINKS < total <= limits.LIMITS[_PROJECTED]:
            raise reading.refusal(cause)
    limits.check(_PROJECTED, total, f"{reading.name}, whose largest group is {largest},")


def _one_per_row(reading: Reading, pairs: pd.DataFrame, column: str, separator: str | None = None) -> pd.DataFrame:
    """Split lists such as `ada; bo`. A title with a semicolon is no list: its parts do not recur."""
    mark = re.escape(LIST_SEPARATORS.get(separator, separator)) if separator else _LIST_MARK
    if separator == NONE or not (is_list := mask(pairs[column].str.contains(mark))).any():
        return pairs
    if not separator and _split_cells(pairs[[column]].drop_duplicates(), column, mark)[column].is_unique:
        return pairs
    reading.count(is_list.sum(), "list", f"in the column {listing([column])} split")
    return _split_cells(pairs, column, mark)


def _split_cells(rows: pd.DataFrame, column: str, mark: str) -> pd.DataFrame:
    rows = rows.assign(**{column: rows[column].str.split(mark, regex=True)}).explode(column, ignore_index=True)
    rows[column] = as_text(rows[column])
    return rows[mask(rows[column] != "")]
