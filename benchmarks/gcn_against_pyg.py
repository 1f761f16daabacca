"""mlviz's GCN at its defaults, beside PyTorch Geometric's on the same splits of Cora.

The peer has the sizes of Kipf and Welling's paper, and then mlviz's. Only it sees validation labels, to pick its epoch.
"""

import time

import numpy as np

import mlviz
from benchmarks import gnn
from benchmarks.blend_against_gnns import SEEDS, split_of
from benchmarks.harness import Result
from mlviz.core.arrays import Floats

MOST_BEHIND = 2.0
# Hidden units, dropout and weight decay.
PEER_CHOICES = (16, 0.5, 5e-4), (32, 0.5, 5e-4)


def measure() -> list[Result]:
    data = mlviz.load("cora")

    def accuracy(method: str | Floats, seed: int) -> float:
        train, _, test = split_of(data, seed)
        return 100 * mlviz.evaluate(data, [method], train=train, test=test)[0].mean("accuracy")

    start = time.process_time()
    own = np.mean([accuracy("gcn", seed) for seed in SEEDS])
    seconds = (time.process_time() - start) / len(SEEDS)
    results = []
    for choice in PEER_CHOICES:
        runs = [gnn.train(data, "GCN", choice, *split_of(data, seed)[:2], seed) for seed in SEEDS]
        peer = np.mean([accuracy(run.scores, seed) for run, seed in zip(runs, SEEDS, strict=True)])
        results.append(
            Result(
                f"GCN on cora, against PyTorch Geometric's with {choice[0]} hidden units",
                f"{own:.1f} against {peer:.1f}",
                f"within {MOST_BEHIND:g} points",
                bool(own >= peer - MOST_BEHIND),
                f"{seconds:.1f} s of processor time a run, against {np.mean([run.seconds for run in runs]):.1f} s",
            )
        )
    return results
