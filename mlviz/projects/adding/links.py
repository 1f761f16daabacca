"""Adding links. They get the project's direction and types."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from mlviz.core import limits
from mlviz.core.arrays import Bools, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.links import UNTYPED, Links
from mlviz.core.wording import counted
from mlviz.features.schemas import file_schemas
from mlviz.io.parts import ListedLinks
from mlviz.io.reading import listing
from mlviz.io.tables.cells import as_text, positions

_KEY = ["source", "target", "type", "is_negative"]


def with_links(data: Dataset, listed: ListedLinks, from_several_files: bool) -> Dataset:
    """`data` has all nodes already."""
    assert data.adjacency is not None
    reading = listed.reading
    before = Links.of_matrix(data.adjacency) if data.links is None else data.links
    ends = link_ends(data, listed)
    reading.count(np.count_nonzero(ends[0] == ends[1]), "self-loop", "dropped")
    types = _types(data, before, listed, from_several_files)
    rows = np.arange(ends.shape[1])
    if before.directed and listed.is_directed is not None and not reading.given("directed"):
        # Among directed links, one without direction goes both ways.
        back = np.flatnonzero(~np.broadcast_to(listed.is_directed, len(rows)))
        rows = np.append(rows, back)
        ends = np.hstack([ends, ends[::-1, back]])
    added = Links.of(data.n_nodes, ends[0], ends[1], types[rows], listed.entries.data[rows], before.directed)
    limits.check("links", len(before) + len(added), f"With {reading.name}, the project")

    both = pd.concat([_table(before), _table(added)], ignore_index=True)
    is_repeat = both.duplicated(_KEY).to_numpy()[len(before) :]
    overlap = _overlap(listed, before, added, is_repeat)
    if overlap != "append":
        both = both.drop_duplicates(_KEY, keep="last" if overlap == "replace" else "first")
    links = Links.of(data.n_nodes, both["source"], both["target"], both["type"], both["weight"], before.directed)
    return replace(data, adjacency=links.merged(), links=None if links.is_plain else links)


def link_ends(data: Dataset, listed: ListedLinks) -> Ints:
    """2 × entries, as positions in `data`."""
    return positions(listed.ids, as_text(data.node_ids))[np.array(listed.entries.coords)]


def _table(links: Links) -> pd.DataFrame:
    types = pd.Categorical.from_codes(links.type, links.type_names)
    columns = {"source": links.source, "target": links.target, "type": types, "weight": links.weight}
    return pd.DataFrame(columns | {"is_negative": links.weight < 0})


def _overlap(listed: ListedLinks, before: Links, added: Links, is_repeat: Bools) -> str:
    """What becomes of a link that the project has. Weights add up, as in one file, but none arise from adding."""
    reading = listed.reading
    kind = reading.settings.get("kind")
    are_memberships = kind is not None and kind.value == "memberships"
    if are_memberships:
        cause = "the project keeps links, and not groups, so a member is linked only with those in this file."
        reading.doubt("new-groups", cause, "The groups are new, or listed in full", {})
    has_weights = are_memberships or any((abs(links.weight) != 1).any() for links in (before, added))
    if has_weights and len(added) and is_repeat.all():
        answers = {"Add the weights up": "append", "Keep the project's": "merge", "Take the file's": "replace"}
        cause = "the project has every link of this file already. Their weights are added to its own."
        reading.ask(cause, {answer: {"overlap": value} for answer, value in answers.items()})
    overlap = reading.given("overlap") or ("append" if has_weights else "merge")
    fates = {"append": "given the sum of both weights", "merge": "left unchanged", "replace": "given the file's weight"}
    reading.count(is_repeat.sum(), "link", f"that the project has already {fates[overlap]}")
    return overlap


def _types(data: Dataset, before: Links, listed: ListedLinks, from_several_files: bool) -> pd.Categorical:
    """Each entry's type. Where a file has no column of types, its name may tell."""
    reading = listed.reading
    n_entries = listed.entries.nnz
    known = before.type_names
    source = file_schemas(data).get("source")
    has_dropped_types = known == (UNTYPED,) and source is not None and bool(source.having("type"))
    if listed.types is not None and not has_dropped_types:
        if not from_several_files or "type" in reading.roles.values():
            return listed.types
        return pd.Categorical(listed.types.map(lambda name: _type_in(name, known) or name))
    stem = PurePosixPath(reading.name).stem
    name = known[0] if len(known) == 1 else _type_in(stem, known)
    if name is None:
        name = UNTYPED
        cause = (
            f"its links have no type, and the project has {counted(len(known), 'type')}: {listing(known, 8)}. "
            "Give the file a column of types, or name it after one."
        )
        reading.doubt("untyped", cause, "Add them without a type", {})
    elif len(known) > 1:
        reading.note(f"its links get the type {name!r}, after the file's name.")
    return pd.Categorical.from_codes(np.zeros(n_entries, int), [name])


def _type_in(file_name: str, types: tuple[str, ...]) -> str | None:
    """The type that a file is named after. Numbers may differ, as from `calls-01` to `calls-02`."""
    if file_name in types:
        return file_name
    words = _words(file_name)
    fitting = [name for name in types if _words(name) and _words(name) <= words]
    longest = [name for name in fitting if all(_words(other) <= _words(name) for other in fitting)]
    return longest[0] if len(longest) == 1 else None


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", name.casefold()))
