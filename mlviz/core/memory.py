"""How much memory a dataset, a method and a stored run take, so that too much is refused before any is spent.

The rates are peak bytes on generated networks. `benchmarks/memory.py` measures them again.
"""

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from mlviz.core.errors import DataError
from mlviz.core.wording import counted

USUAL_LIMIT_GB = 6
COPIES_SENT = 4  # a frame is stored, and copied three times on its way to the browser


class Size(NamedTuple):
    nodes: int
    links: float = 0
    labels: int = 0
    features: int = 0

    def __str__(self) -> str:
        return f"{counted(self.nodes, 'node')} × {counted(self.labels, 'label')}"


class Rates(NamedTuple):
    """A method's bytes for each of these."""

    node: int = 150
    link: int = 120
    score: int = 28
    """Nodes × labels."""
    weight: int = 0
    """Features × labels."""
    label_pair: int = 0


def for_dataset(size: Size) -> float:
    """While it is read or generated."""
    return 350 * size.nodes + 190 * size.links + 2 * size.nodes * size.labels


def for_files(n_bytes: int) -> float:
    """Reading files of this size, before it is known what they hold. A short line of 12 bytes can be a link."""
    return for_dataset(Size(nodes=0, links=n_bytes / 12))


def for_layout(size: Size) -> float:
    """Laying out a whole network or a map."""
    return 1000 * size.nodes + 200 * size.links


def for_method(rates: Rates, size: Size, values: Mapping[str, Any]) -> float:
    """One run of a method with these parameter values, and the dataset that it runs on."""
    nodes, links, labels, features = size
    links = links or nodes * values.get("k", 0)  # a table gets a graph of nearest rows
    clusters = min(values.get("n_clusters", 0), links)
    held = 100 * nodes + 32 * links + 2 * nodes * labels
    tested = min(nodes, max(20_000, nodes / 10))  # by one split, or by one of ten folds
    by_label = rates.score * (nodes + clusters) + 32 * tested + rates.weight * features + rates.label_pair * labels
    return held + rates.node * nodes + rates.link * links + by_label * labels


def for_any_method(all_rates: Iterable[Rates], size: Size) -> float:
    """Reading the dataset, or running the hungriest of these methods on it."""
    return max(for_dataset(size), *(for_method(rates, size, {}) for rates in all_rates))


def for_steps(n_steps: int, n_scores: int, n_drawn: int, n_slices: int) -> float:
    """A stored run: each step has its metrics, a bit for each tested score, and a frame of the drawn nodes."""
    return n_steps * (5000 + n_scores / 8 + COPIES_SENT * n_drawn * (9 + 3 * n_slices))


def for_results(n_results: int, n_folds: int, n_kept_scores: int, size: Size) -> float:
    """Stored results: each has a sample of its scores, its splits, and its counts by node and by label."""
    return n_results * (9 * n_kept_scores + 32 * size.nodes + n_folds * (size.nodes + 24 * size.labels))


def limit_in_bytes() -> float:
    return float(os.environ.get("MLVIZ_MEMORY_GB") or USUAL_LIMIT_GB) * 1e9


def check(n_bytes: float, subject: str, advice: str = "Use fewer nodes, links or labels") -> None:
    """Refuse work that needs more than `MLVIZ_MEMORY_GB`."""
    limit = limit_in_bytes() / 1e9
    if (needed := n_bytes / 1e9) > limit:
        amount = f"{math.ceil(needed):,}" if needed > 1 else f"{needed:.2g}"
        raise DataError(
            f"{subject} needs about {amount} GB of memory; the limit is {limit:g} GB. "
            f"{advice}, or if this machine has the memory, set MLVIZ_MEMORY_GB higher."
        )
