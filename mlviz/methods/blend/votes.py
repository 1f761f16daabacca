"""The neighbors' labels: wvRN's votes after a few steps, shrunk where little weight has come from known nodes."""

import numpy as np

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Matrix, Sparse
from mlviz.methods.blend.source import LINKS, Known, Source, Trace, largest

STEPS = (1, 2, 8)
DOUBT = 0.2  # a node that gets this share of the usual weight of votes has its signal halved


class Votes(Source):
    title = LINKS
    steps: tuple[int, ...] = STEPS

    def __init__(self, walk: Sparse, known: Known, trust: float) -> None:
        self.walk, self.known, self.trust = walk, known, (trust / len(STEPS),) * len(STEPS)
        self.usual_weights = np.ones((len(STEPS), known.labels.shape[1]))

    def walks(self, training: Bools | slice) -> tuple[Matrix, Matrix]:
        """What each vote is multiplied by in one step, and the size of that."""
        return self.walk, self.walk

    def held_out(self, fold: Bools, labels: slice) -> Floats:
        return self._propagate(~fold, labels, self.known.nodes[fold])[0]

    def signals(self, labels: slice) -> Floats:
        signals, self.usual_weights[:, labels] = self._propagate(slice(None), labels, slice(None))
        return signals

    def _propagate(self, training: Bools | slice, labels: slice, rows: Ints | slice) -> tuple[Floats, Floats]:
        """The signals, and the usual weight of votes for each. Where a known node has no answer, votes pass through."""
        known, signals, usual = self.known, [], []
        nodes, (walk, sizes) = known.nodes[training], self.walks(training)
        answers, is_answered = known.deviations(labels)[training], known.answered(labels)[training]
        votes = np.zeros((walk.shape[0], answers.shape[1]), np.float32)
        weights = np.zeros((walk.shape[0], is_answered.shape[1]), np.float32)
        for step in range(1, self.steps[-1] + 1):
            progress.checkpoint()
            votes[nodes] = np.where(is_answered, answers, votes[nodes]) if known.has_gaps else answers
            weights[nodes] = np.where(is_answered, 1, weights[nodes])
            votes, weights = walk @ votes, np.maximum(sizes @ weights, 0)
            if step in self.steps:
                usual.append(np.array(list(map(_usual_weight, weights.T)), np.float32))
                signals.append(votes[rows] / (weights[rows] + DOUBT * usual[-1]))
        return np.stack(signals), np.stack(usual)

    def traces(self, node: int) -> list[Trace]:
        """The same walks, followed backward until they meet an answer."""
        known, traces, walks = self.known, list[Trace](), self.walks(slice(None))
        answers = known.deviations(slice(None))
        # The votes and their sizes, each for every column of `is_answered`.
        walking = np.zeros((2, walks[0].shape[0], known.is_answered.shape[1]), np.float32)
        walking[:, node] = 1
        arrived = np.zeros((2, *known.is_answered.shape))
        for step in range(1, self.steps[-1] + 1):
            walking = np.array([walk.T @ each for each, walk in zip(walking, walks, strict=True)])
            arrived += walking[:, known.nodes] * known.is_answered
            walking[:, known.nodes] *= ~known.is_answered
            if step in self.steps:
                scale = 1 / (arrived[1].sum(axis=0) + DOUBT * self.usual_weights[len(traces)])
                shares = np.abs(arrived[0]).max(axis=1)
                met, top = np.flatnonzero(shares), largest(shares)
                signal = scale * (arrived[0, met] * answers[met]).sum(axis=0)
                traces.append(Trace(signal, labels_of=[(known.nodes[top], scale * arrived[0, top] * answers[top])]))
        return traces


def _usual_weight(weights: Floats) -> float:
    return max(float(np.median(weights[weights > 0])), 1e-12) if weights.any() else 1.0
