"""Seeded synthetic networks of overlapping groups."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits, memory
from mlviz.core.arrays import Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.links import Links
from mlviz.core.parameters import SEED, Parameter, Parameters, steps

N_NODES = Parameter(
    "n_nodes",
    "Nodes",
    2000,
    "How many nodes to make.",
    low=2,
    stops=(50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 300_000, 1_000_000),
)
N_LABELS = Parameter(
    "n_labels", "Labels", 6, "How many groups there are.", low=1, stops=(1, 2, 3, 4, 6, 8, 12, 20, 30, 50)
)
OVERLAP = Parameter(
    "overlap",
    "Overlap",
    0.3,
    "The chance that a node joins a second group, and then a third.",
    high=1,
    stops=steps(0, 1, 0.05),
)
HOMOPHILY = Parameter(
    "homophily",
    "Links made inside a group",
    0.8,
    "The chance that a link is made inside a group. The others are made at random.",
    high=1,
    stops=steps(0, 1, 0.05),
)
DEGREE = Parameter(
    "degree",
    "Mean degree",
    10.0,
    "How many links a node has on average.",
    high=limits.LIMITS["nodes"],
    stops=(2.0, 3.0, 4.0, 6.0, 10.0, 20.0),
)
N_TYPES = Parameter(
    "n_types",
    "Link types",
    1,
    "The first type joins members of one group, the last leads to the next group, and the others do some of each.",
    low=1,
    high=limits.LIMITS["link types"],
    stops=(1, 2, 3, 4, 6, 10),
)
DIRECTED = Parameter("directed", "Directed", "no", "Whether links have a direction.", choices=("no", "yes"))
NEGATIVE = Parameter(
    "negative",
    "Negative links",
    0.0,
    "The share of links that are negative. They lead to another group where others stay inside one.",
    high=1,
    stops=steps(0, 1, 0.05),
)
GENERATOR_PARAMETERS: Parameters = (N_NODES, N_LABELS, OVERLAP, HOMOPHILY, DEGREE, SEED, N_TYPES, DIRECTED, NEGATIVE)

_NAMES = [parameter.name for parameter in GENERATOR_PARAMETERS]
MIXING = "mixing"  # a matrix, and so no Parameter

SYNTHETIC = "synthetic"
WORDS_PER_LABEL = 8
WORDS_PER_NODE = 4
ON_TOPIC = 0.5  # the chance that an attribute comes from one of the node's groups


def generate(
    n_nodes: int = N_NODES.default,
    n_labels: int = N_LABELS.default,
    overlap: float = OVERLAP.default,
    homophily: float = HOMOPHILY.default,
    degree: float = DEGREE.default,
    seed: int = SEED.default,
    n_types: int = N_TYPES.default,
    directed: bool | str = False,
    negative: float = NEGATIVE.default,
    mixing: Sequence[Sequence[float]] | Floats | str | None = None,
) -> Dataset:
    """Make a network whose nodes belong to one to three groups, which are its labels.

    Earlier groups are larger. Links drawn twice merge, so a small dense network has fewer than asked for.
    With `n_labels=2, overlap=0, negative=0.5`, the groups are two hostile camps.

    `mixing` says who links to whom: a link from group g leads to group h in proportion to `mixing[g][h]`, and a group
    whose row is zero starts none. The share `homophily` of the links follows it, and the others are made at random.
    In a dataset's name, `mixing=0_1/1_0` stands for `[[0, 1], [1, 0]]`.
    """
    n_nodes, n_labels, seed = N_NODES.check(n_nodes), N_LABELS.check(n_labels), SEED.check(seed)
    overlap, homophily, degree = OVERLAP.check(overlap), HOMOPHILY.check(homophily), DEGREE.check(degree)
    n_types, negative = N_TYPES.check(n_types), NEGATIVE.check(negative)
    directed = DIRECTED.check(DIRECTED.choices[directed] if isinstance(directed, bool) else directed)
    values = n_nodes, n_labels, overlap, homophily, degree, seed, n_types, directed, negative
    matrix = None if mixing is None else _checked_mixing(mixing, n_labels)
    n_links = round(_checked_size(n_nodes, n_labels, degree).links)
    rng = np.random.default_rng(seed)

    popularity = 1 / np.sqrt(np.arange(2, n_labels + 2))
    groups = rng.choice(n_labels, (n_nodes, 3), p=popularity / popularity.sum())
    n_groups = 1 + np.cumprod(rng.random((n_nodes, 2)) < overlap, axis=1).sum(axis=1)
    labels = np.zeros((n_nodes, n_labels), bool)
    for column in range(3):
        joins = np.flatnonzero(n_groups > column)
        labels[joins, groups[joins, column]] = True

    def a_group_of(nodes: Ints) -> Ints:
        return groups[nodes, rng.integers(n_groups[nodes])]

    members = sparse.csr_array(labels.T)
    first = rng.integers(n_nodes, size=n_links)
    group = a_group_of(first)
    if matrix is not None:
        chances = matrix * labels.any(axis=0)
        has_partners = chances.sum(axis=1)[group] > 0
        first = first[has_partners]
        group = _drawn_columns(chances, group[has_partners], rng)
        n_links = len(first)
    # A stream of its own, so that a seed gives the same groups and attributes with types as without.
    extra = np.random.default_rng([seed, 1])
    types, is_negative = extra.integers(n_types, size=n_links), extra.random(n_links) < negative
    onward = np.where(extra.random(n_links) < types / max(n_types - 1, 1), 1, 0)
    onward[is_negative] = extra.integers(1, max(n_labels, 2), is_negative.sum())
    filled = np.flatnonzero(labels.any(axis=0))
    group = filled[(np.searchsorted(filled, group) + onward) % len(filled)]
    fellow = members.indices[rng.integers(members.indptr[group], members.indptr[group + 1])]
    second = np.where(rng.random(n_links) < homophily, fellow, rng.integers(n_nodes, size=n_links))
    names = pd.Categorical.from_codes(types, [f"type {number + 1}" for number in range(n_types)])
    links = Links.of(n_nodes, first, second, names if n_types > 1 else None, 1.0 - 2 * is_negative, directed == "yes")
    links = replace(links, weight=np.sign(links.weight))

    owners = np.repeat(np.arange(n_nodes), WORDS_PER_NODE)
    topics = np.where(rng.random(len(owners)) < ON_TOPIC, a_group_of(owners), rng.integers(n_labels, size=len(owners)))
    words = topics * WORDS_PER_LABEL + rng.integers(WORDS_PER_LABEL, size=len(owners))
    n_words = n_labels * WORDS_PER_LABEL

    return Dataset(
        name=generated_name(dict(zip(_NAMES, values, strict=True)) | {MIXING: matrix}),
        node_ids=list(map(str, range(1, n_nodes + 1))),
        label_names=[f"group {number}" for number in range(1, n_labels + 1)],
        labels=labels,
        known=np.ones(n_nodes, bool),
        adjacency=links.merged(),
        links=None if links.is_plain else links,
        features=sparse.csr_array((np.ones(len(owners)), (owners, words)), shape=(n_nodes, n_words)).sign(),
        feature_names=[f"word {number}" for number in range(1, n_words + 1)],
        notes=[f"Synthetic: overlap {overlap:g}, homophily {homophily:g}, mean degree {degree:g}, seed {seed}."],
        credit="Synthetic data, made by the mlviz generator.",
    )


def _checked_mixing(mixing: Sequence[Sequence[float]] | Floats | str, n_labels: int) -> Floats:
    refusal = DataError(
        f"mixing must be a {n_labels} × {n_labels} matrix, as there are labels, with no number below 0."
    )
    rows = [row.split("_") for row in mixing.split("/")] if isinstance(mixing, str) else mixing
    try:
        matrix = np.array(rows, float)
    except (TypeError, ValueError):
        raise refusal from None
    if matrix.shape != (n_labels, n_labels) or not np.isfinite(matrix.sum()) or matrix.min() < 0:
        raise refusal
    return matrix


def _drawn_columns(chances: Floats, rows: Ints, rng: np.random.Generator) -> Ints:
    """For each of `rows`, a column in proportion to that row's chances."""
    columns = np.empty_like(rows)
    for row in np.unique(rows):
        is_own = rows == row
        columns[is_own] = rng.choice(len(chances), is_own.sum(), p=chances[row] / chances[row].sum())
    return columns


