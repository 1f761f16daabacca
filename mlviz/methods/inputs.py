"""What methods work on, derived without labels, so that every method runs on every dataset."""

from functools import cached_property

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Floats, Sparse, as_csr
from mlviz.core.cache import cached_on
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import SEED, Parameter, Parameters, Setup, only_if
from mlviz.graph.edge_clustering import AGGREGATION, N_CLUSTERS, EdgeClustering, aggregate
from mlviz.graph.row_graphs import adaptive_graph, nearest_graph
from mlviz.methods.scaling import BesideText, Comparable, WithoutUnits, unit_rows


def _is_table(setup: Setup) -> bool:
    return not setup.data.is_network


def _affords_adaptive_graph(data: Dataset) -> bool:
    """Its cost grows with the square of the rows, and fastest where they are dense."""
    is_sparse = data.features is None or data.features.nnz < 0.1 * data.n_nodes * data.n_features
    return not data.n_text_features and data.n_nodes <= (8000 if is_sparse else 2500)


def feature_choices(setup: Setup) -> tuple[str, ...]:
    """The kinds of feature that this data can give."""
    return ("social", "attributes") if setup.data.n_features else ("social",)


DESCRIPTION = Parameter(
    "description",
    "Describe nodes by",
    "links",
    "What AN, ML-KNN and IBLR-ML see of a node: its links, its social features or its attributes.",
    choices=("links", "social", "attributes"),
    choice_titles={"links": "Links", "social": "Social features", "attributes": "Attributes"},
    suited_stops=lambda setup: ("links", *feature_choices(setup)),
    applies=lambda setup: setup.data.is_network,
)
SCALING = Parameter(
    "scaling",
    "Scaling",
    "columns",
    "Make the columns comparable, use the values as they are, as the AN paper does, or scale rows to unit length.",
    choices=("columns", "none", "unit"),
    choice_titles={"columns": "Comparable columns", "none": "None", "unit": "Unit-length rows"},
    applies=lambda setup: _is_table(setup) or setup[DESCRIPTION] == "attributes",
)
K = Parameter(
    "k",
    "Nearest neighbors k",
    10,
    "How many nearest rows ML-KNN, IBLR-ML and the nearest-neighbor graph use.",
    low=1,
    high=200,
    stops=(1, 2, 3, 5, 7, 10, 15, 20, 30, 50),
)
GRAPH = Parameter(
    "graph",
    "Link rows by",
    "adaptive",
    "A table becomes a network by linking each row to its adaptive neighborhood or its k nearest rows.",
    choices=("adaptive", "nearest"),
    choice_titles={"adaptive": "Adaptive neighborhood", "nearest": "Nearest rows"},
    suited_default=lambda setup: "adaptive" if _affords_adaptive_graph(setup.data) else "nearest",
    applies=_is_table,
)
GRAPH_LAM = Parameter(
    "graph_lam",
    "Graph λ",
    1.0,
    "The λ of the adaptive neighborhoods that link a table's rows; larger gives fewer links.",
    low=1e-6,
    stops=(0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0),
    suited_default=lambda setup: 0.1 if is_unit_length(setup) else 1.0,
    applies=lambda setup: _is_table(setup) and setup[GRAPH] == "adaptive",
)


GRAPH_PARAMETERS: Parameters = (
    GRAPH,
    GRAPH_LAM,
    *only_if(_is_table, SCALING),
    *only_if(lambda setup: _is_table(setup) and setup[GRAPH] == "nearest", K),
)
CLUSTER_PARAMETERS: Parameters = (N_CLUSTERS, SEED, *GRAPH_PARAMETERS)
SOCIAL_PARAMETERS: Parameters = (AGGREGATION, *CLUSTER_PARAMETERS)
ROW_FEATURE_PARAMETERS: Parameters = (
    DESCRIPTION,
    SCALING,
    *only_if(lambda setup: not _is_table(setup) and setup[DESCRIPTION] == "social", AGGREGATION, N_CLUSTERS, SEED),
)


def is_unit_length(setup: Setup) -> bool:
    if setup.data.is_network or setup.data.n_text_features > 0 or setup[SCALING] == "unit":
        return True
    return setup[SCALING] == "columns" and _has_measurements(setup)


def scales_columns(setup: Setup) -> bool:
    """Whether methods get other rows than with `scaling=none`. Columns beside text are made comparable either way."""
    data = setup.data
    if data.features is None or data.n_text_features or not SCALING.applies(setup) or setup[SCALING] != "columns":
        return False
    return bool((data.features.data != 1).any())


@cached_on(labels=False)
def _has_measurements(setup: Setup) -> bool:
    return scales_columns(Setup(setup.data)) and Scales(setup.data).without_units.has_measurements


