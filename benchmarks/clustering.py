"""Edge clustering against scikit-learn's KMeans on the link × node matrix."""

import time

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

import mlviz
from benchmarks.harness import Result, best_time
from mlviz.core.arrays import Ints, Sparse, as_csr
from mlviz.graph.links import link_ends

N_CLUSTERS = 1000
SPEED_UP = 50


def mean_cosine(links: Sparse, clusters: Ints) -> float:
    membership = sparse.csr_array((np.ones(len(clusters)), (clusters, np.arange(len(clusters)))))
    return float(links.multiply(normalize(membership @ links)[clusters]).sum() / len(clusters))


def compare(name: str) -> Result:
    graph = mlviz.load(name).adjacency
    assert graph is not None
    ends = np.column_stack(link_ends(graph))
    incidence = np.ones(ends.size), ends.ravel(), np.arange(0, ends.size + 1, 2)
    links = as_csr(normalize(sparse.csr_array(incidence, shape=(len(ends), graph.shape[0]))))

    ours = mlviz.EdgeClustering(N_CLUSTERS).fit(graph)
    seconds = best_time(lambda: ours.fit(graph))
    start = time.perf_counter()
    theirs = KMeans(N_CLUSTERS, random_state=0).fit(links)
    peer_seconds = time.perf_counter() - start
    cosine, peer_cosine = mean_cosine(links, ours.labels_), mean_cosine(links, theirs.labels_)
    return Result(
        f"Edge clustering, {name}",
        f"{peer_seconds / seconds:.0f}× faster than KMeans",
        f"{SPEED_UP}×, cosine no lower",
        peer_seconds >= SPEED_UP * seconds and cosine >= peer_cosine,
        f"{seconds * 1000:.1f} ms against {peer_seconds:.2f} s; mean cosine {cosine:.3f} against {peer_cosine:.3f}",
    )


def measure() -> list[Result]:
    return [compare("dblp"), compare("youtube")]
