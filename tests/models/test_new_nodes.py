"""A model on new nodes of a network."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import mlviz
from mlviz.core.more_nodes import part_of

pytestmark = pytest.mark.filterwarnings("ignore::mlviz.Notice")
N_OLD = 270


def links(*rows, columns=("source", "target")):
    return pd.DataFrame(rows, columns=list(columns))


@pytest.fixture(scope="module")
def grown(network):
    """The old network with half of its labels, the whole one, and the new nodes' links and attributes."""
    order = np.random.default_rng(0).permutation(network.n_nodes)
    old, new = np.sort(order[:N_OLD]), np.sort(order[N_OLD:])
    whole = network.revealing(np.isin(np.arange(network.n_nodes), order[: N_OLD // 2]))
    ids = np.array(network.node_ids)
    entries = network.adjacency[new].tocoo()
    new_links = pd.DataFrame({"source": ids[new][entries.row], "target": ids[entries.col], "weight": entries.data})
    new_links = new_links[(entries.col > new[entries.row]) | np.isin(entries.col, old)]
    rows = pd.DataFrame(network.features[new].toarray(), columns=network.feature_names).assign(id=ids[new])
    return part_of(whole, old, "old"), whole, new, new_links, rows


@pytest.mark.parametrize(
    ("method", "values"),
    [
        *((name, {}) for name in ("blend", "scrn", "wvrn", "rn", "an", "mlknn", "iblr", "edgecluster")),
        ("scrn", {"context": "attributes"}),
        ("scrn", {"propagation": "sender"}),
        ("wvrn", {"link_similarity": "cosine"}),
        ("an", {"description": "social"}),
        ("an", {"description": "attributes"}),
    ],
)
def test_a_node_gets_the_same_alone_and_does_about_as_well_as_in_a_refit(method, values, network, grown, reloaded):
    old, whole, new, new_links, rows = grown
    model = mlviz.fit(old, method, check=False, **values)
    together = model.predict(new_links, rows)
    again = reloaded(model)
    for place, node in enumerate(rows["id"][:5]):
        own = new_links[(new_links["source"] == node) & new_links["target"].isin(old.node_ids)]
        alone = again.predict(own if len(own) else None, rows[place : place + 1])
        assert_frame_equal(alone.table(), together.table([place]), check_exact=True)
    refit = mlviz.predict(whole, method, **values).scores[new]
    truth = network.labels[new].ravel()
    assert roc_auc_score(truth, together.scores.ravel()) > roc_auc_score(truth, refit.ravel()) - 0.1  # of 30 nodes
    assert len(together.explain(0).table().columns) > 1


def test_matrices_give_what_the_same_links_and_rows_give(network, grown):
    old, _, new, new_links, rows = grown
    model = mlviz.fit(old, check=False)
    new_by_old = network.adjacency[new][:, pd.Index(network.node_ids).get_indexer(old.node_ids)]
    attributes = network.features[new]
    np.testing.assert_allclose(model.predict(new_by_old, attributes).scores, model.predict(new_links, rows).scores)

    with pytest.raises(mlviz.DataError, match="links has 30 rows and that of attributes 29"):
        model.predict(new_by_old, attributes[:29])
    named_like_a_row = links((old.node_ids[0], "new 1"))
    with pytest.raises(mlviz.DataError, match="no ids to join by"):
        model.predict(named_like_a_row, attributes[:1])


def test_wvrn_takes_the_weighted_mean_of_the_neighbors():
    model = mlviz.fit(mlviz.load(links(("a", "b"), ("b", "c")), {"a": ["x"], "b": ["y"], "c": ["y"]}), "wvrn")
    prediction = model.predict(links(("new", "a", 3), ("b", "new", 1), columns=("source", "target", "weight")))
    assert prediction.scores.tolist() == [[0.75, 0.25]]
    evidence = prediction.explain("new").table()
    assert evidence.loc[0, ["evidence", "kind"]].tolist() == ["a", "known neighbor"]


def test_links_among_new_nodes_count_only_if_asked_for():
    model = mlviz.fit(mlviz.load("karate"), "wvrn", check=False)
    chain = links(("Ada", "1"), ("Bo", "Ada"))
    frozen = model.predict(chain)
    assert frozen.reached.tolist() == [True, False] and frozen.confidence[1] == 0
    assert "1 link to unknown neighbors not used" in frozen.notes[0]
    assert model.predict(chain, links_among_new=True).table()["labels"].tolist() == ["Mr. Hi", "Mr. Hi"]


def test_unknown_neighbors_are_counted_and_missing_attributes_named(grown):
    old, _, _, _, rows = grown
    model, node = mlviz.fit(old, "scrn", context="attributes", check=False), rows["id"][0]
    own = links((node, old.node_ids[0]), (node, "nobody"))
    assert "1 link to unknown neighbors not used: 'nobody'" in model.predict(own, rows[:1]).notes[0]
    with pytest.raises(mlviz.DataError, match=f"needs these columns .*{old.feature_names[0]}"):
        model.predict(own)
    with pytest.raises(mlviz.DataError, match=f"lacks 1 column .*{old.feature_names[2]}"):
        model.predict(own, rows[:1].drop(columns=old.feature_names[2]))


def test_a_method_that_uses_no_attributes_keeps_and_needs_none(grown):
    old, _, _, new_links, _ = grown
    model = mlviz.fit(old, "wvrn", check=False)
    assert "feature" not in model.contents and model.predict(new_links).reached.any()


def test_a_dataset_with_old_and_new_nodes_gives_the_new_ones(grown):
    old, whole, _, new_links, rows = grown
    model = mlviz.fit(old, check=False)
    assert_frame_equal(model.predict(whole).table(), model.predict(new_links, rows).table())


@pytest.mark.parametrize("meaning", ["type", "sign", "direction"])
def test_blend_tells_links_apart(meaning, reloaded):
    """A node links to its own camp in one way, and to the other camp in another. Only that way tells its camp."""
    random = np.random.default_rng(0)
    source, target = random.integers(0, 300, (2, 2400))
    is_alike = source % 2 == target % 2
    table = pd.DataFrame({"source": source, "target": target})
    if meaning == "type":
        table["type"] = np.where(is_alike, "friend", "rival")
    elif meaning == "sign":
        table["weight"] = np.where(is_alike, 1, -1)
    else:  # links between the camps go from the even one to the odd one
        table = table[is_alike | (source % 2 == 0)]
    table = table[table["source"] != table["target"]]
    is_old = (table[["source", "target"]] < 260).all(axis=1)
    camps = {str(node): ["odd" if node % 2 else "even"] for node in range(180)}
    data = mlviz.load(table[is_old], camps, directed=meaning == "direction" or None)
    found = reloaded(mlviz.fit(data, check=False)).predict(table[~is_old]).table()
    assert len(found) == 40
    assert ((found["node"].astype(int) % 2 == 1) == (found["labels"] == "odd")).mean() >= 0.9
    if meaning != "direction":
        with pytest.raises(mlviz.DataError, match=r"column .* is missing"):
            mlviz.fit(data, "wvrn", check=False).predict(table.loc[~is_old, ["source", "target"]])


def test_new_nodes_of_a_kind_without_labels_get_none():
    wrote = links(*((f"paper {n}", f"author {n % 2}") for n in range(30)), columns=("paper", "author"))
    fields = {f"paper {n}": ["odd" if n % 2 else "even"] for n in range(20)}
    model = mlviz.fit(mlviz.load(wrote, fields, evidence_columns="author"), check=False)
    new = links(("paper 99", "author 1"), ("paper 99", "author 7"), columns=("paper", "author"))
    assert model.predict(new).table()[["node", "labels"]].to_numpy().tolist() == [["paper 99", "odd"]]


def test_a_method_that_cannot_score_new_nodes_is_refused_by_name(partly_known, plugin_methods):
    class Louder(mlviz.WvRN):
        def scores(self, setup, rows):
            return 2 * super().scores(setup, rows)

    for method in plugin_methods[0], Louder(), LogisticRegression():
        name = getattr(method, "title", "Logistic")
        with pytest.raises(mlviz.DataError, match=f"^{name}.* gives no model.*These can: SCRN, wvRN, AN, Blend"):
            mlviz.fit(partly_known, method)


def test_an_own_method_with_a_scorer_is_saved_and_needs_its_plugin(partly_known, own_registry, tmp_path):
    class Constant(mlviz.Scorer):
        def scores(self, new):
            return np.tile(self.learned["means"], (len(new), 1))

    class Means(mlviz.Method):
        def scores(self, setup, rows):
            return np.tile(setup.data.label_frequencies, (len(rows), 1))

        def learn(self, setup, beliefs):
            return {"means": beliefs.mean(axis=0)}

        def scorer(self, setup, learned):
            return Constant(setup, learned)

    mlviz.fit(partly_known, Means(), check=False).save(tmp_path / "own.model")
    with pytest.raises(mlviz.DataError, match="needs the method 'means'"):
        mlviz.Model.load(tmp_path / "own.model")
    mlviz.register(Means)
    scores = mlviz.Model.load(tmp_path / "own.model").predict(attributes=partly_known.features[:1]).scores
    assert scores[0] == pytest.approx(partly_known.label_frequencies)
