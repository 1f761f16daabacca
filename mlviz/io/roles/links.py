"""Links from a table that has a row for each."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Floats, Ints
from mlviz.core.links import UNTYPED
from mlviz.core.wording import counted
from mlviz.io.options import LIST_SEPARATORS, NONE
from mlviz.io.parts import ListedLinks
from mlviz.io.reading import listing
from mlviz.io.tables import headers
from mlviz.io.tables.cells import factorize, is_number, mask, share_among, split, unsplit_lists
from mlviz.io.tables.column_types import DATE
from mlviz.io.tables.table import SourceTable

_LIKE_A_TIME = r"(19|20)\d\d|\d{9,13}"
SHARED_BY_CHANCE = 0.25  # of a column's values may also be ids of rows, as "perl" is a section and a package
LINK_ROLES = "weight", "type", "sign", "direction"
_SIGNS = {"+": 1, "+1": 1, "1": 1, "positive": 1, "": 1, "-": -1, "−": -1, "-1": -1, "negative": -1}
_DIRECTIONS = {"directed": True, "true": True, "undirected": False, "mutual": False, "false": False, "": False}
_NEO4J_TYPES = "_type", ":TYPE"


def read_links(table: SourceTable) -> ListedLinks:
    reading = table.reading
    reading.possible_roles = ("link end", *LINK_ROLES, "ignored")
    source, target = choose_pair(table, "source_column", "target_column")
    reading.assign("link end", source, target)
    table.spell_like(source, table[target])
    table.spell_like(target, table[source])
    is_unsure = _ask_about_ends(table, source, target)
    _split_targets(table, source, target)
    type_column = choose_link_columns(table)
    weight = table.choose_column("weight_column", _guess_weight(table, source, target), optional=True)
    reading.assign("weight", weight)
    if not is_unsure:
        _ask_about_weight(table, weight)
    table.check_widths(but=weight or type_column)
    unused = [column for column in table.cells if column not in reading.roles]
    n_rows = len(table.cells)
    limits.check("links", n_rows, reading.name)
    cells, evidence = {end: table.ids(end) for end in (source, target)}, table.pick("evidence_columns")
    for end in cells.keys() & evidence:
        cells[end] = f"{headers.word(end) or end} " + cells[end]
    ends, ids = factorize(pd.concat(cells.values(), ignore_index=True))
    _ask_about_header(table, ends, ids)
    is_said = evidence or type_column or (table.has_header and headers.link_ends(table.columns))
    if n_rows > 10 and not (is_unsure or is_said) and (few := _few_shared(ends, bool(unused))):
        choices = {"Links": {"kind": "links"}, "Members and their groups": {"kind": "memberships"}}
        choices |= {"Items with features": {"kind": "table"}, "Texts": {"kind": "texts"}}
        reading.ask(f"{few} is in both {source!r} and {target!r}. The rows are read as links.", choices)
    weights = read_weights(table, weight) if weight else np.ones(n_rows)
    entries = sparse.coo_array((weights, (ends[:n_rows], ends[n_rows:])), shape=(len(ids), len(ids)))
    apart = pd.concat([ids[:0], *(cells[end] for end in cells if end in evidence)]).drop_duplicates()
    return described(ListedLinks(reading, ids, entries, columns=(source, target), evidence_ids=apart), table)


def _few_shared(ends: Ints, has_more_columns: bool) -> str:
    """Words for how few of the targets are sources too, if that is suspect. Ids are numbered as they first appear."""
    sources, targets = np.split(ends, 2)
    if targets.min() > sources.max() > 0:
        return "no id"
    is_listing = has_more_columns and sources.max() == len(sources) - 1
    return "hardly any id" if is_listing and np.mean(np.unique(targets) < len(sources)) <= SHARED_BY_CHANCE else ""


def choose_link_columns(table: SourceTable, type_words: frozenset[str] = headers.LINK_TYPES) -> str | None:
    """Give their roles to the columns of direction, sign and type, and return the last."""
    reading = table.reading

    def choose(role: str, guesses: list[str]) -> str | None:
        taken = (*reading.roles, reading.given("weight_column"), reading.given("type_column"))
        column = table.choose_column(f"{role}_column", next((c for c in guesses if c not in taken), None), True)
        reading.assign(role, column)
        return column

    def holding(words: set[str], values: dict[str, int] | dict[str, bool]) -> list[str]:
        """Most cells must fit. `described` refuses the others."""
        filled = {column: table[column][table[column] != ""] for column in headers.named(table.columns, words)}
        return [
            column for column, cells in filled.items() if cells.str.lower().isin(list(values)).sum() > len(cells) / 2
        ]

    choose("direction", holding({"type", "direction", "directed"}, _DIRECTIONS))  # Gephi calls it Type
    choose("sign", holding({"sign"}, _SIGNS))
    if table.has_header:
        # Gephi's `kind` and `label` may only repeat a column that has a better name.
        guesses = sorted(headers.named(table.columns, type_words), key=lambda c: headers.word(c) in ("kind", "label"))
    else:
        guesses = [column for column in table.columns if column not in reading.roles and table.is_category(column)]
    are_few = {column: table[column].nunique() <= limits.LIMITS["link types"] for column in guesses}
    by_name = headers.named(guesses, headers.LINK_TYPES)
    return choose("type", [column for column in guesses if are_few[column] or column in by_name])


def described(links: ListedLinks, table: SourceTable) -> ListedLinks:
    """With the types, signs and directions of the table's rows."""
    column = {role: column for column, role in table.reading.roles.items()}

    def values(role: str, meanings: dict[str, int] | dict[str, bool]) -> np.ndarray:
        found = table[column[role]].str.lower().map(meanings)
        cause = f"the {role} {{cell}} is none of {listing(meanings, 9)}."
        table.refuse_rows(mask(found.isna()), column[role], cause, {"Leave the column out": {f"{role}_column": NONE}})
        return found.to_numpy()

    if "sign" in column:
        links.entries.data = np.where(values("sign", _SIGNS) < 0, -abs(links.entries.data), links.entries.data)
    if "direction" in column:
        links = replace(links, is_directed=values("direction", _DIRECTIONS).astype(bool))
    if name := column.get("type"):
        table.check_errors(name)
        types = pd.Categorical(table[name].replace("", UNTYPED))
        if len(types.categories) > (most := limits.LIMITS["link types"]):
            cause = f"the column {name!r} has {counted(len(types.categories), 'link type')}; the limit is {most}."
            raise table.reading.refusal(cause, choices={"Read the links without types": {"type_column": NONE}})
        links = replace(links, types=types, is_directed=True if name in _NEO4J_TYPES else links.is_directed)
    return links


