"""The review desk's state, and what each key does to it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

from mlviz.core.arrays import Bools
from mlviz.core.errors import DataError
from mlviz.core.wording import counted
from mlviz.prediction.queues import Queue
from mlviz.projects.history import LABEL, SPOT_CHECK, Verdict, same_labels
from mlviz.ui.live.view import remembered_node
from mlviz.ui.predict.queue_choice import DOUBTS, SPOT, QueueChoice
from mlviz.ui.predict.trainer import Trainer
from mlviz.ui.shared.state import remember, session


class Desk:
    def __init__(self, trainer: Trainer, earlier: "Desk | None" = None) -> None:
        self.trainer = trainer
        self.choice, self.queue = QueueChoice(""), Queue(np.zeros(0, int), 0)
        self.changed_page = False
        """Whether an action has changed more than the desk shows."""
        self.said, self.has_failed = "", False
        self._made_from: object = None
        self._places: dict[QueueChoice, int] = {}
        self._shown: int | None = None
        self._own_steps: list[int] = earlier._own_steps if earlier and earlier.trainer.choice == trainer.choice else []

    @property
    def is_blind(self) -> bool:
        return self.choice.kind == SPOT

    def line_up(self, choice: QueueChoice) -> None:
        """Edits leave the queue as it is. New predictions renew it, behind the node that is being looked at."""
        trainer = self.trainer
        made_from = choice, trainer.training, trainer.check if choice.kind == DOUBTS else None
        if made_from == self._made_from:
            return
        queue = choice.queue(trainer)
        if choice == self.choice and self._shown is not None and not self.is_blind:
            queue = queue.starting_with(self._shown)
        self.choice, self.queue, self._made_from = choice, queue, made_from

    def node(self, waiting: Bools) -> int | None:
        """The one in the address, or else the queue's own place."""
        node = remembered_node("predict_node", self.trainer.training.history.given)
        open_nodes = self.queue.nodes[waiting]
        if node is None or (self.is_blind and node not in open_nodes):
            place = self._places.get(self.choice)
            node = place if place in open_nodes else next(map(int, self.queue.ahead(waiting, place)), None)
        if node is not None and node in open_nodes:
            self._places[self.choice] = node
        self._shown = node
        return node

    def act(self, action: dict[str, Any]) -> None:
        """Do what the browser asks. desk.js has the type."""
        current, choice = session(), session().choice
        self.said, self.has_failed = "", False
        if action["data"] != current.history.given.digest:
            self.said, self.has_failed = "Not done, since the data had changed. Look at the node again.", True
            return
        match action:
            case {"kind": "save", "node": int(node), "labels": labels}:
                self._save(node, None if labels is None else tuple(labels))
            case {"kind": "skip" | "back" as kind}:
                self._move_on(action["shown"], backward=kind == "back")
            case {"kind": "go", "node": int(node)}:
                remember("predict_node", node)
            case {"kind": "undo"}:
                self._undo()
            case {"kind": "retrain"}:
                self.trainer.retrain()
        self.changed_page |= action["kind"] == "retrain" or current.choice != choice

    def record(self, kind: str, verdicts: Sequence[Verdict], message: str) -> bool:
        """Write one step, and return whether it is on disk."""
        current = session()
        try:
            project = current.editable()
            self.trainer.choice = current.choice
            if not self._own_steps and project.trained is None:
                project.save_trained(self.trainer.training.step)
            self._own_steps.append(project.record(kind, verdicts))
            self.said, self.has_failed = message, False
        except DataError as error:
            self.said, self.has_failed = f"Not saved. {error}", True
        current.refresh()
        return not self.has_failed

    def _save(self, node: int, labels: tuple[str, ...] | None) -> None:
        review = self.trainer.review
        name, listed = review.history.given.names[node], ", ".join(labels or ()) or "no label"
        verb = "Accepted" if same_labels(labels, review.labels(node)) and not self.is_blind else "Saved"
        message = f"Made {name} unknown." if labels is None else f"{verb} {name}: {listed}."
        is_saved = self.record(SPOT_CHECK if self.is_blind else LABEL, [review.verdict(node, labels)], message)
        if is_saved and self.trainer.is_for_this_data:
            self._move_on(node)

    def _move_on(self, node: int | None, backward: bool = False) -> None:
        """From a node outside the queue, the way leads back to the queue's place."""
        ahead = self.queue.ahead(self.queue.waiting(self.trainer.review), node)
        remember("predict_node", ahead[-backward] if len(ahead) and node in self.queue.nodes else None)

    def _undo(self) -> None:
        """This tab's last step, or if it has made none, the project's."""
        current = session()
        standing = {step.number for step in current.history.standing}
        own = next((number for number in reversed(self._own_steps) if number in standing), None)
        try:
            step = current.project.undo(own) if current.project else None
        except DataError as error:
            self.said, self.has_failed = f"Not undone. {error}", True
            return
        current.refresh()
        if not step:
            self.said = "There is nothing to undo."
        elif len(step.verdicts) == 1 and (node := current.history.positions.get(step.verdicts[0].node)) is not None:
            self.said = f"Undid the edit of {current.history.given.names[node]}."
            if step.kind == SPOT_CHECK or not self.is_blind:
                remember("predict_node", node)
        else:
            self.said = f"Undid one step, of {counted(len(step.verdicts), 'node')}."


def desk_for(trainer: Trainer) -> Desk:
    desk = st.session_state.get("desk_state")
    if not desk or desk.trainer is not trainer:
        desk = st.session_state["desk_state"] = Desk(trainer, desk)
    return desk
