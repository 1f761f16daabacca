"""The predictions under review, and the tasks that check and renew them."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from mlviz.evaluation.settings import Settings
from mlviz.methods.base import Method
from mlviz.prediction.cross_check import CrossCheck, cross_check
from mlviz.prediction.review import Review
from mlviz.prediction.training import Training
from mlviz.projects.history import History
from mlviz.projects.project import Project
from mlviz.ui.live.buttons import button
from mlviz.ui.live.task import Task, once
from mlviz.ui.shared.state import session


@dataclass
class Trainer:
    choice: str
    """The dataset or project that it works on."""
    training: Training
    check: CrossCheck | None = None
    """After retraining, the earlier one serves until the next is done."""
    checking: Task[CrossCheck] | None = None
    retraining: Task[Training] | None = None
    is_check_due: bool = True

    @property
    def is_for_this_data(self) -> bool:
        current = session()
        held, now = self.training.history, current.history
        return self.choice == current.choice and held.given.digest == now.given.digest and now.continues(held)

    @property
    def is_checked(self) -> bool:
        """Whether `check` is of the present predictions."""
        return self.check is not None and self.check.data.digest == self.training.history.data.digest

    @property
    def review(self) -> Review:
        return Review(session().history, self.training.prediction)

    def retrain(self) -> None:
        self.stop()
        held, history = self.training, session().history
        self.retraining = Task(once(partial(Training.of, history, held.method, held.settings, held.prediction)))

    def stop(self) -> None:
        for task in (self.checking, self.retraining):
            if task:
                task.stop()
        self.checking = self.retraining = None

    def collect(self) -> None:
        """Take what has been finished, and start what is due."""
        current = session()
        with current.noting_refusals():
            if self.retraining and (training := self.retraining.collect().result):
                self.training, self.retraining, self.is_check_due = training, None, True
                if current.project:
                    current.project.save_trained(training.step)
            if self.is_check_due and not current.is_dragging and not self.retraining:
                self._start_check()
            if self.checking and (check := self.checking.collect().result):
                self.check, self.checking = check, None
        if failed := next((task for task in (self.checking, self.retraining) if task and task.is_stopped), None):
            current.notices += [failed.failure] if failed.failure else []
            self.stop()

    def _start_check(self) -> None:
        held, self.is_check_due = self.training, False
        if held.can_be_checked:
            self.checking = Task(once(partial(cross_check, held.history.data, held.method, held.settings)))
        else:
            self.check = None


def trainer_for(method: Method, settings: Settings) -> Trainer:
    """Edits leave the predictions as they are. Other data, another method or other settings make new ones."""
    current, trainer = session(), st.session_state.get("trainer")
    if not (trainer and trainer.is_for_this_data):
        step = current.project.trained if current.project else None
        history = current.history if step is None else current.history.until(step)
        trainer = _replacing(trainer, history, method, settings)
    elif (trainer.training.method, trainer.training.settings) != (method, settings):
        trainer = _replacing(trainer, trainer.training.history, method, settings)
    trainer.collect()
    return trainer


def present_trainer() -> Trainer | None:
    """The one that this tab last used, if it is for the data that is open."""
    trainer = st.session_state.get("trainer")
    return trainer if trainer and trainer.is_for_this_data else None


def editable_project() -> Project:
    """The project to write an edit to. The predictions under review hold still, in a new project and after a reload."""
    trainer = present_trainer()
    project = session().editable()
    if trainer:
        trainer.choice = session().choice
        if project.trained is None:
            project.save_trained(trainer.training.step)
    return project


def _replacing(old: Trainer | None, history: History, method: Method, settings: Settings) -> Trainer:
    if old:
        old.stop()
    st.session_state["trainer"] = Trainer(session().choice, Training.of(history, method, settings))
    return st.session_state["trainer"]


def show_progress(trainer: Trainer) -> None:
    if trainer.retraining:
        _watch(trainer, trainer.retraining, "Retraining")
    elif trainer.checking:
        _watch(trainer, trainer.checking, "Checking the quality")
    elif trainer.training.can_be_checked and not trainer.is_checked:
        help = "Cross-validate on the known nodes, for the quality to expect and the doubts."
        button("Check the quality", on_click=setattr, args=(trainer, "is_check_due", True), help=help)


def _watch(trainer: Trainer, task: Task[Any], activity: str) -> None:
    def draw() -> None:
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="right", key="background"):
            st.progress(task.progress[0], activity, width=150)
            button("Stop", on_click=trainer.stop, type="tertiary", help="Stop this, and go on with what there is.")

    task.watch(draw)
