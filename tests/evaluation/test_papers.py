"""The published figures, on the catalog's data."""

import numpy as np
import pytest

import mlviz
from mlviz.evaluation.published import SCRN_PAPER, TABLES

pytestmark = pytest.mark.usefixtures("benchmark_data")


@pytest.mark.parametrize("table", ["an-2", "an-3", "an-4", "an-5"])
def test_the_an_papers_tables(table):
    gap = {(each.method, each.metric): each.measured - each.published for each in mlviz.reproduce(table).figures}
    assert abs(gap["an", "average_precision"]) <= 0.02
    assert abs(gap["an", "hamming_loss"]) <= 0.003
    assert abs(gap["mlknn", "average_precision"]) <= 0.025
    assert gap["iblr", "average_precision"] >= -0.02


@pytest.mark.parametrize(("method", "unreached", "tolerance"), [("scrn", "prior", 0.025), ("wvrn", "first", 0.02)])
def test_the_scrn_papers_micro_f1_on_dblp(method, unreached, tolerance):
    data, table = mlviz.load("dblp"), TABLES["scrn-5"]
    assert (data.n_nodes, data.n_links) == (6442, 8837)
    published = next(row for row in table.rows if row.method == method).published["micro_f1"]
    for labeled, figure in zip(table.columns, published, strict=True):
        runs = [
            mlviz.evaluate(data, method, SCRN_PAPER, labeled=labeled, unreached=unreached, seed=seed)
            for seed in range(3)
        ]
        assert np.mean([result.mean("micro_f1") for (result,) in runs]) == pytest.approx(figure, abs=tolerance)


def test_published_and_measured_stand_side_by_side():
    rerun = mlviz.reproduce("scrn-4", folds=2)
    table = rerun.side_by_side()
    assert list(table.columns) == ["Metric", "Method", "degree", "cosine", "pearson"]
    assert table["degree"][0] == f"0.565 / {rerun.figures[0].measured:.3f}"
    assert table["degree"][2].startswith("– / ") and "peeks" in rerun.caption
