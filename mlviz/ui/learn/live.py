"""A lesson on the Learn page: its controls, its question and its picture."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from mlviz.core.parameters import Value
from mlviz.ui.learn.answers import Answers
from mlviz.ui.learn.exhibit import Exhibit
from mlviz.ui.learn.lesson import Control, Lesson, MatrixControl
from mlviz.ui.live import internals
from mlviz.ui.live.buttons import button
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared import drawing
from mlviz.ui.shared.controls import local_setting, synced
from mlviz.ui.shared.graph_player import following, show_player, show_stepped
from mlviz.ui.shared.node_panel import node_panel
from mlviz.ui.shared.state import remember, session
from mlviz.ui.shared.text import Html, plain, tag
from mlviz.ui.shared.widgets import show_chart

_STYLE = f"<style>{drawing.CSS}{Path(__file__).with_name('lesson.css').read_text('utf-8')}</style>"
CELL_WIDTH = 52


def show_text(*parts: Html) -> None:
    st.html(tag("div", *parts, class_="lesson-text"))


def show_controls(lesson: Lesson) -> list[Value]:
    """Return their values. One that is not offered has its default."""
    st.html(_STYLE)
    values: list[Value] = []
    for control in lesson.controls:
        values.append(_value(control) if control.is_offered(values) else control.parameter.default)
    return values


def _value(control: Control) -> Value:
    if isinstance(control, MatrixControl):
        return _matrix(control)
    return local_setting(control.prefix, control.parameter)


def _matrix(control: MatrixControl) -> str:
    parameter = control.parameter
    session().local_settings.append(control.name)

    def current() -> str:
        text = session().view.get(control.name, "")
        return text if text in control.options else parameter.default

    def tick(place: int, is_ticked: bool) -> None:
        digits = list(current())
        digits[place] = str(int(is_ticked))
        remember(control.name, "".join(digits), parameter.default)

    with st.container(key=control.name, gap=None):
        st.markdown(parameter.title, help=parameter.help)
        with st.container(horizontal=True, gap=None):
            st.space(CELL_WIDTH)
            for group in control.groups:
                st.caption(group, width=CELL_WIDTH)
        for row, group in enumerate(control.groups):
            with st.container(horizontal=True, gap=None, vertical_alignment="center"):
                st.caption(group, width=CELL_WIDTH)
                for column, place in enumerate(control.places[row].tolist()):
                    synced(
                        st.checkbox,
                        control.cell_title(row, column),
                        f"{control.name}_{row}_{column}",
                        current()[place] == "1",
                        partial(tick, place),
                        label_visibility="collapsed",
                        width=CELL_WIDTH,
                    )
    return current()


def show_question(lesson: Lesson, values: list[Value], answers: Answers) -> bool:
    """The choices, or once one is made, the answer. Return whether it is answered."""
    show_text(tag("p", lesson.question, class_="asked typed"))
    if said := answers.to(lesson):
        show_text(lesson.verdicts(lesson.answer(*values))[said])
        return True
    for choice in lesson.choices:
        help = "Make this your prediction, and see the answer."
        button(plain(choice), on_click=answers.give, args=(lesson, choice), help=help, width="stretch")
    return False


def show_exhibit(key: str, exhibit: Exhibit, below: internals.Container) -> None:
    """`below` is a wide place under the lesson, for a node's arithmetic."""
    scene = exhibit.scene
    if scene is None:
        _show_without_player(exhibit)
        return
    state = ViewState(key, scene.data, entry_ids(exhibit), exhibit.usual_node)
    if exhibit.beside:
        picture, beside = st.columns([60, 40], gap="small")
        with beside:
            show_stepped(state, f"{key}_beside", exhibit.beside)
    else:
        picture = st.container()
    with picture:
        show_player(state, scene, exhibit.height, autoplay=True)
    node = state.view.node
    if exhibit.of_node and node is not None:
        with following(state, "of_node", "node"):
            show_stepped(state, f"{key}_of_node", exhibit.of_node(node))
    show_stepped(state, f"{key}_board", exhibit.row(marks_leads=not session().is_dragging))
    if exhibit.remark:
        st.caption(plain(exhibit.remark))
    if exhibit.trials:
        labels = [entry for entry in scene.palette.order if entry < scene.data.n_labels]  # the others color links
        with below:
            node_panel(state, replace(scene, palette=replace(scene.palette, order=labels)), exhibit.trials)


def entry_ids(exhibit: Exhibit) -> list[str]:
    """What an address calls the legend's entries: the labels by their names, and others by their titles."""
    assert exhibit.scene
    scene = exhibit.scene
    labels = scene.data.label_names if scene.entry_noun == "label" else []
    return [*labels, *scene.palette.names[len(labels) :]]


def _show_without_player(exhibit: Exhibit) -> None:
    show_text(Html(exhibit.row()[-1]))
    for number, (column, chart) in enumerate(zip(st.columns(len(exhibit.charts)), exhibit.charts, strict=True)):
        with column:
            show_chart(chart, f"lesson_chart_{number}")
    st.caption(plain(exhibit.remark))
