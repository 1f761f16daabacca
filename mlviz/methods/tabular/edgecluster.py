"""EdgeCluster: a class-balanced linear SVM for each label, on social features (Tang and Liu, 2009)."""

import numpy as np
from scipy.special import expit
from sklearn.svm import LinearSVC

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.parallel import imap
from mlviz.core.parameters import Setup
from mlviz.methods import inputs
from mlviz.methods.base import Method
from mlviz.methods.new_inputs import NewInputs, learn_clusters
from mlviz.methods.new_nodes import Learned, NewNodes, Scorer
from mlviz.methods.scaling import unit_rows


class EdgeCluster(Method):
    summary = "A linear SVM for each label, on social features."
    parameters = inputs.SOCIAL_PARAMETERS

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        return _scores(inputs.social_features(setup)[rows], _weights(setup))

    def learn(self, setup: Setup, beliefs: Floats) -> Learned:
        return {**learn_clusters(setup), "weights": _weights(setup).astype(np.float32)}

    def scorer(self, setup: Setup, learned: Learned) -> Scorer:
        return _SocialScorer(setup, learned)


class _SocialScorer(Scorer):
    def __init__(self, setup: Setup, learned: Learned) -> None:
        super().__init__(setup, learned)
        self.inputs = NewInputs(setup, learned)

    def scores(self, new: NewNodes) -> Floats:
        return _scores(self.inputs.social_features(self.inputs.graph(new)), self.learned["weights"])


def _scores(features: Sparse, weights: Floats) -> Floats:
    return expit(unit_rows(features) @ weights[:-1] + weights[-1])


def _weights(setup: Setup) -> Floats:
    """Edge clusters × labels, and a last row of intercepts."""
    data = setup.data
    # Unit-length rows: raw counts are so uneven that the solver does not converge.
    training = unit_rows(inputs.social_features(setup)[data.known])

    def of_label(has_label: Bools) -> Floats:
        if has_label.all() or not has_label.any():
            return np.append(np.zeros(training.shape[1]), np.inf if has_label[0] else -np.inf)
        # The primal solver draws no random numbers, which liblinear would share between threads.
        svm = LinearSVC(class_weight="balanced", dual=False, tol=1e-3).fit(training, has_label)
        return np.append(svm.coef_[0], svm.intercept_)

    columns = imap(of_label, data.labels[data.known].T)
    return np.column_stack(list(progress.tracked(columns, data.n_labels, "Training an SVM for each label")))
