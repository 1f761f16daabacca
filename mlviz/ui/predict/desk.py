"""What each key at the review desk does to the project."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from mlviz.core.errors import DataError
from mlviz.prediction.review import Review
from mlviz.projects.history import BULK, SPOT_CHECK, UNDO, History, HistoryStep, current_action
from mlviz.projects.steps import NewerDecision
from mlviz.ui.predict.decisions import AllLabels, Decision, OneLabel
from mlviz.ui.predict.place import Job, Place
from mlviz.ui.predict.trainer import editable_project, present_trainer
from mlviz.ui.shared.browser_id import author
from mlviz.ui.shared.history_view import when, who
from mlviz.ui.shared.state import session


def version(history: History) -> list[Any]:
    """Names the state that the browser is shown. The time tells it from that of another copy of the file."""
    return _version_after(history, len(history.steps))


def _version_after(history: History, n_steps: int) -> list[Any]:
    last = history.steps[n_steps - 1 : n_steps]
    return [n_steps, last[0].time.isoformat() if last else ""]


@dataclass(frozen=True)
class Unsaved:
    """A decision that was not written. The browser has gone on meanwhile, so it is kept until it is settled."""

    decision: Decision
    why: str
    is_conflict: bool
    since: int
    """How many steps the reviewer has been told of."""
    follows: HistoryStep | None
    """The browser's last edit before it."""
    id: str

    @property
    def node(self) -> int | None:
        return session().history.positions.get(self.decision.node_id)


