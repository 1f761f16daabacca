"""The neighbors' labels: wvRN's votes after a few steps, shrunk where little weight has come from known nodes."""

import numpy as np

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Matrix, Sparse
from mlviz.methods.blend.source import Known, Source, Trace, largest, unit_vector

STEPS = (1, 2, 8)
DOUBT = 0.2  # a node that gets this share of the usual weight of votes has its signal halved


class Votes(Source):
    steps: tuple[int, ...] = STEPS

    def __init__(self, walk: Sparse, known: Known, trust: float) -> None:
        self.walk, self.known, self.trust = walk, known, (trust / len(STEPS),) * len(STEPS)
        self.usual_weights: list[float] = []

    def walks(self, training: Bools | slice) -> tuple[Matrix, Matrix]:
        """What each vote is multiplied by in one step, and the size of that."""
        return self.walk, self.walk

    def held_out(self, fold: Bools, labels: slice) -> Floats:
        return self._propagate(~fold, labels, self.known.nodes[fold])[0]

    def signals(self, labels: slice) -> Floats:
        signals, self.usual_weights = self._propagate(slice(None), labels, slice(None))
        return signals

    def _propagate(self, training: Bools | slice, labels: slice, rows: Ints | slice) -> tuple[Floats, list[float]]:
        known, signals, usual = self.known, [], []
        nodes, (walk, sizes) = known.nodes[training], self.walks(training)
        clamped = known.labels[training, labels] - known.frequencies[labels]
        votes, weights = np.zeros((walk.shape[0], clamped.shape[1]), np.float32), np.zeros(walk.shape[0], np.float32)
        for step in range(1, self.steps[-1] + 1):
            progress.checkpoint()
            votes[nodes], weights[nodes] = clamped, 1
            votes, weights = walk @ votes, np.maximum(sizes @ weights, 0)
            if step in self.steps:
                usual.append(max(float(np.median(weights[weights > 0])), 1e-12) if weights.any() else 1.0)
                signals.append(votes[rows] / (weights[rows, None] + DOUBT * usual[-1]))
        return np.stack(signals), usual

    def traces(self, node: int) -> list[Trace]:
        """The same walks, followed backward until they meet a known node."""
        known, traces, walks = self.known, list[Trace](), self.walks(slice(None))
        walking, arrived = np.tile(unit_vector(walks[0].shape[0], node), (2, 1)), np.zeros((2, len(known.nodes)))
        for step in range(1, self.steps[-1] + 1):
            walking = np.array([walk.T @ each for each, walk in zip(walking, walks, strict=True)])
            arrived += walking[:, known.nodes]
            walking[:, known.nodes] = 0
            if step in self.steps:
                shares = arrived[0] / (arrived[1].sum() + DOUBT * self.usual_weights[len(traces)])
                met, top = np.flatnonzero(shares), largest(shares)
                terms = shares[top, None] * (known.labels[top] - known.frequencies)
                signal = shares[met] @ known.labels[met] - shares.sum() * known.frequencies
                traces.append(Trace(signal, labels_of=[(known.nodes[top], terms)]))
        return traces
