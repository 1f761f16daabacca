"""Whether the unknown nodes differ from the known ones, in which case cross-validation does not speak for them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse, stats
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import maxabs_scale, normalize

from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.dataset import Dataset
from mlviz.graph.links import degrees

FEWEST, MOST = 10, 2000  # nodes compared, of each kind
LEAST_GAP = 0.1  # from the ROC AUC of 0.5 that like nodes have
CHANCE = 0.001


class Sample(NamedTuple):
    """Some nodes' links to a dataset's nodes, and their features."""

    links: Sparse | None
    features: Sparse | None

    @classmethod
    def of(cls, data: Dataset, nodes: Ints) -> "Sample":
        return cls(*(None if whole is None else whole[nodes] for whole in (data.adjacency, data.features)))

    @property
    def size(self) -> int:
        return next(part.shape[0] for part in self if part is not None)


def shift_warning(data: Dataset) -> str | None:
    """One sentence that names each way in which they differ. No label is looked at."""
    if data.incomplete:  # members are meant to differ from the rest, and are checked among them
        return None
    rng = np.random.default_rng(0)
    groups = [rng.permutation(np.flatnonzero(mask))[:MOST] for mask in (data.answers.settled, data.unknown)]
    return difference(data, Sample.of(data, groups[0]), Sample.of(data, groups[1]), "unknown nodes")


def difference(data: Dataset, of_known: Sample, of_others: Sample, others: str) -> str | None:
    """`shift_warning`, for any other nodes. `others` names them, as in "new nodes"."""
    if min(of_known.size, of_others.size) < FEWEST:
        return None
    known, ways = np.repeat([True, False], [of_known.size, of_others.size]), []
    if of_known.links is not None:
        graph = sparse.vstack([of_known.links, of_others.links], "csr")
        links = degrees(graph)
        linked = links > 0
        known_share = (graph > 0) @ data.known.astype(float) / np.maximum(links, 1)
        ways += [_way("links", links, known), _way("known neighbors", known_share[linked], known[linked], "{:.0%}")]
    if of_known.features is not None:
        noun = "attributes" if data.is_network else "features"
        features = sparse.vstack([of_known.features, of_others.features], "csr")
        by_number = _way(noun, np.diff(features.indptr), known)
        ways.append(by_number or (f"other {noun}" if _gap(_likeness_to_known(features, known), known) > 0 else None))
    named = [way for way in ways if way]
    return f"The {others} differ from the known ones: they have {', and '.join(named)}." if named else None


def _gap(values: Floats, known: Bools) -> float:
    """How far the known nodes rank above the others, or 0 if that is little or could be chance."""
    if min(known.sum(), (~known).sum()) < FEWEST or np.ptp(values) == 0:
        return 0
    test = stats.mannwhitneyu(values[known], values[~known])
    gap = test.statistic / known.sum() / (~known).sum() - 0.5
    return gap if abs(gap) >= LEAST_GAP and test.pvalue < CHANCE else 0


def _way(noun: str, values: np.ndarray, known: Bools, form: str = "{:,.1f}") -> str | None:
    if not (gap := _gap(values, known)):
        return None
    means = (form.format(values[group].mean()) for group in (~known, known))
    return f"{'fewer' if gap > 0 else 'more'} {noun} ({' against '.join(means)})"


def _likeness_to_known(features: Sparse, known: Bools) -> Floats:
    used = features[:, np.unique(features.indices)]
    if not used.nnz:
        return np.zeros(len(known))
    model, folds = RidgeClassifier(class_weight="balanced"), StratifiedKFold(3, shuffle=True, random_state=0)
    scaled = maxabs_scale(used)
    return cross_val_predict(
        model,
        normalize(scaled) if used.nnz < np.prod(used.shape) / 2 else scaled,
        known,
        cv=folds,
        method="decision_function",
    )
