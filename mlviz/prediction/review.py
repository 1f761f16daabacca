"""Predictions that hold still, with the answers given since laid over them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.labels import Labels, Origin
from mlviz.evaluation.settings import Settings
from mlviz.io.roles.hand_over import ACCEPTED, ORIGINS, PREDICTED, UNREACHED
from mlviz.prediction.confidence import confidence_in_open
from mlviz.prediction.predict import Prediction, can_predict, predict_with
from mlviz.projects.history import History, Verdict, same_labels

_STATUS_OF = {origin: status for status, origin in ORIGINS.items()}


@dataclass(frozen=True, eq=False)
class Review:
    """An answer replaces the prediction for its own label, and leaves the node's other predictions as they are."""

    history: History
    prediction: Prediction | None
    """From `history` as it was at some step, or None if no node had a label then."""

    def predicted(self, node: int) -> tuple[str, ...] | None:
        """The labels that the method gave, best first, or None if it was told them all.

        While the node is left to label, those that have an answer by now are left out.
        """
        if not (held := self.prediction) or held.data.answers.settled[node]:
            return None
        is_predicted = held.labels[node] & ~held.data.labels[node]
        if not self.known[node]:
            is_predicted &= self._still_open(np.array([node]))[0]
        labels = np.flatnonzero(is_predicted)
        order = np.argsort(-held.scores[node, labels], kind="stable")
        return tuple(held.data.label_names[label] for label in labels[order])

    def labels(self, node: int) -> tuple[str, ...] | None:
        """The labels that the node would be handed over with, or None if nothing is known or predicted."""
        answers = self.history.answers
        known = answers.names_of(node)
        if self.known[node]:
            typed = self.history.decided.get(node)
            return typed.labels if typed and same_labels(typed.labels, known) else known
        guessed = self.history.accepted_in_bulk(node) if node in answers.in_bulk else self.predicted(node)
        if guessed is None:
            return known or None
        return known + guessed

    def status(self, node: int) -> str:
        answers = self.history.answers
        if answers.known[node]:
            return _STATUS_OF[answers.origin[node]]
        if node in answers.in_bulk:
            return ACCEPTED
        return PREDICTED if self.prediction and self.prediction.reached[node] else UNREACHED

    @cached_property
    def statuses(self) -> np.ndarray:
        """`status` of every node."""
        answers = self.history.answers
        reached = self.prediction.reached if self.prediction else np.zeros(answers.n_nodes, bool)
        unanswered = np.where(self.in_bulk, ACCEPTED, np.where(reached, PREDICTED, UNREACHED))
        by_origin = np.array([_STATUS_OF.get(origin, "") for origin in Origin])
        return np.where(answers.known, by_origin[answers.origin], unanswered)

    @cached_property
    def decided(self) -> Bools:
        """The nodes that a person has labeled."""
        return self._mask(node for node, verdict in self.history.decided.items() if verdict.labels is not None)

    @cached_property
    def in_bulk(self) -> Bools:
        return self._mask(self.history.in_bulk)

    @property
    def known(self) -> Bools:
        """The nodes that are not left to label."""
        return self.history.known

    @cached_property
    def confidence(self) -> Floats:
        """Of the labels that are still predicted. It is 1 for a known node, and for one in bulk what it was then."""
        values = np.where(self.known, 1.0, self._predicted_confidence)
        values[list(self.history.in_bulk)] = [each.confidence for each in self.history.in_bulk.values()]
        return values

    @cached_property
    def _predicted_confidence(self) -> Floats:
        answers, held = self.history.answers, self.prediction
        if not held:
            return np.zeros(answers.n_nodes)
        values = held.confidence * ~held.data.answers.settled
        nodes = np.flatnonzero((answers.origin > 0) & ~self.known & ~held.data.answers.settled)
        is_closed = held.data.answers.is_answered[nodes] | ~self._still_open(nodes)
        values[nodes] = confidence_in_open(held.labels[nodes], held.scores[nodes], held.reached[nodes], is_closed)
        return values

    def having(self, label: str) -> Bools:
        """The nodes whose `labels` include this one."""
        answers, held = self.history.answers, self.prediction
        has = np.zeros(answers.n_nodes, bool)
        if held and label in held.data.label_names:
            column = held.data.label_names.index(label)
            has = held.labels[:, column] & ~held.data.labels[:, column] & ~self.known
        has[list(answers.in_bulk)] = [label in each.labels for each in answers.in_bulk.values()]
        if label in answers.names:
            column = answers.names.index(label)
            has = (has & answers.is_open[:, column]) | answers.yes[:, column]
        return has

    def verdict(self, node: int, labels: tuple[str, ...] | None) -> Verdict:
        """`labels` for the node, with what is predicted for it now."""
        predicted = self.predicted(node)
        sureness = None if predicted is None else float(self._predicted_confidence[node])
        return Verdict(self.history.given.node_ids[node], labels, predicted, sureness)

    def acceptable(self, least: float) -> Ints:
        """The reached, unreviewed predictions with at least this confidence."""
        if not (held := self.prediction):
            return np.zeros(0, int)
        is_unreviewed = held.data.unknown & ~(self.known | self.in_bulk)
        return np.flatnonzero(is_unreviewed & held.reached & (self._predicted_confidence >= least))

    def caught_up(self) -> Prediction | None:
        """The held predictions, on the data with every edit.

        A node that has lost an answer since training has no prediction to hold for it, so it gets a fresh one.
        """
        held, data = self.prediction, self.history.data
        if not held or not can_predict(data, held.method):
            return None
        answers = data.answers.with_more([name for name in held.data.label_names if name not in data.label_names])
        unknown = np.flatnonzero(data.unknown)
        was_told = held.data.answers.is_answered[unknown] & self._still_open(unknown) & (self._columns >= 0)
        is_late = was_told.any(axis=1) | held.data.answers.settled[unknown]
        sources = [(held, unknown[~is_late])]
        if is_late.any():
            fresh = predict_with(data, held.method, Settings(held.setup.values, (held.method,)))
            sources.append((fresh, unknown[is_late]))
        labels, scores, reached = _laid_over(answers, sources)
        setup = held.setup.on(data.with_answers(answers))
        return replace(held, setup=setup, labels=labels, scores=scores, reached=reached)

    @cached_property
    def _columns(self) -> Ints:
        """For each label of the prediction, its column in the history, or −1 if it is gone."""
        assert self.prediction
        return pd.Index(self.history.label_names).get_indexer(self.prediction.data.label_names)

    def _still_open(self, nodes: Ints) -> Bools:
        """These nodes × the labels of the prediction."""
        is_kept = self._columns >= 0
        is_open = np.ones((len(nodes), len(is_kept)), bool)
        is_open[:, is_kept] = self.history.answers.is_open[nodes][:, self._columns[is_kept]]
        return is_open

    def _mask(self, nodes: Iterable[int]) -> Bools:
        mask = np.zeros(self.history.given.n_nodes, bool)
        mask[np.fromiter(nodes, int)] = True
        return mask


