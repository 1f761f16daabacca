"""Joining links, labels and features by id."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Bools, Ints
from mlviz.core.columns import cell_texts, natural_order
from mlviz.core.dataset import Dataset
from mlviz.core.more_nodes import with_more_nodes
from mlviz.core.schema import Schema
from mlviz.core.wording import counted
from mlviz.features.schemas import in_order
from mlviz.features.text import with_text_features
from mlviz.io import outcome
from mlviz.io.leaks import without_leaks
from mlviz.io.merging import merge
from mlviz.io.node_kinds import evidence_kinds, node_kinds
from mlviz.io.parts import Features, LabelPart, ListedLinks, NodeColumns, Parts
from mlviz.io.reading import Reading, listing
from mlviz.io.tables.cells import as_text, mask, positions, share_among, spelling_key

NodePart = LabelPart | Features | NodeColumns
IdPart = NodePart | ListedLinks
Roles = dict[str, str | None]


def join(parts: Parts, readings: list[Reading], adds_nodes: bool = False) -> Dataset:
    """The dataset that the parts make.

    Args:
        parts: What was read.
        readings: The source's comes first.
        adds_nodes: Whether a network that is the parts' `base` gets the nodes that only the other parts have.
    """
    source = readings[0]
    ids = _matched_ids(source, parts, adds_nodes)
    base = parts.base
    if base and len(ids) > base.n_nodes:
        base = with_more_nodes(base, ids[base.n_nodes :].tolist())
    own_labels = parts.labels or LabelPart.none(source, ids)
    limits.check_size(len(ids), labels=len(own_labels.names), subject=source.name)
    values, known, negatives = labels_in_order(own_labels, ids)
    labels = LabelPart(source, ids, own_labels.names, values, known)
    keeps_labels = base is not None and own_labels.reading is source
    incomplete = _is_incomplete(own_labels, was=bool(base and keeps_labels and base.incomplete))
    rows, roles = rows_in_order(parts.rows, ids)
    fields: dict[str, Any] = {"notes": [], "questions": [], "meaning": None}
    if parts.links:
        fields |= _network(parts.links, labels, rows, base)
    is_predicted = np.ones(len(ids), bool)
    if "node_kinds" in fields:
        is_predicted = ~fields["node_kinds"].isin(fields["evidence_kinds"])
    if len(labels.names) == 1 and not incomplete and known.any() and values[known].all():
        labels.known = is_predicted  # one list that is complete says who lacks the label
    own_labels.reading.count((is_predicted & ~labels.known).sum(), "node", "without labels taken as unknown")
    fields |= _features(source, parts, labels)
    fields |= _node_table(rows, roles, ids, None if readings[-1].prefix == "attribute_" else base)
    if not (base and keeps_labels):
        fields |= {"label_names": labels.names, "labels": values, "known": labels.known, "link_labels": None}
        fields |= {"lacks": negatives, "incomplete": incomplete}
    elif incomplete != base.incomplete:
        fields["incomplete"] = incomplete
    data = replace(base, **fields) if base else Dataset(name=parts.name, node_ids=ids.tolist(), **fields)
    # Other labels alone do not change what a dataset's features are.
    may_have_text = not base or base.n_text_features or "text" in roles.values()
    if may_have_text and source.options.text_features is not False:
        data = with_text_features(data)
    if not (data.is_network or data.n_features):
        raise source.refusal("no column is left to use as a feature.")
    outcome.check(data, parts, readings)
    data.notes.extend(dict.fromkeys(note for reading in readings for note in reading.notes))
    data.questions.extend(question for reading in readings for question in reading.questions)
    return data


def _matched_ids(source: Reading, parts: Parts, adds_nodes: bool) -> pd.Series:
    """The dataset's ids. Each part is made to call the nodes by them."""
    node_parts: list[NodePart] = [part for part in (parts.labels, parts.features, *parts.rows) if part]
    others = [part for part in node_parts if part.reading is not source]
    for part in node_parts:
        _resolve_aliases(parts, part)
    _resolve_spellings(source, parts, node_parts, may_merge=not parts.base)
    for part in others:
        _resolve_shift(parts, part)
    if parts.base:
        ids = _node_ids(source, parts, others, adds_nodes and bool(parts.links) and not source.given("drop_unlinked"))
        return pd.concat([parts.ids, ids[positions(ids, parts.ids) < 0]], ignore_index=True)
    ids = _node_ids(source, parts, others, bool(parts.links))
    limits.check_size(len(ids), subject=source.name)
    return _linked(parts.links, ids) if parts.links else ids


