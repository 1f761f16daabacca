"""Run methods on the same splits and collect their metrics."""

import time
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.dataset import Dataset, require_dataset
from mlviz.core.errors import Notice
from mlviz.core.parameters import Setup, Value
from mlviz.evaluation.cluster import Cluster, connected
from mlviz.evaluation.decisions import DECISION, DECISION_PARAMETERS, Decision, decide, rule_text
from mlviz.evaluation.given_scores import GivenScores
from mlviz.evaluation.given_split import given_split
from mlviz.evaluation.method_choice import as_methods
from mlviz.evaluation.metrics import Outcome, headline, measure_nodes
from mlviz.evaluation.results import FoldResult, Parts, Result, Results, ScoredNodes
from mlviz.evaluation.settings import Settings, as_settings, parameters_of
from mlviz.evaluation.splits import Split, make_splits
from mlviz.evaluation.twins import has_twin
from mlviz.methods import running
from mlviz.methods.base import Method

MOST_KEPT_SCORES = 2_000_000  # for each result
NOTABLE_GAIN = 0.02
N_PARTS = 10
NO_NEGATIVES = (
    "The lists are incomplete, so there is no F1. The metrics say how high hidden members rank among all other nodes, "
    "some of which may be members too."
)


@dataclass(frozen=True)
class Trial:
    """One method on one split. It keeps the held-out labels away from the method."""

    method: Method
    setup: Setup
    """Holds the training labels only."""
    split: Split
    answers: Dataset

    @classmethod
    def of(cls, data: Dataset, method: Method, split: Split, settings: Settings) -> "Trial":
        return cls(method, settings.setup(data.revealing(split.train), method), split, data)

    def on(self, split: Split) -> "Trial":
        return replace(self, setup=self.setup.on(self.answers.revealing(split.train)), split=split)

    @property
    def cache_key(self) -> tuple[object, ...]:
        values = self.setup.pick((*self.method.parameters, *DECISION_PARAMETERS))
        return self.method, self.setup.data, values, self.split.test, self.answers

    def scores(self, rows: Ints | None = None) -> Floats:
        return running.scores(self.method, self.setup, self.split.test if rows is None else rows)

    def decide(self, scores: Floats, rows: Ints | None = None, overwrite: bool = False) -> Decision:
        """Label the test nodes, or `rows`, which starts with them and goes on to other hidden nodes."""
        rows = self.split.test if rows is None else rows
        peeks = self.setup[DECISION] == "true-count"
        return decide(
            scores,
            self.setup,
            probabilities=self.method.gives_probabilities,
            true_counts=np.where(self.answers.known[rows], self.answers.labels[rows].sum(axis=1), 1) if peeks else None,
            n_counted=len(self.split.test),
            overwrite=overwrite,
            is_given=isinstance(self.method, GivenScores),
        )

    def measure(self, decision: Decision, live: bool = False) -> dict[str, float]:
        test = self.split.test
        return measure_nodes(self.answers, test, decision[: len(test)], live)

    def measure_parts(self, decision: Decision) -> Parts:
        """The metrics on interleaved parts of the test nodes, which tell how noisy one split is."""
        test, answers = self.split.test, self.answers
        parts = (np.arange(first, len(test), N_PARTS) for first in range(min(N_PARTS, len(test))))
        return [measure_nodes(answers, test[part], decision[part]) for part in parts]


