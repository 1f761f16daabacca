"""A student's answers, which the browser keeps across reloads."""

from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st

from mlviz.ui.learn.lesson import Lesson
from mlviz.ui.shared.components import mount


@dataclass
class Answers:
    given: dict[str, str] = field(default_factory=dict)
    """The choice for each lesson's title."""
    has_browsers: bool = False
    """Whether those that the browser kept have arrived."""
    is_cleared: bool = False

    def to(self, lesson: Lesson) -> str | None:
        choice = self.given.get(lesson.title)
        return choice if choice in lesson.choices else None

    def give(self, lesson: Lesson, choice: str) -> None:
        self.given[lesson.title], self.is_cleared = choice, False

    def clear(self) -> None:
        self.given, self.is_cleared = {}, True


def kept_answers() -> Answers:
    answers: Answers = st.session_state.setdefault("answers", Answers())

    def take() -> None:
        kept = st.session_state["kept_answers"].get("kept")
        answers.given, answers.has_browsers = (kept if isinstance(kept, dict) else {}) | answers.given, True

    data = {"answers": answers.given if answers.has_browsers else None, "isCleared": answers.is_cleared}
    with st.container(key="unseen_answers"):
        mount(Path(__file__).with_suffix(".js"), key="kept_answers", data=data, on_kept_change=take)
    return answers
