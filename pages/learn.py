"""Short lessons, each with a live picture and a question to answer first."""

import streamlit as st

from mlviz.ui.learn import LESSONS
from mlviz.ui.shared import controls
from mlviz.ui.shared.state import remember
from mlviz.ui.shared.text import page_heading

answered: dict[int, int] = st.session_state.setdefault("answered", {})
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
    st.progress(len(answered) / len(LESSONS), f"{len(answered)} of {len(LESSONS)} questions answered")
lesson = LESSONS[number - 1]

page_heading(f"{number}\\. {lesson.title}", "Predict first, then try it.")
words, picture = st.columns([36, 64], gap="medium")
below = st.container()
with words:
    st.markdown(lesson.text)
    knobs = st.container()
    with st.container(border=True, key="question"):
        st.markdown(f"**{lesson.question}**")
        if number not in answered:
            for index, choice in enumerate(lesson.choices):
                help = "Make this your prediction, and see the answer."
                st.button(choice, on_click=answered.__setitem__, args=(number, index), help=help, width="stretch")
        else:
            answer = lesson.answer()
            right = lesson.choices[answer.choice]
            if answered[number] == answer.choice:
                st.success(f"Right: {right}.", icon=":material/check:")
            else:
                st.warning(
                    f"You said: {lesson.choices[answered[number]]}. The answer: **{right}**.",
                    icon=":material/close:",
                )
            st.markdown(answer.explanation)
            if number < len(LESSONS):
                st.button(
                    "Next lesson",
                    type="primary",
                    on_click=remember,
                    args=("lesson", number + 1),
                    help="Go on.",
                )
            else:
                st.page_link("pages/sandbox.py", label="Now draw a graph of your own", icon=":material/arrow_forward:")
with picture:
    lesson.show(knobs, below)
