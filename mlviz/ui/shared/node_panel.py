"""What the methods made of one node, and why."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import Playback
from mlviz.figures.palette import Palette
from mlviz.figures.scene import verdicts
from mlviz.graph.subgraph import Subgraph
from mlviz.methods import running
from mlviz.ui.shared.controls import choose
from mlviz.ui.shared.graph_player import current_view
from mlviz.ui.shared.text import chips, name_heading, plain, tag
from mlviz.ui.shared.worksheet import show_explanation

VERDICT_MARKS = ("", "✓ right", "≈ partly right", "✗ wrong")


def node_panel(
    key: str,
    subgraph: Subgraph,
    trials: Sequence[Trial],
    playbacks: Sequence[Playback],
    palette: Palette | None = None,
) -> None:
    """For the node and step chosen in the player called `key`."""
    view, data = current_view(key), trials[0].answers
    place = subgraph.place(view.node)
    if view.node is None or place is None:
        st.caption("Click a node to see its labels, its neighbors' votes and the arithmetic of any step.")
        return
    node, palette = view.node, palette or Palette.of_labels(data)
    with st.container(border=True, key="node_panel"):
        name_heading(data.names[node])
        truth = chips(palette, np.flatnonzero(data.labels[node])) if data.known[node] else "not known to anyone"
        facts = [tag("div", tag("b", "True labels: "), truth)]
        if playbacks[0].known[place]:
            st.html(
                tag(
                    "div",
                    *facts,
                    "This node is known: the methods are told its labels, and never change them.",
                )
            )
            return
        for playback in playbacks:
            predicted = playback.labels[_step(playback, view.step), place]
            mark = VERDICT_MARKS[int(verdicts(predicted, data.labels[node], data.known[node]))]
            facts.append(
                tag(
                    "div",
                    tag("b", f"{playback.method.title} predicts: "),
                    chips(palette, np.flatnonzero(predicted)),
                    " ",
                    mark,
                )
            )
        st.html(tag("div", *facts))

        titles = [trial.method.title for trial in trials]
        help = "Whose numbers to show, for the step that the player is on."
        title = choose("The arithmetic of", f"{key}_worked", titles, help, widget=st.segmented_control, required=True)
        index = titles.index(title)
        _show_why(trials[index], node, _step(playbacks[index], view.step), palette)


def _step(playback: Playback, wanted: int | None) -> int:
    last = len(playback.scores) - 1
    return last if wanted is None else min(wanted, last)


def _show_why(trial: Trial, node: int, step: int, palette: Palette) -> None:
    method, data = trial.method, trial.answers
    if method.has_steps and step == 0:
        st.info("This is the start, before any vote. Step forward to see the first.")
        return
    if not method.has_steps:
        st.markdown(f"**{plain(method.title)} takes no steps.** {method.summary}")
    explanation = running.explain(method, trial.setup, node, step if method.has_steps else None)
    if not explanation:
        st.caption(f"{plain(method.title)} does not show its arithmetic.")
        return
    show_explanation(explanation, data.names, palette)
    if not explanation.scores.any():
        st.caption("No label has reached this node, so the rule for unreached nodes decides its labels.")
