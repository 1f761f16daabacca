"""The three views of the Neighborhoods page."""

from dataclasses import replace

import numpy as np
import streamlit as st

from mlviz.core.dataset import Dataset
from mlviz.core.parameters import SEED, Parameter, steps
from mlviz.core.wording import counted
from mlviz.evaluation.decisions import DECISION, THRESHOLD, UNREACHED, rule_text, rule_title
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.metrics import metrics_of
from mlviz.evaluation.playback import node_decision, single_trial
from mlviz.evaluation.splits import FOLDS, LABELED, Split
from mlviz.figures.an_charts import score_stack, two_lines, weight_paths
from mlviz.figures.charts import histogram
from mlviz.figures.palette import Palette
from mlviz.methods import inputs
from mlviz.methods.registry import METHODS
from mlviz.methods.tabular import an
from mlviz.methods.tabular.an_inspection import (
    Neighborhood,
    adaptive_neighbors,
    nearest_neighbors,
    neighborhood_sizes,
    weight_path,
)
from mlviz.methods.tabular.two_lines import TwoLines
from mlviz.ui.shared import controls
from mlviz.ui.shared.decision_table import rule_sentence
from mlviz.ui.shared.live_sweep import live_sweep, plan_sweep
from mlviz.ui.shared.node_choice import choose_node
from mlviz.ui.shared.recipes import sweep_recipe
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import chips, label_cell, number, row, table, tag
from mlviz.ui.shared.widgets import show_chart, show_recipe

QUERY_X = Parameter("x", "Query position", 0.0, "Slide the query along the lower line.", stops=steps(-4.5, 4.5, 0.25))
EXAMPLE_LAM = replace(an.LAM, default=0.01, stops=(0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.6, 1.0, 1.5, 2.0))
TWO_LINES_REMARK = (
    "After Figure 1 of the AN paper. AN finds subspaces through the origin, so it is given each point with a "
    "constant third coordinate, at unit length. On bare x and y it would always take the upper line."
)
USUAL_SIZE = 6
AN = METHODS["an"]


def _trial() -> Trial:
    return single_trial(session().data, AN, session().settings)


def one_row() -> None:
    data, settings = session().data, session().settings
    palette = Palette.of_labels(data)
    with st.sidebar:
        node = choose_node("Row", "an_row", data, "The row to label. Its own labels are hidden from AN.", _telling_row)
        trial = _trial()
        if is_withheld := trial.split.train[node]:
            train = trial.split.train & (np.arange(data.n_nodes) != node)
            trial = Trial.of(data, AN, Split(train, trial.split.test), settings)
        setup = trial.setup
        controls.setting(an.LAM, setup)
        controls.settings(DECISION, THRESHOLD, method=AN)
        controls.setting(inputs.K)
        controls.more_settings([AN], [LABELED, SEED], shown=[an.LAM])
    if not trial.split.train.any():
        st.info("This is the only known row, so none is left to rebuild it from. Raise the labeled fraction.")
        return
    truth = chips(palette, np.flatnonzero(data.labels[node])) if data.known[node] else "not known"
    st.html(tag("div", tag("span", data.names[node], class_="mlviz-name"), " · True labels: ", truth))
    if is_withheld:
        st.caption("In this split the row is among the known ones, so it is taken out of them here.")

    adaptive, nearest = adaptive_neighbors(setup, node), nearest_neighbors(setup, node)
    names = [data.names[neighbor] for neighbor in adaptive.neighbors]
    # The same values wherever λ stands, so that each line keeps its rank, and with it its color.
    lams = [lam for lam in an.LAM.options(setup.replacing(lam=an.LAM.default_for(setup))) if lam > 0]
    neighbors, weights = weight_path(setup, node, lams)
    left, right = st.columns(2, gap="medium")
    with left:
        st.header(f"Adaptive neighborhood: {counted(len(names), 'row')}", anchor=False)
        if names:
            _neighbor_table(data, adaptive, "Weight", palette)
        elif len(neighbors):
            st.info("At this λ, no known row is worth its price, so the neighborhood is empty. Lower λ.")
        else:
            st.info("No known row resembles this one, so its neighborhood is empty at every λ. Try another row.")
    with right:
        st.header(f"The {counted(len(nearest.neighbors), 'nearest row')}", anchor=False)
        _neighbor_table(data, nearest, "Distance", palette)
    left, right = st.columns(2, gap="medium")
    if names:
        with left:
            st.header("How the weights add up", anchor=False)
            parts = adaptive.values[:, None] * data.labels[adaptive.neighbors]
            decision, _ = node_decision(trial, node)
            show_chart(score_stack(parts, names, palette, decision), "score_stack")
            st.caption(
                f"✓ marks the predicted labels. Decision rule: **{rule_title(rule_text(setup))}**. "
                f"{rule_sentence(decision)}"
            )
    if len(neighbors):
        with right:
            st.header("The weights as λ grows", anchor=False)
            show_chart(
                weight_paths(lams, weights, [data.names[each] for each in neighbors], setup[an.LAM]),
                "weight_path",
            )


