import numpy as np
import pytest

from segengine.classify.lab import to_lab
from tests.classify import paper


@pytest.mark.parametrize(
    ("linear", "expected"),
    [
        ((0, 0, 0), (0, 0, 0)),
        ((1, 1, 1), (100, 0, 0)),
        ((0.18, 0.18, 0.18), (49.50, 0, 0)),
        ((1, 0, 0), (53.24, 80.09, 67.20)),
        ((0, 0, 1), (32.30, 79.19, -107.86)),
    ],
)
def test_well_known_colours(linear, expected):
    assert to_lab(np.float32([[linear]]))[0, 0] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("brightest", [0.001, 0.02, 1, 100, 60_000])
def test_agrees_with_the_definition_from_shadows_to_highlights(brightest):
    linear = np.random.default_rng(0).uniform(0, brightest, (17, 23, 3)).astype(np.float32)
    np.testing.assert_allclose(to_lab(linear), paper.lab(linear), atol=2e-3 * max(np.cbrt(brightest), 1))


def test_the_largest_float_is_finite():
    assert np.isfinite(to_lab(np.full((1, 40, 3), 3e38, np.float32))).all()


@pytest.mark.parametrize("shape", [(0, 3), (0, 0, 3), (1, 3), (3, 3), (5, 1, 3)])
def test_any_shape_is_kept(shape):
    linear = np.random.default_rng(0).random(shape, np.float32)
    np.testing.assert_allclose(to_lab(linear), paper.lab(linear), atol=2e-3)


def test_a_part_of_a_picture_is_converted_and_left_as_it_was():
    linear = np.random.default_rng(0).random((9, 9, 3), np.float32)
    before = linear.copy()
    np.testing.assert_allclose(to_lab(linear[2:7, 1:5]), paper.lab(before[2:7, 1:5]), atol=2e-3)
    np.testing.assert_array_equal(linear, before)