class Scales:
    """How a dataset's attributes and texts are scaled. Each method here takes its own rows, or new ones."""

    def __init__(self, data: Dataset) -> None:
        self.data = data

    def attributes(self, features: Sparse) -> Sparse:
        """As they were read, or if some come from text, on its scale."""
        n_columns = self.data.n_column_features
        if not (n_columns and self.data.n_text_features):
            return features
        return self._beside_text(features[:, :n_columns], features[:, n_columns:])

    def comparable(self, features: Sparse) -> Sparse:
        """On one scale, with rows of about unit length."""
        if self.data.n_text_features or not self.data.n_features:
            return self.attributes(features)
        return self._comparable(features)

    def meaning(self, vectors: Floats) -> Floats:
        """Centered and of unit length. A node without text has zeros."""
        has_text = np.any(vectors, axis=1, keepdims=True)
        centered = (vectors.astype(np.float32) - self.center) * has_text
        return centered / np.linalg.norm(centered, axis=1, keepdims=True).clip(1e-12)

    def row_features(self, setup: Setup, features: Sparse, vectors: Floats | None) -> Sparse:
        """What the feature methods see of attributes. `vectors` come from `meaning`."""
        if vectors is None:
            rows = self.without_units(features) if scales_columns(setup) else self.attributes(features)
        elif n_columns := self.data.n_column_features:
            rows = self._beside_text(features[:, :n_columns], as_csr(vectors))
        else:
            rows = as_csr(vectors)
        return unit_rows(rows) if is_unit_length(setup) else rows

    @cached_property
    def center(self) -> Floats:
        """The mean vector of the texts."""
        assert self.data.meaning and self.data.meaning.vectors is not None
        vectors = self.data.meaning.vectors.astype(np.float32)
        return vectors.sum(axis=0) / np.float32(max(np.any(vectors, axis=1).sum(), 1))

    @cached_property
    def without_units(self) -> WithoutUnits:
        return WithoutUnits(_features(self.data))

    @cached_property
    def _comparable(self) -> Comparable:
        return Comparable(_features(self.data))

    @cached_property
    def _beside_text(self) -> BesideText:
        return BesideText(_features(self.data)[:, : self.data.n_column_features])


def _features(data: Dataset) -> Sparse:
    if data.features is None:
        raise DataError("This dataset has no node attributes. Use its links or social features instead.")
    return data.features


def attributes(setup: Setup) -> Sparse:
    """The features as they were read, or if some come from text, on its scale."""
    data = setup.data
    return comparable_attributes(setup) if 0 < data.n_text_features < data.n_features else _features(data)


def has_meaning(data: Dataset) -> bool:
    """Whether its texts have been encoded."""
    return data.meaning is not None and data.meaning.vectors is not None


@cached_on(labels=False)
def meaning(setup: Setup) -> tuple[Floats, Floats]:
    """The texts' vectors, centered and of unit length, and the center. A node without text has zeros."""
    assert setup.data.meaning and setup.data.meaning.vectors is not None
    scales = Scales(setup.data)
    return scales.meaning(setup.data.meaning.vectors), scales.center


def graph(setup: Setup) -> Sparse:
    """The dataset's links, or for a table, links between rows that resemble each other."""
    return _table_graph(setup) if setup.data.adjacency is None else setup.data.adjacency


@cached_on(*GRAPH_PARAMETERS, labels=False)
def _table_graph(setup: Setup) -> Sparse:
    rows = row_features(setup)
    return adaptive_graph(rows, setup[GRAPH_LAM]) if setup[GRAPH] == "adaptive" else nearest_graph(rows, setup[K])


def counting_graph(setup: Setup) -> Sparse:
    """`graph`, scaled so that a link of average weight counts once."""
    links = graph(setup)
    return links / (links.data.mean() if links.nnz else 1)


@cached_on(*CLUSTER_PARAMETERS, labels=False)
def edge_clusters(setup: Setup) -> EdgeClustering:
    return EdgeClustering(setup[N_CLUSTERS], random_state=setup[SEED]).fit(graph(setup))


def social_features(setup: Setup) -> Sparse:
    return aggregate(edge_clusters(setup).social_features_, setup[AGGREGATION])


@cached_on(*ROW_FEATURE_PARAMETERS, labels=False)
def row_features(setup: Setup) -> Sparse:
    """Nodes × features for the feature methods, already scaled."""
    data = setup.data
    if is_by_attributes(setup):
        return Scales(data).row_features(setup, _features(data), meaning(setup)[0] if has_meaning(data) else None)
    if setup[DESCRIPTION] == "social":
        return unit_rows(social_features(setup))
    return unit_rows(as_csr(graph(setup).sign() + sparse.eye_array(data.n_nodes)))


def is_by_attributes(setup: Setup) -> bool:
    """Whether `row_features` come from the attributes, and not from the links."""
    return _is_table(setup) or setup[DESCRIPTION] == "attributes"


@cached_on(labels=False)
def comparable_attributes(setup: Setup) -> Sparse:
    """The attributes on one scale, with rows of about unit length. Data without any gives no columns."""
    if not setup.data.n_features:
        return as_csr((setup.data.n_nodes, 0))
    return Scales(setup.data).comparable(_features(setup.data))
