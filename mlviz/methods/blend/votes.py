"""The neighbors' labels: wvRN's votes after a few steps, shrunk where little weight has come from known nodes."""

import numpy as np

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.methods.blend.source import Known, Source, Trace, largest, unit_vector

STEPS = (1, 2, 8)
DOUBT = 0.2  # a node that gets this share of the usual weight of votes has its signal halved


class Votes(Source):
    def __init__(self, walk: Sparse, known: Known, trust: float) -> None:
        self.walk, self.known, self.trust = walk, known, (trust / len(STEPS),) * len(STEPS)
        self.usual_weights: list[float] = []

    def held_out(self, fold: Bools, labels: slice) -> Floats:
        return self._propagate(~fold, labels, self.known.nodes[fold])[0]

    def signals(self, labels: slice) -> Floats:
        signals, self.usual_weights = self._propagate(slice(None), labels, slice(None))
        return signals

    def _propagate(self, training: Bools | slice, labels: slice, rows: Ints | slice) -> tuple[Floats, list[float]]:
        known, signals, usual = self.known, [], []
        nodes = known.nodes[training]
        clamped = np.column_stack(
            [known.labels[training, labels] - known.frequencies[labels], np.ones(len(nodes), np.float32)]
        )
        votes = np.zeros((self.walk.shape[0], clamped.shape[1]), np.float32)
        for step in range(1, STEPS[-1] + 1):
            progress.checkpoint()
            votes[nodes] = clamped
            votes = self.walk @ votes
            if step in STEPS:
                weights = votes[:, -1:]
                usual.append(max(float(np.median(weights[weights > 0])), 1e-12) if weights.any() else 1.0)
                signals.append(votes[rows, :-1] / (weights[rows] + DOUBT * usual[-1]))
        return np.stack(signals), usual

    def traces(self, node: int) -> list[Trace]:
        """The same walks, followed backward until they meet a known node."""
        known, traces = self.known, list[Trace]()
        walking, arrived = unit_vector(self.walk.shape[0], node), np.zeros(len(known.nodes), np.float32)
        for step in range(1, STEPS[-1] + 1):
            walking = walking @ self.walk
            arrived += walking[known.nodes]
            walking[known.nodes] = 0
            if step in STEPS:
                shares = arrived / (arrived.sum() + DOUBT * self.usual_weights[len(traces)])
                met, top = np.flatnonzero(shares), largest(shares)
                terms = shares[top, None] * (known.labels[top] - known.frequencies)
                signal = shares[met] @ known.labels[met] - shares.sum() * known.frequencies
                traces.append(Trace(signal, labels_of=[(known.nodes[top], terms)]))
        return traces
