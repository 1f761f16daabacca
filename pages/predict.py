"""Label the unknown nodes or go through the candidates for one label, at the review desk, and hand the work over."""

import streamlit as st

from mlviz.core.wording import counted
from mlviz.evaluation.decisions import DECISION, THRESHOLD, UNREACHED
from mlviz.evaluation.settings import Settings
from mlviz.methods.base import Method
from mlviz.methods.registry import METHODS
from mlviz.prediction.predict import DEFAULT_METHOD, for_predicting
from mlviz.prediction.training import Training
from mlviz.ui.predict import reviewers
from mlviz.ui.predict.bulk import accept_in_bulk
from mlviz.ui.predict.candidates import Answering, choose_label
from mlviz.ui.predict.desk_view import show_desk
from mlviz.ui.predict.downloads import hand_over_menu
from mlviz.ui.predict.labeling import labeling_for
from mlviz.ui.predict.new_list import offer_new_list
from mlviz.ui.predict.quality import label_shares, show_reliability
from mlviz.ui.predict.queue_choice import CANDIDATES, choose_kind, choose_queue, chosen_kind
from mlviz.ui.predict.trainer import trainer_for
from mlviz.ui.predict.what_helps import show_what_helps
from mlviz.ui.shared import controls
from mlviz.ui.shared.history_view import show_history
from mlviz.ui.shared.recipes import prediction_recipe
from mlviz.ui.shared.state import PREDICT_METHOD, session
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import show_recipe


def choose_method(settings: Settings) -> Method:
    current, data = session(), session().data
    names = list(dict.fromkeys([DEFAULT_METHOD, *METHODS]))
    method = controls.choose_method("Method", PREDICT_METHOD, names, "The method that labels the unknown nodes.")
    st.caption(" ".join(filter(None, [method.summary, method.caveat(settings.setup(data, method))])))
    if current.settings.setup(data, method)[DECISION] == "true-count":
        st.caption("The true-count rule peeks at the answer, so this page does not use it.")
    controls.setting(DECISION, settings.setup(data, method), without=["true-count"])
    controls.settings(THRESHOLD, method=method)
    controls.more_settings([method], [UNREACHED], shown=[])
    return method


def what_was_learned(training: Training) -> str:
    trained = training.history.data
    if not trained.labels.any():
        return "labeled from the labels' names alone" if training.prediction else "nothing learned yet"
    if not trained.unknown.any():
        return "every node is known, so see which labels are doubted"
    known = counted(trained.answers.settled.sum(), "known node")
    return f"learned from {known} to label the other {trained.unknown.sum():,}"


def show_predictions() -> None:
    current = session()
    settings = for_predicting(current.settings)
    with st.sidebar:
        method = choose_method(settings)
    trainer = trainer_for(method, settings)
    with top:
        st.caption(f"**{plain(current.data.name)}**: {what_was_learned(trainer.training)}.")
        label_shares(trainer)
        accept_in_bulk(trainer)
        hand_over_menu(trainer)
    with st.container():
        choice = choose_queue(trainer)
    show_desk(labeling_for(trainer, choice))
    show_history()
    show_reliability(trainer)
    show_what_helps(trainer)
    if trainer.training.prediction:
        remark = "These learn from every edit, as retraining does." if current.project else ""
        show_recipe(prediction_recipe(current.origin, method.name, settings), remark=remark)


def show_candidates() -> None:
    with top:
        st.caption(f"**{plain(session().data.name)}**: who else belongs on a list?")
    bar = st.container().container(horizontal=True, vertical_alignment="center")
    with bar:
        choose_kind()
        label = choose_label()
    if label is None:
        reviewers.hold(None)
        with st.container(width=480):
            offer_new_list(is_only_way=True)
    else:
        with st.sidebar:
            offer_new_list()
        job = Answering(label)
        with top:
            job.show_downloads()
        with bar:
            job.show_progress()
        show_desk(job)
    show_history()


top = st.container(horizontal=True, vertical_alignment="center", key="predict_top")
with top:
    st.title("Predict", anchor=False, width="content")
if chosen_kind() == CANDIDATES:
    show_candidates()
else:
    show_predictions()
