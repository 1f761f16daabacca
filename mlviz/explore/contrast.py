"""What sets a selection apart from the other nodes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.special import rel_entr

from mlviz.core.arrays import Bools, Ints
from mlviz.core.parallel import kernel
from mlviz.core.wording import folded
from mlviz.explore.columns import UNKNOWN, Column, Numbers, Values
from mlviz.explore.selection import Selection
from mlviz.explore.table import REGION, NodeTable

MOST_TRAITS = 5
MOST_OF_A_COLUMN = 3
LEAST_DIFFERENCE = 0.05


@dataclass(frozen=True)
class Trait:
    column: str
    value: str | None
    """None for a column of numbers."""
    strength: float
    """How much likelier a selected node is to exceed another node than the reverse (Somers' D)."""
    inside: str = ""
    outside: str = ""
    """The share that has the value, or the `statistic`."""
    statistic: str = "median"


def traits(selection: Selection) -> list[Trait]:
    """The strongest differences that are beyond chance, other than those that the filters themselves name."""
    mask, nodes, table = selection.mask(), selection.nodes, selection.table
    if not 1 < len(nodes) < len(mask):
        return []
    columns = [each for each in table.columns.values() if each.name != REGION]
    # The more values are tried, the more extreme the most extreme one is by chance. This is its z, with a margin.
    least_z = np.sqrt(2 * np.log(100 * sum(len(each.totals) for each in columns)))
    found: list[Trait] = []
    for column in columns:
        if isinstance(column, Values):
            found += islice(_frequent_values(column, nodes, selection, least_z), MOST_OF_A_COLUMN)
        elif not selection.filter_on(column.name):
            found += _shifted_numbers(column, nodes, least_z)
    strongest = sorted(found, key=lambda trait: -trait.strength)[:MOST_TRAITS]
    return [_with_medians(trait, table.columns[trait.column], mask) for trait in strongest]


def _with_medians(trait: Trait, column: Column, selected: Bools) -> Trait:
    if isinstance(column, Values):
        return trait
    parts = column.numbers[selected], column.numbers[~selected]
    inside, outside = (column.text(float(np.nanquantile(part, 0.5, method="lower"))) for part in parts)
    if inside != outside:
        return replace(trait, inside=inside, outside=outside)
    for digits in range(3, 16):  # as few as tell the two apart
        inside, outside = (column.text(float(f"{np.nanmean(part):.{digits}g}")) for part in parts)
        if inside != outside:
            break
    return replace(trait, inside=inside, outside=outside, statistic="mean")


def _frequent_values(column: Values, nodes: Ints, selection: Selection, least_z: float) -> Iterator[Trait]:
    counts, n_inside, n_all = column.counts(nodes), len(nodes), column.members.shape[0]
    is_candidate = (counts > 1) & column.is_telling
    if column.values[-1].as_py() == UNKNOWN:  # shares of labels are among the nodes whose labels are known
        n_inside, n_all, is_candidate[-1] = n_inside - counts[-1], n_all - column.totals[-1], False
    if not 1 < n_inside < n_all:
        return
    if own := selection.filter_on(column.name):
        is_candidate &= ~column.named(list(map(str, own[2:])))
    codes = np.flatnonzero(is_candidate & (counts >= LEAST_DIFFERENCE * n_inside))
    inside, overall = counts[codes] / n_inside, column.totals[codes] / n_all
    outside = (column.totals[codes] - counts[codes]) / (n_all - n_inside)
    # The G statistic is z² for large counts, and unlike z it does not overrate two nodes that share a rare word.
    here, there = (rel_entr(part, overall) + rel_entr(1 - part, 1 - overall) for part in (inside, outside))
    g = 2 * (n_inside * here + (n_all - n_inside) * there)
    is_notable = (g > least_z**2) & (inside - outside >= LEAST_DIFFERENCE)
    best = np.flatnonzero(is_notable)[np.argsort((outside - inside)[is_notable], kind="stable")]
    searched = selection.terms if column.type == "text" else []
    for place in best:
        value = column.values[codes[place]].as_py()
        if not any(term in folded(value) for term in searched):
            shares = inside[place], outside[place]
            yield Trait(column.name, value, shares[0] - shares[1], *map(percent, shares))


def _shifted_numbers(column: Numbers, nodes: Ints, least_z: float) -> Iterator[Trait]:
    """Mann and Whitney's test, on the histogram's bins."""
    inside = column.counts(nodes)[:-1].astype(float)
    outside = column.totals[:-1] - inside
    if not (pairs := inside.sum() * outside.sum()):
        return
    below = outside.cumsum() - outside
    strength = abs(inside @ (2 * below + outside) / pairs - 1)
    if strength >= 4 * LEAST_DIFFERENCE and strength > least_z * np.sqrt((column.totals[:-1].sum() + 1) / (3 * pairs)):
        yield Trait(column.name, None, strength)


def percent(share: float) -> str:
    """
    >>> percent(0.431), percent(0.0042), percent(0.0001), percent(0)
    ('43%', '0.4%', '<0.1%', '0%')
    """
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}" if 0 < min(share, 1 - share) < 0.01 else f"{share:.0%}"


def links_inside(table: NodeTable, selected: Bools) -> tuple[float, float] | None:
    """The share of the selected nodes' link ends that lead to a selected node, and that share by chance."""
    graph = table.graph
    if graph is None:
        return None
    if (links := table.links) is not None:
        at_source = selected[links.source]
        at_target = selected[links.target]
        ends = int(at_source.sum() + at_target.sum())
        inside = 2 * int(np.sum(at_source & at_target))
        return (inside / ends, ends / (2 * len(links))) if ends else None
    if 2 * np.count_nonzero(selected) <= len(selected):
        inside, ends = _count_ends(graph.indptr, graph.indices, selected)
    else:  # the rest is quicker to count, and links go both ways
        inside, ends = _count_ends(graph.indptr, graph.indices, ~selected)
        inside, ends = graph.nnz - 2 * ends + inside, graph.nnz - ends
    return (inside / ends, ends / graph.nnz) if ends else None


@kernel
def _count_ends(indptr: Ints, indices: Ints, selected: Bools) -> tuple[int, int]:
    inside = ends = 0
    for node in np.flatnonzero(selected):
        ends += indptr[node + 1] - indptr[node]
        for slot in range(indptr[node], indptr[node + 1]):
            inside += selected[indices[slot]]
    return inside, ends
