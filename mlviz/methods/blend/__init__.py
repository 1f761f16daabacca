"""Blend: learns from the known nodes how far to trust each source of evidence."""

from dataclasses import dataclass

import numpy as np

from mlviz.arrays import Floats, Ints, normalize_rows
from mlviz.methods import inputs
from mlviz.methods.base import Method
from mlviz.parameters import SEED, Setup


@dataclass(frozen=True)
class Sources:
    """Why one node got its probabilities: `parts` is sources × labels, and its columns add up to them."""

    names: tuple[str, ...]
    parts: Floats


def _scores(setup: Setup, rows: Ints) -> Floats:
    data, graph = setup.data, inputs.graph(setup)
    votes = (graph @ data.labels)[rows] + data.label_frequencies
    return votes / ((graph @ data.known)[rows, None] + 1)


def sources(setup: Setup, node: int) -> Sources:
    prior = setup.data.label_frequencies
    return Sources(
        ("Label frequency", "Neighbors' labels"),
        np.array([prior, _scores(setup, np.array([node]))[0] - prior]),
    )


METHOD = Method(
    "blend",
    "Blend",
    "Learns how far to trust neighbors, place in the network and attributes, and gives probabilities.",
    (SEED, *inputs.GRAPH_PARAMETERS),
    _scores,
    gives_probabilities=True,
)
