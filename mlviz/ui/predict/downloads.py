"""The hand-over file, and the other ways to take the work away."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from mlviz import io
from mlviz.core.errors import DataError
from mlviz.core.wording import counted
from mlviz.io.exports.excel_files import check_fits_excel, table_xlsx
from mlviz.prediction.hand_over import hand_over_table, status_counts
from mlviz.prediction.prediction_file import prediction_file
from mlviz.prediction.review import Review
from mlviz.projects.history import History
from mlviz.ui.predict.trainer import Trainer
from mlviz.ui.shared.shell import refusals
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import download, download_project, popped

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
    help = "Download every node with its final labels, or the scores, the graph or the project."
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


def _prediction_files(newest: Callable[[], Review]) -> None:
    def content(suffix: str) -> bytes:
        if not (prediction := newest().prediction):
            raise DataError("No node has a label any more.")
        return prediction_file(prediction, suffix)

    for title, help in FORMATS.items():
        suffix = title.split()[-1].lower()
        download(title, partial(content, suffix), f"mlviz-predictions.{suffix}", help)
