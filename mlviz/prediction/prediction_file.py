"""A prediction as a file."""

from dataclasses import replace

import numpy as np

from mlviz import io
from mlviz.core.errors import DataError
from mlviz.datasets.pictured import pictured_whole
from mlviz.methods import inputs
from mlviz.prediction.predict import Prediction

FORMATS = ("csv", "graphml", "gexf")
EXPORT_SCALE = 1000  # Gephi and Cytoscape draw a node some ten units wide


def check_format(format: str) -> str:
    if format.lower() not in FORMATS:
        raise DataError(f"Predictions are written as {', '.join(FORMATS)}, not {format!r}.")
    return format.lower()


def prediction_file(prediction: Prediction, format: str) -> bytes:
    """CSV lists the unknown nodes. The graph formats hold all, with positions, and each link's edge cluster."""
    if check_format(format) == "csv":
        return io.table_csv(prediction.table())
    data, setup = prediction.data, prediction.setup
    # A partly known node has predictions among its labels, so it is not marked as known.
    nodes = prediction.table(np.arange(data.n_nodes)).drop(columns="node").assign(known=data.answers.settled)
    graph = inputs.graph(setup)
    positions = pictured_whole(data, graph).positions * EXPORT_SCALE if data.coordinates is None else data.coordinates
    network = replace(data, adjacency=graph, coordinates=positions)
    # Numbered from 1, as on the Edge clusters page.
    return io.graph_file(network, format.lower(), nodes, inputs.edge_clusters(setup).labels_ + 1)
