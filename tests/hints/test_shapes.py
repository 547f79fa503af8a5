import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segengine.arrays import BACKGROUND as B
from segengine.arrays import FOREGROUND as F
from segengine.arrays import UNKNOWN as U
from segengine.arrays import Box
from segengine.hints.layers import flatten
from segengine.hints.shapes import fill, shape_layers


def polygon(*corners):
    return np.repeat(np.float64(corners)[:, None], 3, axis=1)


def rectangle(x0, y0, x1, y1):
    return polygon((x0, y0), (x1, y0), (x1, y1), (x0, y1))


def centres(size):
    y, x = np.mgrid[: size[1], : size[0]] + 0.5
    return x + 1j * y


def test_a_rectangle_on_pixel_corners_fills_exactly_its_pixels():
    mask = fill(rectangle(2, 1, 7, 4), (10, 6))
    assert (mask.shape, Box.around(mask), mask.sum()) == ((6, 10), Box(2, 1, 7, 4), 15)


def test_centres_on_the_left_and_top_edges_are_inside_and_the_others_are_not():
    assert Box.around(fill(rectangle(1.5, 2.5, 4.5, 5.5), (8, 8))) == Box(1, 2, 4, 5)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 23), st.integers(1, 23))
def test_triangles_that_share_edges_cover_each_pixel_once(x, y):
    corners = [(0, 0), (12, 0), (12, 12), (0, 12)]
    masks = [fill(polygon(corners[i - 1], corners[i], (x / 2, y / 2)), (12, 12)) for i in range(4)]
    assert (np.sum(masks, axis=0) == 1).all()


def test_four_curves_make_a_circle():
    points = 20 * 1j ** np.arange(4)
    controls = 32 + 24j + points[:, None] * np.array([1, 1 - 0.5523j, 1 + 0.5523j])
    mask = fill(np.dstack([controls.real, controls.imag]), (64, 48))
    radius = np.abs(centres((64, 48)) - (32 + 24j))
    assert mask[radius < 19.98].all()
    assert not mask[radius > 20.02].any()


@pytest.mark.parametrize("seed", range(12))
def test_tangled_curves_agree_with_the_winding_number_in_either_direction(seed):
    size = 24, 18
    outline = np.random.default_rng(seed).uniform(-8, 32, (2 + seed % 4, 3, 2))
    point, into, out_of = (outline @ [1, 1j]).T[..., None]
    t = np.linspace(0, 1, 400)
    curve = (1 - t) ** 3 * point + 3 * (1 - t) ** 2 * t * out_of
    curve += np.roll(3 * (1 - t) * t**2 * into + t**3 * point, -1, axis=0)
    rays = curve.ravel() - centres(size)[..., None]
    winding = np.rint(np.angle(np.roll(rays, -1, axis=-1) / rays).sum(axis=-1) / (2 * np.pi))
    clear_of_the_line = np.abs(rays).min(axis=-1) > 0.05
    for mask in (fill(outline, size), fill(outline[::-1, [0, 2, 1]], size)):
        assert np.array_equal(mask[clear_of_the_line], winding[clear_of_the_line] != 0)


@pytest.mark.parametrize(
    ("corners", "area"), [((-1e7, -1e7, 1e7, 1e7), 48), ((-9, -9, 2, 3), 6), ((9, 0, 20, 6), 0), ((1, 2, 7, 2), 0)]
)
def test_shapes_may_leave_the_canvas_or_enclose_nothing(corners, area):
    assert fill(rectangle(*corners), (8, 6)).sum() == area


@pytest.mark.parametrize(
    ("outer", "inner", "row"),
    [
        pytest.param([(1, 5)], [(2, 4)], [B, U, F, F, U, B], id="one of each"),
        pytest.param([(0, 2), (1, 3), (5, 6)], [], [U, U, U, B, B, U], id="outer shapes add up"),
        pytest.param([], [(0, 1), (4, 5)], [F, U, U, U, F, U], id="no outer shape, no background"),
        pytest.param([(0, 2)], [(1, 4)], [U, F, F, F, B, B], id="inner wins"),
        pytest.param([(9, 12)], [], [B] * 6, id="the subject has left the frame"),
    ],
)
def test_shapes_make_three_levels(outer, inner, row):
    outlines = ([rectangle(x0, 0, x1, 1) for x0, x1 in spans] for spans in (outer, inner))
    assert flatten(shape_layers(*outlines, (6, 1)), (6, 1)).tolist() == [row]
