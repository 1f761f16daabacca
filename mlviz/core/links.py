"""The link table: what the files say of each link, before all are merged into one symmetric matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Bools, Floats, Ints, Sparse, as_csr, digest
from mlviz.core.errors import DataError

UNTYPED = "link"
"""The type of links that have no other."""


@dataclass(frozen=True, eq=False, repr=False)
class Links:
    """A row for each link, sorted by type, source and target. `Links.of` makes one from rows in any order.

    >>> links = Links.of(3, [0, 1, 2], [1, 0, 1], ["likes", "likes", "rates"], [1, 2, -4], directed=True)
    >>> links.table(["ada", "bo", "cy"])
      source target   type  weight
    0    ada     bo  likes     1.0
    1     bo    ada  likes     2.0
    2     cy     bo  rates    -4.0
    >>> links.merged().toarray()[1]
    array([2., 0., 0.])
    """

    n_nodes: int
    source: Ints
    """A node's position. Without direction, it is the smaller of the two."""
    target: Ints
    type: Ints
    """A position in `type_names`."""
    weight: Floats
    """Positive or negative, never zero."""
    type_names: tuple[str, ...] = (UNTYPED,)
    directed: bool = False

    def __post_init__(self) -> None:
        bounds = (self.source, self.n_nodes), (self.target, self.n_nodes), (self.type, len(self.type_names))
        for column, bound in bounds:
            if len(column) != len(self) or not 0 <= column.min(initial=0) <= column.max(initial=0) < max(bound, 1):
                raise DataError("Each link needs two ends among the nodes, a type and a weight.")
        if not np.isfinite(self.weight).all():
            raise DataError("Link weights must be finite numbers.")

    @classmethod
    def of(
        cls,
        n_nodes: int,
        source: Ints | Sequence[int],
        target: Ints | Sequence[int],
        types: pd.Categorical | Sequence[str] | None = None,
        weight: Floats | Sequence[float] | None = None,
        directed: bool = False,
    ) -> "Links":
        """Repeats of one type and sign add up, and self-loops and zeros go.

        Without direction, a link that is listed both ways has the larger of its two weights.
        """
        weights = np.ones(len(source)) if weight is None else np.asarray(weight, float)
        kept = np.not_equal(source, target) & (weights != 0)
        names, codes = [], np.zeros(kept.sum(), int)
        if types is not None:
            named = pd.Categorical(types)[kept]
            names = sorted(named.unique())
            codes = named.set_categories(names).codes
        limits.check("link types", len(names))
        shape = len(names) or 1, n_nodes, n_nodes, 2
        first, second, weights = np.asarray(source, int)[kept], np.asarray(target, int)[kept], weights[kept]
        keys, sizes = _combined(np.ravel_multi_index((codes, first, second, weights < 0), shape), abs(weights), np.add)
        if not directed:
            codes, first, second, signs = np.unravel_index(keys, shape)
            keys = np.ravel_multi_index((codes, np.minimum(first, second), np.maximum(first, second), signs), shape)
            keys, sizes = _combined(keys, sizes, np.maximum)
        codes, first, second, signs = np.array(np.unravel_index(keys, shape), np.int32)
        return cls(n_nodes, first, second, codes, sizes * (1 - 2 * signs), tuple(names) or (UNTYPED,), directed)

    @classmethod
    def of_matrix(cls, adjacency: Sparse) -> "Links":
        """The links of a symmetric matrix, without type or direction."""
        upper = sparse.triu(adjacency, 1, "csr").tocoo()
        return cls(upper.shape[0], upper.row, upper.col, np.zeros(upper.nnz, np.int32), upper.data)

    def __len__(self) -> int:
        return len(self.weight)

    def __repr__(self) -> str:
        return f"<Links: {len(self):,}, {'directed' if self.directed else 'undirected'}, {', '.join(self.type_names)}>"

    @property
    def is_signed(self) -> bool:
        return bool((self.weight < 0).any())

    @property
    def is_plain(self) -> bool:
        """Whether the links have no type, direction or sign."""
        return self.type_names == (UNTYPED,) and not (self.directed or self.is_signed)

    @cached_property
    def cache_key(self) -> str:
        return digest(self.source, self.target, self.type, self.weight, repr((self.type_names, self.directed)))

    def table(self, node_ids: Sequence[str]) -> pd.DataFrame:
        """The columns source, target, type and weight, with ids and names in place of positions."""
        ids, types = np.array(node_ids, object), pd.Categorical.from_codes(self.type, self.type_names)
        return pd.DataFrame(
            {"source": ids[self.source], "target": ids[self.target], "type": types, "weight": self.weight}
        )

    def where(self, kept: Bools) -> "Links":
        columns = {name: getattr(self, name)[kept] for name in ("source", "target", "type", "weight")}
        return replace(self, **columns)

    def among(self, nodes: Ints) -> "Links":
        """The links between these nodes, which are ascending, with their ends as places in `nodes`."""
        places = np.full(self.n_nodes, -1, np.int32)
        places[nodes] = np.arange(len(nodes))
        kept = self.where((places[self.source] >= 0) & (places[self.target] >= 0))
        return replace(kept, n_nodes=len(nodes), source=places[kept.source], target=places[kept.target])

    def matrix(self, values: Floats) -> Sparse:
        """Sources × targets, with the sum of `values` over each pair's links. Without direction it is symmetric."""
        one_way = sparse.coo_array((values, (self.source, self.target)), shape=(self.n_nodes, self.n_nodes))
        return as_csr(one_way if self.directed else one_way + one_way.T)

    def places_among(self, first: Ints, second: Ints) -> Ints:
        """For each link, which of these distinct pairs of nodes it joins, either way, or −1."""
        pairs, own = (
            np.minimum(*ends).astype(np.int64) * self.n_nodes + np.maximum(*ends)
            for ends in ((first, second), (self.source, self.target))
        )
        return pd.Index(pairs).get_indexer(own)

    def types_between(self, first: Ints, second: Ints) -> Bools:
        """Pairs of nodes × types: whether a positive link of that type joins the two, either way."""
        rows = self.places_among(first, second)
        found, kept = np.zeros((len(first), len(self.type_names)), bool), (rows >= 0) & (self.weight > 0)
        found[rows[kept], self.type[kept]] = True
        return found

    def merged(self) -> Sparse:
        """One symmetric matrix: types add up, the heavier direction counts, and negative links are left out."""
        positive = self.matrix(self.weight.clip(0))
        return as_csr(positive.maximum(positive.T))


