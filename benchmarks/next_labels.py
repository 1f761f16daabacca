"""From 2% to 5% labeled: the suggested nodes against random ones and against the best connected."""

from dataclasses import dataclass

import numpy as np

from benchmarks.blend_quality import MICRO_F1_LEADS, load
from benchmarks.harness import Result
from mlviz.core.arrays import Bools, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import Setup
from mlviz.evaluation.experiments import Trial, run_fold
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.splits import Split
from mlviz.graph.links import degrees
from mlviz.methods.registry import METHODS
from mlviz.prediction.next_labels import suggest

SEEDS = range(5)
TEST_SHARE = 0.3
START, BATCH, BATCHES = 0.02, 0.01, 3
LEAST_WINS = 4


@dataclass(frozen=True)
class Campaign:
    """One seed's test nodes, which nobody may pick, its starting labels, and the pool in random order."""

    data: Dataset
    test: Ints
    start: Ints
    pool: Ints
    batch: int

    @classmethod
    def draw(cls, data: Dataset, seed: int) -> "Campaign":
        nodes = np.random.default_rng(seed).permutation(np.flatnonzero(data.known))
        test, start, pool = np.split(nodes, np.cumsum([round(s * len(nodes)) for s in (TEST_SHARE, START)]))
        return cls(data, np.sort(test), start, pool, round(BATCH * len(nodes)))

    def suggested(self) -> Ints:
        chosen = self.pool[:0]
        for _ in range(BATCHES):
            setup = Setup(self.data.revealing(self._mask(self.start) | self._mask(chosen)))
            probabilities = METHODS["blend"].scores(setup, np.arange(self.data.n_nodes))
            chosen = np.append(chosen, suggest(setup, probabilities, self.batch, self._mask(self.pool)).nodes)
        return chosen

    def best_connected(self) -> Ints:
        return self.pool[np.argsort(-degrees(self.data.adjacency)[self.pool], kind="stable")]

    def micro_f1(self, order: Ints) -> float:
        """Blend's score on the test nodes, once the first of `order` are labeled."""
        split = Split(self._mask(self.start) | self._mask(order[: BATCHES * self.batch]), self.test)
        return 100 * run_fold(Trial.of(self.data, METHODS["blend"], split, Settings())).metrics["micro_f1"]

    def _mask(self, nodes: Ints) -> Bools:
        return np.isin(np.arange(self.data.n_nodes), nodes)


def measure() -> list[Result]:
    results, wins = [], 0
    for name in MICRO_F1_LEADS:
        data = load(name)
        campaigns = (Campaign.draw(data, seed) for seed in SEEDS)
        suggested, random, by_degree = np.transpose(
            [[c.micro_f1(order) for order in (c.suggested(), c.pool, c.best_connected())] for c in campaigns]
        )
        wins += suggested.mean() > random.mean()
        detail = (
            f"random {random.mean():.1f}, highest degree {by_degree.mean():.1f}; "
            f"ahead of random on {np.sum(suggested > random)} of {len(SEEDS)} seeds"
        )
        results.append(Result(f"Next labels on {name}, Micro-F1", f"{suggested.mean():.1f}", "", True, detail))
    summary = Result("Next labels, networks ahead of random", str(wins), f"≥ {LEAST_WINS}", wins >= LEAST_WINS)
    return [*results, summary]
