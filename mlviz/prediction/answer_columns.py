"""The columns of a hand-over file that say exactly what is known. `mlviz.io.roles.hand_over` reads them."""

from collections.abc import Callable, Sequence

import numpy as np

from mlviz.core.arrays import Bools, Ints
from mlviz.core.labels import Labels
from mlviz.io.roles.hand_over import ALL_OTHERS, ANSWER_COLUMNS, KNOWN_NO, KNOWN_YES, LISTS, NOT_KNOWN


def answer_columns(
    answers: Labels, nodes: Ints, final: Sequence[Sequence[str]], as_cell: Callable[[Sequence[str]], str]
) -> dict[str, list[str]]:
    """Those that are needed, which for complete labels are usually none. `final` has each of the `nodes`' labels."""
    names = np.array(answers.names, object)

    def cell(flags: Bools) -> str:
        return as_cell(names[flags].tolist()) if flags.any() else ""

    columns = {heading: [""] * len(nodes) for heading in ANSWER_COLUMNS}
    if not answers.are_all_lists:
        columns[LISTS] = [cell(answers.is_list)] * len(nodes)
    # A label that no node has would otherwise be lost, so the first row with an answer names it.
    unnamed = ~np.any(answers.yes, axis=0)
    if answers.are_all_lists and len(nodes):
        columns[LISTS][0] = cell(unnamed)
    rows = np.flatnonzero(answers.origin[nodes])
    for row in rows[:1] if answers.is_complete else rows:
        node = nodes[row]
        yes, is_answered = answers.yes[node], answers.is_answered[node]
        no = is_answered & ~yes
        is_predicted = np.isin(names, final[row]) & ~yes if len(final[row]) > yes.sum() else False
        not_known = (~is_answered & ~answers.is_list) | is_predicted
        is_checked = answers.known[node] and node not in answers.in_bulk
        if not is_checked or not_known.sum() > is_answered.sum():
            columns[KNOWN_YES][row] = cell(yes)
            columns[KNOWN_NO][row] = cell(no)
            columns[NOT_KNOWN][row] = ALL_OTHERS if answers.known[node] else ""
            unnamed = unnamed & ~no
            continue
        columns[NOT_KNOWN][row] = cell(not_known)
        if answers.are_all_lists and is_answered.all() and no.sum() > 1:
            columns[KNOWN_NO][row] = ALL_OTHERS
        else:
            columns[KNOWN_NO][row] = cell(no & (answers.is_list | unnamed))
            unnamed = unnamed & ~no
    return {heading: cells for heading, cells in columns.items() if any(cells)}