def _network(links: ListedLinks, labels: LabelPart, rows: pd.DataFrame, base: Dataset | None) -> dict[str, Any]:
    """The dataset's links, unless it has them, and its kinds of node."""
    ends = _ends(links, labels.ids)
    fields: dict[str, Any] = {}
    if not base:
        fields["adjacency"], fields["links"] = merge(links, ends, labels)
    kinds = base.node_kinds if base else None
    if kinds is None:
        kinds = node_kinds(links, ends, labels.ids, rows, labels.known)
    if kinds is not None:
        fields |= {"node_kinds": kinds, "evidence_kinds": evidence_kinds(links, kinds, labels.ids, labels.known)}
    return fields


def _features(source: Reading, parts: Parts, labels: LabelPart) -> dict[str, Any]:
    """The dataset's features that are not made from text, and their part of its schema."""
    features = None
    if parts.features:
        n_without = np.count_nonzero(positions(labels.ids, parts.features.ids) < 0)
        parts.features.reading.count(n_without, "node", "without attributes given zeros")
        features = features_in_order(parts.features, labels.ids)
    features = without_leaks(features, parts, labels) or Features.none(source, labels.ids)
    files = parts.base.schema.files if parts.base else {}
    return {
        "features": features.values if features.names or not parts.links else None,
        "feature_names": features.names,
        "n_text_features": 0,
        "schema": Schema(files, in_order(features.names, features.columns, features.encodings)),
    }


def _node_table(rows: pd.DataFrame, roles: Roles, ids: pd.Series, base: Dataset | None) -> dict[str, Any]:
    """The dataset's rows, texts and names. They stand beside those of `base`."""
    if not roles:
        return {}
    fields: dict[str, Any] = {"rows": rows, "text_columns": [column for column in roles if roles[column] == "text"]}
    if base and base.rows is not None:
        fields["rows"] = base.rows.reset_index(drop=True).assign(**rows)
        fields["text_columns"] = list(dict.fromkeys(base.text_columns + fields["text_columns"]))
    for column in [column for column in roles if roles[column] == "name"][:1]:
        names = cell_texts(rows[column]).replace("", None).fillna(ids).tolist()
        fields |= {"node_names": names} if names != ids.tolist() else {}
    return fields


def _is_incomplete(labels: LabelPart, was: bool) -> bool:
    """Whether the labels are lists of some members. They are if nothing says who lacks one."""
    reading, are_lists = labels.reading, bool(labels.reading.layout.get("lists_members"))
    if not labels.names:
        return False
    is_one_list = len(labels.names) == 1 and labels.known.any() and labels.values[labels.known].all()
    if are_lists and not is_one_list:
        choices = {"It may still have it": {"incomplete": True}, "It lacks the label": {"incomplete": False}}
        reading.ask("what about a node that is not listed with a label? The lists are read as incomplete.", choices)
    has_no_zeros = labels.negatives is not None and not labels.negatives.any()
    return reading.choose("incomplete", bool(was or are_lists or is_one_list or has_no_zeros))


