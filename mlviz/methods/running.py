"""How the rest of mlviz calls a method: it may read only what it declares, and what it returns is checked.

Many methods weigh labels against each other, and all need nodes that lack a label. So a single label is put to them as
two classes, and incomplete lists as members among other nodes.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from mlviz.core import memory, progress
from mlviz.core.arrays import Bools, Floats, Ints, Matrix, normalize_rows
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.core.draws import uniform_by_name
from mlviz.core.errors import DataError
from mlviz.core.parameters import Setup
from mlviz.methods.base import Method, Step
from mlviz.methods.explanation import Evidence, Explanation

LEAST_REACHED = 1e-12  # a score of 0 would say that no evidence reached the node
HALVES_SEED = 2**31  # beyond the seeds of methods, whose own folds must not follow the halves


def scores(method: Method, setup: Setup, rows: Ints) -> Floats:
    if not setup.data.incomplete:
        return checked(method, setup, rows, method.scores(_for_method(method, setup), rows))
    found = np.zeros((len(rows), setup.data.n_labels))
    for done, half in enumerate(_halves(setup.data)):
        with progress.part("Ranking the nodes outside the lists", done, 2):
            if half[rows].any():
                found[half[rows]] = scores(method, setup.on(setup.data.for_training(~half)), rows[half[rows]])
    return found


def scores_along(method: Method, setup: Setup, rows: Ints, values: Sequence[Any]) -> Iterator[Floats]:
    for each in method.scores_along(_for_method(method, setup), rows, values):
        yield checked(method, setup, rows, each)


def steps(method: Method, setup: Setup) -> Iterator[Step]:
    for step in method.stepwise(_for_method(method, setup)):
        shaped = _shaped(method, step.scores, setup.data.labels.shape)
        yield Step(step.number, shaped, step.explain and partial(_explained, setup.data, step.explain))


def explain(method: Method, setup: Setup, node: int, step: int | None = None) -> Explanation | None:
    """Why an unknown node got its scores, or those after one `step`, if the method can say."""
    if setup.data.incomplete:
        first, second = _halves(setup.data)
        found = explain(method, setup.on(setup.data.for_training(~(first if first[node] else second))), node, step)
        return found and replace(found, evidence=[_as_listed(each, setup.data) for each in found.evidence])
    return _explanation(method, setup.limited_to(method.parameters), int(node), step)


def _as_listed(evidence: Evidence, data: Dataset) -> Evidence:
    """The method took nodes outside the lists for known ones."""
    is_outside = evidence.node is not None and not data.known[evidence.node]
    return replace(evidence, kind=evidence.kind.replace("known ", "unlisted ")) if is_outside else evidence


@cached
def _explanation(method: Method, setup: Setup, node: int, step: int | None) -> Explanation | None:
    if step is None:
        return _explained(setup.data, partial(method.explain, _for_method(method, setup)), node)
    taken = next(islice(steps(method, setup), step, None))
    return taken.explain(node) if taken.explain else None


def _explained(data: Dataset, explain: Callable[[int], Any], node: int) -> Any:
    found = explain(node)
    return found.as_yes_or_no() if found and data.n_labels == 1 and len(found.scores) == 2 else found


def memory_needed(method: Method, setup: Setup) -> float:
    return memory.for_method(type(method).__name__, memory.Size.of(setup.data), setup.pick(method.parameters))


def _for_method(method: Method, setup: Setup) -> Setup:
    data, setup = setup.data, setup.limited_to(method.parameters)
    memory.check(memory_needed(method, setup), f"{method.title} on {memory.Size.of(data)}")
    if data.n_labels != 1:
        return setup
    names = [*data.label_names, f"not {data.label_names[0]}"]
    return setup.on(data.with_labels(np.hstack([data.labels, ~data.labels]), data.known, names, list_labels=[]))


def _halves(data: Dataset) -> tuple[Bools, Bools]:
    """Each half of the unknown nodes is scored while the other stands in for the nodes that lack the labels."""
    draws = uniform_by_name(data.node_ids, HALVES_SEED)
    first = ~data.known & (draws <= np.median(draws[~data.known]))
    return first, ~data.known & ~first


def checked(method: Method, setup: Setup, rows: Ints, given: Matrix) -> Floats:
    return _shaped(method, given, (len(rows), setup.data.n_labels), check=True)


def _shaped(method: Method, given: Matrix, shape: tuple[int, ...], check: bool = False) -> Floats:
    values = np.asarray(given.toarray() if sparse.issparse(given) else given, float)
    if values.shape != shape and not (shape[1] == 1 and values.shape == (shape[0], 2)):
        raise DataError(f"{method.title} gave scores of shape {values.shape}, not {shape}: nodes × labels.")
    if check and not (values.min(initial=0) >= 0 and np.isfinite(values.max(initial=0))):
        raise DataError(f"{method.title} gave scores that are negative, infinite or NaN.")
    if values.shape == shape:
        return values
    return np.maximum(normalize_rows(values)[:, :1], LEAST_REACHED * values.any(axis=1, keepdims=True))