def _laid_over(answers: Labels, sources: Iterable[tuple[Prediction, Ints]]) -> tuple[Bools, Floats, Bools]:
    """The labels, scores and reached nodes: from the answers, and where there is none, from each node's source."""
    labels, scores = np.zeros(answers.yes.shape, bool), np.zeros(answers.yes.shape)
    reached = answers.settled.copy()
    for source, nodes in sources:
        cells = np.ix_(nodes, pd.Index(answers.names).get_indexer(source.data.label_names))
        is_predicted = ~source.data.labels[nodes]
        labels[cells] = source.labels[nodes] & is_predicted
        scores[cells] = source.scores[nodes] * is_predicted
        reached[nodes] = source.reached[nodes]
    is_open = answers.is_open
    return np.where(is_open, labels, answers.yes), np.where(is_open, scores, answers.yes), reached


def relabeled(before: Prediction, after: Prediction) -> Bools:
    """The nodes that both predict, and give other labels."""
    columns = {name: column for column, name in enumerate(after.data.label_names)}
    old = [column for column, name in enumerate(before.data.label_names) if name in columns]
    shared = before.labels[:, old] & after.labels[:, [columns[before.data.label_names[column]] for column in old]]
    differs = 2 * shared.sum(axis=1) != before.labels.sum(axis=1) + after.labels.sum(axis=1)
    return differs & before.data.unknown & after.data.unknown
