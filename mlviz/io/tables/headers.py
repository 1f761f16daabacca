"""Telling titles, the header and the data apart, and what the column names suggest."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import pairwise

import pandas as pd

from mlviz.core.columns import MISSING, NO, YES
from mlviz.io.tables.cells import as_text, holds_prose, is_number, share_among


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SOURCES = _words("source src from start head origin sender citing quelle von")
TARGETS = _words("target tgt dst dest destination to end tail receiver recipient cited ziel nach")
WEIGHTS = _words("weight w value count strength score frequency freq anzahl gewicht poids peso")
IDS = _words("id node vertex name key identifier knoten")
LABELS = _words(
    "label class category categorie topic tag genre group community communitie interest variable modularityclass"
)
LINK_TYPES = _words(
    "relation relationship interaction predicate rel type kind etype edgetype linktype reltype relationtype "
    "relationshiptype interactiontype"
)
NODE_KINDS = _words("kind type ntype nodekind nodetype bipartite label")
NOT_WEIGHTS = _words("id edge type label time timestamp date year key index")
THINGS = _words(
    "user person author actor member employee manager customer patient friend follower paper film movie title "
    "director item product gene protein page document account parent child u v i j"
)
KINDS = _words("student course drug disease group tag song artist book venue query shop store team project company")
"""More things that nodes may be. These words say nothing about a header."""
JUDGES = _words("annotator rater coder judge reviewer worker labeler labeller grader")
RELATIONS = r"follow|friend|parent|child|manager|neighbo|cit[ei]|node|vertex|source|target|\b(src|dst|from|to|id|\w)\b"
"""Words for one end of a link that do not make it another kind of thing."""
TEXTS = _words(
    "text title description abstract summary body content bio biography sentence tweet review comment message "
    "feedback utterance headline commenttext reviewtext fulltext tweettext"
)
TEXT_LABELS = _words("sentiment intent emotion polarity stance component cat target choice")
"""What the labels of texts are called, where no column has a name from `LABELS`."""
COUNTERS = _words("idx index row rownumber rownum rowno rowidx rowindex")
SPLITS = re.compile(r"(?i)split|(train|val|valid|validation|test)_masks?")
ID_SUFFIX = r"[\W_](?i:id)$|[a-z]I[dD]$"
ROW_NUMBERS = ("column 1", "Unnamed: 0")
"""What the column is called in which pandas and R write an index without a name."""


def word(name: str) -> str:
    """A column name without what varies: `Source ID`, `source_node` and `Sources` all give `source`."""
    letters = re.sub(r"\(.*\)|[\W\d_]", "", name.casefold())
    return re.sub(r"(?<=..)(node)?(id|name)?(?<!s)s?$", "", letters, count=1)


def named(names: Iterable[str], words: Collection[str]) -> list[str]:
    return [name for name in names if word(name) in words]


def is_text_name(name: str) -> bool:
    """Whether a column is called like one of texts: `review`, but not `review_id`."""
    return word(name) in TEXTS and not re.search(ID_SUFFIX, name)


def is_node_name(name: str) -> bool:
    """Whether a column is called like one of ids: `node`, `employee`, `shop_id`."""
    return word(name) in IDS | THINGS | SOURCES or bool(re.search(ID_SUFFIX, name))


def link_ends(names: list[str]) -> tuple[str, str] | None:
    """The columns that are named like the two ends of a link: from and to, or gene_a and gene_b."""
    sources, targets = named(names, SOURCES), named(names, TARGETS)
    if sources and targets:
        return sources[0], targets[0]
    for first, second in pairwise(names[:4]):
        paired = first[:-1] == second[:-1] and (first[-1:] + second[-1:]).lower() in ("12", "ab")
        if paired and word(first[:-1]) in IDS | THINGS and f"{first[:-1]}3" not in names:
            return first, second
    return None


def _width(row: list[str]) -> int:
    return max((position for position, cell in enumerate(row, 1) if cell), default=0)


def usual_width(rows: list[list[str]]) -> int:
    widths = Counter(map(_width, rows))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_start(grid: pd.DataFrame, node_ids: pd.Series | None) -> int:
    """The position of the first row that is no title. `node_ids` are the ids that rows may start with."""
    if grid.shape[1] == 1:
        return 0
    rows = grid.head(60).to_numpy().tolist()
    width = usual_width(rows)
    for position, row in enumerate(rows[:15]):
        if _is_plainly_header(row):
            return position
    # Lines such as "Exported:,May" are narrower than the header below them.
    full = next(position for position, row in enumerate(rows) if _width(row) >= width)
    has_data_above = any(_starts_with_node(row, node_ids) for row in rows[:full])
    if width > 2 and not has_data_above and is_header(grid.iloc[full:], node_ids):
        return full
    is_title = (sum(map(bool, row)) == 1 and not _starts_with_node(row, node_ids) for row in rows)
    return next((position for position, title in enumerate(is_title) if not title), 0)


def _starts_with_node(row: list[str], node_ids: pd.Series | None) -> bool:
    return node_ids is not None and bool((node_ids == row[0]).any())


def _is_plainly_header(row: list[str]) -> bool:
    plain = [cell for cell in row if not cell[-1:].isdigit()]  # node1 is an id
    has_ends = named(plain, SOURCES) and named(plain, TARGETS)
    return bool(has_ends or (named(plain, IDS) and named(row, LABELS)))


def member_layout(grid: pd.DataFrame, node_ids: pd.Series | None) -> str | None:
    """`members` for rows such as `art ada dee`, `groups` for `bo ada dee`, and None if few cells name nodes."""
    if node_ids is None or grid.shape[1] < 3:
        return None
    first, cells = grid.iloc[:200, 0], as_text(grid.iloc[:200, 1:100].to_numpy().ravel())
    cells = cells[cells != ""]
    if cells.nunique() <= 2 or share_among(cells, node_ids) <= 0.9:
        return None
    if not share_among(first, node_ids):
        return "members"
    # Labels may be numbers, like the nodes, but there are fewer of them than rows.
    return "groups" if cells.nunique() > len(grid) and (grid.iloc[:, -1] == "").any() else None


def lacks_corner(grid: pd.DataFrame, node_ids: pd.Series | None, has_commas: bool) -> bool:
    """Whether the first row has no cell above the row names, as R's `write.table` leaves it."""
    if grid.iat[0, -1]:
        return False
    names = grid.iloc[0].tolist()[:-1]
    if len(names) < 2 or len(grid) < 2 or not all(names) or any(map(is_number, names)):
        return False
    first, second = grid.iloc[1:, 0], grid.iloc[1:61, 1]
    if (grid.iloc[1:, -1] == "").any() or not first.is_unique:
        return False
    ids_follow = node_ids is None or (second.isin(node_ids).any() and not second.isin(["0", "1"]).all())
    # R's own CSV files have the cell, so `1,2,5` under `source,target` is more likely a link and its weight.
    is_link = has_commas and is_number(second.iloc[0])
    if ids_follow and not is_link and first.tolist() == [str(number) for number in range(1, len(grid))]:
        return True
    has_row_names = node_ids is not None or not is_number(first.iloc[0])
    return has_row_names and not is_node_name(names[0]) and all(map(_is_value, second))


