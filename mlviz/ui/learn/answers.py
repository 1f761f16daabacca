"""A student's answers, which the browser keeps across reloads."""

from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex

import streamlit as st

from mlviz.ui.learn.lesson import Lesson
from mlviz.ui.shared.components import mount


@dataclass
class Answers:
    given: dict[str, str] | None = None
    """The choice for each lesson's `answer_key`, or None until the browser has told them."""
    change: dict[str, object] | None = None
    """The last one made in this tab, for the browser to keep."""

    def to(self, lesson: Lesson) -> str | None:
        choice = (self.given or {}).get(lesson.answer_key)
        return choice if choice in lesson.choices else None

    def give(self, lesson: Lesson, choice: str) -> None:
        self.given = (self.given or {}) | {lesson.answer_key: choice}
        self.change = {"id": token_hex(8), "answers": {lesson.answer_key: choice}}

    def clear(self) -> None:
        self.given, self.change = {}, {"id": token_hex(8), "answers": None}

    def keep(self, lesson: int) -> None:
        """Exchange the answers with the browser. Call this after the lesson's heading."""

        def take(kept: object) -> None:
            self.given = kept if isinstance(kept, dict) else {}

        data = {"known": self.given, "change": self.change, "lesson": lesson}
        with st.container(key="unseen_answers"):
            mount(Path(__file__).with_suffix(".js"), key="kept_answers", data=data, on_action=take)
