"""Short lessons, each with a live picture and a question to answer first."""

from functools import partial

import streamlit as st

from mlviz.core.errors import DataError
from mlviz.ui.learn import live, own, site
from mlviz.ui.learn.answers import Answers
from mlviz.ui.learn.lessons import LESSONS
from mlviz.ui.live.buttons import button
from mlviz.ui.shared import controls
from mlviz.ui.shared.state import remember, session
from mlviz.ui.shared.text import page_heading, plain
from mlviz.ui.shared.widgets import download

answers: Answers = st.session_state.setdefault("answers", Answers())
teachers_lesson = None
if own.KEY in session().view:
    try:
        teachers_lesson = own.OwnLesson.parse(session().view[own.KEY]).lesson()
    except DataError as error:
        session().notices.append(f"{error} Showing the built-in lessons instead.")
        remember(own.KEY, None)

with st.sidebar:
    if teachers_lesson:
        number = 0
        lesson = teachers_lesson
        heading = plain(lesson.title)
        st.caption("This lesson came with the link that you opened.")
        button("Built-in lessons", on_click=remember, args=(own.KEY, None), help="Leave it. Back returns to it.")
    else:
        number = controls.choose(
            "Lesson",
            "lesson",
            list(range(1, len(LESSONS) + 1)),
            "Each takes about five minutes, and builds on the ones before.",
            widget=st.radio,
            format_func=lambda each: f"{each}\\. {LESSONS[each - 1].title}",
        )
        lesson = LESSONS[number - 1]
        heading = f"{number}\\. {lesson.title}"
        n_answered = sum(answers.to(each) is not None for each in LESSONS)
        st.progress(n_answered / len(LESSONS), f"{n_answered} of {len(LESSONS)} questions answered")
    help = "This browser keeps your answers. Clear them to be asked again."
    button("Clear my answers", on_click=answers.clear, disabled=not answers.given, help=help)
    help = "One file with the text, the question and the controls, which needs no server. It takes a moment to make."
    download("Download this lesson", partial(site.single_page, lesson, session().view), "lesson.html", help)

page_heading(heading, "Predict first, then try it.")
answers.keep(number)
words, picture = st.columns([34, 66], gap="medium")
below = st.container()
with words:
    live.show_text(lesson.text)
    with st.container(key="knobs"):
        values = live.show_controls(lesson)
    with st.container(border=True, key="question"):
        is_answered = live.show_question(lesson, values, answers)
        if is_answered and number == len(LESSONS):
            st.page_link("pages/sandbox.py", label="Now draw a graph of your own", icon=":material/arrow_forward:")
        elif is_answered and not teachers_lesson:
            help = "Open the next lesson."
            button("Next lesson", type="primary", on_click=remember, args=("lesson", number + 1), help=help)
with picture:
    live.show_exhibit(lesson.key, lesson.show(*values), below)
