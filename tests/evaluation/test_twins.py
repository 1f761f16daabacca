from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import f1_score

import mlviz
from mlviz.evaluation.splits import make_splits
from mlviz.evaluation.twins import has_twin, with_twin_share

TRIPLES = Path(__file__).parents[1] / "fixtures" / "inputs" / "results" / "duplicate-rows-across-folds" / "table.csv"


def test_repeated_rows_are_counted_and_random_labels_are_at_chance_without_them():
    data = mlviz.load(TRIPLES)
    with pytest.warns(mlviz.Notice, match="of 135 test rows have a twin"):
        (result,) = mlviz.evaluate(data, "blend", folds=3)
    rows = list(map(tuple, data.features.toarray()))
    splits = [fold.split for fold in result.folds]
    assert result.twins == sum(rows[n] in {rows[k] for k in np.flatnonzero(s.train)} for s in splits for n in s.test)
    assert result.mean("micro_f1") > 0.7 and result.mean_without_twins("micro_f1") == pytest.approx(0.33, abs=0.13)


def test_a_few_twins_are_left_out_of_the_second_figure():
    rng = np.random.default_rng(0)
    rows, classes = rng.random((60, 3)), rng.integers(3, size=60)
    rows[55:] = rows[:5]
    (result,) = mlviz.evaluate(data := mlviz.load(rows, classes), "an", train=np.arange(60) < 30)
    assert result.as_json()["twins"] == 5
    expected = f1_score(data.labels[30:55], result.folds[0].sample.labels[:25], average="micro")
    assert result.mean_without_twins("micro_f1") == pytest.approx(expected)


@pytest.mark.parametrize("share", [0, 0.3, 0.7])
def test_folds_can_be_given_any_lower_share_of_twins(share):
    data = mlviz.load(TRIPLES)
    splits = with_twin_share(data, make_splits(mlviz.Settings({"folds": 5}).setup(data)), share)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(135))
    assert not any(split.train[split.test].any() for split in splits)
    found = np.concatenate([has_twin(data, split.test, split.train) for split in splits])
    assert found.mean() == pytest.approx(share, abs=0.02)
