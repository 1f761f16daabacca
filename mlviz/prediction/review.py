"""Predictions that hold still, with the verdicts given since laid over them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.edits import Answer
from mlviz.evaluation.settings import Settings
from mlviz.io.roles.hand_over import ACCEPTED, CORRECTED, GIVEN, MARKED, PREDICTED, UNREACHED
from mlviz.prediction.predict import Prediction, predict_with
from mlviz.projects.history import History, Verdict, labels_of, same_labels


@dataclass(frozen=True, eq=False)
class Review:
    history: History
    prediction: Prediction | None
    """From `history` as it was at some step, or None if no node had a label then."""

    def predicted(self, node: int) -> tuple[str, ...] | None:
        """The labels, best first, or None if the method was told them."""
        if not self.prediction or self.prediction.data.known[node]:
            return None
        labels = np.flatnonzero(self.prediction.labels[node])
        order = np.argsort(-self.prediction.scores[node, labels], kind="stable")
        return tuple(self.prediction.data.label_names[label] for label in labels[order])

    def labels(self, node: int) -> tuple[str, ...] | None:
        """The labels that the node would be handed over with."""
        if (known := self.history.known_labels(node)) is not None:
            return known
        names = self.history.in_bulk[node].labels if node in self.history.in_bulk else self.predicted(node)
        if names is not None and self.history.label_edits and (data := self.history.data).negatives is not None:
            refused = {data.label_names[label] for label in np.flatnonzero(data.negatives[node])}
            names = (labels_of(data, node) or ()) + names
            return tuple(name for name in dict.fromkeys(names) if name not in refused)
        return names

    def status(self, node: int) -> str:
        history = self.history
        if (known := history.known_labels(node)) is not None:
            if self.marked[node]:
                return MARKED
            if same_labels(known, labels_of(history.given, node)):
                return history.given.statuses.get(history.given.node_ids[node], (GIVEN,))[0]
            verdict = history.decided.get(node)
            return ACCEPTED if verdict and same_labels(known, verdict.predicted) else CORRECTED
        if node in history.in_bulk:
            return ACCEPTED
        return PREDICTED if self.prediction and self.prediction.reached[node] else UNREACHED

    @cached_property
    def statuses(self) -> np.ndarray:
        reached = self.prediction.reached if self.prediction else False
        statuses = np.where(self.history.given.known, GIVEN, np.where(reached, PREDICTED, UNREACHED))
        statuses[self.in_bulk] = ACCEPTED
        statuses[self.marked] = MARKED
        history = self.history
        answered = (each.node for each in history.label_edits if isinstance(each, Answer))
        handed_over = (history.positions[node] for node in history.given.statuses.keys() & history.positions.keys())
        for node in {*history.decided, *answered, *handed_over}:
            statuses[node] = self.status(node)
        return statuses

    @cached_property
    def decided(self) -> Bools:
        """The nodes that a person has labeled."""
        return self._mask({node: each for node, each in self.history.decided.items() if each.labels is not None})

    @cached_property
    def in_bulk(self) -> Bools:
        return self._mask(self.history.in_bulk)

    @property
    def known(self) -> Bools:
        return self.history.known

    @cached_property
    def marked(self) -> Bools:
        """The nodes that got or lost a label with a whole selection."""
        history = self.history
        data = history.data if history.label_edits or history.given.marked is not None else history.given
        return data.known & ~data.scorable

    @cached_property
    def confidence(self) -> Floats:
        """1 for a known node, and for one accepted in bulk what it was then."""
        values = np.where(self.known, 1.0, self.prediction.confidence if self.prediction else 0)
        values[list(self.history.in_bulk)] = [each.confidence or 0 for each in self.history.in_bulk.values()]
        return values

    def having(self, label: str) -> Bools:
        """The nodes whose `labels` include this one."""
        data, predicted = self.history.data, self.prediction
        has = np.zeros(data.n_nodes, bool)
        if predicted and label in predicted.data.label_names:
            has |= predicted.labels[:, predicted.data.label_names.index(label)] & ~self.known & ~predicted.data.known
        if label in data.label_names:
            has |= data.labels[:, data.label_names.index(label)]
        has[list(self.history.in_bulk)] = [label in (each.labels or ()) for each in self.history.in_bulk.values()]
        return has

    def verdict(self, node: int, labels: tuple[str, ...] | None) -> Verdict:
        predicted = self.predicted(node)
        sureness = float(self.prediction.confidence[node]) if self.prediction and predicted is not None else None
        return Verdict(self.history.given.node_ids[node], labels, predicted, sureness)

    def acceptable(self, least: float) -> Ints:
        """The reached, unreviewed predictions with at least this confidence."""
        if not (prediction := self.prediction):
            return np.zeros(0, int)
        is_open = prediction.data.unknown & ~(self.known | self.in_bulk)
        return np.flatnonzero(is_open & prediction.reached & (prediction.confidence >= least))

    def caught_up(self) -> Prediction | None:
        """The held predictions, on the data with every edit.

        A node that was made unknown since training has no prediction to hold, so it gets a fresh one.
        """
        held, data = self.prediction, self.history.data
        if not held or not data.labels.any():
            return None
        names = list(dict.fromkeys([*data.label_names, *held.data.label_names]))
        labels, scores = np.zeros((data.n_nodes, len(names)), bool), np.zeros((data.n_nodes, len(names)))
        reached = (known := data.fully_known).copy()
        labels[:, : data.n_labels] = scores[:, : data.n_labels] = data.labels
        sources = [(held, ~held.data.known & ~known)]
        if (late := held.data.known & ~known).any():
            sources.append((predict_with(data, held.method, Settings(held.setup.values, (held.method,))), late))
        for source, nodes in sources:
            cells = np.ix_(np.flatnonzero(nodes), pd.Index(names).get_indexer(source.data.label_names))
            labels[cells], scores[cells] = source.labels[nodes], source.scores[nodes]
            reached[nodes] = source.reached[nodes]
        setup = held.setup.on(data.with_labels(labels, known, names))
        return replace(held, setup=setup, labels=labels, scores=scores, reached=reached)

    def _mask(self, verdicts: Mapping[int, Verdict]) -> Bools:
        mask = np.zeros(self.history.given.n_nodes, bool)
        mask[np.fromiter(verdicts, int, len(verdicts))] = True
        return mask


def relabeled(before: Prediction, after: Prediction) -> Bools:
    """The nodes that both predict, and give other labels."""
    columns = {name: column for column, name in enumerate(after.data.label_names)}
    old = [column for column, name in enumerate(before.data.label_names) if name in columns]
    shared = before.labels[:, old] & after.labels[:, [columns[before.data.label_names[column]] for column in old]]
    differs = 2 * shared.sum(axis=1) != before.labels.sum(axis=1) + after.labels.sum(axis=1)
    return differs & ~before.data.known & ~after.data.known
