"""How many other nodes' labels change when one of Blend's predictions is confirmed, with 20% of the nodes known."""

import numpy as np

import mlviz
from benchmarks.harness import Result

CONFIRMATIONS = 8
MOST_CHANGED = 0.02


def _measure(name: str) -> Result:
    whole, rng = mlviz.load(name), np.random.default_rng(0)
    data = whole.revealing(rng.random(whole.n_nodes) < 0.2)
    before, shares = mlviz.predict(data), []
    for node in rng.choice(before.unknown, CONFIRMATIONS, replace=False):
        known = data.known | (np.arange(data.n_nodes) == node)
        after = mlviz.predict(data.with_labels(before.labels, known))
        shares.append((after.labels != before.labels)[~known].any(axis=1).mean())
    work, detail = f"Nodes that change with one confirmation on {name}", f"{np.mean(shares):.1%} on average"
    return Result(work, f"at most {max(shares):.1%}", f"< {MOST_CHANGED:.0%}", bool(max(shares) < MOST_CHANGED), detail)


def measure() -> list[Result]:
    return [_measure(name) for name in ("dblp", "films")]
