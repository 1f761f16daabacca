"""The review desk's state, and what each key does to it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

from mlviz.core.arrays import Bools, Ints
from mlviz.core.errors import DataError
from mlviz.prediction.queues import Queue
from mlviz.projects.history import LABEL, SPOT_CHECK, History, Verdict, same_labels
from mlviz.projects.steps import NewerDecision
from mlviz.ui.live.view import remember_node, remembered_node
from mlviz.ui.predict import reviewers
from mlviz.ui.predict.queue_choice import DOUBTS, FOUND, SPOT, QueueChoice
from mlviz.ui.predict.trainer import Trainer
from mlviz.ui.shared.browser_id import author
from mlviz.ui.shared.history_view import labels_text, when, who
from mlviz.ui.shared.state import session


def version(history: History) -> list[Any]:
    """Names the state that the browser is shown. The time tells it from that of another copy of the file."""
    return [len(history.steps), history.steps[-1].time.isoformat() if history.steps else ""]


class Desk:
    def __init__(self, trainer: Trainer, earlier: "Desk | None" = None) -> None:
        self.trainer = trainer
        self.choice, self.queue = QueueChoice(""), Queue(np.zeros(0, int), 0)
        self.changed_page = False
        """Whether an action has changed more than the desk shows."""
        self.has_failed: bool = bool(earlier and earlier.has_failed and not earlier.question)
        self.said: str = earlier.said if earlier and self.has_failed else ""
        self.question: dict[str, Any] | None = None
        """What to ask before a save replaces a decision that was made meanwhile."""
        self._made_from: object = None
        self._places: dict[QueueChoice, int] = {}
        self._shown: int | None = None

    @property
    def is_blind(self) -> bool:
        return self.choice.kind == SPOT

    def line_up(self, choice: QueueChoice) -> None:
        """Edits leave the queue as it is. New predictions renew it, behind the node that is being looked at."""
        trainer = self.trainer
        made_from = choice, trainer.training, trainer.check if choice.kind == DOUBTS else None, session().n_restores
        if made_from == self._made_from:
            return
        queue = choice.queue(trainer)
        if choice == self.choice and self._shown is not None and not self.is_blind:
            queue = queue.starting_with(self._shown)
        self.choice, self.queue, self._made_from = choice, queue, made_from

    def node(self, waiting: Bools) -> int | None:
        """The one in the address, or else the queue's own place. The queue passes over other reviewers' nodes."""
        given, held = self.trainer.training.history.given, reviewers.held_by_others()
        node, open_nodes = remembered_node("predict_node", given), self.queue.nodes[waiting]
        # A project's link carries the node at which its sender was.
        is_senders = self._shown is None and node in held and held[node] != session().browser
        is_off_queue = self.is_blind and node not in open_nodes and not self.question
        if node is None or is_off_queue or (is_senders and self.choice.kind != FOUND):
            place = self._places.get(self.choice)
            is_free = place in open_nodes and (place == self._shown or place not in held)
            node = place if is_free else next(map(int, self.ahead(waiting, place)), None)
            self._bring(None)
        if node is not None and node in open_nodes:
            self._places[self.choice] = node
        if node != self._shown:
            self.question = None
        self._shown = node
        reviewers.hold(None if node is None else given.node_ids[node])
        return node

    def ahead(self, waiting: Bools, node: int | None) -> Ints:
        """The nodes after this one. Those at other desks come up only if none else is left, or in a search."""
        nodes = self.queue.ahead(waiting, node)
        free = nodes[~np.isin(nodes, list(reviewers.held_by_others()))]
        return free if len(free) and self.choice.kind != FOUND else nodes

    def act(self, action: dict[str, Any]) -> None:
        """Do what the browser asks. desk.js has the type."""
        current, choice = session(), session().choice
        self.said, self.has_failed, self.question = "", False, None
        seen = current.history.until(action["seen"][0])
        if current.fault or version(seen) != action["seen"] or action["data"] != current.history.given.digest:
            cause = "the data has changed" if version(seen) == action["seen"] else "an earlier copy has been put back"
            self.said, self.has_failed = f"Not done, since {cause}. Look at the node again.", not current.fault
            self.changed_page = True
            return
        match action:
            case {"kind": "save", "node": int(node), "labels": labels}:
                # The desk shows titles, and may be given either.
                names = {title: name for name, title in seen.given.label_titles.items()}
                self._save(node, None if labels is None else tuple(names.get(each, each) for each in labels), seen)
            case {"kind": "skip" | "back" as kind}:
                self._move_on(action["shown"], backward=kind == "back")
            case {"kind": "go", "node": int(node)}:
                self._bring(node)
            case {"kind": "undo" | "redo" as kind}:
                self._undo(again=kind == "redo")
            case {"kind": "retrain"}:
                self.trainer.retrain()
        self.changed_page |= action["kind"] == "retrain" or current.choice != choice

    def record(self, kind: str, verdicts: Sequence[Verdict], message: str, seen: History | None = None) -> bool:
        """Write one step, and return whether it is on disk."""
        current = session()
        try:
            project = current.editable()
            self.trainer.choice = current.choice
            if project.trained is None:
                project.save_trained(self.trainer.training.step)
            project.record(kind, verdicts, by=author(current.browser), seen=seen)
            self.said, self.has_failed = message, False
        except NewerDecision:
            current.refresh()
            self._ask(verdicts[0])
        except DataError as error:
            self.said, self.has_failed = f"Not saved. {error}", True
        current.refresh()
        return not self.has_failed

    def _save(self, node: int, labels: tuple[str, ...] | None, seen: History) -> None:
        review = self.trainer.review
        name, is_same = review.history.given.names[node], same_labels(labels, review.labels(node))
        verb = "Accepted" if is_same and not self.is_blind else "Saved"
        message = f"Made {name} unknown." if labels is None else f"{verb} {name}: {labels_text(labels)}."
        # Whoever agrees with the newer decision replaces nothing.
        seen = review.history if is_same else seen
        is_saved = self.record(SPOT_CHECK if self.is_blind else LABEL, [review.verdict(node, labels)], message, seen)
        if is_saved and self.trainer.is_for_this_data:
            self._move_on(node)

    def _ask(self, own: Verdict) -> None:
        history = session().history
        node, step = history.positions[own.node], history.last_step_on(own.node)
        how = f"was edited by {who(step)} {when(step)}" if step else "has had its edit undone"
        now = labels_text(self.trainer.review.labels(node))
        text = f"{history.given.names[node]} {how}, and now has: {now}. You chose: {labels_text(own.labels)}."
        self.said, self.has_failed = "Not saved yet. Choose which decision stands.", True
        self.question, self._shown = {"text": text, "labels": own.labels}, node
        self._bring(node)

    def _bring(self, node: int | None) -> None:
        remember_node("predict_node", node, session().history.given)

    def _move_on(self, node: int | None, backward: bool = False) -> None:
        """From a node outside the queue, the way leads back to the queue's place."""
        ahead = self.ahead(self.queue.waiting(self.trainer.review), node)
        self._bring(int(ahead[-backward]) if len(ahead) and node in self.queue.nodes else None)

    def _undo(self, again: bool) -> None:
        """Undo or redo this browser's own last step."""
        current, project = session(), session().project
        try:
            step = (project.redo if again else project.undo)(by=author(current.browser)) if project else None
        except DataError as error:
            self.said, self.has_failed = f"Not done. {error}", True
            return
        current.refresh()
        history = current.history
        if not step:
            self.said = "There is nothing to redo." if again else "You have no edit left to undo."
            return
        self.said = f"{'Redid' if again else 'Undid'} {history.describe(step)}."
        if len(step.nodes) == 1 and (nodes := history.nodes_of(step)):
            if (last := history.last_step_on(step.nodes[0])) and last.number > step.number:
                self.said += f" A later edit by {who(last)} stands."
            if step.kind == SPOT_CHECK or not self.is_blind:
                self._bring(nodes[0])


def desk_for(trainer: Trainer) -> Desk:
    desk = st.session_state.get("desk_state")
    if not desk or desk.trainer is not trainer:
        desk = st.session_state["desk_state"] = Desk(trainer, desk)
    return desk
