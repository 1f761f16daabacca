"""Where methods differ, and whether the difference is more than noise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlviz.core.arrays import Floats, Ints, Sparse
from mlviz.evaluation.experiments import Result
from mlviz.evaluation.metrics import Metric, Tally
from mlviz.evaluation.noise import SIGNIFICANCE, one_split_p_value, paired_p_value
from mlviz.evaluation.splits import Split
from mlviz.graph.links import degrees, hops_from

DEGREE_GROUPS = {"0": 0, "1": 1, "2": 2, "3–5": 3, "6–10": 6, "11–30": 11, "31+": 31}
DISTANCE_GROUPS = ("1", "2", "3", "4+ or none")


@dataclass(frozen=True)
class Lead:
    leader: Result
    other: Result
    margin: float
    p_value: float

    @property
    def is_real(self) -> bool:
        return self.p_value < SIGNIFICANCE


def leads(results: Sequence[Result], metric: Metric) -> list[Lead]:
    """Test the best method against each other one, on the folds that all have finished."""
    n_folds = min(len(result.folds) for result in results)

    def values(result: Result) -> Floats:
        return result.values(metric.name)[:n_folds]

    def lead(leader: Result, other: Result) -> Lead:
        differences = values(leader) - values(other)
        margin = abs(float(differences.mean()))
        if n_folds > 1:
            return Lead(leader, other, margin, paired_p_value(differences))
        return Lead(
            leader, other, margin, one_split_p_value(margin, leader.folds[0].parts, other.folds[0].parts, metric)
        )

    leader, *others = sorted(results, key=lambda result: -metric.merit(values(result).mean()))
    return [lead(leader, other) for other in others]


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
