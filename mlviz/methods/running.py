"""How the rest of mlviz calls a method: it may read only what it declares, and what it returns is checked.

Many methods weigh labels against each other, so a single label is put to them as two classes. Labels with gaps or
lists are put to them as `tasks`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import memory, progress, turns
from mlviz.core.arrays import Floats, Ints, Matrix, normalize_rows
from mlviz.core.cache import cached, cached_on
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.labels import Labels
from mlviz.core.parameters import Setup
from mlviz.features.schemas import encodings_of
from mlviz.methods.base import Fitted, Method, Step
from mlviz.methods.explanation import Evidence, Explanation
from mlviz.methods.new_nodes import Learned, NewNodes, Scorer
from mlviz.methods.tasks import Task, joined_explanation, on_one_scale, tasks_for

T = TypeVar("T")

LEAST_REACHED = 1e-12  # a score of 0 would say that no evidence reached the node
_FILLED = "filled_labels"


def fitted(method: Method, setup: Setup) -> Fitted:
    """The method on these labels, whatever their form. Evaluation, predictions and candidates all read this."""
    return _Checked(method, setup) if setup.data.answers.is_complete else _InTasks(method, setup)


def scores(method: Method, setup: Setup, rows: Ints) -> Floats:
    """Rows × labels, for nodes that are left to label."""
    return fitted(method, setup).scores(rows)


def scores_along(method: Method, setup: Setup, rows: Ints, values: Sequence[Any]) -> Iterator[Floats]:
    """`scores` at each of the ascending `values` of the method's path parameter."""
    return fitted(method, setup).scores_along(rows, values)


def steps(method: Method, setup: Setup) -> Iterator[Step]:
    return fitted(method, setup).steps()


def explain(method: Method, setup: Setup, node: int, step: int | None = None) -> Explanation | None:
    """Why an unknown node got its scores, or those after one `step`, if the method can say."""
    return _explanation(method, setup.limited_to(method.parameters), int(node), step)


@cached
def _explanation(method: Method, setup: Setup, node: int, step: int | None) -> Explanation | None:
    if step is None:
        return fitted(method, setup).explain(node)
    taken = next(islice(steps(method, setup), step, None))
    return taken.explain(node) if taken.explain else None


def beliefs(method: Method, setup: Setup) -> Floats:
    """Nodes × labels: what is known, and else the method's scores. Nodes that only carry evidence have zeros."""
    found, unknown = setup.data.labels.astype(float), np.flatnonzero(setup.data.unknown)
    if len(unknown):
        found[unknown] = scores(method, setup, unknown)
    return found


def learn(method: Method, setup: Setup) -> Learned:
    """What `scorer` needs beside the setup. For a method that takes no gaps, its own likely labels fill them."""
    data, learned = setup.data, {}
    believed = beliefs(method, setup)
    if not (method.takes_gaps or data.answers.is_complete):
        learned[_FILLED] = believed > 0.5 if not data.incomplete else data.labels
    own = _for_scorer(method, setup, learned)
    if own.data.n_labels > data.n_labels:
        is_reached = believed.any(axis=1) | data.known
        believed = np.hstack([believed, (1 - believed) * is_reached[:, None]])
    with turns.claiming(_checked_memory(method, setup)):
        return {**method.learn(own, believed), **learned}


def scorer(method: Method, setup: Setup, learned: Learned) -> Scorer:
    """The method, ready for new nodes."""
    return _CheckedScorer(method, setup, learned)


class _CheckedScorer(Scorer):
    def __init__(self, method: Method, setup: Setup, learned: Learned) -> None:
        super().__init__(setup, learned)
        self.method = method
        self._own = method.scorer(_for_scorer(method, setup, learned), learned)

    def scores(self, new: NewNodes) -> Floats:
        new, size, found = self._for_own(new), self._own.nodes_per_call, []
        for start in range(0, len(new), size):
            progress.report("Labeling", start / len(new))
            part = new.between(start, min(start + size, len(new)))
            found.append(checked(self.method, self.setup, np.arange(len(part)), self._own.scores(part)))
        # Single precision hides the last digits, which depend on how many rows BLAS was given.
        return np.concatenate(found).astype(np.float32).astype(float)

    def explain(self, new: NewNodes) -> Explanation | None:
        found = self._own.explain(self._for_own(new))
        return found.as_yes_or_no() if found and len(found.scores) > self.setup.data.n_labels else found

    def _for_own(self, new: NewNodes) -> NewNodes:
        if new.so_far is None or self._own.setup.data.n_labels == self.setup.data.n_labels:
            return new
        return replace(new, so_far=np.hstack([new.so_far, (1 - new.so_far) * (new.so_far > 0)]))


