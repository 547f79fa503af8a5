import numpy as np
import pytest
from scipy.spatial import KDTree

from segengine.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Box
from segengine.hints.layers import flatten
from segengine.hints.strokes import stroke_layer

SIZE = 30, 20


def painted(points, radius):
    return flatten([stroke_layer(np.float64(points), radius, FOREGROUND, SIZE)], SIZE) == FOREGROUND


def test_one_point_is_a_disc_that_includes_its_rim():
    y, x = np.ogrid[:20, :30]
    assert np.array_equal(painted([(12.5, 8.5)], 5), (x - 12) ** 2 + (y - 8) ** 2 <= 25)


def test_a_pen_that_rests_changes_nothing():
    assert np.array_equal(painted([(3, 4), (3, 4), (20, 9), (20, 9)], 2), painted([(3, 4), (20, 9)], 2))


@pytest.mark.parametrize("seed", range(10))
def test_a_stroke_is_every_centre_near_its_line(seed):
    random = np.random.default_rng(seed)
    points, radius = random.uniform(-10, 35, (4, 2)), random.uniform(0.5, 6)
    line = np.linspace(points[:-1], points[1:], 2000).reshape(-1, 2)
    distance, _ = KDTree(line).query(np.dstack(np.meshgrid(np.arange(30), np.arange(20))) + 0.5)
    clear_of_the_rim = np.abs(distance - radius) > 0.001
    assert np.array_equal(painted(points, radius)[clear_of_the_rim], distance[clear_of_the_rim] < radius)


def test_a_stroke_off_the_canvas_paints_nothing():
    assert not painted([(-50, -50), (-20, 400)], 3).any()


@pytest.mark.parametrize("level", [BACKGROUND, UNKNOWN, FOREGROUND])
def test_a_small_stroke_on_a_large_canvas_is_a_small_layer(level):
    layer = stroke_layer(np.float64([(100, 200), (110, 200)]), 4, level, (4096, 2160))
    assert layer.box == Box(96, 196, 114, 204)
    assert set(layer.levels[layer.touched]) == {level}