def check_weights(adjacency: Sparse, node_ids: list[str]) -> None:
    """Refuse a merged matrix that is not square, finite, non-negative and symmetric, and name a link at fault."""

    def refuse(matrix: Sparse, is_wrong: Bools, cause: str) -> None:
        if is_wrong.any():
            slot = is_wrong.argmax()
            first, second = np.searchsorted(matrix.indptr, slot, "right") - 1, matrix.indices[slot]
            link = f"The link from {node_ids[first]!r} to {node_ids[second]!r} weighs {adjacency[first, second]:g}"
            raise DataError(link + cause.format(back=adjacency[second, first]))

    if adjacency.shape[1] != len(node_ids):
        raise DataError(f"The adjacency matrix must be square, not {adjacency.shape[0]} × {adjacency.shape[1]}.")
    refuse(adjacency, ~np.isfinite(adjacency.data), ". Link weights must be finite numbers.")
    refuse(adjacency, adjacency.data < 0, ". Link weights must not be negative.")
    # Products such as D A D are symmetric only up to rounding.
    excess = adjacency - adjacency.T * (1 + 1e-6)
    advice = "The adjacency matrix must be symmetric: pass A + A.T, or let mlviz.load merge the directions."
    refuse(excess, excess.data > 0, ", and the link back {back:g}. " + advice)


def _combined(keys: Ints, values: Floats, combine: np.ufunc) -> tuple[Ints, Floats]:
    """The distinct keys, ascending, and the combination of each one's values."""
    # A sum of fractions depends on the order of its terms, which must not be that of the rows.
    order = np.lexsort((values, keys)) if (values % 1).any() else np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return keys[order[starts]], combine.reduceat(values[order], starts)