def joined_files(files: dict[str, ListedLinks]) -> ListedLinks:
    """The links of several files. A file's name is its links' type, unless it has a column of types."""
    each = list(files.values())
    numbers, ids = factorize(pd.concat([links.ids for links in each], ignore_index=True))
    places = np.split(numbers, np.cumsum([len(links.ids) for links in each]))
    ends = np.hstack([place[np.array(links.entries.coords)] for links, place in zip(each, places, strict=False)])
    limits.check("links", ends.shape[1], each[0].reading.name)
    weights = np.concatenate([links.entries.data for links in each])
    types = [np.full(x.entries.nnz, name, object) if x.types is None else x.types for name, x in files.items()]
    says_direction = any(links.is_directed is not None for links in each)
    return ListedLinks(
        each[0].reading,
        ids,
        sparse.coo_array((weights, tuple(ends)), (len(ids), len(ids))),
        types=pd.Categorical(np.concatenate(types)),
        is_directed=np.concatenate([np.full(x.entries.nnz, x.is_directed, bool) for x in each])
        if says_direction
        else None,
        evidence_ids=pd.concat([links.evidence_ids for links in each]),
    )


def _split_targets(table: SourceTable, source: str, target: str) -> None:
    """`ada,bo;cy` is two links, if the pieces are ids elsewhere."""
    ids = pd.concat([table.head(source), table.head(target)], ignore_index=True).drop_duplicates()
    lists = unsplit_lists(ids)
    lists = lists[mask(lists.isin(table.head(target)))]
    if len(lists):
        name = next(name for name, mark in LIST_SEPARATORS.items() if mark != " " and mark in lists.iloc[0])
        choices = {"It is one id": {"target_separator": NONE}, "A link to each": {"target_separator": name}}
        table.reading.ask(f"{listing(lists[:1])} is read as one id, but looks like a list.", choices)
    if (name := table.reading.given("target_separator") or NONE) != NONE:
        targets = split(table[target], LIST_SEPARATORS.get(name, name))
        table.set_cells(table.cells.loc[targets.index].assign(**{target: targets.array}))


def _ask_about_ends(table: SourceTable, source: str, target: str) -> bool:
    """The ends of links share ids, and neither just counts the rows."""
    if len(table.columns) < 3 or (source, target) == headers.link_ends(table.columns):
        return False
    heads = {column: table.head(column) for column in table.columns[:10] if not table.has_fractions(column)}
    counts_rows = len(table.cells) > 4 and mask(pd.to_numeric(table.head(source), "coerce").diff()[1:] == 1).all()
    if not counts_rows and share_among(table.head(source), table[target]):
        return False
    is_type = table.is_category(target) and not counts_rows  # as in `ada knows bo`
    pairs = [
        pair
        for pair in combinations(heads, 2)
        if (source not in pair or (is_type and target not in pair))
        and min(heads[end].nunique() for end in pair) > 2
        and share_among(*map(heads.__getitem__, pair))
    ]
    choices = {
        f"{first!r} and {second!r}": {"source_column": first, "target_column": second}
        for first, second in [(source, target), *pairs[:6]]
    }
    cause = f"which columns are the ends of a link? {source!r} and {target!r} are assumed."
    return bool(pairs) and table.reading.ask(cause, choices)


