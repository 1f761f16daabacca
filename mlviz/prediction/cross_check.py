"""Hide known nodes in turn, to see what quality to expect and which given labels look wrong."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from mlviz.core import progress
from mlviz.core.dataset import Dataset, label_lists, node_columns
from mlviz.core.parameters import Setup
from mlviz.core.wording import counted
from mlviz.evaluation.decisions import Decision, rule_text
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.metrics import METRICS, tallies
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.splits import make_splits
from mlviz.methods.base import Method
from mlviz.prediction.confidence import Precision, confidence, precision
from mlviz.prediction.predict import CHECK_FOLDS

RELIABILITY_BINS = 10
FEW_KNOWN = 30


HeldOutFold: TypeAlias = tuple[Trial, Decision]


class CrossCheck:
    """Each known node as the method saw it while its labels were hidden."""

    def __init__(self, folds: Sequence[HeldOutFold]) -> None:
        self.trials = [trial for trial, _ in folds]
        self.data, self.rule = self.trials[0].answers, rule_text(self.trials[0].setup)
        self.metrics = pd.DataFrame(trial.measure(decision) for trial, decision in folds)
        self.nodes = np.concatenate([trial.split.test for trial in self.trials])
        self.labels = np.concatenate([decision.labels for _, decision in folds])
        self.scores = np.concatenate([decision.scores for _, decision in folds])
        self.reached = np.concatenate([decision.reached for _, decision in folds])

    def setup_hiding(self, node: int) -> Setup | None:
        """What the method saw when this node was held out."""
        return next((trial.setup for trial in self.trials if node in trial.split.test), None)

    @cached_property
    def quality(self) -> dict[str, str]:
        """The F1 scores as text, by title."""
        micro, macro, by_fold = METRICS["micro_f1"], METRICS["macro_f1"], self.metrics["micro_f1"]
        # Over all folds at once: a label that one small fold lacks would count as a failure there.
        by_label, _ = tallies(self.data.labels[self.nodes], self.labels)
        return {
            micro.title: f"{micro.text(by_fold.mean())} ± {micro.text(by_fold.std(ddof=0))}",
            macro.title: macro.text(by_label.f1().mean()),
        }

    @property
    def caution(self) -> str:
        """A sentence to append to `quality`, or nothing."""
        n_known = self.data.known.sum()
        return f" With only {counted(n_known, 'known node')}, this is a rough guess." if n_known < FEW_KNOWN else ""

    def precision_from(self, least: float) -> Precision | None:
        """Of the labels that were predicted with at least this confidence."""
        rows = self.reached & (confidence(self.labels, self.scores, self.reached) >= least)
        return precision(self.data.labels[self.nodes[rows]], self.labels[rows])

    def doubts(self, count: int = 100) -> pd.DataFrame:
        """Nodes by how far the best label they were not given outscores the best one they were."""
        given = self.data.labels[self.nodes]
        doubt = np.where(given, 0, self.scores * self.labels).max(axis=1) - (self.scores * given).max(axis=1)
        doubted = np.flatnonzero((doubt > 0) & self.reached)
        rows = doubted[np.argsort(-doubt[doubted], kind="stable")[:count]]
        columns = {
            **node_columns(self.data, self.nodes[rows]),
            "given": label_lists(self.data, given[rows]),
            "suggested": label_lists(self.data, self.labels[rows], self.scores[rows]),
            "doubt": doubt[rows],
        }
        return pd.DataFrame(columns, index=self.nodes[rows])

    def reliability(self) -> pd.DataFrame:
        """For node-label pairs of about the same score: the mean score, how often they were true, and how many."""
        scores = self.scores.ravel()
        bins = np.minimum((scores * RELIABILITY_BINS).astype(int), RELIABILITY_BINS - 1)
        pairs, score_sums, true_sums = (
            np.bincount(bins, weights) for weights in (None, scores, self.data.labels[self.nodes].ravel())
        )
        used = pairs > 0
        return pd.DataFrame(
            {
                "score": score_sums[used] / pairs[used],
                "true": true_sums[used] / pairs[used],
                "pairs": pairs[used],
            }
        )


def cross_check(data: Dataset, method: Method, settings: Settings) -> CrossCheck:
    splits, folds = make_splits(settings.setup(data).replacing(labeled=1, folds=CHECK_FOLDS)), []
    for index, split in enumerate(splits):
        with progress.part(f"Checking on the known nodes, fold {index + 1} of {len(splits)}", index, len(splits)):
            trial = Trial.of(data, method, split, settings)
            folds.append((trial, trial.decide(trial.scores())))
    return CrossCheck(folds)
