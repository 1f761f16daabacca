"""EdgeCluster: a class-balanced linear SVM for each label, on social features (Tang and Liu, 2009)."""

import numpy as np
from scipy.special import expit
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.parallel import imap
from mlviz.core.parameters import Setup
from mlviz.methods import inputs
from mlviz.methods.base import Method


class EdgeCluster(Method):
    summary = "A linear SVM for each label, on social features."
    parameters = inputs.SOCIAL_PARAMETERS

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        # Unit-length rows: raw counts are so uneven that the solver does not converge.
        data, features = setup.data, normalize(inputs.social_features(setup))
        training, queries = features[data.known], features[rows]

        def score_label(has_label: Bools) -> Floats:
            if has_label.all() or not has_label.any():
                return np.full(len(rows), float(has_label[0]))
            # The primal solver draws no random numbers, which liblinear would share between threads.
            svm = LinearSVC(class_weight="balanced", dual=False, tol=1e-3).fit(training, has_label)
            return expit(queries @ svm.coef_[0] + svm.intercept_[0])

        columns = imap(score_label, data.labels[data.known].T)
        return np.column_stack(list(progress.tracked(columns, data.n_labels, "Training an SVM for each label")))