def match_spellings(data: Dataset, added: Parts) -> None:
    """Make parts that are added to `data` call its nodes by its ids, and ask about those that are spelled alike."""
    others: list[IdPart] = [part for part in (added.links, added.labels, added.features, *added.rows) if part]
    source = others[0].reading
    parts = Parts(features=Features.none(source, as_text(data.node_ids)))
    parts.aliases = as_text(data.node_names) if data.node_names else None
    for part in others:
        _resolve_aliases(parts, part)
    _resolve_spellings(source, parts, others, may_merge=False)


def _resolve_aliases(parts: Parts, part: IdPart) -> None:
    """A file that calls more nodes by their names than by their ids is joined by name."""
    if parts.aliases is not None and share_among(part.ids, parts.aliases) > share_among(part.ids, parts.ids):
        alone = ~mask(parts.aliases.duplicated(keep=False))
        places = positions(part.ids, parts.aliases[alone])
        part.reading.note("the nodes are found by their names.")
        ids = parts.ids[alone].take(places).reset_index(drop=True)
        part.ids = ids.where(places >= 0, part.ids.reset_index(drop=True))


def _resolve_spellings(source: Reading, parts: Parts, others: Sequence[IdPart], may_merge: bool) -> None:
    """Ask about ids that differ only in spelling. Within the source, 007 beside 7 is a code of its own."""
    strays = [part.ids[positions(part.ids, parts.ids) < 0] for part in others]
    if not any(map(len, strays)) and parts.ids.str.isdecimal().all():
        return
    ids = pd.concat([parts.ids, *strays], ignore_index=True).drop_duplicates()
    first = ids.take(positions(keys := spelling_key(ids), keys)).set_axis(ids.index)
    are_codes = mask(ids.str.isdecimal() & first.str.isdecimal())
    differs = mask(ids != first) & ((ids.index >= len(parts.ids)) | (~are_codes & bool(may_merge and parts.links)))
    if not differs.any():
        return
    odd, usual = ids[differs], first[differs]
    is_stray = odd.index[0] >= len(parts.ids)
    reading = next(part.reading for part in others if (part.ids == odd.iloc[0]).any()) if is_stray else source
    choices = {"They differ": {"match_ids": "exact"}, "They are the same": {"match_ids": "loose"}}
    more = f" The same holds for {counted(len(odd) - 1, 'more pair')}." * (len(odd) > 1)
    reading.ask(f"{odd.iloc[0]!r} and {usual.iloc[0]!r} are read as different nodes.{more}", choices)
    if reading.choose("match_ids", "exact") == "loose":
        reading.count(len(odd), "id", f"merged with another spelling: {listing(odd)}")
        for part in filter(None, (parts.links, *others)):
            places = positions(part.ids, odd)
            part.ids = part.ids.mask(places >= 0, usual.array.take(places))


def _resolve_shift(parts: Parts, part: NodePart) -> None:
    """Ask about ids that would all match if they were counted from another number."""
    strays = part.ids[positions(part.ids, parts.ids) < 0]
    if len(strays) == 1 and len(part.ids) > 2 and part.ids.str.fullmatch(r"\d{1,15}").all():
        step = -1 if (parts.ids == "0").any() and not (part.ids == "0").any() else int((strays == "0").all())
        if step and share_among(shifted := as_text(part.ids.astype(np.int64) + step), parts.ids) == 1:
            choices = {"They count alike": {"match_ids": "exact"}, f"Add {step} to each": {"match_ids": "shifted"}}
            part.reading.ask(
                f"there is no node {listing(strays)}, so this file may count from {int(step < 0)}.", choices
            )
            part.ids = shifted if part.reading.choose("match_ids", "exact") == "shifted" else part.ids


def labels_in_order(part: LabelPart, ids: pd.Series) -> tuple[Bools, Bools, Bools | None]:
    """The labels, the known nodes and the negatives. Two spellings of an id may give a node two rows."""
    nodes = positions(part.ids, ids)
    rows = np.flatnonzero(nodes >= 0)
    gather = sparse.csr_array((np.ones(len(rows), bool), (nodes[rows], rows)), (len(ids), len(nodes)))
    labels = gather @ part.values
    return labels, gather @ part.known, None if part.negatives is None else (gather @ part.negatives) & ~labels


