"""What the methods made of one node, and why."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from mlviz.evaluation.decisions import Decision
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import node_decision
from mlviz.figures.run import verdicts_on
from mlviz.figures.scene import Scene
from mlviz.methods import running
from mlviz.methods.base import Method
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared.controls import choose
from mlviz.ui.shared.decision_table import compared_decisions, deciding_values, show_decision
from mlviz.ui.shared.graph_player import following
from mlviz.ui.shared.text import chips, name_heading, plain, tag
from mlviz.ui.shared.worksheet import Worksheet, label_columns, show_sheets

VERDICT_MARKS = ("", "✓ right", "≈ partly right", "✗ wrong")
USUAL_COLUMNS = 3
KNOWN = "This node is known: the methods are told its labels, and never change them."
OUTSIDE = "The methods are told that this node is on no list, since they need some examples of that."
EVIDENCE = "Nodes of this kind pass labels on, and get no prediction."


def node_panel(state: ViewState, scene: Scene, trials: Sequence[Trial]) -> None:
    """For the node and the step that are chosen in the player of `scene`."""
    if state.view.node is None:
        st.caption("Click a node to see its labels, its neighbors' votes and the arithmetic of any step.")
        return
    with st.container(border=True):
        describe_node(state, scene, trials)


def describe_node(state: ViewState, scene: Scene, trials: Sequence[Trial], first: Method | None = None) -> None:
    """The picked node, if there is one. The arithmetic of the `first` method shows until another is chosen."""
    view, data, palette = state.view, scene.data, scene.palette
    if view.node is None:
        return
    node, step, truth = view.node, scene.step_for(view.step), data.labels[view.node]
    with following(state, "node", "node", "step"), st.container(key="node_panel"):
        name_heading(data.names[node])
        true_labels = chips(palette, np.flatnonzero(truth)) if data.known[node] else "not known to anyone"
        facts = [tag("div", tag("b", "True labels: "), true_labels)]
        if not trials[0].setup.data.unknown[node]:
            role = KNOWN if data.known[node] else OUTSIDE if data.is_predicted[node] else EVIDENCE
            st.html(tag("div", *facts, role))
            return
        outcomes = {each.method.title: node_decision(each, node, step) for each in trials}
        decisions = {title: decision for title, (decision, _) in outcomes.items()}
        for title, decision in decisions.items():
            verdicts = verdicts_on(data, np.array([node]), decision.labels)
            mark = "" if verdicts is None else VERDICT_MARKS[verdicts[0]]
            predicted = chips(palette, np.flatnonzero(decision.labels[0]))
            facts.append(tag("div", tag("b", f"{title} predicts: "), predicted, " ", mark))
        st.html(tag("div", *facts))

        # Every method gets the same columns, and among them every label that any of them predicts.
        needed = np.flatnonzero(np.any([truth, *(each.labels[0] for each in decisions.values())], axis=0))
        importance = np.max([deciding_values(each) for each in decisions.values()], axis=0)
        labels = label_columns(palette, importance, needed.tolist(), max(USUAL_COLUMNS, min(len(needed) + 1, 5)))
        titles, help = list(outcomes), "Whose numbers to show, for the step that the player is on."
        name, default = f"{state.key}_worked", first.title if first else None
        with st.container(key="worked"):
            title = choose("The arithmetic of", name, titles, help, default, st.segmented_control, required=True)
        _show_why(trials[titles.index(title)], node, *outcomes[title], Worksheet(palette, labels))
        st.markdown("**The methods side by side**")
        compared_decisions(decisions, labels, truth, palette)


def _show_why(trial: Trial, node: int, decision: Decision, step: int, worksheet: Worksheet) -> None:
    method = trial.method
    if not method.has_steps:
        st.markdown(f"**{plain(method.title)} takes no steps.** {method.summary}")
    if method.has_steps and step == 0:
        st.info("This is the start, before any vote. Step forward to see the first.")
    elif explanation := running.explain(method, trial.setup, node, step if method.has_steps else None):
        show_sheets(explanation, trial.answers.names, worksheet)
    else:
        st.caption(f"{plain(method.title)} does not show its arithmetic.")
    show_decision(decision, worksheet.labels, worksheet.palette)
