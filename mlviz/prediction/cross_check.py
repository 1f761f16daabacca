"""Cross-validate on the known nodes, to see what quality to expect and which given labels look wrong."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import stats

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.display import label_lists, node_columns
from mlviz.core.parameters import Setup
from mlviz.core.wording import counted
from mlviz.evaluation.decisions import Decision, rule_text
from mlviz.evaluation.experiments import NO_NEGATIVES, Trial
from mlviz.evaluation.metrics import METRICS, Outcome, counted_pairs, metrics_of
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.shares import corrected, expected_shares, share_weights
from mlviz.evaluation.splits import Split
from mlviz.evaluation.twins import has_twin, with_twin_share
from mlviz.methods.base import Method
from mlviz.prediction.confidence import Precision, confidence, precision
from mlviz.prediction.predict import check_splits

RELIABILITY_BINS = 10
FEW_KNOWN = 30
FEWEST_KNOWN, KNOWN_PER_LABEL, ALWAYS_ENOUGH = 20, 4, 100
NOTABLE_SHARE = 0.05
N_PARTS = 20

HeldOutFold: TypeAlias = tuple[Trial, Decision]


def too_few_note(data: Dataset) -> str | None:
    """Why there is no figure to expect yet, if so. A label that only a hidden node has cannot be predicted."""
    n_known, frequencies = int((data.scorable & data.known).sum()), data.label_frequencies
    for_labels = np.ceil(KNOWN_PER_LABEL * np.count_nonzero(frequencies) / max(frequencies.sum(), 1))
    if (missing := int(np.clip(for_labels, FEWEST_KNOWN, ALWAYS_ENOUGH)) - n_known) <= 0:
        return None
    beside = " beside those that were labeled as a selection" if data.answers.marked.any() else ""
    nodes = counted(n_known, "known node") + beside
    return f"With {nodes}, the quality cannot be estimated yet: label {missing} more."


class CrossCheck:
    """Each known node as the method saw it while its labels were hidden.

    The figures come from a sample of them that resembles the unknown nodes in twins and in the expected shares.
    """

    def __init__(self, folds: Sequence[HeldOutFold]) -> None:
        self.trials = [trial for trial, _ in folds]
        data, setup = self.trials[0].answers, self.trials[0].setup
        self.data, self.rule = data, rule_text(setup)
        self.nodes = np.concatenate([trial.split.test for trial in self.trials])
        self.labels = np.concatenate([decision.labels for _, decision in folds])
        self.scores = np.concatenate([decision.scores for _, decision in folds])
        self.reached = np.concatenate([decision.reached for _, decision in folds])

        weights, self.caution = self._twin_weights()
        if not np.isnan(shares := expected_shares(setup)).all():
            weights = weights * (share_weights(data, data.labels[self.nodes], shares) + 1e-9)
            self.caution += " They are weighted to the expected shares."
        if data.incomplete:
            self.caution += f" {NO_NEGATIVES}"
        if (n_known := data.known[self.nodes].sum()) < FEW_KNOWN:
            self.caution += f" With only {counted(n_known, 'known node')} to check on, this is a rough guess."
        rows = _resampled(weights)
        whole = replace(folds[0][1], labels=self.labels, scores=self.scores, reached=self.reached)
        self._sample, self._decision = self.nodes[rows], corrected(whole[rows], setup)
        places = [np.flatnonzero(np.isin(self._sample, trial.split.test)) for trial in self.trials]
        self.metrics = pd.DataFrame(
            replace(trial, split=Split(trial.split.train, self._sample[own])).measure(self._decision[own])
            for trial, own in zip(self.trials, places, strict=True)
            if len(own)
        )

    def _twin_weights(self) -> tuple[Floats, str]:
        """The folds have no more twins than the unknown nodes. Where they have fewer, those count for more."""
        is_twin = np.concatenate([has_twin(self.data, each.split.test, each.split.train) for each in self.trials])
        wanted, held, even = _twin_share(self.data), is_twin.mean(), np.ones(len(is_twin))
        if wanted is None or wanted - held < NOTABLE_SHARE:
            return even, ""
        if is_twin.sum() < FEW_KNOWN:
            return even, f" {wanted:.0%} of the unknown nodes repeat a known row, and may do better."
        return np.where(is_twin, wanted / held, (1 - wanted) / (1 - held)), ""

    @cached_property
    def _counted(self) -> Bools:
        counted = counted_pairs(self.data, self._sample)
        return np.ones_like(self._decision.labels) if counted is None else counted

    def setup_hiding(self, node: int) -> Setup | None:
        """What the method saw when this node was held out."""
        return next((trial.setup for trial in self.trials if node in trial.split.test), None)

    @cached_property
    def quality(self) -> dict[str, str]:
        """The two leading metrics as text, by title. Empty while there are too few known nodes."""
        if too_few_note(self.data):
            return {}
        first, second = (METRICS[name] for name in metrics_of(self.data)[:2])
        # Over all folds at once: a label that one small fold lacks would count as a failure there.
        together = Outcome.of(self.data, self._sample, self._decision)
        figure, error = self.expected
        return {
            first.title: f"{first.text(figure)} ± {first.text(error)}",
            second.title: second.text(second.of(together)),
        }

    def expectation(self, with_rule: bool = True) -> str:
        """`quality` in a sentence, or why there is no figure yet."""
        quality = ", ".join(f"{title} {figure}" for title, figure in self.quality.items())
        rule = f", {self.rule} rule" if with_rule else ""
        return too_few_note(self.data) or f"Expect {quality} (cross-validated on the known nodes{rule}).{self.caution}"

    @cached_property
    def expected(self) -> tuple[float, float]:
        """The leading metric, and how far that of the unknown nodes may be from it, in 19 cases of 20."""
        metric = METRICS[metrics_of(self.data)[0]]
        by_part = by_fold = self.metrics[metric.name].dropna()
        if not self.data.incomplete:  # parts of a list may have no member
            parts = (np.arange(first, len(self._sample), N_PARTS) for first in range(min(N_PARTS, len(self._sample))))
            by_part = pd.Series(
                [metric.of(Outcome.of(self.data, self._sample[at], self._decision[at])) for at in parts]
            )
        error = stats.t.ppf(0.975, max(len(by_part) - 1, 1)) * np.nan_to_num(by_part.sem())
        # The unknown nodes are a sample too. Even a perfect figure leaves room for two mistakes.
        error *= np.sqrt(1 + min(len(self.nodes) / max(self.data.unknown.sum(), 1), 1))
        return float(by_fold.mean()), float(max(error, 2 / len(self.nodes)))

    def precision_from(self, least: float) -> Precision | None:
        """Of the labels that were predicted with at least this confidence. Incomplete lists cannot tell."""
        if self.data.incomplete:
            return None
        said = self._decision
        rows = said.reached & (confidence(said.labels, said.scores, said.reached) >= least)
        found = precision(self.data.labels[self._sample[rows]], (said.labels & self._counted)[rows])
        return replace(found, n_nodes=len(np.unique(self._sample[rows]))) if found else None

    def doubts(self, count: int = 100) -> pd.DataFrame:
        """The nodes whose best predicted label is one that they lack, the most doubtful first.

        Classes go by how unlikely the given one is, and other labels by how far that label outscores the given ones.
        """
        given = self.data.labels[self.nodes]
        best_lacked = (self.scores * self.labels * self.data.lacks[self.nodes]).max(axis=1)
        doubt = best_lacked - (self.scores * given).max(axis=1)
        doubted = np.flatnonzero((doubt > 0) & self.reached)
        if self.data.is_single_label and self.trials[0].method.gives_probabilities:
            doubt = 1 - (self.scores * given).max(axis=1)
        rows = doubted[np.argsort(-doubt[doubted], kind="stable")[:count]]
        columns = {
            **node_columns(self.data, self.nodes[rows]),
            "given": label_lists(self.data, given[rows]),
            "suggested": label_lists(self.data, self.labels[rows], self.scores[rows]),
            "doubt": doubt[rows],
        }
        return pd.DataFrame(columns, index=self.nodes[rows])

    @cached_property
    def n_wrong(self) -> int:
        """About how many known nodes have a wrong label (confident learning; Northcutt, Jiang and Chuang, 2021).

        A label is taken as sure where it scores as high as it does on average for the nodes that have it. A node counts
        if it lacks a sure label, and none of its own is half as sure.
        """
        given = self.data.labels[self.nodes]
        usual = (self.scores * given).sum(axis=0) / given.sum(axis=0).clip(1)
        sureness = self.scores / np.where(usual > 0, usual, np.inf)
        lacks_a_sure_one = (sureness * self.labels * self.data.lacks[self.nodes] >= 1).any(axis=1)
        return int((lacks_a_sure_one & ((sureness * given).max(axis=1) < 0.5) & self.reached).sum())

    @property
    def doubts_note(self) -> str:
        """`n_wrong` in a sentence."""
        return f"About {self.n_wrong:,} of {counted(len(self.nodes), 'known label')} look wrong; stop after so many."

    def reliability(self) -> pd.DataFrame:
        """For node-label pairs of about the same score: the mean score, how often they were true, and how many."""
        scores = self._decision.scores[self._counted]
        bins = np.minimum((scores * RELIABILITY_BINS).astype(int), RELIABILITY_BINS - 1)
        pairs, score_sums, true_sums = (
            np.bincount(bins, weights) for weights in (None, scores, self.data.labels[self._sample][self._counted])
        )
        used = pairs > 0
        return pd.DataFrame(
            {
                "score": score_sums[used] / pairs[used],
                "true": true_sums[used] / pairs[used],
                "pairs": pairs[used],
            }
        )


def _twin_share(data: Dataset) -> float | None:
    """Of the unknown nodes, if there are any, those with a known twin."""
    return float(has_twin(data, data.unknown, data.known).mean()) if data.unknown.any() else None


def _resampled(weights: Floats) -> Ints:
    """As many places as there are weights, each about as often as it weighs. Equal weights give each place once."""
    return np.searchsorted(np.cumsum(weights / weights.mean()), np.arange(len(weights)) + 0.5)


def cross_check(data: Dataset, method: Method, settings: Settings) -> CrossCheck:
    splits, folds = check_splits(settings.setup(data)), []
    # Where every node is known, a twin would only confirm a label that is to be doubted.
    splits = with_twin_share(data, splits, _twin_share(data) or 0)
    for index, split in enumerate(splits):
        with progress.part(f"Checking on the known nodes, fold {index + 1} of {len(splits)}", index, len(splits)):
            trial = Trial.of(data, method, split, settings)
            folds.append((trial, trial.decide(trial.scores())))
    return CrossCheck(folds)
