"""Short lessons, each with a live picture and a question to answer first."""

import streamlit as st

from mlviz.ui.learn import LESSONS
from mlviz.ui.learn.answers import Answers
from mlviz.ui.live.buttons import button
from mlviz.ui.shared import controls
from mlviz.ui.shared.state import remember
from mlviz.ui.shared.text import page_heading

answers: Answers = st.session_state.setdefault("answers", Answers())
numbers = list(range(1, len(LESSONS) + 1))
with st.sidebar:
    number = controls.choose(
        "Lesson",
        "lesson",
        numbers,
        "Each takes about four minutes, and builds on the one before.",
        widget=st.radio,
        format_func=lambda each: f"{each}\\. {LESSONS[each - 1].title}",
    )
    n_answered = sum(answers.to(each) is not None for each in LESSONS)
    st.progress(n_answered / len(LESSONS), f"{n_answered} of {len(LESSONS)} questions answered")
    help = "This browser keeps your answers. Clear them to be asked again."
    button("Clear my answers", on_click=answers.clear, disabled=not n_answered, help=help)
lesson = LESSONS[number - 1]

page_heading(f"{number}\\. {lesson.title}", "Predict first, then try it.")
answers.keep(number)
words, picture = st.columns([36, 64], gap="medium")
below = st.container()
with words:
    st.markdown(lesson.text)
    knobs = st.container(key="knobs")
    with st.container(border=True, key="question"):
        st.markdown(f"**{lesson.question}**")
        if not (said := answers.to(lesson)):
            for choice in lesson.choices:
                help = "Make this your prediction, and see the answer."
                button(choice, on_click=answers.give, args=(lesson, choice), help=help, width="stretch")
        else:
            answer = lesson.answer()
            right = lesson.choices[answer.choice]
            if said == right:
                st.success(f"Right: {right}.", icon=":material/check:")
            else:
                st.warning(f"You said: {said}. The answer: **{right}**.", icon=":material/close:")
            st.markdown(answer.explanation)
            if number < len(LESSONS):
                button(
                    "Next lesson",
                    type="primary",
                    on_click=remember,
                    args=("lesson", number + 1),
                    help="Open the next lesson.",
                )
            else:
                st.page_link("pages/sandbox.py", label="Now draw a graph of your own", icon=":material/arrow_forward:")
with picture:
    lesson.show(knobs, below)
