import numpy as np
import pytest

from segengine.hints.keys import interpolate


@pytest.mark.parametrize(
    ("frame", "value"), [(-99, 1.0), (-2, 1.0), (-1, 1.5), (2, 3.0), (7, 1.55), (12, 0.1), (99, 0.1)]
)
def test_linear_between_keys_and_held_beyond_them(frame, value):
    assert interpolate({12: 0.1, -2: 1.0, 2: 3.0}, frame) == pytest.approx(value)


def test_exact_on_every_key():
    keys = {1: 1e9, 4: 0.1, 7: 1e-9}
    assert {frame: interpolate(keys, frame) for frame in keys} == keys


def test_one_key_holds_everywhere():
    assert [interpolate({5: 2.0}, frame) for frame in (4, 5, 6)] == [2.0] * 3


def test_each_number_of_an_array_moves_on_its_own():
    assert interpolate({0: np.array([0.0, 8.0]), 4: np.array([4.0, 0.0])}, 1).tolist() == [1, 6]