def rows_in_order(tables: list[NodeColumns], ids: pd.Series) -> tuple[pd.DataFrame, Roles]:
    """The tables' cells side by side in the nodes' order, and each column's role."""
    columns, roles = {}, dict[str, str | None]()
    for table in tables:
        places = positions(ids, table.ids)
        for name, cells in table.cells.items():
            if name not in columns:
                values = cells.astype("Int64") if cells.dtype.kind == "i" and (places < 0).any() else cells
                columns[name] = values.array.take(places, allow_fill=True)
                role = table.reading.roles.get(name)
                roles[name] = "text" if role == "id" else role
    return pd.DataFrame(columns, copy=False), roles


def _node_ids(source: Reading, parts: Parts, others: list[NodePart], adds_nodes: bool) -> pd.Series:
    """The source's ids and, with `adds_nodes`, those that only the other files have."""
    own = parts.ids.drop_duplicates()
    ids, described = [own], next((part.ids for part in others if part.reading.prefix == "attribute_"), own[:0])
    for part in {part.reading.prefix: part for part in reversed(others)}.values():
        reading, strangers = part.reading, part.ids[positions(part.ids, own) < 0]
        if len(strangers) == len(part.ids):
            raise reading.refusal(
                f"no id in this file occurs in {source.name}. Its ids are like {listing(part.ids)}, "
                f"and those in {source.name} are like {listing(own)}."
            )
        if len(strangers) and parts.numbered:
            raise reading.refusal(
                f"the rows of {source.name} are numbered {own.iloc[0]} to {own.iloc[-1]}, "
                f"so there is no {listing(strangers)}."
            )
        # A table of attributes may well list many nodes without links, but then it also has most of the others.
        is_node_table = share_among(own, described) > 0.5 and share_among(strangers, described) == 1
        if adds_nodes and len(strangers) > max(len(part.ids) / 2, 4) and not is_node_table:
            share = f"{len(strangers):,} of its {len(part.ids):,} ids, such as {listing(strangers)},"
            choices = {"Keep them": {"drop_unlinked": False}, "Leave out nodes without links": {"drop_unlinked": True}}
            reading.ask(f"{share} are not in {source.name}, and become nodes without links.", choices)
        fate = "kept without links" if adds_nodes and not source.given("drop_unlinked") else "left out"
        reading.count(len(strangers), "id", f"not in {source.name} {fate}: {listing(strangers)}")
        ids += [strangers] if adds_nodes else []
    found = pd.concat(ids).drop_duplicates()
    return found.take(natural_order(found)).reset_index(drop=True)


def _linked(links: ListedLinks, ids: pd.Series) -> pd.Series:
    """`ids`, without the nodes that have no link if the user wants that."""
    ends = _ends(links, ids)
    is_linked = np.bincount(ends[:, (ends[0] != ends[1]) & (links.entries.data != 0)].ravel(), minlength=len(ids)) > 0
    if is_linked.all() or not links.reading.choose("drop_unlinked", False):
        return ids
    if not is_linked.any():
        raise links.reading.refusal("no node has a link.")
    links.reading.count((~is_linked).sum(), "node", "without links dropped")
    return ids[is_linked].reset_index(drop=True)


def _ends(links: ListedLinks, ids: pd.Series) -> Ints:
    """2 × entries. A dropped node's entries are self-loops or zeros, so any place will do for it."""
    return positions(links.ids, ids).clip(0)[np.array(links.entries.coords)]


def features_in_order(features: Features, ids: pd.Series) -> Features:
    """With a row for each of `ids`, which is zeros for a node without attributes."""
    rows = positions(ids, features.ids)
    zero_row = sparse.csr_array((1, len(features.names)))
    return replace(features, ids=ids, values=sparse.vstack([features.values, zero_row], format="csr")[rows])
