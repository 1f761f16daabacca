"""Adding labels. A node keeps those that it has, unless `overlap` is `replace`."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Bools
from mlviz.core.dataset import Dataset
from mlviz.core.labels import Labels
from mlviz.core.wording import counted
from mlviz.io.joining import labels_in_order
from mlviz.io.parts import LabelPart
from mlviz.io.reading import Reading, listing
from mlviz.io.roles.hand_over import with_statuses
from mlviz.io.tables.cells import as_text, positions, spelling_key


def with_labels(data: Dataset, part: LabelPart) -> Dataset:
    """`data` has all nodes already."""
    reading = part.reading
    stated = _stated(data, part)
    own_names = _in_projects_spelling(data, part, stated.names)
    further = [name for name in dict.fromkeys(own_names) if name not in data.label_names]
    limits.check_size(data.n_nodes, labels=data.n_labels + len(further), subject=f"With {reading.name}, the project")
    reading.count(len(further) if data.n_labels else 0, "label", f"new to the project: {listing(further)}")
    before = _with_further(data, part, further)
    if not before.names:
        return data
    after = _with_names(stated, own_names, before.names)
    if _names_all_labels(part) and not data.incomplete:
        after = _lacking_the_others(after, stated.settled, before.is_list)
    # The members of a list are all that most files say of it.
    if part.negatives is None and before.is_list.any() and _names_all_labels(part):
        after = replace(after, said_by=after.origins * (after.yes | ~before.is_list))
    after = after.following(data.parent_pairs)

    is_taken = after.is_answered & (after.yes | ~before.yes)
    if _takes_denials(reading, data, part, before.yes & after.no):
        is_taken = after.is_answered
    is_taken = is_taken & ~(before.is_answered & (before.yes == after.yes))
    yes = np.where(is_taken, after.yes, before.yes)
    said_by = np.where(is_taken, after.origins, before.origins)
    is_list = before.is_list.copy()
    is_list[data.n_labels :] |= Labels.given(before.names, yes, (said_by > 0) & ~yes).is_list[data.n_labels :]
    answers = Labels(before.names, yes, said_by, is_list)
    in_bulk = {**before.in_bulk, **stated.in_bulk}
    in_bulk = {node: labels for node, labels in in_bulk.items() if not answers.settled[node]}
    return replace(data, answers=replace(answers, in_bulk=in_bulk))


def _stated(data: Dataset, part: LabelPart) -> Labels:
    """What the file says of its own labels, for all nodes."""
    values, known, negatives = labels_in_order(part, as_text(data.node_ids))
    if _lists_members(part) and negatives is None:
        negatives = np.zeros_like(values)
    answers = Labels.complete(part.names, values, known)
    if negatives is not None:
        answers = Labels.given(part.names, values, negatives)
    no_features = sparse.csr_array((data.n_nodes, 0))
    return with_statuses(Dataset(name="", node_ids=data.node_ids, answers=answers, features=no_features), part).answers


def _lists_members(part: LabelPart) -> bool:
    """Whether the file only says who has a label, as a bare list of ids does."""
    reading = part.reading
    if reading.given("incomplete") is not None:
        return bool(reading.given("incomplete"))
    return bool(reading.layout.get("lists_members")) or _is_bare_list(part)


def _is_bare_list(part: LabelPart) -> bool:
    table = part.reading.table
    return len(part.names) == 1 and not part.columns and table is not None and len(table.cells.columns) == 1


def _has_label_columns(part: LabelPart) -> bool:
    layout = part.reading.settings.get("label_layout")
    return layout is not None and layout.value == "columns"


def _names_all_labels(part: LabelPart) -> bool:
    """Whether a row names all labels of its node. 0/1 columns say nothing of a label without a column."""
    return not (_has_label_columns(part) or _lists_members(part)) and part.negatives is None


def _in_projects_spelling(data: Dataset, part: LabelPart, names: list[str]) -> list[str]:
    """A file may call a label by the name that is shown for it, or spell it almost alike."""
    reading = part.reading
    if _is_bare_list(part) and data.n_labels == 1:  # it is named after its file, whose name may have a date
        return data.label_names
    known = dict(zip(data.titles, data.label_names, strict=True)) | {name: name for name in data.label_names}
    strange = [name for name in names if name not in known]
    places = positions(spelling_key(as_text(strange)), spelling_key(as_text(data.label_names)))
    alike = {name: data.label_names[place] for name, place in zip(strange, places, strict=True) if place >= 0}
    if alike:
        name, usual = next(iter(alike.items()))
        choices = {"Keep them apart": {"label_case": "keep"}, "Merge them": {"label_case": "merge"}}
        reading.ask(f"{name!r} is spelled almost like the project's {usual!r}, and is read as a new label.", choices)
        if reading.given("label_case") == "merge":
            known |= alike
    return [known.get(name, name) for name in names]


def _with_further(data: Dataset, part: LabelPart, names: list[str]) -> Labels:
    """The project's nodes lack a label that first appears in a row. Of a new column or list, nothing is known."""
    answers = data.answers.with_more(names)
    if _names_all_labels(part) or not names:
        return answers
    return answers.hiding(np.arange(data.n_nodes), np.arange(data.n_labels, len(answers.names)))


def _with_names(stated: Labels, own_names: list[str], names: list[str]) -> Labels:
    """The same answers in the columns of `names`. Two spellings may come to one label."""
    yes = np.zeros((stated.n_nodes, len(names)), bool)
    said_by = np.zeros(yes.shape, np.uint8)
    for own, column in enumerate(pd.Index(names).get_indexer(own_names)):
        yes[:, column] |= stated.yes[:, own]
        said_by[:, column] = np.maximum(said_by[:, column], stated.origins[:, own])
    return Labels(names, yes, said_by, np.zeros(len(names), bool))


def _lacking_the_others(answers: Labels, nodes: Bools, is_list: Bools) -> Labels:
    """With a no from these nodes for each ordinary label that has no answer."""
    is_lacking = nodes[:, None] & ~is_list & ~answers.is_answered
    return replace(answers, said_by=np.where(is_lacking, answers.origin.clip(1)[:, None], answers.origins))


def _takes_denials(reading: Reading, data: Dataset, part: LabelPart, is_denied: Bools) -> bool:
    """Whether nodes lose the labels that the file does not give them. Ask where both can hardly be right."""
    nodes = np.flatnonzero(is_denied.any(axis=1))
    if not len(nodes):
        return False
    cause = f"{counted(len(nodes), 'node')}, such as {listing(data.node_ids[node] for node in nodes[:4])}"
    if data.is_single_label or not _names_all_labels(part):
        choices = {"Keep both": {"overlap": "merge"}, "Take the file's labels": {"overlap": "replace"}}
        reading.ask(f"the project has other labels for {cause}. Those are kept beside the file's.", choices)
    if reading.given("overlap") == "replace":
        return True
    reading.note(f"the project's labels are kept beside this file's for {cause}.")
    return False
