from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mlviz
from mlviz.explore.agreement import agreement


def test_agreement_by_type_sign_and_direction():
    data = mlviz.generate(n_nodes=600, n_labels=2, overlap=0, homophily=1, n_types=2, directed=True, negative=0.3)
    found = agreement(data)
    assert len(found) == 8
    assert found.observed.tolist() == ((found.type == 0) & ~found.negative).astype(float).tolist()
    assert found.chance.to_numpy() == pytest.approx(0.5, abs=0.04)
    assert agreement(data.revealing(np.zeros(600, bool))).empty


def test_a_kind_without_labels_is_judged_by_the_nodes_that_share_it():
    links = pd.DataFrame({"paper": [f"p{n}" for n in range(40)], "venue": [f"v{n % 4}" for n in range(40)]})
    data = mlviz.load(links.assign(type="in"), {f"p{n}": [f"topic {n % 2}"] for n in range(40)})
    assert agreement(data)[["through", "observed"]].to_numpy().tolist() == [[True, 1]]
    assert agreement(replace(data, evidence_kinds=[])).empty
