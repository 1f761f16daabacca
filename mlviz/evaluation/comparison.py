"""Where methods differ, and whether the difference is more than noise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from mlviz.core import progress
from mlviz.core.arrays import Floats, Ints, Sparse
from mlviz.core.cache import cached
from mlviz.core.parameters import Setup
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.given_scores import GivenScores
from mlviz.evaluation.metrics import METRICS, Metric, Tally
from mlviz.evaluation.results import Parts, Result, defined_mean
from mlviz.evaluation.splits import FOLDS, Split, make_splits
from mlviz.graph.links import degrees, hops_from

DEGREE_GROUPS = {"0": 0, "1": 1, "2": 2, "3–5": 3, "6–10": 6, "11–30": 11, "31+": 31}
DISTANCE_GROUPS = ("1", "2", "3", "4+ or none")
N_DRAWS = 10
SIGNIFICANCE = 0.05


def paired_p_value(differences: Floats) -> float:
    """A two-sided paired t-test over folds, with the variance of their mean widened.

    Folds share training nodes, so the plain test would call too many leads real. Nadeau and Bengio (2003) add the
    ratio of test to training nodes to 1 / k. This adds 1 / (k - 1) at every labeled fraction, which is their term only
    in plain k-fold. With fewer known nodes the training sets overlap less, while their term would grow.
    """
    differences = differences[~np.isnan(differences)]
    n_folds = len(differences)
    if n_folds < 2:
        return 1.0
    if differences[0] and np.allclose(differences, differences[0]):
        return 2 * 0.5**n_folds  # the sign test, since a few small folds can agree exactly by chance
    variance = differences.var(ddof=1) * (1 / n_folds + 1 / (n_folds - 1))
    return _p_value(differences.mean(), variance, n_folds - 1)


def one_split_p_value(margin: float, first: Parts, second: Parts, metric: Metric) -> float:
    """A two-sided paired t-test of a margin on one split, by the method of batch means."""
    differences = np.array([one[metric.name] - other[metric.name] for one, other in zip(first, second, strict=False)])
    differences = differences[~np.isnan(differences)]
    n_parts = len(differences)
    if n_parts < 2 or not differences.any():
        return 1.0
    return _p_value(margin, differences.var(ddof=1) / n_parts, n_parts - 1)


def _p_value(margin: float, variance: float, degrees_of_freedom: int) -> float:
    if not variance:
        return 0.0 if margin else 1.0
    return float(2 * special.stdtr(degrees_of_freedom, -abs(margin) / np.sqrt(variance)))


@dataclass(frozen=True)
class Lead:
    leader: Result
    other: Result
    margin: float
    p_value: float
    is_redrawn: bool = True
    """Whether both methods learned from several draws of known nodes. If not, the test covers only the test nodes."""

    @property
    def is_real(self) -> bool:
        """Whether other draws of known nodes show it too."""
        return self.is_redrawn and self.p_value < SIGNIFICANCE

    @property
    def verdict(self) -> str:
        if self.p_value >= SIGNIFICANCE:
            return "within noise" if self.margin else "a tie"
        return "real" if self.is_redrawn else "on this split only"


def redrawn(trial: Trial, hidden_only: bool = False) -> pd.DataFrame:
    """Folds × metrics of a cross-validation at the settings of a trial on one random split.

    With `hidden_only`, it tests only on the trial's test nodes, since the others were used to choose the settings.
    """
    splits = make_splits(trial.setup.on(trial.answers).replacing(folds=N_DRAWS))
    if hidden_only:
        tests = [trial.split.test[first :: len(splits)] for first in range(len(splits))]
        nodes = np.arange(trial.answers.n_nodes)
        splits = [Split(each.train & ~np.isin(nodes, test), test) for each, test in zip(splits, tests, strict=True)]
    return _measured(trial, [split for split in splits if len(split.test) and split.train.any()])


@cached
def _measured(trial: Trial, splits: list[Split]) -> pd.DataFrame:
    rows = []
    for done, split in enumerate(splits):
        with progress.part(f"{trial.method.title} on other known nodes", done, len(splits)):
            fold = trial.on(split)
            rows.append(fold.measure(fold.decide(fold.scores())))
    return pd.DataFrame(rows, columns=list(METRICS))


def trial_of(result: Result) -> Trial:
    """The trial behind a result on one split."""
    assert result.data
    split = result.folds[0].split
    return Trial(result.method, Setup(result.data.revealing(split.train), result.settings), split, result.data)


def best_methods(draws: Sequence[pd.DataFrame], metric: Metric) -> list[bool]:
    """From `redrawn` for several methods: which are best or within noise of the best. All False if all are."""
    values = [each[metric.name].to_numpy() for each in draws]
    best = max(values, key=lambda each: metric.merit(defined_mean(each)))
    level = [not paired_p_value(best - each) < SIGNIFICANCE for each in values]
    return [False] * len(level) if all(level) else level


def leads(results: Sequence[Result], metric: Metric) -> list[Lead]:
    """Test the best method against each other one, on the folds that all have finished.

    One random split cannot tell a lead from the luck of its known nodes, so those are drawn again first.
    """
    n_folds, is_given = min(len(result.folds) for result in results), bool(results[0].folds[0].parts)
    if results[0].settings[FOLDS.name] == 1 and not is_given:
        values = [redrawn(trial_of(result))[metric.name].to_numpy() for result in results]
    else:
        values = [result.values(metric.name)[:n_folds] for result in results]

    def lead(first: int, second: int) -> Lead:
        leader, other, differences = results[first], results[second], values[first] - values[second]
        margin = abs(defined_mean(differences))
        if is_given:
            p_value = one_split_p_value(margin, leader.folds[0].parts, other.folds[0].parts, metric)
            return Lead(leader, other, margin, p_value, is_redrawn=False)
        has_fixed_scores = any(isinstance(each.method, GivenScores) for each in (leader, other))
        return Lead(leader, other, margin, paired_p_value(differences), is_redrawn=not has_fixed_scores)

    best, *others = sorted(range(len(results)), key=lambda place: -metric.merit(defined_mean(values[place])))
    return [lead(best, other) for other in others]


def f1_by_label(result: Result) -> Floats:
    """Each label's F1 over all test folds together."""
    by_fold = [(fold.by_label.hits, fold.by_label.predicted, fold.by_label.actual) for fold in result.folds]
    return Tally(*np.sum(by_fold, axis=0)).f1()


def f1_by_degree(result: Result, graph: Sparse) -> pd.DataFrame:
    group = np.digitize(degrees(graph), list(DEGREE_GROUPS.values())) - 1
    return _f1_by_group(result, list(DEGREE_GROUPS), lambda split: group[split.test])


def f1_by_distance(result: Result, graph: Sparse) -> pd.DataFrame:
    """By the number of links to the nearest known node."""
    most = len(DISTANCE_GROUPS) - 1
    return _f1_by_group(result, DISTANCE_GROUPS, lambda split: hops_from(graph, split.train, most)[split.test] - 1)


def _f1_by_group(result: Result, names: Sequence[str], groups_of: Callable[[Split], Ints]) -> pd.DataFrame:
    groups = np.concatenate([groups_of(fold.split) for fold in result.folds])
    by_fold = [(fold.by_node.hits, fold.by_node.predicted, fold.by_node.actual) for fold in result.folds]
    tally = Tally(*np.concatenate(by_fold, axis=1))
    return pd.DataFrame(
        {"group": names[group], "nodes": size, "micro_f1": tally.pooled_f1(groups == group)}
        for group, size in zip(*np.unique(groups, return_counts=True), strict=True)
    )
