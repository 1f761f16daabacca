"""Writing a prediction as a graph file costs no more than making it."""

import resource
import time

import numpy as np

import mlviz
from benchmarks.harness import Result, peak_memory
from mlviz.prediction.prediction_file import prediction_file


def _predict_and_write(format: str, n_nodes: int) -> tuple[float, float, float, int]:
    """CPU seconds to predict and to write, the share of the peak memory that predicting took, and the bytes."""
    prediction_file(mlviz.predict(_network(300)), format)  # Compiling is not timed.
    data, start = _network(n_nodes), time.process_time()
    prediction = mlviz.predict(data)
    predicted, memory = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    size = len(prediction_file(prediction, format))
    share = memory / resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return predicted - start, time.process_time() - predicted, share, size


def _network(n_nodes: int) -> mlviz.Dataset:
    return mlviz.generate(n_nodes=n_nodes).revealing(np.random.default_rng(0).random(n_nodes) < 0.1)


def measure() -> list[Result]:
    results = []
    for format in "graphml", "gexf":
        (predicting, writing, share, size), gigabytes = peak_memory(_predict_and_write, format, 100_000)
        results.append(
            Result(
                f"{format} of 100,000 nodes and 500,000 links",
                f"{writing / predicting:.2f}× the prediction's time; adds {1 / share - 1:.0%} to its memory",
                "at most 1×; adds at most 100%",
                writing <= predicting and share >= 0.5,
                f"{size / 1e6:.0f} MB in {writing:.1f} CPU seconds, with a peak of {gigabytes:.2f} GB",
            )
        )
    return results
