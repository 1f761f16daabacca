"""The last step of an explanation: from a node's scores to its labels."""

from collections.abc import Mapping, Sequence

import numpy as np
import streamlit as st

from mlviz.core.arrays import Bools, Floats, normalize_rows
from mlviz.evaluation.decisions import Decision
from mlviz.figures.palette import Palette
from mlviz.ui.shared.text import Html, chip, numbers, row, table, tag

MOST_DIGITS = 12


def deciding_values(decision: Decision) -> Floats:
    """Of a decision on one node: what is held against the cut-off."""
    return normalize_rows(decision.scores[0]) if decision.cutoff and decision.cutoff.on_shares else decision.scores[0]


def _digits(decision: Decision) -> int:
    """Enough that no rejected value is written like the cut-off."""
    cutoff = decision.cutoff.value if decision.cutoff else 0
    rejected = deciding_values(decision)[~decision.labels[0]]
    below = rejected[rejected < cutoff]
    for count in range(3, MOST_DIGITS):
        if round(cutoff, count) not in below.round(count):
            return count
    return MOST_DIGITS


def _cutoff_text(decision: Decision) -> str:
    cutoff = decision.cutoff
    return f"{cutoff.value:.{_digits(decision)}f}" if cutoff and np.isfinite(cutoff.value) else "none"


def _cells(decision: Decision, labels: Sequence[int]) -> list[Html]:
    values, digits, is_given = deciding_values(decision), _digits(decision), decision.labels[0]
    cutoff = decision.cutoff.value if decision.cutoff else 0
    marks = ["" if not is_given[label] else "✓ " if values[label] >= cutoff else "✓ top " for label in labels]
    return [
        tag("td", f"{mark}{values[label]:.{digits}f}", class_="strong" * bool(mark))
        for mark, label in zip(marks, labels, strict=True)
    ]


def compared_decisions(
    decisions: Mapping[str, Decision], labels: Sequence[int], truth: Bools, palette: Palette
) -> None:
    """A column for each method's title, and a row for each label."""
    by_label = zip(*(_cells(decision, labels) for decision in decisions.values()), strict=True)
    rows = [
        row(tag("span", chip(palette, label), tag("small", " true" * bool(truth[label]))), cells)
        for label, cells in zip(labels, by_label, strict=True)
    ]
    kinds = ["share" if each.cutoff and each.cutoff.on_shares else "score" for each in decisions.values()]
    help = "A label is predicted from this value on. A share is a score divided by the sum of the node's scores."
    rows.append(row("Cut-off", map(_cutoff_text, decisions.values()), "ruled", help))
    table(
        ["✓ predicted", *(f"{title} {kind}" for title, kind in zip(decisions, kinds, strict=True))], rows, "decisions"
    )


def show_decision(decision: Decision, labels: Sequence[int], palette: Palette) -> None:
    scores, cutoff = decision.scores[0], decision.cutoff
    st.markdown(f"**The decision.** {rule_sentence(decision)}")
    on_shares = cutoff is not None and cutoff.on_shares
    rows = [row("Score", numbers(scores[list(labels)]))] if on_shares else []
    rows.append(row(f"Share of {scores.sum():.3f}" if on_shares else "Score", _cells(decision, labels)))
    rows.append(row("Cut-off", [_cutoff_text(decision)] * len(labels)))
    table(["✓ predicted", *(chip(palette, label) for label in labels)], rows, "decision")


def rule_sentence(decision: Decision) -> str:
    cutoff, start = decision.cutoff, ""
    if not decision.reached[0]:
        if not decision.scores.any():
            return "No label has reached this node, and unreached nodes get none."
        start = "No label has reached this node, so the rule for unreached nodes gives its scores. "
    if cutoff is None:
        return (
            f"{start}The true count rule peeks, and gives the node its {decision.labels.sum()} best, as many as it has."
        )
    if cutoff.least_top == cutoff.value and not cutoff.on_shares:
        return f"{start}The node gets every label that scores at least {cutoff.value:g}."
    if decision.scores.max() < cutoff.least_top:
        return f"{start}Some training nodes have no label, so a top score below {cutoff.least_top:.3f} gives none."
    if not np.isfinite(cutoff.value):
        return f"{start}The node gets its top label only, since that already gives as many labels as known nodes have."
    return (
        f"{start}The node gets its top label, and any other whose {'share' if cutoff.on_shares else 'score'} reaches "
        f"{_cutoff_text(decision)}. That cut-off gives hidden nodes as many labels, on average, as known ones have."
    )
