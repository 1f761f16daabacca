"""The hand-over file, and the other ways to take the work away."""

from functools import partial

import streamlit as st

from mlviz import io
from mlviz.core.errors import DataError
from mlviz.core.wording import counted
from mlviz.io.exports.excel_files import check_fits_excel, table_xlsx
from mlviz.prediction.hand_over import hand_over_table, status_counts
from mlviz.prediction.predict import Prediction
from mlviz.prediction.prediction_file import prediction_file
from mlviz.prediction.review import Review
from mlviz.ui.predict.trainer import Trainer
from mlviz.ui.shared.shell import refusals
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import download, download_project, popped

_FOR_GEPHI = "The whole graph with predictions and edge clusters, for Gephi."
FORMATS = {"Scores CSV": "Each unknown node's labels and scores.", "GraphML": _FOR_GEPHI, "GEXF": _FOR_GEPHI}


def hand_over_menu(trainer: Trainer) -> None:
    help = "Download every node with its final labels, or the scores, the graph or the project."
    if not (popover := popped("Hand over", "hand_over", icon=":material/download:", help=help)):
        return
    with popover, st.container(width=420), refusals():
        history = session().history
        review = Review(history, trainer.review.caught_up())
        _hand_over_file(review)
        if n_edits := trainer.training.n_edits_since(history):
            st.caption(f"The predictions have not learned from your last {counted(n_edits, 'edit')}; retrain for that.")
        st.markdown("**Other files**")
        with st.container(horizontal=True):
            if review.prediction:
                _prediction_files(review.prediction)
            help = "All known labels with your edits, as a label file that mlviz reads."
            download("Edited labels", partial(io.labels_csv, history.data), "mlviz-labels.csv", help)
            if project := session().project:
                download_project(project, history.given.name)


def _hand_over_file(review: Review) -> None:
    table = hand_over_table(review)
    st.markdown(f"**Every node**, with its own columns, final labels, confidence and status: {status_counts(table)}.")
    with st.container(horizontal=True):
        download("CSV", partial(io.table_csv, table), "mlviz-hand-over.csv", "The hand-over file, as UTF-8.")
        try:
            check_fits_excel(table)
            download("Excel", partial(table_xlsx, table), "mlviz-hand-over.xlsx", "The hand-over file, as a workbook.")
        except DataError as error:
            st.caption(plain(str(error)))


def _prediction_files(prediction: Prediction) -> None:
    for title, help in FORMATS.items():
        suffix = title.split()[-1].lower()
        download(title, partial(prediction_file, prediction, suffix), f"mlviz-predictions.{suffix}", help)
