"""The quality to expect of the predictions, and the quality that a spot check measured."""

import streamlit as st

from mlviz.figures.result_charts import reliability
from mlviz.prediction.review import Review
from mlviz.prediction.spot_check import spot_checked
from mlviz.ui.predict.trainer import Trainer
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import Html, tag
from mlviz.ui.shared.widgets import show_chart


def quality_html(trainer: Trainer, review: Review) -> Html:
    held, check, measured = trainer.training, trainer.check, spot_checked(review)
    said: list[str] = ["The quality to expect is not checked yet."]
    if not held.can_be_checked:
        said = ["Label at least two nodes and retrain, to see what quality to expect."]
    elif check:
        (micro, by_node), (macro, by_label) = check.quality.items()
        when = "" if trainer.is_checked else " before retraining"
        how = f", by the {check.rule} rule, cross-validated on the known nodes{when}.{check.caution}"
        said = [f"Expect {micro} ", tag("b", by_node), f" and {macro} ", tag("b", by_label), how]
    lines = [tag("p", *said)]
    if measured:
        lines.append(tag("p", tag("b", "Spot check: "), f"{measured}.", class_="spot-check"))
    if held.shift and held.prediction:
        advice = "Trust the spot check over the figure to expect." if measured else "Do a spot check to measure them."
        lines.append(tag("p", tag("b", "⚠ "), f"{held.shift} {advice}", class_="shift"))
    return tag("div", *lines, class_="quality")


def show_reliability(trainer: Trainer) -> None:
    is_linked = session().view.get("list") == "Reliability"  # a list of its own in released links
    fold = st.expander("How far the scores can be trusted", is_linked, key="reliability_fold", on_change="rerun")
    if fold.open:
        with fold:
            if trainer.check:
                st.caption("Where the curve follows the diagonal, a score of 0.8 is right 80% of the time.")
                show_chart(reliability(trainer.check.reliability()), "reliability")
            else:
                st.caption("This comes with the quality check.")
