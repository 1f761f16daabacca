"""The signals of Blend's student. It learns from every old node: its given labels, or Blend's probabilities."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from mlviz.core import progress
from mlviz.core.arrays import Floats, Matrix, as_csr
from mlviz.core.draws import uniform_by_name
from mlviz.core.parameters import SEED, Setup
from mlviz.methods.blend.forest import Forest, learn_forest
from mlviz.methods.blend.meaning_views import MOST_LANDMARKS, ROW_LENGTH, KernelMap, likeness
from mlviz.methods.blend.regressions import MOST_TRAINING_ROWS
from mlviz.methods.blend.relations import Relation
from mlviz.methods.blend.ridge import Factors, Ridge
from mlviz.methods.blend.student_views import Relations, View, Views
from mlviz.methods.new_nodes import Learned, NewNodes, coarse

MOST_TREE_ROWS = 10_000
TEXT_TEMPERATURE = 0.05  # a text whose cosine is lower by this much counts 1/e as much
AROUND = 2.0  # a mean over neighbors is shorter than one row

# What the columns of a signal's rows are.
FEATURES, NEIGHBORS, LINKS, TEXTS, LANDMARKS = "features", "neighbors", "links", "texts", "landmarks"


@dataclass(frozen=True)
class Signal:
    """`rows @ weights`: for each new node and label, an estimate of its probability less the label's mean."""

    about: str
    rows: Matrix
    weights: Floats
    trust: float
    """Its weight before the stack has learned anything."""
    relation: Relation | None = None

    @property
    def values(self) -> Floats:
        return self.rows @ self.weights


class Signals:
    """From `learn`, or from what that left in `learned`."""

    def __init__(self, views: Views, learned: Learned) -> None:
        self.views = views
        self.learned = dict(learned)
        beliefs = learned["beliefs"].astype(float).reshape(views.data.labels.shape)
        self.training = learned["training"].astype(int)
        self.means = beliefs[self.training].mean(axis=0)
        has_belief = beliefs.any(axis=1) | views.data.known
        self.deviations = (beliefs - self.means) * has_belief[:, None]

    @classmethod
    def learn(cls, setup: Setup, beliefs: Floats, relations: Relations, with_trees: bool) -> "Signals":
        """`beliefs` has a row for every node."""
        data, views = setup.data, Views(setup, relations)
        # Known nodes come first, for the parts that cannot take all.
        order = np.argsort(uniform_by_name(data.node_ids, setup[SEED]) + ~data.known)
        training = order[(beliefs.any(axis=1) | data.known)[order]][:MOST_TRAINING_ROWS]
        signals = cls(views, {"beliefs": coarse(beliefs * (beliefs > 0.002)), "training": training.astype(np.int32)})
        learned, targets = signals.learned, signals.deviations[training].astype(np.float32)
        everyone = np.ones((len(training), 1), bool)
        progress.report("Learning to label new nodes", 0)
        learned["duals"] = coarse(Ridge(signals._regressors).duals(targets, everyone), bits=4)
        if views.old.meaning is not None:
            vectors = views.old.meaning[training]
            kernel = KernelMap.of(vectors[:MOST_LANDMARKS])
            ridge = Ridge((likeness(vectors, kernel.landmarks) @ kernel.whitening * ROW_LENGTH,))
            weights = ROW_LENGTH * kernel.whitening @ ridge.weights(ridge.duals(targets, everyone))
            learned["landmark_weights"] = weights.astype(np.float16)
        if with_trees:
            learned |= learn_forest(*signals._tree_training, setup[SEED])
        return signals

    def sums(self, new: NewNodes, view: View) -> Iterator[Signal]:
        """All signals but that of the trees."""
        views, weights = self.views, self._regression_weights
        has_trees_alone = self.forest and not (views.relations or views.data.n_text_features)
        yield Signal(FEATURES, view.attributes, weights[0], 0.2 if has_trees_alone else 0.8)
        if view.meaning is not None:
            vectors = view.meaning.astype(float)
            cosines = vectors @ self._old_vectors.T
            closeness = np.exp(cosines / TEXT_TEMPERATURE) * vectors.any(axis=1, keepdims=True)
            shares = closeness / (closeness.sum(axis=1, keepdims=True) + 1e-9)
            yield Signal(TEXTS, shares, self._training_deviations, 0.6)
            near_landmarks = np.square(cosines[:, :MOST_LANDMARKS].clip(0))
            yield Signal(LANDMARKS, near_landmarks, self.learned["landmark_weights"], 0.6)
        if not views.relations:
            return
        yield Signal(LINKS, views.neighbor_rows(view), weights[1], 0.8)
        yield Signal(NEIGHBORS, views.to_old(view.walk), weights[2], 0.8)
        heard = self.deviations if new.so_far is None else np.vstack([self.deviations, new.so_far - self.means])
        trust = 0.8 / len(views.relations)
        for place, (relation, walk) in enumerate(zip(views.relations, view.walks, strict=True)):
            yield Signal(NEIGHBORS, walk, heard, relation.sign * trust, relation)
            yield Signal(NEIGHBORS, views.to_old(walk), self._of_neighbors[place], trust / 2, relation)

    @cached_property
    def forest(self) -> Forest | None:
        return Forest.of(*self._tree_training, self.learned) if "tree_inputs" in self.learned else None

    @cached_property
    def _tree_training(self) -> tuple[Floats, Floats]:
        nodes = self.training[:MOST_TREE_ROWS]
        return self.views.tree_inputs(self.views.old)[0][nodes], self.deviations[nodes]

    @cached_property
    def _regressors(self) -> Factors:
        """Of the training nodes: their attributes, their neighbors as words, and what those neighbors are like."""
        views, old = self.views, self.views.old
        if not views.relations:
            return (old.attributes[self.training].astype(np.float32),)
        own = [old.attributes, views.neighbor_rows(old)]
        rows = sparse.hstack([*own, old.walk], "csr")[self.training]
        about_neighbors = AROUND * sparse.hstack([old.attributes, sparse.csr_array(views.known_labels)])
        onward = sparse.block_diag([sparse.eye_array(rows.shape[1] - views.data.n_nodes), about_neighbors], "csr")
        return rows.astype(np.float32), onward.astype(np.float32)

    @cached_property
    def _regression_weights(self) -> list[Floats]:
        """For the three parts of `_regressors`, the last of them for each neighbor."""
        rows, *onward = self._regressors
        weights = Ridge(self._regressors).weights(self.learned["duals"].astype(np.float32))
        weights = onward[0] @ weights if onward else weights
        ends = [self.views.old.attributes.shape[1], rows.shape[1] - self.views.data.n_nodes]
        return np.split(weights.astype(float), ends if onward else [])

    @cached_property
    def _of_neighbors(self) -> list[Floats]:
        """For each relation and old node, the mean of those that are linked to it as a new node would be."""
        views, found = self.views, []
        for links in views.old.by_relation:
            members = as_csr(links.T)
            found.append(members @ self.deviations / (members.sum(axis=1) + 1)[:, None])
        return found

    @cached_property
    def _old_vectors(self) -> Floats:
        assert self.views.old.meaning is not None
        return self.views.old.meaning[self.training].astype(float)

    @cached_property
    def _training_deviations(self) -> Floats:
        return self.deviations[self.training]
