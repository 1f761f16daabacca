"""Blend against SCRN on the same ten folds, with 10% of the nodes labeled."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Result
from mlviz.core import cache
from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import Setup
from mlviz.datasets import builtin, catalog
from mlviz.evaluation import experiments
from mlviz.evaluation.settings import Settings
from mlviz.methods.base import Method
from mlviz.methods.blend import Blend
from mlviz.methods.registry import METHODS

MICRO_F1_LEADS = {"dblp": 3, "films": 3, "youtube": 4, "imdb": 1.5, "blogcatalog": 16}
BLOGCATALOG_TRUE_COUNT = 38.5, 23.0
MOST_CALIBRATION_ERROR = 0.02
MOST_SECONDS = 10
BINS = 10


def measure() -> list[Result]:
    return [result for name in MICRO_F1_LEADS for result in _measure_network(name)]


def load(name: str) -> Dataset:
    return builtin.load(name) if name in builtin.BUILT_IN else catalog.load(name)


def _measure_network(name: str) -> Iterator[Result]:
    cache.clear()
    data, lead = load(name), MICRO_F1_LEADS[name]
    probabilities: list[Floats] = []

    class Recorded(Method):
        parameters = Blend.parameters
        gives_probabilities = True

        def scores(self, setup: Setup, rows: Ints) -> Floats:
            scores = METHODS["blend"].scores(setup, rows)
            # As in a prediction, an unreached node has the prior.
            probabilities.append(np.where(scores.any(axis=1, keepdims=True), scores, setup.data.label_frequencies))
            return scores

    baseline, blended = _run(data, METHODS["scrn"]), _run(data, Recorded())
    (micro, macro), (scrn_micro, scrn_macro) = _f1(blended), _f1(baseline)
    yield Result(
        f"Blend on {name}, Micro-F1 / Macro-F1",
        f"{micro:.1f} / {macro:.1f}",
        f"SCRN + {lead:g} / SCRN",
        micro >= scrn_micro + lead and macro >= scrn_macro,
        f"SCRN {scrn_micro:.1f} / {scrn_macro:.1f}",
    )
    if name == "blogcatalog":
        micro, macro = _f1(_run(data, METHODS["blend"], decision="true-count"))
        least_micro, least_macro = BLOGCATALOG_TRUE_COUNT
        yield Result(
            f"Blend on {name}, true-count (peeks at the answer)",
            f"{micro:.1f} / {macro:.1f}",
            f"{least_micro} / {least_macro}",
            micro >= least_micro and macro >= least_macro,
        )

    chances = np.concatenate(probabilities)
    truth = np.concatenate([data.labels[fold.split.test] for fold in blended.folds])
    top = np.arange(len(chances)), chances.argmax(axis=1)
    error = _calibration_error(chances.ravel(), truth.ravel())
    yield Result(
        f"Blend on {name}, calibration error",
        f"{error:.3f}",
        f"≤ {MOST_CALIBRATION_ERROR}",
        error <= MOST_CALIBRATION_ERROR,
        f"{_calibration_error(chances[top], truth[top]):.3f} on each node's top label",
    )
    first = blended.folds[0].seconds
    yield Result(
        f"Blend on {name}, first fit",
        f"{first:.1f} s",
        f"≤ {MOST_SECONDS} s",
        first <= MOST_SECONDS,
        f"{blended.seconds:.1f} s with other labels",
    )


def _run(data: Dataset, method: Method, **values: str) -> experiments.Result:
    *_, finished = experiments.run_folds(data, [method], Settings(values))
    return finished


def _f1(result: experiments.Result) -> tuple[float, float]:
    return 100 * result.mean("micro_f1"), 100 * result.mean("macro_f1")


def _calibration_error(chances: Floats, truth: Bools) -> float:
    """The mean gap between probability and observed share, over bins of equal width weighed by size."""
    bins = np.minimum(chances * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, chances - truth)).sum() / len(chances))
