"""Label the unknown nodes, review the predictions and hand them over; or review the candidates for one label."""

import streamlit as st

from mlviz.core.wording import counted
from mlviz.evaluation.decisions import DECISION, THRESHOLD, UNREACHED
from mlviz.figures.palette import Palette
from mlviz.methods.registry import METHODS
from mlviz.prediction.evidence_html import STYLE
from mlviz.prediction.predict import DEFAULT_METHOD, for_predicting
from mlviz.ui.predict.bulk import accept_in_bulk
from mlviz.ui.predict.candidates import choose_job, show_candidates
from mlviz.ui.predict.desk import desk_for
from mlviz.ui.predict.desk_view import show_desk
from mlviz.ui.predict.downloads import hand_over_menu
from mlviz.ui.predict.new_list import CANDIDATES
from mlviz.ui.predict.quality import label_shares, show_reliability
from mlviz.ui.predict.queue_choice import choose_queue
from mlviz.ui.predict.trainer import trainer_for
from mlviz.ui.shared import controls
from mlviz.ui.shared.history_view import show_history
from mlviz.ui.shared.recipes import prediction_recipe
from mlviz.ui.shared.state import PREDICT_METHOD, session
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import show_recipe


def show_predictions() -> None:
    current = session()
    data, settings = current.data, for_predicting(current.settings)
    with st.sidebar:
        names = list(dict.fromkeys([DEFAULT_METHOD, *METHODS]))
        method = controls.choose_method("Method", PREDICT_METHOD, names, "The method that labels the unknown nodes.")
        st.caption(" ".join(filter(None, [method.summary, method.caveat(settings.setup(data, method))])))
        if current.settings.setup(data, method)[DECISION] == "true-count":
            st.caption("The true-count rule peeks at the answer, so this page does not use it.")
        controls.setting(DECISION, settings.setup(data), without=["true-count"])
        controls.settings(THRESHOLD)
        controls.more_settings([method], [UNREACHED], shown=[])

    top = st.container(horizontal=True, vertical_alignment="center", key="predict_top")
    with top:
        st.title("Predict", anchor=False, width="content")
    trainer = trainer_for(method, settings)
    trained = trainer.training.history.data
    with top:
        known = counted(trained.answers.settled.sum(), "known node")
        task = f"learned from {known} to label the other {trained.unknown.sum():,}"
        if not trained.labels.any():
            task = "nothing learned yet"
        elif not trained.unknown.any():
            task = "every node is known, so see which labels are doubted"
        st.caption(f"**{plain(data.name)}**: {task}.")
        label_shares(trainer)
        accept_in_bulk(trainer)
        hand_over_menu(trainer)

    desk = desk_for(trainer)
    with st.container():
        desk.line_up(choose_queue(trainer))
    st.html(STYLE)
    show_desk(desk, Palette.of_labels(trained, current.history.given.label_frequencies))
    show_history()
    show_reliability(trainer)
    if trainer.training.prediction:
        remark = "These learn from every edit, as retraining does." if current.project else ""
        show_recipe(prediction_recipe(current.origin, method.name, settings), remark=remark)


with st.sidebar:
    job = choose_job()
if job == CANDIDATES:
    show_candidates()
    show_history()
else:
    show_predictions()