def _for_scorer(method: Method, setup: Setup, learned: Learned) -> Setup:
    data = setup.data
    if _FILLED in learned:  # the nodes outside a list stand in for those that lack its label
        known = data.is_predicted if data.incomplete else data.known
        data = data.with_answers(Labels.complete(data.label_names, learned[_FILLED].astype(bool), known))
    return _for_method(method, setup.on(data))


def memory_needed(method: Method, setup: Setup) -> float:
    return memory.for_method(method.memory_rates, setup.data.size, setup.pick(method.parameters))


def _checked_memory(method: Method, setup: Setup) -> float:
    """`memory_needed`, or a refusal. What can never fit must not wait in line first."""
    needed = memory_needed(method, setup)
    memory.check(needed, f"{method.title} on {setup.data.size}")
    return needed


class _Checked(Fitted):
    """On labels that the method can take as they are."""

    @cached_property
    def _own(self) -> Fitted:
        return self.method.fitted(_for_method(self.method, self.setup))

    def scores(self, rows: Ints) -> Floats:
        with self._turn() as own:
            return checked(self.method, self.setup, rows, own.scores(rows))

    def scores_along(self, rows: Ints, values: Sequence[Any]) -> Iterator[Floats]:
        for each in self._in_turn(lambda own: own.scores_along(rows, values)):
            yield checked(self.method, self.setup, rows, each)

    def steps(self) -> Iterator[Step]:
        for step in self._in_turn(lambda own: own.steps()):
            shaped = _shaped(self.method, step.scores, self.setup.data.labels.shape)
            yield Step(step.number, shaped, step.explain and partial(self._explained, step.explain))

    def explain(self, node: int) -> Explanation | None:
        with self._turn() as own:
            return self._explained(own.explain, node)

    def label_scores(self, rows: Ints, label: int) -> Floats:
        if _is_two_classes(self.setup.data):
            return self.scores(rows)[:, 0]
        with self._turn() as own:
            return own.label_scores(rows, label)

    def sources(self, label: int) -> Mapping[str, Floats]:
        with self._turn() as own:
            return own.sources(label)

    def evidence_by_source(self, node: int, label: int) -> Mapping[str, Sequence[Evidence]]:
        with self._turn() as own:
            return own.evidence_by_source(node, label)

    @contextmanager
    def _turn(self) -> Iterator[Fitted]:
        with turns.claiming(_checked_memory(self.method, self.setup)):
            yield self._own

    def _in_turn(self, start: Callable[[Fitted], Iterator[T]]) -> Iterator[T]:
        def steps() -> Iterator[T]:
            yield from start(self._own)

        return turns.each_claiming(_checked_memory(self.method, self.setup), steps())

    def _explained(self, explain: Callable[[int], Any], node: int) -> Any:
        found = explain(node)
        is_yes_or_no = found and self.setup.data.n_labels == 1 and len(found.scores) == 2
        return found.as_yes_or_no() if is_yes_or_no else found


