import numpy as np
import pytest

from sawe.support.arrays import take_in_place


@pytest.mark.parametrize("n_rows", [0, 1, 30_000])
@pytest.mark.parametrize("farthest_move", [0, 5, 30_000])
def test_taking_in_place_equals_indexing(n_rows, farthest_move):
    random = np.random.default_rng(n_rows + farthest_move)
    array = random.random((n_rows, 3))
    rows = np.argsort(np.arange(n_rows) + farthest_move * random.random(n_rows))
    rows = rows[random.random(n_rows) < 0.99]
    expected = array[rows]
    taken = take_in_place(array, rows)
    np.testing.assert_array_equal(taken, expected)
    assert taken.base is array