class Desk:
    def __init__(self, job: Job) -> None:
        self.place = Place(job)
        self.unsaved: list[Unsaved] = []
        self.said = ""
        self.has_failed = False
        self.changed_page = False
        """Whether an action has changed more than the desk shows."""
        self._n_refused = 0
        """How many answers in a row were about data that the project no longer has."""
        self._choice = session().choice
        self._data = session().history.given.digest

    def take_up(self, job: Job) -> None:
        """Call this in each run of the whole page."""
        current = session()
        if self._choice != current.choice:
            self.unsaved = []
        if (self._choice, self._data) != (current.choice, current.history.given.digest):
            self.place = Place(job)
            self.said = self.said if self.has_failed else ""
        self._choice = current.choice
        self._data = current.history.given.digest
        self.place.take_up(job)

    def act(self, action: dict[str, Any]) -> None:
        """Do what the browser asks. deck.js has the type."""
        current, choice = session(), session().choice
        self.say("")
        if not self._is_about_this_data(action):
            self.changed_page = True
            return
        match action:
            case {"kind": "save"}:
                is_saved = self._save(self._decision(action), action["since"])
                if is_saved or "next" in action:
                    self._move_on(action)
                else:
                    self.place.look_at(action["node"])
            case {"kind": "skip" | "back"}:
                self._move_on(action)
            case {"kind": "go", "target": int(node)}:
                self.place.look_at(node)
            case {"kind": "keep" | "overwrite"}:
                self._settle(action)
            case {"kind": "undo" | "redo" as kind}:
                self._undo(again=kind == "redo")
            case {"kind": "retrain"}:
                self.place.job.retrain()
                if "next" not in action:
                    self.place.start_over()
                self.changed_page = True
        self.changed_page |= current.choice != choice
        self._choice = current.choice

    def say(self, text: str, has_failed: bool = False) -> None:
        self.said = text
        self.has_failed = has_failed

    def note_edit(self, message: str) -> None:
        """Confirm an edit that was made beside the desk, and leave a node that it has decided."""
        self.say(message)
        self._choice = session().choice
        self.place.look_at(None)

    def to_take_back(self) -> Unsaved | None:
        """What Undo drops, if the browser's last decision was not saved."""
        last_edit = session().history.to_undo(author(session().browser))
        return self.unsaved[-1] if self.unsaved and self.unsaved[-1].follows == last_edit else None

    def _is_about_this_data(self, action: dict[str, Any]) -> bool:
        current = session()
        if current.fault:  # the page says so
            return False
        if _version_after(current.history, action["seen"][0]) != action["seen"]:
            cause = "an earlier copy has been put back"
        elif action["data"] != current.history.given.digest:
            cause = "the data has changed"
        else:
            self._n_refused = 0
            return True
        if action["kind"] == "save":
            self._n_refused += 1
        what = f"Your last {self._n_refused} answers were not saved" if self._n_refused > 1 else "Not done"
        self.say(f"{what}, since {cause}. Look again.", has_failed=True)
        return False

    def _decision(self, action: dict[str, Any]) -> Decision:
        """The action tells what its card asked, since the queue may have changed while it was on its way."""
        history, node = session().history, action["node"]
        if "has" in action:
            label = action["label"]
            return OneLabel(history.given.node_ids[node], label, history.title(label), action["has"])
        labels = action["labels"]
        if labels is not None:
            # The desk shows titles, and may be given either.
            names = {title: name for name, title in history.given.label_titles.items()}
            labels = tuple(names.get(each, each) for each in labels)
        trainer = present_trainer()
        return AllLabels.of(trainer.review if trainer else Review(history, None), node, labels, action["isBlind"])

    def _save(self, decision: Decision, since: int) -> bool:
        """Write one step, unless it would replace a decision that came after the first `since` steps."""
        current = session()
        history = current.history
        node = history.positions[decision.node_id]
        name = history.given.names[node]
        self.unsaved = [each for each in self.unsaved if each.decision.node_id != decision.node_id]
        try:
            if _was_decided_elsewhere(history, decision.node_id, since) and decision.contradicts(history, node):
                raise NewerDecision(name)
            decision.write(editable_project(), author(current.browser), history)
        except NewerDecision:
            current.refresh()
            self._keep_unsaved(decision, _conflict_text(decision, node), len(current.history.steps), is_conflict=True)
        except DataError as error:
            self._keep_unsaved(decision, f"{name} was not saved. {error}", since, is_conflict=False)
        else:
            self.say(decision.confirmation(name))
        current.refresh()
        return not self.has_failed

    def _keep_unsaved(self, decision: Decision, why: str, since: int, is_conflict: bool) -> None:
        follows = session().history.to_undo(author(session().browser))
        why = f"{why} You chose: {decision.chosen}."
        self.unsaved.append(Unsaved(decision, why, is_conflict, since, follows, current_action.get()))
        name = session().history.given.names[session().history.positions[decision.node_id]]
        self.say(f"{name} is not saved yet. Choose above what to do.", has_failed=True)

    def _settle(self, action: dict[str, Any]) -> None:
        unsaved = next((each for each in self.unsaved if each.id == action["question"]), None)
        if not unsaved or unsaved.node is None:
            self.say("Not done, since that question is no longer open. Look at the node again.", has_failed=True)
        elif action["kind"] == "overwrite":
            self._save(unsaved.decision, unsaved.since)
        else:
            self.say(f"Left {session().history.given.names[unsaved.node]} as it is.")
        self.unsaved = [each for each in self.unsaved if each is not unsaved]
        if "next" not in action and not self.has_failed:
            self._move_on(action)

    def _move_on(self, action: dict[str, Any]) -> None:
        if (passed := self.place.move_on(action)) is not None:
            self.said += f" Passed over {session().history.given.names[passed]}, which someone else has taken."

    def _undo(self, again: bool) -> None:
        """Undo or redo this browser's own last step."""
        current, project = session(), session().project
        if not again and (unsaved := self.to_take_back()):
            self.unsaved.pop()
            self.say("Dropped your last decision, which was not saved.")
            self.place.go_to(unsaved.node)
            return
        try:
            step = (project.redo if again else project.undo)(by=author(current.browser)) if project else None
        except DataError as error:
            self.say(f"Not done. {error}", has_failed=True)
            return
        current.refresh()
        history = current.history
        if not step:
            self.say("There is nothing to redo." if again else "You have no edit left to undo.")
            return
        self.say(f"{'Redid' if again else 'Undid'} {history.describe(step)}.")
        if len(step.nodes) == 1 and (nodes := history.nodes_of(step)):
            if (last := history.last_step_on(step.nodes[0])) and last.number > step.number:
                self.said += f" A later edit by {who(last)} stands."
            if step.kind == SPOT_CHECK or not self.place.is_blind:
                self.place.go_to(nodes[0])


def _was_decided_elsewhere(history: History, node: str, since: int) -> bool:
    """Whether another tab or a program has changed the node's decision after the first `since` steps."""
    this_desk = current_action.get().partition("-")[0] + "-"

    def is_own(step: HistoryStep) -> bool:
        return step.action.startswith(this_desk) or (step.kind == BULK and step.by == author(session().browser))

    def is_about_node(step: HistoryStep) -> bool:
        while step.kind == UNDO:
            step = history.steps[step.undoes - 1]
        return node in step.nodes

    if not any(is_about_node(step) and not is_own(step) for step in history.steps[since:]):
        return False
    return history.last_step_on(node) != history.until(since).last_step_on(node)


def _conflict_text(decision: Decision, node: int) -> str:
    history = session().history
    step = history.last_step_on(decision.node_id)
    how = f"was edited by {who(step)} {when(step)}" if step else "has had its edit undone"
    return f"{history.given.names[node]} {how}, and {decision.standing(history, node)}."


def present_desk() -> Desk | None:
    return st.session_state.get("desk_state")


def desk_for(job: Job) -> Desk:
    """One desk serves all queues, so Undo, Redo and an open question outlive a change of queue."""
    desk = st.session_state["desk_state"] = present_desk() or Desk(job)
    desk.take_up(job)
    return desk
