import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import mlviz
from mlviz.explore.regions import levels

TOPICS = {
    "chess": "chess engine opening endgame board",
    "audio": "audio mixer synthesizer sound player",
    "mail": "mail server spam filter inbox",
}


def test_regions_of_texts_are_their_topics_and_are_named_by_their_words():
    rng = np.random.default_rng(0)
    topics = rng.choice(list(TOPICS), 240)
    texts = [
        f"the tool for {' and '.join(rng.choice(TOPICS[topic].split(), 4))} number {at}"
        for at, topic in enumerate(topics)
    ]
    data = mlviz.load(pd.DataFrame({"id": [f"n{at}" for at in range(240)], "about": texts}), label_columns="none")
    found = mlviz.regions(data)
    assert found["node"].tolist() == data.node_ids
    for name, members in found.assign(topic=topics).groupby("region")["topic"]:
        assert members.nunique() == 1
        assert set(name.split(" (")[0].split(" · ")) <= set(TOPICS[members.iloc[0]].split())


def test_regions_of_a_network_are_its_groups_with_or_without_labels():
    data = mlviz.generate(n_nodes=900, n_labels=5, overlap=0, homophily=0.95)
    groups, named = data.labels.argmax(axis=1), mlviz.regions(data)["region"]
    assert adjusted_rand_score(groups, named) > 0.9
    assert adjusted_rand_score(named, mlviz.regions(data.without_labels())["region"]) == 1
    assert np.mean([data.label_names[group] in name for group, name in zip(groups, named, strict=True)]) > 0.95


def test_finer_regions_lie_inside_coarser_ones_and_have_names_of_their_own():
    data = mlviz.load("world")
    coarse, fine = levels(data, mlviz.layout(data))
    assert len(set(zip(fine.codes, coarse.codes, strict=True))) == len(set(fine.names)) > len(coarse.names)
    assert any("Brazil" in name for name in coarse.names)
    assert mlviz.regions(data, level=4)["region"].nunique() == len(fine.names)
    with pytest.raises(mlviz.DataError, match="from 1 to 4"):
        mlviz.regions(data, level=0)