def generated_name(values: Mapping[str, Any]) -> str:
    """A name from which `generate_named` makes the same data, such as "synthetic:n_nodes=500,seed=2"."""
    changed = [
        f"{parameter.name}={values[parameter.name]}"
        for parameter in GENERATOR_PARAMETERS
        if values.get(parameter.name, parameter.default) != parameter.default
    ]
    if values.get(MIXING) is not None:
        rows = ("_".join(np.format_float_positional(cell, trim="-") for cell in row) for row in values[MIXING])
        changed.append(f"{MIXING}={'/'.join(rows)}")
    return f"{SYNTHETIC}:{','.join(changed)}" if changed else SYNTHETIC


def generate_named(name: str) -> Dataset:
    return generate(**_values_named(name))


def size_named(name: str) -> memory.Size:
    """Of what `generate_named` would make."""
    values = _values_named(name)
    sizing: Parameters = N_NODES, N_LABELS, DEGREE
    return _checked_size(*(each.check(values.get(each.name, each.default)) for each in sizing))


def _values_named(name: str) -> dict[str, Any]:
    assignments = [text.partition("=") for text in name.partition(":")[2].split(",") if text]
    values = {key.strip(): value for key, _, value in assignments}
    if unknown := set(values) - {*_NAMES, MIXING}:
        raise DataError(f"The generator has no setting {min(unknown)!r}. It has {', '.join(_NAMES)}, {MIXING}.")
    return values


def _checked_size(n_nodes: int, n_labels: int, degree: float) -> memory.Size:
    size = memory.Size(n_nodes, n_nodes * degree / 2, n_labels, n_labels * WORDS_PER_LABEL)
    limits.check_size(size.nodes, size.links, size.labels)
    return size
