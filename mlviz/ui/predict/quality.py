"""The quality to expect of the predictions, what a spot check measured, and how common each label is."""

import numpy as np
import pandas as pd
import streamlit as st

from mlviz.core.wording import counted
from mlviz.evaluation.decisions import rule_title
from mlviz.evaluation.shares import SHARES, expected_shares, named_shares
from mlviz.figures.result_charts import reliability
from mlviz.prediction.cross_check import too_few_note
from mlviz.prediction.review import Review
from mlviz.prediction.spot_check import ENOUGH_CHECKED, SpotCheck
from mlviz.ui.live.buttons import button
from mlviz.ui.predict.trainer import Trainer
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import Html, tag
from mlviz.ui.shared.widgets import popped, show_chart

SHOWN_SHARES = 3


def quality_html(trainer: Trainer, review: Review, with_doubts: bool = False) -> Html:
    held, check, spot_check = trainer.training, trainer.check, SpotCheck(review)
    said: list[str] = ["The quality to expect is not checked yet."]
    if too_few := too_few_note(held.history.data):
        said = [too_few, " Then retrain."]
    elif not held.prediction:
        said = ["No node has a label, so the quality cannot be estimated yet. Give some, then retrain."]
    elif check and check.quality:
        (first, its_figure), (second, other_figure) = check.quality.items()
        when = "" if trainer.is_checked else " before retraining"
        rule = rule_title(check.rule)
        how = f", by the {rule} rule, cross-validated on the known nodes{when}.{check.caution}"
        said = [f"Expect {first} ", tag("b", its_figure), f" and {second} ", tag("b", other_figure), how]
    lines = [tag("p", *said)]
    if held.prediction and len(held.prediction.unknown):
        lines.append(tag("p", held.prediction.share_note(SHOWN_SHARES), class_="shares"))
    if with_doubts and check and check.quality and check.n_wrong:
        lines.append(tag("p", check.doubts_note))
    if summary := spot_check.summary:
        lines.append(tag("p", tag("b", "Spot check: "), summary, class_="spot-check"))
    if held.shift and held.prediction:
        advice = f"A spot check of {ENOUGH_CHECKED} nodes measures them."
        advice = "Trust the spot check over the figure to expect." if spot_check.is_enough else advice
        lines.append(tag("p", tag("b", "⚠ "), f"{held.shift} {advice}", class_="shift"))
    return tag("div", *lines, class_="quality")


def label_shares(trainer: Trainer) -> None:
    prediction, help = trainer.training.prediction, "See how common each label is, and give the shares that you expect."
    is_off = not (prediction and len(prediction.unknown))
    popover = popped("Label shares", "label_shares", icon=":material/percent:", help=help, disabled=is_off)
    if not (popover and prediction):
        return
    names, given = prediction.data.label_names, named_shares(prediction.setup)

    def expect(shares: dict[str, float]) -> None:
        current = session()
        with current.noting_refusals():
            expected_shares(prediction.setup.replacing(shares=SHARES.check(shares)))
            current.settings = current.settings.without([SHARES.name]).updated(
                {SHARES.name: SHARES.check(shares) or None}
            )
        st.session_state["share_edits"] = st.session_state.get("share_edits", 0) + 1

    def on_edit() -> None:
        typed = {
            names[int(place)]: cells.get("expected") for place, cells in st.session_state[key]["edited_rows"].items()
        }
        shares = given | {name: percent if percent is None else percent / 100 for name, percent in typed.items()}
        expect({name: share for name, share in shares.items() if share is not None})

    table, key = prediction.shares(), f"shares_{st.session_state.get('share_edits', 0)}"
    spot_check = SpotCheck(trainer.review)
    table.insert(3, "checked", spot_check.shares(names) if spot_check.answers else np.nan)
    columns = {
        "known": ("Known", "The share of the known nodes that have the label."),
        "predicted": ("Predicted", "The share of the other nodes that are predicted to have it."),
        "checked": ("Spot check", "The share of the spot-checked nodes that have it."),
        "expected": ("Expected", "Type the share of the other nodes that you expect to have it."),
    }
    with popover, st.container(width=480):
        st.caption(
            "If the known nodes were chosen, and not drawn at random, predictions copy their shares. "
            "Type a percentage under **Expected** to correct the scores and labels for it."
        )
        st.data_editor(
            pd.DataFrame({"Label": prediction.data.titles} | {name: 100 * table[name] for name in columns}),
            hide_index=True,
            disabled=["Label", "known", "predicted", "checked"],
            column_config={
                name: st.column_config.NumberColumn(title, help=help, format="%.1f%%", min_value=0, max_value=100)
                for name, (title, help) in columns.items()
            },
            key=key,
            on_change=on_edit,
            placeholder="",
        )
        missing = ENOUGH_CHECKED - len(spot_check.answers)
        with st.container(horizontal=True, vertical_alignment="center"):
            found, help = dict(zip(names, table["checked"].round(4), strict=True)), "Expect the shares that it found."
            button("Take from the spot check", on_click=expect, args=(found,), disabled=missing > 0, help=help)
            button("Clear", on_click=expect, args=({},), disabled=not given, help="Predict without a correction.")
        if missing > 0:
            st.caption(f"The spot check needs {counted(missing, 'more answer')} to give shares.")


def show_reliability(trainer: Trainer) -> None:
    is_linked = "reliability" in session().view
    fold = st.expander("How far the scores can be trusted", is_linked, key="reliability_fold", on_change="rerun")
    if fold.open:
        with fold:
            if trainer.check:
                st.caption("Where the curve follows the diagonal, a score of 0.8 is right 80% of the time.")
                show_chart(reliability(trainer.check.reliability()), "reliability")
            else:
                st.caption("This comes with the quality check.")
