"""The sandbox's graph, its settings and its runs."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Parameter, Setup, Value
from mlviz.datasets.sketch import EXAMPLES, LABELS, Sketch
from mlviz.evaluation.decisions import DECISION, THRESHOLD
from mlviz.evaluation.playback import trial_with_known
from mlviz.evaluation.settings import Settings
from mlviz.figures.palette import Palette
from mlviz.figures.run import Run, run_scene, whole_run
from mlviz.figures.scene import Panel, Scene
from mlviz.graph.edge_clustering import N_CLUSTERS
from mlviz.graph.subgraph import Subgraph
from mlviz.methods.relational.class_propagation import FEATURE_SIMILARITY
from mlviz.methods.relational.inference import ALPHA, BETA, INFERENCE, MAX_ITER
from mlviz.methods.tabular.an import LAM
from mlviz.ui.live.buttons import button
from mlviz.ui.shared.controls import local_setting
from mlviz.ui.shared.lineup import Lineup
from mlviz.ui.shared.state import remember, session

FIRST_EXAMPLE = EXAMPLES["Bridge"]
PALETTE = Palette(LABELS, range(len(LABELS)), LABELS)
_STOPS = {LAM.name: (0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.8, 1.0, 1.5, 2.0), N_CLUSTERS.name: tuple(range(1, 9))}


def current_sketch() -> Sketch:
    try:
        return Sketch.parse(session().view.get("sketch", str(FIRST_EXAMPLE)))
    except DataError as error:
        session().notices.append(f"{error} Showing an example instead.")
        remember("sketch", None)
        return FIRST_EXAMPLE


def keep_sketch(drawn: dict[str, Any]) -> None:
    remember("sketch", Sketch.of(drawn["nodes"], drawn["links"]))


def _start_from(sketch: Sketch) -> None:
    remember("sandbox_node", None)
    remember("sandbox_camera", None)
    remember("sketch", sketch)


def example_buttons() -> None:
    st.caption("Start from")
    with st.container(horizontal=True):
        for name, sketch in EXAMPLES.items():
            button(
                name,
                on_click=_start_from,
                args=(sketch,),
                help="Replace the graph with this one. Undo brings yours back.",
            )


def suited_to_sketches(parameter: Parameter[Any]) -> Parameter[Any]:
    """With stops for a graph of a few nodes."""
    if parameter.name not in _STOPS:
        return parameter
    return replace(parameter, stops=_STOPS[parameter.name], suited_stops=None)


def sketch_subgraph(data: Dataset) -> Subgraph:
    """Every node where it was drawn."""
    assert data.coordinates is not None
    return Subgraph(np.arange(data.n_nodes), data.adjacency, data.coordinates)


def sandbox_settings(lineup: Lineup, sketch: Sketch) -> Settings:
    """Apart from the other pages' settings, which suit data a thousand times larger."""
    defaults: dict[Parameter[Any], Value | None] = {
        MAX_ITER: None,
        BETA: None,
        ALPHA: None,
        suited_to_sketches(LAM): 0.1,
        suited_to_sketches(N_CLUSTERS): 2,
        FEATURE_SIMILARITY: "cosine",
        INFERENCE: None,
    }
    setup = Setup(sketch.dataset(), {INFERENCE.name: session().view.get("sandbox_inference", INFERENCE.default)})
    offered = *lineup.own_parameters(setup), *lineup.in_use(tuple(defaults), setup)
    values = {each.name: local_setting("sandbox", each, defaults.get(each)) for each in offered}
    values[DECISION.name] = local_setting("sandbox", DECISION)
    session().spell_out("sandbox_decision", values[DECISION.name])
    if values[DECISION.name] == "threshold":
        values[THRESHOLD.name] = local_setting("sandbox", THRESHOLD)
    return Settings(values)


def run_sketch(sketch: Sketch, settings: Settings, lineup: Lineup) -> tuple[Scene, list[Run]]:
    """The picture, and the runs of the scored methods. There are none until some node shows a label."""
    data = sketch.dataset()
    subgraph = sketch_subgraph(data)
    if not sketch.shown.any():
        panels = [Panel.of(method.title, np.zeros((1, *data.labels.shape))) for method in lineup.drawn]
        return Scene(data, subgraph, PALETTE, panels, sketch.shown, sketch=vars(sketch)), []
    runs = {method: whole_run(trial_with_known(data, method, sketch.shown, settings)) for method in lineup.scored}
    scene = run_scene([runs[method] for method in lineup.drawn], subgraph, PALETTE)
    return replace(scene, sketch=vars(sketch)), list(runs.values())