class _InTasks(Fitted):
    """On labels with gaps or lists. A task is fitted only when a node needs it, and a known pair scores 1 or 0."""

    def __init__(self, method: Method, setup: Setup) -> None:
        super().__init__(method, setup)
        self._tasks = tasks_for(setup.data, method.takes_gaps)

    def scores(self, rows: Ints) -> Floats:
        tasks = self._tasks_with(rows)
        found = []
        for done, task in enumerate(tasks):
            with progress.part("Learning each label from the nodes that have an answer", done, len(tasks)):
                found.append(self._fitted(task).scores(rows[task.nodes[rows]]))
        return self._joined(rows, tasks, found)

    def scores_along(self, rows: Ints, values: Sequence[Any]) -> Iterator[Floats]:
        tasks = self._tasks_with(rows)
        paths = [self._fitted(task).scores_along(rows[task.nodes[rows]], values) for task in tasks]
        for _ in values:
            yield self._joined(rows, tasks, [next(path) for path in paths])

    def steps(self) -> Iterator[Step]:
        data = self.setup.data
        tasks = self._tasks_with(np.flatnonzero(data.unknown)) or self._tasks[:1]
        runs = [self._fitted(task).steps() for task in tasks]
        latest = [next(run) for run in runs]
        while True:
            found = [step.scores[task.nodes] for task, step in zip(tasks, latest, strict=True)]
            explainers = [step.explain for step in latest]
            explain = partial(self._joined_explanation, tasks, explainers) if any(explainers) else None
            number = max(step.number for step in latest)
            yield Step(number, self._joined(np.arange(data.n_nodes), tasks, found), explain)
            following = [next(run, None) for run in runs]
            if not any(following):
                return
            # A run that has settled early keeps its last step.
            latest = [new or old for new, old in zip(following, latest, strict=True)]

    def explain(self, node: int) -> Explanation | None:
        tasks = self._tasks_with(np.array([node]))
        return self._joined_explanation(tasks, [self._fitted(task).explain for task in tasks], node)

    def label_scores(self, rows: Ints, label: int) -> Floats:
        if any(task.is_wide for task in self._tasks):
            return super().label_scores(rows, label)
        found = self.setup.data.labels[rows, label].astype(float)
        is_open = ~self.setup.data.answers.is_answered[rows, label]
        for task, place in self._tasks_of(label):
            if (own := task.nodes[rows] & is_open).any():
                found[own] = self._fitted(task).label_scores(rows[own], place)
        return found

    def sources(self, label: int) -> Mapping[str, Floats]:
        found: dict[str, Floats] = {}
        for task, place in self._tasks_of(label):
            for source, parts in self._fitted(task).sources(place).items():
                found[source] = np.where(task.nodes, parts, found.get(source, parts))
        return found

    def evidence_by_source(self, node: int, label: int) -> Mapping[str, Sequence[Evidence]]:
        of_label = self._tasks_of(label)
        task, place = next((each for each in of_label if each[0].nodes[node]), of_label[0])
        return self._fitted(task).evidence_by_source(node, place)

    def _fitted(self, task: Task) -> Fitted:
        return _Checked(self.method, self.setup.on(self.setup.data.with_answers(task.answers)))

    def _tasks_with(self, rows: Ints) -> list[Task]:
        return [task for task in self._tasks if task.nodes[rows].any()]

    def _tasks_of(self, label: int) -> list[tuple[Task, int]]:
        """Each with the label's column there."""
        return [(task, int(task.places[task.labels == label][0])) for task in self._tasks if label in task.labels]

    def _joined(self, rows: Ints, tasks: list[Task], found: list[Floats]) -> Floats:
        answers = self.setup.data.answers
        if not self.method.gives_probabilities:
            found = on_one_scale(rows, tasks, found)
        joined = np.zeros((len(rows), len(answers.names)))
        for task, own in zip(tasks, found, strict=True):
            joined[np.ix_(task.nodes[rows], task.labels)] = own[:, task.places]
        return np.where(answers.is_answered[rows], answers.yes[rows], joined)

    def _joined_explanation(self, tasks: list[Task], explainers: Sequence[Any], node: int) -> Any:
        found = [
            (task, explain(node))
            for task, explain in zip(tasks, explainers, strict=True)
            if explain and task.nodes[node]
        ]
        if not all(explanation for _, explanation in found):
            return None
        final = self._joined(np.array([node]), [task for task, _ in found], [each.scores[None] for _, each in found])
        return joined_explanation(self.setup.data, node, found, final[0])


def _for_method(method: Method, setup: Setup) -> Setup:
    data, setup = setup.data, setup.limited_to(method.parameters)
    _checked_memory(method, setup)
    if data.rows is not None:
        data = data.showing(_evidence_columns(setup))
    if _is_two_classes(data):
        names = [*data.label_names, f"not {data.label_names[0]}"]
        data = data.with_answers(Labels.complete(names, np.hstack([data.labels, ~data.labels]), data.known))
    return setup.on(data)


def _is_two_classes(data: Dataset) -> bool:
    return data.n_labels == 1 and not data.incomplete


@cached_on(labels=False)
def _evidence_columns(setup: Setup) -> pd.DataFrame:
    """The columns that features were made from. Any other was left out, perhaps because it gives a label away."""
    data = setup.data
    assert data.rows is not None
    used = {*data.text_columns, *(encoding.column for encoding in encodings_of(data))}
    return data.rows.loc[:, data.rows.columns.isin(used)]


def checked(method: Method, setup: Setup, rows: Ints, given: Matrix) -> Floats:
    """A method's scores as rows × labels, or a `DataError` that says what is wrong with them."""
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