def _ask_about_weight(table: SourceTable, weight: str | None) -> None:
    others = [column for column in table.columns[:12] if column not in table.reading.roles]
    others = [c for c in others if not headers.named([c], headers.NOT_WEIGHTS) and c not in headers.ROW_NUMBERS]
    others = [c for c in others if table.head(c).str.fullmatch(r"[\d.,eE+-]+").all() and not headers.is_node_name(c)]
    others = [c for c in others if not table.head(c).str.fullmatch(_LIKE_A_TIME).all() and table.share_of_numbers(c)]
    if weight and table.has_header:
        is_sure = "weight" in weight.lower() or bool(headers.named([weight], headers.WEIGHTS))
    else:  # three columns without names are the usual weighted edge list
        is_sure = not others and not (weight and table.head(weight).str.fullmatch(_LIKE_A_TIME).all())
    if not is_sure:
        choices = {repr(c) if c else "No weights": {"weight_column": c or NONE} for c in (weight, *others, None)}
        assumed = f"{weight!r} is read as the links' weight" if weight else "no column is read as the links' weight"
        table.reading.ask(f"{assumed}.", choices)


def _ask_about_header(table: SourceTable, ends: Ints, ids: pd.Series) -> None:
    """A first link that touches no other, in a network that is otherwise joined up, may be two column names."""
    first = ends[[0, len(ends) // 2]]
    names = ids.take(first).tolist()
    if not table.has_header and len(ends) > 8 and names[1] == str(len(ends) // 2 - 1) and names[0].isdecimal():
        line = int(table.cells.index[0])
        counts = {"It is a link": {"skip_lines": line - 1}, "It counts the nodes and links": {"skip_lines": line}}
        if abs(len(ids) - float(names[0])) <= 2 + len(ids) / 10:
            table.reading.ask(f"{listing(names)} is read as a link.", counts, f"{table.unit} {line}")
    if table.has_header or np.isin(ends, first).sum() > 2 or len(ids) == len(ends):
        return
    if not any(map(is_number, names)) and not set(map(headers.word, names)) <= set(
        map(headers.word, ids[2:100].drop(first, errors="ignore"))
    ):
        choices = {"It is a link": {"header": False}, "It names the columns": {"header": True}}
        place = f"{table.unit} {table.cells.index[0]}"
        table.reading.ask(f"{listing(names)} is read as a link, but neither occurs again.", choices, place)


def read_weights(table: SourceTable, column: str) -> Floats:
    table.check_errors(column)
    weights, empty = table.numbers(column), mask(table[column] == "")
    table.refuse_rows(np.isnan(weights) & ~empty, column, "the weight {cell} is not a number.")
    table.reading.count(empty.sum(), "link", "without a weight taken as 1")
    return np.where(empty, 1, weights)


def choose_pair(table: SourceTable, first_option: str, second_option: str) -> tuple[str, str]:
    reading, columns = table.reading, table.columns
    if len(columns) < 2:
        raise reading.refusal(
            f"links need two columns, and there is one: {listing(table[columns[0]])}. Check the separator.",
            f"{table.unit} {table.cells.index[0]}",
            {"Each row is a text": {"kind": "texts"}},
        )
    if table.has_header and len(columns) > 2 and columns[0] in headers.ROW_NUMBERS:
        columns = columns[1:]
    dates = [column for column in columns[:4] if table.head(column, 100).str.match(f"({DATE})($|[ T])").all()]
    likely = [*(headers.link_ends(columns) or ()), *sorted(columns, key=lambda c: len(columns) > 2 and c in dates)]
    taken = reading.given(second_option) and table.choose_column(second_option, None)
    first = table.choose_column(first_option, next(column for column in likely if column != taken))
    second = table.choose_column(second_option, next(column for column in likely if column != first))
    if first == second:
        raise reading.refusal(f"two different columns are needed, but both are {first!r}.")
    return first, second


def _guess_weight(table: SourceTable, source: str, target: str) -> str | None:
    others = [column for column in table.columns if column not in table.reading.roles]
    if by_name := [column for column in others if "weight" in column.lower()]:
        return min(by_name, key=len)
    if not table.has_header:
        candidates = others[:1]
    elif not (candidates := headers.named(others, headers.WEIGHTS)):
        after = table.columns[table.columns.index(target) + 1 : table.width]
        candidates = after if len(after) == 1 and not headers.named(after, headers.NOT_WEIGHTS) else []
    return next((c for c in candidates if c in others and table.share_of_numbers(c) >= 0.5), None)
