"""One logistic regression for all labels, which corrects logits that it is given."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats


def fit_weights(
    inputs: Floats, logits: Floats, labels: Bools | Floats, commonness: Floats, counted: Bools | None = None
) -> Floats:
    """Inputs × labels weights for `corrected`, from inputs × nodes × labels, of which the `counted` pairs or all.

    Labels share their weights, but for a linear trend in `commonness`. The penalty pulls toward no
    correction, the harder the fewer nodes there are. scikit-learn's regression cannot start from logits.
    """
    design = np.concatenate([inputs, inputs * commonness], dtype=float).reshape(2 * len(inputs), labels.size)
    start = logits.ravel()
    truth = labels.ravel().astype(float)
    if counted is not None and not counted.all():
        pairs = counted.ravel()
        design, start, truth = design[:, pairs], start[pairs], truth[pairs]
    penalty = 3 + 1000 / max(len(labels), 1)

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        progress.checkpoint()
        fitted = start + weights @ design
        loss = np.logaddexp(0, fitted).sum() - fitted @ truth + penalty / 2 * weights @ weights
        return loss, design @ (expit(fitted) - truth) + penalty * weights

    def hessian(weights: Floats) -> Floats:
        chances = expit(start + weights @ design)
        scaled = np.multiply(design, np.sqrt(chances * (1 - chances)), dtype=np.float32)
        return scaled @ scaled.T + penalty * np.eye(len(weights))

    best = minimize(loss_and_gradient, np.zeros(len(design)), jac=True, hess=hessian, method="trust-exact", tol=0.1)
    shared, trend = best.x.reshape(2, -1, 1)
    return (shared + trend * commonness).astype(np.float32)


def corrected(logits: Floats | float, inputs: Floats, weights: Floats) -> Floats:
    return logits + np.einsum("inl,il->nl", inputs, weights)
