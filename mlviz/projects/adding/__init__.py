"""Adding rows, links or labels to a project's data. Nothing is removed, and the nodes keep their positions.

`files` reads what is given by the project's schema, and `nodes` finds out which nodes it is about. `rows`, `links`,
`labels` and `kinds` each add their part. Where a file contradicts the project, they ask, and `overlap` answers.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mlviz.core import limits
from mlviz.core.dataset import Dataset
from mlviz.core.more_nodes import with_more_nodes
from mlviz.features.text import with_text_features
from mlviz.projects.adding.files import AddedFiles
from mlviz.projects.adding.kinds import with_kinds
from mlviz.projects.adding.labels import with_labels
from mlviz.projects.adding.links import with_links
from mlviz.projects.adding.nodes import new_ids
from mlviz.projects.adding.rows import with_rows


def read_added(
    old: Dataset, recorded: Mapping[str, Any], files: Mapping[str, Any], options: Mapping[str, Any]
) -> Dataset:
    """`old` with what the files hold. The arguments are those of `updating.read_newer`."""
    added = AddedFiles(old, recorded, files, options)
    with added.reader.refusing():
        parts = added.read()
        ids = new_ids(old, parts)
        limits.check_size(old.n_nodes + len(ids), subject=f"With {added.name}, the project")
        data = with_more_nodes(replace(old, meaning=None, link_labels=None), ids)
        if parts.labels:
            data = with_labels(data, parts.labels)
        if parts.links:
            data = with_links(data, parts.links, added.has_several_sources)
        data = with_rows(data, parts)
        data = with_kinds(data, old, parts.links)
        has_other_text = bool(parts.rows or ids) and bool(data.n_text_features or data.text_columns)
        if has_other_text and added.reader.options.text_features is not False:
            data = with_text_features(data)
    return added.recorded_in(data)
