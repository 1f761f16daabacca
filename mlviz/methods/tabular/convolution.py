"""What SGC and GCN both work on: a vector for each node, and the matrix that averages vectors over the links."""

from scipy import sparse

from mlviz.core.arrays import Sparse, as_csr
from mlviz.core.cache import cached_on
from mlviz.core.parameters import Setup
from mlviz.graph.links import balanced
from mlviz.methods import inputs


def node_vectors(setup: Setup) -> Sparse:
    """X: the attributes, or without any, the identity."""
    data = setup.data
    return inputs.comparable_attributes(setup) if data.n_features else sparse.eye_array(data.n_nodes, format="csr")


@cached_on(*inputs.GRAPH_PARAMETERS, labels=False)
def smoothing_matrix(setup: Setup) -> Sparse:
    """S = D^−½ (W + I) D^−½, which is symmetric."""
    return balanced(as_csr(inputs.counting_graph(setup) + sparse.eye_array(setup.data.n_nodes)))


def missing_attributes(setup: Setup, title: str) -> str | None:
    """The caveat of a method that gets the identity."""
    if setup.data.n_features:
        return None
    return f"This data has no attributes, so {title} gives each node one of its own."
