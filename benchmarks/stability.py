"""How many other nodes' labels Blend changes, with 20% known, after one confirmation or with 0.5% more nodes."""

import numpy as np

import mlviz
from benchmarks.harness import Result
from mlviz.core.parameters import Setup
from mlviz.methods import inputs

CONFIRMATIONS = 8
MOST_CHANGED = 0.02
UPDATES, NEW_NODES, MOST_CHANGED_BY_UPDATE = 2, 0.005, 0.01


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


def _among(data: mlviz.Dataset, kept: np.ndarray) -> mlviz.Dataset:
    nodes = np.flatnonzero(kept)
    return mlviz.Dataset(
        name=data.name,
        node_ids=[data.node_ids[node] for node in nodes],
        label_names=data.label_names,
        labels=data.labels[nodes],
        known=data.known[nodes],
        adjacency=inputs.graph(Setup(data))[nodes][:, nodes],
        features=None if data.features is None else data.features[nodes],
        feature_names=data.feature_names,
    )


def _measure_update(whole: mlviz.Dataset) -> Result:
    """The new nodes are unknown, and their ids fall anywhere among the others."""
    rng, shares = np.random.default_rng(0), []
    data = _among(whole.revealing(rng.random(whole.n_nodes) < 0.2), np.ones(whole.n_nodes, bool))
    after = mlviz.predict(data)
    for _ in range(UPDATES):
        is_new = np.isin(range(data.n_nodes), rng.choice(after.unknown, round(NEW_NODES * data.n_nodes), replace=False))
        untouched = (~data.known & (inputs.graph(after.setup) @ is_new == 0))[~is_new]
        before = mlviz.predict(_among(data, ~is_new))
        shares.append((after.labels[~is_new] != before.labels)[untouched].any(axis=1).mean())
    work = f"Nodes without a new link that change when {data.name} gets {NEW_NODES:.1%} more nodes"
    target, is_met = f"< {MOST_CHANGED_BY_UPDATE:.0%}", bool(np.mean(shares) < MOST_CHANGED_BY_UPDATE)
    return Result(work, f"{np.mean(shares):.2%} on average", target, is_met, f"at most {max(shares):.2%}")


def measure() -> list[Result]:
    networks = [*map(mlviz.load, ("dblp", "films", "cora")), mlviz.generate(n_nodes=4800)]
    return [*map(_measure, ("dblp", "films")), *map(_measure_update, networks)]
