from itertools import pairwise

import pytest

from mlviz.methods.relational.inference import ALPHA, BETA
from mlviz.ui.shared.slider import finely


@pytest.mark.parametrize("parameter", [ALPHA, BETA])
def test_shares_move_in_hundredths(parameter):
    assert finely(parameter.stops) == [count / 100 for count in range(101)]


def test_a_wide_range_moves_by_small_factors_and_keeps_its_stops():
    values = finely([0.0, 0.001, 0.3, 500.0])
    assert {0.0, 0.001, 0.3, 500.0} < set(values)
    assert all(1 < after / before < 1.15 for before, after in pairwise(values[1:]))


def test_whole_numbers_stay_whole():
    assert finely([1, 2, 5]) == [1, 2, 3, 4, 5]
    assert finely([2, 50, 1000]) == [2, 50, 1000]
