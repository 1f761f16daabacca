"""Label the unknown nodes, see why, and correct the labels that the method learns from."""

import streamlit as st

from mlviz.core.edits import edited
from mlviz.core.wording import counted
from mlviz.evaluation.decisions import DECISION, THRESHOLD, UNREACHED
from mlviz.evaluation.splits import FOLDS, LABELED
from mlviz.figures.palette import Palette
from mlviz.methods.registry import METHODS
from mlviz.prediction.predict import DEFAULT_METHOD
from mlviz.ui.predict import editing, lists, quality, why
from mlviz.ui.shared import controls
from mlviz.ui.shared.recipes import prediction_recipe
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import page_heading, plain
from mlviz.ui.shared.widgets import show_recipe

current = session()
edits = editing.current_edits()
data = edited(current.data, edits)
palette = Palette.of_labels(data, current.data.label_frequencies)
task = f"learning from {counted(data.known.sum(), 'known node')} to label the other {(~data.known).sum():,}"
if data.known.all():
    task = "every node is known, so see which labels the method doubts"
page_heading("Predict", f"**{plain(data.name)}**: {task}.")

settings = current.settings.without([LABELED.name, FOLDS.name])
with st.sidebar:
    names = list(dict.fromkeys([DEFAULT_METHOD, *METHODS]))
    method = controls.choose_method("Method", "predict_method", names, "The method that labels the unknown nodes.")
    st.caption(" ".join(filter(None, [method.summary, method.caveat(settings.setup(data, method))])))
    if settings.setup(data, method)[DECISION] == "true-count":
        settings = settings.without([DECISION.name])
        st.caption("The true-count rule peeks at the answer, so this page does not use it.")
    controls.setting(DECISION, settings.setup(data), without=["true-count"])
    controls.settings(THRESHOLD)
    controls.more_settings([method], [UNREACHED], shown=[])

prediction = lists.cached_prediction(data, method, settings) if data.labels.any() else None
with st.container():
    job, check = quality.expected_quality(method, settings)
listing, details = st.columns([45, 55], gap="medium")
with listing:
    node = lists.node_list(data, settings, prediction, check)
    editing.edit_history(data)
    if prediction:
        lists.exports(prediction)
        remark = (
            "These use the labels as loaded. To include your edits, download them and pass that file as the labels."
        )
        show_recipe(prediction_recipe(current.origin, method.name, settings), remark=remark if edits else "")
with details:
    if node is not None:
        editing.label_editor(data, node, prediction, palette)
        if prediction:
            why.explain(prediction, check, node, palette)
if job:
    job.advance()
