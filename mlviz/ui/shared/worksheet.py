"""A node's scores, worked out on the page with its own numbers."""

from collections.abc import Iterable, Sequence

import numpy as np
import streamlit as st

from mlviz.core.arrays import Floats, Ints
from mlviz.core.wording import counted
from mlviz.figures.palette import Palette
from mlviz.methods.explanation import Explanation, Line, Terms
from mlviz.ui.shared.text import Html, chip, numbers, row, table

MOST_COLUMNS = 5
MOST_ROWS = 8
MOST_ROWS_UNFOLDED = 1000


def label_columns(
    palette: Palette, importance: Floats, needed: Iterable[int] = (), count: int = MOST_COLUMNS
) -> list[int]:
    """The `needed` labels, however many, and the most important others that fit in `count`."""
    if len(palette.order) <= count:
        return list(palette.order)
    chosen = set(needed)
    others = [label for label in sorted(palette.order, key=lambda label: -importance[label]) if label not in chosen]
    chosen |= {label for label in others[: max(count - len(chosen), 0)] if importance[label]}
    return [label for label in palette.order if label in chosen] or others[:1]


class Worksheet:
    """A table with a column for each of some labels. The others share the last one, so that every sum still holds."""

    def __init__(self, palette: Palette, labels: Sequence[int]) -> None:
        self.palette, self.labels = palette, list(labels)
        self.rest = [label for label in palette.order if label not in labels]
        self.rows: list[Html] = []
        self.n_folds = 0

    def add(self, heading: str, values: Floats, note: str = "", strong: bool = False) -> None:
        cells = [*values[self.labels], *([values[self.rest].sum()] if self.rest else [])]
        self.rows.append(row(heading, [note, *numbers(cells)], "strong" if strong else ""))

    def add_largest(self, terms: Terms, names: Sequence[str]) -> None:
        """A row for each of the largest terms, and one for the sum of the others."""
        values, noun, most = terms.values, terms.noun, MOST_ROWS
        order, self.n_folds = np.argsort(-np.abs(values).sum(axis=1), kind="stable"), self.n_folds + 1
        help = f"Give each of the {noun} a row of its own, up to {MOST_ROWS_UNFOLDED:,}."
        if len(order) > most and st.toggle(f"List all {noun}", key=f"all_{noun}_{self.n_folds}", help=help):
            most = MOST_ROWS_UNFOLDED
        for index in order[:most]:
            heading = terms.headings[index] if terms.nodes is None else names[terms.nodes[index]]
            note = terms.notes[index] if len(terms.notes) else ""
            self.add(heading, values[index], note if isinstance(note, str) else f"{note:.3g}")
        if len(order) > most:
            self.add(f"{len(order) - most:,} more {noun}, summed", values[order[most:]].sum(axis=0))

    def show(self, first: str, note: str = "") -> None:
        labels = [chip(self.palette, label) for label in self.labels]
        table(
            [first, note, *labels, *([counted(len(self.rest), "other")] if self.rest else [])],
            self.rows,
            "worksheet",
        )
        self.rows = []


def show_explanation(
    explanation: Explanation, names: Sequence[str], palette: Palette, in_focus: Ints | Sequence[int] = ()
) -> None:
    """The labels `in_focus` get a column each, however low they score."""
    show_sheets(explanation, names, Worksheet(palette, label_columns(palette, explanation.scores, in_focus)))


def show_sheets(explanation: Explanation, names: Sequence[str], worksheet: Worksheet) -> None:
    for sheet in explanation.sheets:
        st.markdown(sheet.text)
        place = st.container()  # above the switches that list more rows
        for entry in sheet.rows:
            if isinstance(entry, Line):
                worksheet.add(entry.heading, entry.values, entry.note, entry.strong)
            else:
                worksheet.add_largest(entry, names)
        with place:
            worksheet.show(sheet.heading, sheet.note_heading)
        if sheet.remark:
            st.caption(sheet.remark)
