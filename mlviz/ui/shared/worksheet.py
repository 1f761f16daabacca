"""A node's scores, worked out on the page with its own numbers."""

from collections.abc import Callable, Sequence

import numpy as np
import streamlit as st

from mlviz.core.arrays import Bools, Floats
from mlviz.figures.palette import Palette
from mlviz.methods.base import Contributions
from mlviz.methods.relational.arithmetic import Arithmetic
from mlviz.ui.shared.text import Html, chip, number, numbers, row, table

MOST_COLUMNS = 5
MOST_ROWS = 8
MOST_ROWS_UNFOLDED = 1000


class Worksheet:
    """A table with a column per label. Minor labels share the last one, so that every sum still holds."""

    def __init__(self, palette: Palette, importance: Floats) -> None:
        order = sorted(palette.order, key=lambda label: -importance[label])
        if len(order) > MOST_COLUMNS:
            order = [label for label in order[:MOST_COLUMNS] if importance[label]] or order[:1]
        self.palette = palette
        self.labels = [label for label in palette.order if label in order]
        self.rest = [label for label in palette.order if label not in order]
        self.rows: list[Html] = []

    def add(self, heading: str, values: Floats, note: str = "", strong: bool = False) -> None:
        cells = [*values[self.labels], *([values[self.rest].sum()] if self.rest else [])]
        self.rows.append(row(heading, [note, *numbers(cells)], "strong" if strong else ""))

    def add_largest(self, values: Floats, heading: Callable[[int], str], note: Callable[[int], str], noun: str) -> None:
        """A row for each of the largest rows of `values`, and one for the sum of the others."""
        order, most = np.argsort(-np.abs(values).sum(axis=1), kind="stable"), MOST_ROWS
        help = f"Give each of the {noun} a row of its own, up to {MOST_ROWS_UNFOLDED:,}."
        if len(order) > most and st.toggle(f"List all {noun}", key=f"all_{noun}", help=help):
            most = MOST_ROWS_UNFOLDED
        for index in order[:most]:
            self.add(heading(index), values[index], note(index))
        if len(order) > most:
            self.add(f"{len(order) - most:,} more {noun}, summed", values[order[most:]].sum(axis=0))

    def show(self, first: str, note: str = "") -> None:
        labels = [chip(self.palette, label) for label in self.labels]
        table(
            [first, note, *labels, *([f"{len(self.rest):,} others"] if self.rest else [])],
            self.rows,
            "worksheet",
        )
        self.rows = []


def show_arithmetic(
    update: Arithmetic, names: Sequence[str], feature_name: Callable[[int], str], palette: Palette
) -> None:
    sheet = Worksheet(palette, update.after + update.vote)
    heard, resemblance = update.weights[:, None] * update.neighbor_scores, update.resemblance
    at_sender = resemblance is not None and not resemblance.at_receiver

    st.markdown(
        r"**1. The neighbors vote.** $\;V = \sum_j w_j \, CP_j \, P_j$, with each voter's own $CP$ worked out as in 2."
        if at_sender
        else r"**1. The neighbors vote.** $\;V = \sum_j w_j \, P_j$: their scores from the step before, by weight."
    )
    votes = update.votes if at_sender else heard
    sheet.add_largest(votes, lambda i: names[update.neighbors[i]], lambda i: number(update.weights[i]), "neighbors")
    sheet.add("Sum V", votes.sum(axis=0), strong=True)
    sheet.show("Vote of", "weight w")

    if resemblance:
        st.markdown(
            "**2. The node is compared with each label's reference vector.** "
            rf"$\;CP_c = \mathrm{{norm}}\big({_SIMILARITY[resemblance.kind]}\big)$, over its features $x_f$"
            + (f", with $g = {resemblance.exponent:g}$." if resemblance.kind == "ghi" else ".")
        )
        ids, values = resemblance.feature_ids, resemblance.feature_values
        sheet.add_largest(
            resemblance.references,
            lambda i: f"RV at {feature_name(ids[i])}",
            lambda i: f"{values[i]:.3g}",
            "features",
        )
        sheet.add("Similarity", resemblance.similarity)
        sheet.add("Class propagation probability CP", resemblance.probability, strong=True)
        sheet.show("Reference vectors", "its feature x")

    beta = f"{update.beta:.3g}"
    if resemblance:
        vote = "V" if at_sender else r"CP \cdot V"
        st.markdown(
            rf"**3. The vote is blended in.** $\;M = \mathrm{{norm}}({vote})$ and "
            rf"$P' = \mathrm{{norm}}\big(\beta M + (1 - \beta) P\big)$, with $\beta = {beta}$ at this step."
        )
        if not at_sender:
            sheet.add("CP · V", update.votes.sum(axis=0))
        sheet.add("M, scaled to sum to 1", update.vote, f"× {beta}")
    else:
        st.markdown(
            rf"**2. The vote is blended in.** $\;P' = \beta V + (1 - \beta) P$, with $\beta = {beta}$ at this step."
        )
        sheet.add("Vote V", update.vote, f"× {beta}")
    sheet.add("Scores before, P", update.before, f"× {1 - update.beta:.3g}")
    if resemblance:
        sheet.add("Blend", update.blend)
    sheet.add(f"Scores after step {update.step}", update.after, strong=True)
    sheet.show("Blend", "share")


_SIMILARITY = {
    "ghi": r"\sum_f \min(x_f^g, RV_{fc}^g)",
    "cosine": r"\sum_f x_f RV_{fc} \,/\, \lVert x \rVert \lVert RV_c \rVert",
    "inner": r"\sum_f x_f RV_{fc}",
}


def show_contributions(contributions: Contributions, names: Sequence[str], known: Bools, palette: Palette) -> None:
    neighbors, total = contributions.neighbors, contributions.parts.sum(axis=0)
    sheet = Worksheet(palette, total)
    status = np.where(known[neighbors], "known", "inferred")
    sheet.add_largest(
        contributions.parts, lambda index: names[neighbors[index]], lambda index: status[index], "neighbors"
    )
    sheet.add("Score", total, strong=True)
    sheet.show("Contribution of")
