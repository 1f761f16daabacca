"""SCRN: the social context relational neighbor classifier."""

from collections.abc import Iterator

from mlviz.core.arrays import Matrix, Sparse
from mlviz.core.errors import DataError
from mlviz.core.parameters import SEED, Parameter, Setup
from mlviz.graph.edge_clustering import AGGREGATION, N_CLUSTERS, EdgeClustering
from mlviz.graph.link_similarity import LINK_SIMILARITY
from mlviz.methods import inputs
from mlviz.methods.relational.class_propagation import (
    FEATURE_SIMILARITY,
    GHI_EXPONENT,
    PROPAGATION,
    REFERENCE,
    ClassPropagation,
)
from mlviz.methods.relational.collective import collective_method
from mlviz.methods.relational.relaxation import ALPHA, BETA, LOOP_PARAMETERS, MAX_ITER, TOL, RelaxationLabeling, Step

CONTEXT = Parameter(
    "context",
    "SCRN compares",
    "social",
    "The features behind the class propagation probability: social features or node attributes.",
    choices=("social", "attributes"),
)
MODEL_PARAMETERS = (*LOOP_PARAMETERS, FEATURE_SIMILARITY, GHI_EXPONENT, PROPAGATION, REFERENCE)


class SCRN(RelaxationLabeling):
    """wvRN in which a vote for a label counts by how much the node resembles that label's nodes.

    Wang and Sukthankar, "Multi-label relational neighbor classification using social context
    features", 2013. Without `features`, `fit` clusters the links with `EdgeClustering`'s defaults.

    >>> import numpy as np
    >>> path = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    >>> labels, known = [[1, 0], [0, 0], [0, 1]], np.array([True, False, True])
    >>> like_the_first = [[1, 0], [1, 0], [0, 1]]
    >>> SCRN().fit(path, labels, known, features=like_the_first).scores_[1]
    array([1., 0.])
    """

    def __init__(
        self,
        beta: float = BETA.default,
        alpha: float = ALPHA.default,
        max_iter: int = MAX_ITER.default,
        tol: float = TOL.default,
        link_similarity: str = LINK_SIMILARITY.default,
        feature_similarity: str = FEATURE_SIMILARITY.default,
        ghi_exponent: float = GHI_EXPONENT.default,
        propagation: str = PROPAGATION.default,
        reference: str = REFERENCE.default,
    ) -> None:
        self.beta = beta
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol
        self.link_similarity = link_similarity
        self.feature_similarity = feature_similarity
        self.ghi_exponent = ghi_exponent
        self.propagation = propagation
        self.reference = reference

    def _class_propagation(self, graph: Sparse, features: Matrix | None) -> ClassPropagation:
        if features is None:
            features = EdgeClustering().fit(graph).social_features_
        propagation = ClassPropagation(
            features, self.feature_similarity, self.ghi_exponent, self.propagation, self.reference
        )
        if propagation.features.shape[0] != graph.shape[0]:
            raise DataError(f"features must have one row for each of the {graph.shape[0]} nodes.")
        return propagation


def _is_social(setup: Setup) -> bool:
    return setup[CONTEXT] == "social"


def _steps(setup: Setup) -> Iterator[Step]:
    features = inputs.social_features(setup) if _is_social(setup) else inputs.attributes(setup)
    model = SCRN().set_params(**setup.pick(MODEL_PARAMETERS))
    return model.steps(inputs.graph(setup), setup.data.labels, setup.data.known, features)


METHOD = collective_method(
    "scrn",
    "SCRN",
    "Like wvRN, but favors the labels that fit the node's social features.",
    (
        *MODEL_PARAMETERS,
        CONTEXT,
        *inputs.only_if(_is_social, N_CLUSTERS, AGGREGATION, SEED),
        *inputs.GRAPH_PARAMETERS,
    ),
    _steps,
)
