"""How the rest of mlviz calls a method: it may read only what it declares, and what it returns is checked."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Floats, Ints, Matrix
from mlviz.core.cache import cached
from mlviz.core.errors import DataError
from mlviz.core.parameters import Setup
from mlviz.methods.base import Method, Step
from mlviz.methods.explanation import Explanation


def scores(method: Method, setup: Setup, rows: Ints) -> Floats:
    return checked(method, setup, rows, method.scores(setup.limited_to(method.parameters), rows))


def scores_along(method: Method, setup: Setup, rows: Ints, values: Sequence[Any]) -> Iterator[Floats]:
    for each in method.scores_along(setup.limited_to(method.parameters), rows, values):
        yield checked(method, setup, rows, each)


def steps(method: Method, setup: Setup) -> Iterator[Step]:
    for step in method.stepwise(setup.limited_to(method.parameters)):
        yield Step(step.number, _shaped(method, step.scores, setup.data.labels.shape), step.explain)


def explain(method: Method, setup: Setup, node: int, step: int | None = None) -> Explanation | None:
    """Why an unknown node got its scores, or those after one `step`, if the method can say."""
    return _explanation(method, setup.limited_to(method.parameters), int(node), step)


@cached
def _explanation(method: Method, setup: Setup, node: int, step: int | None) -> Explanation | None:
    if step is None:
        return method.explain(setup, node)
    taken = next(islice(method.stepwise(setup), step, None))
    return taken.explain(node) if taken.explain else None


def checked(method: Method, setup: Setup, rows: Ints, given: Matrix) -> Floats:
    values = _shaped(method, given, (len(rows), setup.data.n_labels))
    if not (values.min(initial=0) >= 0 and np.isfinite(values.max(initial=0))):
        raise DataError(f"{method.title} gave scores that are negative, infinite or NaN.")
    return values


def _shaped(method: Method, given: Matrix, shape: tuple[int, ...]) -> Floats:
    values = np.asarray(given.toarray() if sparse.issparse(given) else given, float)
    if values.shape != shape:
        raise DataError(f"{method.title} gave scores of shape {values.shape}, not {shape}: nodes × labels.")
    return values