def run_fold(trial: Trial, most_kept: int = MOST_KEPT_SCORES, is_given: bool = False) -> FoldResult:
    start = time.perf_counter()
    scores = trial.scores()
    seconds = time.perf_counter() - start
    decision, split = trial.decide(scores), trial.split
    outcome = Outcome.of(trial.answers, split.test, decision)
    rows = np.arange(0, len(split.test), max(-(-scores.size // most_kept), 1))
    is_twin = has_twin(trial.answers, split.test, split.train)
    return FoldResult(
        split,
        trial.measure(decision),
        outcome.by_label,
        outcome.by_node,
        1 - decision.reached.mean(),
        seconds,
        ScoredNodes(split.test[rows], decision.scores[rows], decision.labels[rows]),
        int(is_twin.sum()),
        _without_twins(trial, decision, is_twin) if is_twin.any() else None,
        trial.measure_parts(decision) if is_given else (),
    )


def _without_twins(trial: Trial, decision: Decision, is_twin: Bools) -> dict[str, float] | None:
    """The metrics of the test nodes without a twin. If those are the minority, of a rerun that hides the twins."""
    data, split = trial.answers, trial.split
    train = split.train & ~has_twin(data, np.arange(data.n_nodes), split.test)
    if is_twin.mean() > 0.5 and train.sum() > split.train.sum() / 5 and not isinstance(trial.method, GivenScores):
        apart = trial.on(Split(train, split.test))
        return apart.measure(apart.decide(apart.scores()))
    rest = replace(trial, split=Split(split.train, split.test[~is_twin]))
    return None if is_twin.all() else rest.measure(decision[np.flatnonzero(~is_twin)])


def run_folds(
    data: Dataset,
    methods: Sequence[Method],
    settings: Settings,
    earlier: Iterable[Result] = (),
    split: Split | None = None,
    cluster: Cluster | None = None,
) -> Iterator[Result]:
    """Take all methods through each fold, or through `split`, and yield a method's result so far after each.

    Given the results of an `earlier`, unfinished call, this goes on from there.
    """
    if split:
        settings = settings.updated(
            {"labeled": max(round(split.train.sum() / (data.known | data.scorable).sum(), 3), 1e-3), "folds": 1}
        )
    splits = [split] if split else make_splits(settings.setup(data))
    finished = {result.method.name: result.folds for result in earlier}
    runs = list(product(range(len(splits)), methods))
    left = [done for done, (fold, method) in enumerate(runs) if fold >= len(finished.get(method.name, ()))]
    most_kept, is_given = MOST_KEPT_SCORES // len(splits), split is not None
    tasks = [(method, splits[fold], settings, most_kept, is_given) for fold, method in map(runs.__getitem__, left)]
    remote = dict(cluster.run(_run_task, tasks, methods)) if cluster else {}
    for place, done in enumerate(left):
        fold, method = runs[done]
        with progress.part(f"{method.title}, fold {fold + 1} of {len(splits)}", done, len(runs)):
            result = remote[place] if cluster else _run_task(data, tasks[place])
        finished[method.name] = (*finished.get(method.name, ()), result)
        setup = Trial.of(data, method, splits[fold], settings).setup
        yield Result(method, setup.pick(parameters_of(method)), rule_text(setup), finished[method.name], data)


def _run_task(data: Dataset, task: tuple[Method, Split, Settings, int, bool]) -> FoldResult:
    method, split, settings, most_kept, is_given = task
    return run_fold(Trial.of(data, method, split, settings), most_kept, is_given)


def latest(results: Iterable[Result]) -> list[Result]:
    """Of what `run_folds` yields, the last result of each method at each labeled fraction."""
    return list({(result.method.name, result.settings["labeled"]): result for result in results}.values())


def caveats(data: Dataset, methods: Sequence[Method], settings: Settings, split: Split | None = None) -> list[str]:
    """What a reader of these methods' results needs to know."""
    found = [method.caveat(settings.setup(data.without_labels(), method)) for method in methods]
    if not split and (given := [method.title for method in methods if isinstance(method, GivenScores)]):
        found.append(
            f"The scores of {', '.join(given)} are tested on random folds, which may hold nodes that they were "
            "trained on. For a fair comparison, give their split too."
        )
    if data.incomplete:
        found.append(NO_NEGATIVES)
    if data.meaning:
        found.append(data.meaning.why_not)
    return list(filter(None, found))


def twin_caveat(results: Sequence[Result]) -> str | None:
    """The note of the method whose figure twins raise most, if they raise any notably."""
    name = headline(results[0].data).name
    gains = np.nan_to_num([each.mean(name) - each.mean_without_twins(name) for each in results], nan=1)
    return results[int(gains.argmax())].twin_note if gains.max() > NOTABLE_GAIN else None


def evaluate(
    data: Dataset,
    methods: Any = "scrn,wvrn,an",
    settings: Settings | Mapping[str, Value] | None = None,
    *,
    train: Any = None,
    test: Any = None,
    split: Any = None,
    split_column: str | None = None,
    scheduler: str | None = None,
    **values: Value,
) -> Results:
    """Measure methods on the same splits: by cross-validation, or on one split of your own.

    Args:
        data: A dataset with at least two labeled nodes.
        methods: Names with commas, a list, or a mapping from what each is to be called. Each is a name, a `Method`,
            a scikit-learn classifier, or scores: a nodes × labels array, or a DataFrame or file with ids and a
            column for each label.
        settings: Parameter values, among them those for one method, as in `{"wvrn.beta": 1}`.
        train: The nodes to learn from, as a mask, ids or a file of ids. By default, the labeled ones outside `test`.
        test: The nodes to test on, likewise.
        split: Instead of those two, `train` or `test` for each node: an array, a Series, a DataFrame, a file, or the
            name of one of the data's columns. Nodes marked `val` are in neither set.
        split_column: Which column of a DataFrame or file holds the split, if several could.
        scheduler: The address of a Dask cluster to run on.
        **values: Parameter values for all methods, as in `labeled=0.2, beta=0.3`.

    Returns:
        A result for each method, in the order given.

    >>> import mlviz
    >>> from sklearn.linear_model import LogisticRegression
    >>> data = mlviz.generate(n_nodes=300)
    >>> evaluate(data, {"mine": LogisticRegression(), "SCRN": "scrn"}, train=np.arange(300) < 100)  # doctest: +ELLIPSIS
    [<Result mine: Micro-F1 ... over 1 fold, cardinality rule...>, <Result SCRN: ...>]
    """
    require_dataset(data)
    chosen = as_methods(data, methods)
    given, own_split = as_settings(settings, values, chosen), given_split(data, train, test, split, split_column)
    notes = caveats(data, chosen, given, own_split)
    if own_split and given.values.keys() & {"labeled", "folds"}:
        notes.append("With a split of your own, labeled and folds have no effect.")
    for note in notes:
        warnings.warn(note, Notice, stacklevel=2)
    with connected(scheduler, data) if scheduler else nullcontext() as cluster:
        results = Results(latest(run_folds(data, chosen, given, split=own_split, cluster=cluster)))
    if twins := twin_caveat(results):
        warnings.warn(twins, Notice, stacklevel=2)
    return results


def cross_validate(data: Dataset, method: Method, settings: Settings, cluster: Cluster | None = None) -> Result:
    """`evaluate` for one method, under settings that are meant for others too."""
    return latest(run_folds(data, [method], settings, cluster=cluster))[0]
