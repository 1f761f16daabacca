"""The form in which a teacher makes a lesson of the Playground's or the Sandbox's view."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlencode, urljoin

import streamlit as st

from mlviz.core.errors import DataError
from mlviz.methods.base import Method
from mlviz.ui.learn import own, site
from mlviz.ui.learn.own import OwnLesson, Subject
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared.drawn_nodes import Sample
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import download, folded

CARRIED_VIEW = "node", "step", "focus", "judge", "only", "camera"
RIGHT_MARK = "*"
NO_LINK = (
    "This is a project's data, which no link carries. The web page holds the drawn nodes' names and labels, "
    "and does not open the project."
)


def current_subject(methods: Sequence[Method], sample: Sample, state: ViewState) -> Subject:
    """The Playground's view. A project goes in as its data, and never by its key."""
    current = session()
    sample = replace(sample, expanded=state.view.expanded)
    subject = Subject(tuple(method.name for method in methods), dict(current.settings.values), sample=sample)
    if current.project:
        return replace(subject, private_data=current.data)
    return replace(subject, data_name=current.choice)


def offer_lesson(subject: Subject, state: ViewState) -> None:
    """`state` is that of the page's picture. The lesson opens on its view."""
    if not (fold := folded("Make a lesson of this view", "make_lesson")):
        return
    with fold:
        try:
            described = _form(subject)
            lesson = described.lesson()
        except DataError as error:
            st.info(plain(str(error)))
            return
        address = session().view
        view = {
            f"{own.KEY}_{part}": address[name] for part in CARRIED_VIEW if (name := f"{state.key}_{part}") in address
        }
        if subject.private_data:
            st.caption(NO_LINK)
        else:
            link = f"{urljoin(st.context.url or '', 'learn')}?{urlencode({own.KEY: str(described), **view})}"
            st.caption("Hand out this link, or add it to a course with `mlviz course --out site --lesson LINK`.")
            st.code(link, language=None)
            st.link_button("Open the lesson", link, help="See it as a student will, in a new tab.")
        help = "One file with the text, the question and the controls, which needs no server."
        download("Download the lesson as a web page", partial(site.single_page, lesson, view), "lesson.html", help)


def _form(subject: Subject) -> OwnLesson:
    def field(widget: Any, label: str, name: str, help: str, **options: Any) -> Any:
        return widget(label, key=f"made_{name}", help=help, persist_state="session", **options)

    def text(widget: Any, label: str, name: str, help: str) -> str:
        return field(widget, label, name, help, max_chars=own.LONGEST.get(name)).strip()

    offered = subject.parameters()
    left, right = st.columns(2)
    with left:
        title = text(st.text_input, "Title", "title", "The lesson's heading.")
        words = text(st.text_area, "Text (optional)", "text", "What students read first, shown as you type it.")
        controls = field(
            st.multiselect,
            "Controls",
            "controls",
            "The one or two parameters that students can move. The others stay as they are now.",
            options=list(offered),
            format_func=lambda name: offered[name].title,
            max_selections=own.MOST_CONTROLS,
        )
    with right:
        question = text(st.text_input, "Question", "question", "What students predict before they try.")
        label = f"Choices, one to a line, with {RIGHT_MARK} before the right one (optional)"
        lines = text(st.text_area, plain(label), "choices", f"Up to {own.MOST_CHOICES} answers to pick from.")
        explanation = text(st.text_area, "Explanation (optional)", "explanation", "Shown once a student has answered.")
    key = session().choice
    if subject.private_data and any(key in each for each in (title, words, question, lines, explanation)):
        raise DataError("The text holds this project's key, which would let students open it. Take it out.")
    return OwnLesson(subject, title, words, question, tuple(controls), *_choices(lines), explanation)


def _choices(text: str) -> tuple[tuple[str, ...], int | None]:
    """The choices, and the place of the one that is marked as right."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    marked = [place for place, line in enumerate(lines) if line.startswith(RIGHT_MARK)]
    if len(marked) > 1:
        raise DataError(f"Mark only one choice with {RIGHT_MARK}.")
    return tuple(line.removeprefix(RIGHT_MARK).strip() for line in lines), next(iter(marked), None)
