"""How well the labels agree along each type, sign and direction of link."""

import numpy as np
import pandas as pd

from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset

MOST_LINKS = 300_000  # of more, a random sample is used
_RELATION = ["type", "negative", "incoming", "through"]


@cached
def agreement(data: Dataset) -> pd.DataFrame:
    """By relation: the share of a known node's known neighbors that have a label in common with it, as a mean over
    the nodes, and the same with the neighbors shuffled.

    Where the neighbor is of a kind without labels, a node that is linked `through` it takes its place.
    """
    links, rng = data.links, np.random.default_rng(0)
    assert links
    rows = rng.permutation(len(links))[:MOST_LINKS]
    source, target = links.source[rows], links.target[rows]
    columns = {"node": np.r_[source, target], "other": np.r_[target, source], "type": np.tile(links.type[rows], 2)}
    columns |= {
        "negative": np.tile(links.weight[rows] < 0, 2),
        "incoming": np.repeat([False, links.directed], len(rows)),
    }
    ends = pd.DataFrame(columns).assign(through=~data.is_predicted[columns["other"]])
    ends = ends[data.known[ends.node] & (data.known[ends.other] | ends.through)].sample(frac=1, random_state=0)
    ends["other"] = ends.groupby([*_RELATION, "other"]).node.shift().where(ends.through, ends.other)
    ends = ends.dropna()
    ends = ends.sort_values(_RELATION, kind="stable")
    packed, relation = np.packbits(data.labels, axis=1), ends.groupby(_RELATION).ngroup().to_numpy()
    own, others = packed[ends.node], packed[ends.other.astype(int)]
    n_shuffles = int(np.clip(MOST_LINKS // max(len(ends), 1), 1, 100))
    shuffles = (np.argsort(relation + rng.random(len(ends))) for _ in range(n_shuffles))
    ends["observed"] = (own & others).any(axis=1)
    ends["chance"] = sum((own & others[order]).any(axis=1) / n_shuffles for order in shuffles)
    by_node = ends.groupby([*_RELATION, "node"])[["observed", "chance"]].mean().groupby(_RELATION)
    return by_node.mean().assign(n_nodes=by_node.size()).reset_index()
