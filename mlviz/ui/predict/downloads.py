"""The hand-over file, and the other ways to take the work away."""

import shlex
from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import streamlit as st

from mlviz import io
from mlviz.core.errors import DataError
from mlviz.core.wording import counted
from mlviz.io.exports.excel_files import check_fits_excel, table_xlsx
from mlviz.models.fitting import check_method_can_be_kept, fit_with
from mlviz.prediction.hand_over import hand_over_table, status_counts
from mlviz.prediction.prediction_file import prediction_file
from mlviz.prediction.review import Review
from mlviz.projects.history import History
from mlviz.projects.project import file_name_for
from mlviz.ui.live.buttons import button
from mlviz.ui.live.task import once, page_task
from mlviz.ui.predict.trainer import Trainer
from mlviz.ui.shared.shell import refusals
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import download, download_project, popped

_WANTED_MODEL = "wanted_model"
_FOR_GEPHI = "The whole graph with predictions and edge clusters, for Gephi."
FORMATS = {"Scores CSV": "Each unknown node's labels and scores.", "GraphML": _FOR_GEPHI, "GEXF": _FOR_GEPHI}


def newest_history() -> Callable[[], History]:
    """Files are made at the click, on another thread. This gives them the edits made since the page was drawn."""
    current = session()
    drawn, project = current.history, current.project

    def newest() -> History:
        now = project.history if project else drawn
        return now if now.given.digest == drawn.given.digest else drawn

    return newest


def hand_over_menu(trainer: Trainer) -> None:
    help = "Download every node with its final labels, or the scores, the graph, the project or a model."
    if not (popover := popped("Hand over", "hand_over", icon=":material/download:", help=help)):
        return
    with popover, st.container(width=420), refusals():
        history, project, held = session().history, session().project, trainer.training.prediction
        history_at_click = newest_history()

        def newest() -> Review:
            now = history_at_click()
            return Review(now, Review(now, held).caught_up())

        review = newest()
        _hand_over_file(review, newest)
        if n_edits := trainer.training.n_edits_since(history):
            st.caption(f"The predictions have not learned from your last {counted(n_edits, 'edit')}; retrain for that.")
        st.markdown("**Other files**")
        with st.container(horizontal=True):
            if review.prediction:
                _prediction_files(newest)
            help = "Every yes and no with your edits, as a label file that mlviz reads. What is not known is blank."
            download("Edited labels", lambda: io.labels_csv(history_at_click().data), "mlviz-labels.csv", help)
            if project:
                download_project(project, history.given.name)
        if review.prediction:
            _model_file(trainer, history)


def _hand_over_file(review: Review, newest: Callable[[], Review]) -> None:
    table, project = hand_over_table(review), session().project
    st.markdown(f"**Every node**, with its own columns, final labels, confidence and status: {status_counts(table)}.")
    if review.history.last_update:
        st.caption("Each row is marked as new, changed or the same, against the last hand-over before the update.")
    with st.container(horizontal=True):
        help = "The hand-over file, as UTF-8."
        download("CSV", lambda: io.table_csv(hand_over_table(newest(), project)), "mlviz-hand-over.csv", help)
        try:
            check_fits_excel(table)
            help = "The hand-over file, as a workbook."
            download("Excel", lambda: table_xlsx(hand_over_table(newest(), project)), "mlviz-hand-over.xlsx", help)
        except DataError as error:
            st.caption(plain(str(error)))


def _model_file(trainer: Trainer, history: History) -> None:
    """Fitting takes a while, so it waits to be asked for. The model learns from every edit so far."""
    method, settings = trainer.training.method, trainer.training.settings
    st.markdown("**A model** labels new rows without refitting.")
    try:
        check_method_can_be_kept(method)
    except DataError as error:
        st.caption(plain(str(error)))
        return
    request = history.data.digest, method, settings
    if st.session_state.get(_WANTED_MODEL) != request:
        help = f"Fit {method.title} on all labels so far, as one file to download."
        button("Make a model", on_click=st.session_state.update, args=({_WANTED_MODEL: request},), help=help)
        return
    task = page_task("model", request, once(partial(fit_with, history.data, method, settings)))
    if model := task.result:
        file_name = PurePath(file_name_for(history.given.name)).with_suffix(".model").name
        download("Download model", model.to_bytes, file_name, "One file, which holds no code.")
        st.caption(plain(f"{model.quality} {model.contents}"))
        st.code(shlex.join(["mlviz", "predict", "new.csv", "--model", file_name]), "shell", wrap_lines=True)
    elif task.failure:
        st.error(task.failure)
    else:
        task.watch(lambda: st.progress(*task.progress))


def _prediction_files(newest: Callable[[], Review]) -> None:
    def content(suffix: str) -> bytes:
        if not (prediction := newest().prediction):
            raise DataError("No node has a label any more.")
        return prediction_file(prediction, suffix)

    for title, help in FORMATS.items():
        suffix = title.split()[-1].lower()
        download(title, partial(content, suffix), f"mlviz-predictions.{suffix}", help)