def _telling_row() -> int:
    """A hidden row with a handful of neighbors. It is found at the defaults, so that no slider changes it."""
    trial = single_trial(session().data, AN, session().settings.without([an.LAM.name, SEED.name, LABELED.name]))
    setup, candidates = trial.setup, trial.split.test[:50]
    sizes = np.diff(an.fitted(setup).neighborhoods(inputs.row_features(setup)[candidates]).indptr)
    return int(candidates[np.abs(sizes - USUAL_SIZE).argmin()])


def _neighbor_table(data: Dataset, found: Neighborhood, measure: str, palette: Palette) -> None:
    names = [tag("td", data.names[node], class_="text") for node in found.neighbors]
    labels = [label_cell(palette, data.labels[node]) for node in found.neighbors]
    cells = zip(names, labels, map(number, found.values), strict=True)
    rows = (row(f"#{rank}", each) for rank, each in enumerate(cells, 1))
    table(["Rank", "Row", "Labels", measure], rows, "neighbors")


def all_rows() -> None:
    setup = _trial().setup
    with st.sidebar:
        controls.setting(an.LAM, setup)
        controls.settings(LABELED, FOLDS, DECISION, THRESHOLD, method=AN)
        controls.more_settings([AN], [SEED, UNREACHED], shown=[an.LAM])
    left, right = st.columns([2, 3], gap="medium")
    with left:
        st.header("Neighborhood sizes", anchor=False)
        sizes = neighborhood_sizes(setup)
        show_chart(histogram(sizes, "Neighbors", "Hidden rows", 420), "sizes")
        st.caption(
            f"Of {counted(len(sizes), 'hidden row')}, {np.mean(sizes == 0):.0%} have none; "
            f"the median is {np.median(sizes):g}."
        )
    with right:
        st.header("Metrics against λ", anchor=False)
        sweep = plan_sweep(AN, {an.LAM.name: None})
        live_sweep("lam_sweep", sweep, controls.choose_metric(metrics_of(session().data)), height=350)
    show_recipe(sweep_recipe(session().origin, sweep))


def two_lines_shares(example: TwoLines) -> str:
    """In Markdown: how much of each method's neighborhood lies on the query's own line."""
    if example.weights.any():
        an_text = f"AN puts **{example.an_share:.0%}** of its weight"
    else:
        an_text = "AN's neighborhood is **empty**, with no weight"
    return f"{an_text} on the query's own line, where **{example.nearest_share:.0%}** of the nearest points lie."


def two_subspaces() -> None:
    with st.sidebar:
        example = TwoLines.at(controls.local_setting("lines", QUERY_X), controls.local_setting("lines", EXAMPLE_LAM))
    show_chart(two_lines(example), "two_lines")
    st.markdown(two_lines_shares(example))
    st.caption(TWO_LINES_REMARK)
