"""The quality to expect of the predictions."""

import streamlit as st

from mlviz.core.edits import edited
from mlviz.evaluation.settings import Settings
from mlviz.methods.base import Method
from mlviz.prediction.cross_check import CrossCheck, HeldOutFold, held_out_folds
from mlviz.prediction.predict import CHECK_FOLDS
from mlviz.ui.predict.editing import current_edits
from mlviz.ui.shared.jobs import Job, job_for, start_job
from mlviz.ui.shared.state import session

MANY_KNOWN = 200  # from here on, one edit barely moves the figures and is not worth five fits


def expected_quality(method: Method, settings: Settings) -> tuple[Job[HeldOutFold] | None, CrossCheck | None]:
    loaded, edits = session().data, current_edits()
    key = f"checked_edits_{loaded.digest}"
    checked = edits if loaded.known.sum() < MANY_KNOWN else st.session_state.get(key, [])
    data = edited(loaded, checked)
    if data.known.sum() < 2 or not data.labels.any():
        st.info("Label at least two nodes to see what quality to expect. The list says where to start.")
        return None, None
    request, total = (data.digest, method.name, settings), min(CHECK_FOLDS, int(data.known.sum()))
    job = job_for("cross_check", request) or start_job(
        "cross_check",
        Job(request, lambda done: held_out_folds(data, method, settings, skip=len(done)), total),
    )
    check = CrossCheck(job.finished) if job.finished else None
    with st.container(horizontal=True, vertical_alignment="center"):
        if check:
            figures = (f"{title} **{figure}**" for title, figure in check.quality.items())
            st.markdown(
                f"Expect {' and '.join(figures)}, by the {check.rule} rule.{check.caution}",
                help="Cross-validated on the known nodes. Unknown nodes that are unlike them will fare differently.",
                width="content",
            )
        else:
            st.markdown("Checking the quality to expect.", width="content")
        if checked != edits:
            help = "These figures and the doubted labels are from before your latest edits."
            st.button("Check again", on_click=st.session_state.__setitem__, args=(key, list(edits)), help=help)
        job.controls("fold")
    return job, check
