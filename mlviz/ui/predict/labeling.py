"""The desk's job in every queue but Candidates: giving each node all of its labels."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import streamlit as st

from mlviz.core.arrays import Bools, Ints
from mlviz.core.wording import counted
from mlviz.figures.palette import Palette
from mlviz.prediction.cross_check import FEW_KNOWN
from mlviz.prediction.queues import Queue
from mlviz.ui.predict import why
from mlviz.ui.predict.card import Card
from mlviz.ui.predict.node_table import show_nodes
from mlviz.ui.predict.quality import quality_html
from mlviz.ui.predict.queue_choice import DOUBTS, SPOT, QueueChoice
from mlviz.ui.predict.surroundings import row_html, rows_of
from mlviz.ui.predict.trainer import Trainer
from mlviz.ui.shared.state import session
from mlviz.ui.shared.widgets import folded

MOST_ROWS = 1000
CARDS_KEPT = 48


class Labeling:
    """A `Job`. It keeps its cards, so that each key costs the evidence of only one more node."""

    def __init__(self, trainer: Trainer, choice: QueueChoice) -> None:
        self.trainer = trainer
        self.choice = choice
        self.training = trainer.training
        self.check = trainer.check
        self._is_blind = choice.kind == SPOT
        self._palette = Palette.of_labels(self.training.history.data, session().history.given.label_frequencies)
        self._card = lru_cache(CARDS_KEPT)(self._new_card)

    @property
    def made_from(self) -> object:
        return self.training, self.check if self.choice.kind == DOUBTS else None, session().n_restores

    @property
    def is_outdated(self) -> bool:
        return not self.trainer.is_for_this_data

    def queue(self) -> Queue:
        return self.choice.queue(self.trainer)

    def waiting(self, queue: Queue) -> Bools:
        return queue.waiting(self.trainer.review)

    def cards(self, nodes: list[int]) -> list[dict[str, Any]]:
        review, given = self.trainer.review, session().history.given
        return [
            {"node": node, "name": given.names[node], "row": row_html(row), **self._card(node).brief(review)}
            for node, row in zip(nodes, rows_of(given, nodes), strict=True)
        ]

    def details(self, node: int) -> dict[str, Any]:
        return self._card(node).details(self.trainer.review)

    def preparation(self, node: int) -> Callable[[], object] | None:
        card = self._card(node)
        return None if card.is_explained else lambda: card.explanation

    def state(self, queue: Queue) -> dict[str, Any]:
        trainer, held, history = self.trainer, self.training, session().history
        n_new, report = held.n_edits_since(history), ""
        if held.before and held.prediction:
            n_predicted = len(held.prediction.unknown)
            report = f"Retraining changed {len(held.changed):,} of {counted(n_predicted, 'prediction')}."
        return {
            "label": None,
            "quality": quality_html(trainer, trainer.review, with_doubts=self.choice.kind == DOUBTS),
            "whyEmpty": self.choice.why_empty(trainer, was_full=len(queue.nodes) > 0),
            "names": list(map(history.title, history.label_names)),
            "takesOne": bool(history.given.is_single_label and history.given.known.sum() >= FEW_KNOWN),
            "canRetrain": bool(n_new and not trainer.retraining),
            "retrain": f"Retrain on {counted(n_new, 'edit')}" if n_new else "Retrain",
            "report": report,
        }

    def retrain(self) -> None:
        if self.trainer.training.n_edits_since(session().history):
            self.trainer.retrain()

    def show_beside(self, node: int | None) -> None:
        pass

    def show_below(self, node: int | None, waiting: Ints, on_pick: Callable[[int], None]) -> None:
        if self._is_blind:
            return
        review = self.trainer.review
        if fold := folded("The arithmetic, and the known nodes behind it", "arithmetic"):
            with fold:
                if node is not None and (opinion := self._card(node).opinion) and review.prediction:
                    why.explain(review.prediction, opinion, node, self._palette)
                else:
                    st.caption("The method has said nothing of this node.")
        if fold := folded("This queue as a table", "queue_table"):
            nodes = waiting[:MOST_ROWS].tolist()
            columns = {
                "node": [review.history.given.names[each] for each in nodes],
                "labels": [", ".join(map(review.history.title, review.labels(each) or ())) for each in nodes],
                "confidence": review.confidence[nodes].round(2),
                "status": review.statuses[nodes],
            }
            with fold:
                show_nodes(nodes, columns, on_pick)
                first = f"The first {MOST_ROWS:,} of {len(waiting):,}. " if len(waiting) > MOST_ROWS else ""
                st.caption(f"{first}Click a row to bring it to the desk.")

    def _new_card(self, node: int) -> Card:
        opinion = None if self._is_blind else self.training.opinion(node, self.check)
        return Card(node, self.training, opinion, self._palette, self._is_blind)


def labeling_for(trainer: Trainer, choice: QueueChoice) -> Labeling:
    held = st.session_state.get("labeling")
    if not (held and held.choice == choice and held.training is trainer.training and held.check is trainer.check):
        held = st.session_state["labeling"] = Labeling(trainer, choice)
    return held