def is_header(grid: pd.DataFrame, node_ids: pd.Series | None) -> bool:
    """Whether the first row names the columns."""
    first, *body = grid.head(60).to_numpy().tolist()
    if _is_plainly_header(first) or first[0].casefold() in ("id", "node") or (not first[0] and all(first[1:])):
        return True
    if _starts_with_node(first, node_ids) or is_number(first[0]):
        return False
    if node_ids is None and (above_texts := _is_header_of_texts(grid)) is not None:
        return above_texts
    if node_ids is None and grid.iloc[1:, :2].isin(first[:2]).any(axis=None):
        return _is_matrix(grid)
    for name, *cells in zip(first, *body, strict=True):
        values = [cell for cell in cells if cell.lower() not in MISSING]
        if values and not _is_value(name) and all(map(_is_value, values)):
            return True
    if node_ids is not None:  # the row names no node, so it is data only if its labels recur
        start = int(len(first) > 1)
        return not grid.iloc[1:, start:].isin([cell for cell in first[start:] if cell]).any(axis=None)
    # In a file of user1, user2, user3 the first row is no more a header than the second.
    stems = {word(cell) for row in body for cell in row[:2]}
    names = [cell for cell in first if cell.isalpha() or word(cell) not in stems]
    pair = link_ends(names)
    is_pair = pair is not None and not any(pair[0][:-1] in row[0] for row in body)
    return is_pair or len(named(names, SOURCES | TARGETS | IDS | LABELS | THINGS | TEXTS)) > 1


def _is_header_of_texts(grid: pd.DataFrame) -> bool | None:
    """None unless a column holds texts. A header's cells are short or ask something, and do not recur below."""
    first, body = grid.iloc[0, :50], grid.iloc[1:1000]
    above_texts = [name for place, name in first.items() if is_text_name(name) or holds_prose(body[place])]
    if not above_texts:
        return None
    if any(map(is_text_name, above_texts)):
        return True
    below = body.iloc[2:] if len(body) > 10 else body  # a second or third row of the header may repeat a name
    if any(name and (below[place] == name).any() for place, name in first.items()) or any(map(is_number, first)):
        return False
    has_categories = any(body[place].nunique() <= len(body) / 5 for place in first.index)
    are_names = all(len(name.split()) <= 2 and len(name) < 30 and name.isascii() for name in above_texts)
    return has_categories or are_names or all(name.endswith(("?", ":")) for name in above_texts) or None


def _is_matrix(grid: pd.DataFrame) -> bool:
    """Whether the rows are named like the columns, and hold numbers."""
    is_square = len(grid) == grid.shape[1] > 2
    return is_square and set(grid.iloc[0, 1:]) == set(grid.iloc[1:, 0]) and all(map(_is_value, grid.iloc[1, 1:]))


def _is_value(cell: str) -> bool:
    """A number, or a flag too long to be a name by chance."""
    return is_number(cell) or cell.lower() in MISSING or (len(cell) > 1 and cell.lower() in YES + NO)
