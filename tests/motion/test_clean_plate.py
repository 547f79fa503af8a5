import cv2
import numpy as np
import pytest

from segengine.arrays import Box
from segengine.motion.clean_plate import NEVER, find_sources, gather, on_centres
from segengine.motion.stabilise import translation


def test_a_pixel_comes_from_the_first_frame_that_shows_it():
    clear = np.zeros((3, 4, 10), np.uint8)
    clear[2, :, :4] = clear[0, :, 3:] = 1
    sources = find_sources(clear, [2, 0], np.stack([np.eye(3), translation(3, 0)]), Box(2, 1, 9, 3))
    assert sources.tolist() == [[0, 0, 1, 1, 1, NEVER, NEVER]] * 2


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (20, 30)])
@pytest.mark.parametrize("shift", [(0, 0), (1.25, -0.5), (-1e6, 1e6), (1e12, 1e12)])
def test_gathering_is_bilinear_and_stays_inside_the_picture(shape, shift):
    pictures = np.random.default_rng(0).integers(256, size=(2, *shape, 3), dtype=np.uint8)
    out, box = np.zeros_like(pictures[1]), Box.of(pictures[1])
    gather(pictures, [1], translation(*shift)[None], np.zeros(shape, np.uint8), box, out)
    back = translation(*np.clip(shift, -99, 99))[:2]
    plain = cv2.warpAffine(
        pictures[1], back, shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
    )
    assert cv2.absdiff(out, plain).max() <= 4


def test_a_pixel_without_a_source_is_left_alone():
    out = np.full((2, 2, 3), 7, np.uint8)
    gather(np.ones((1, 2, 2, 3), np.uint8), [0], np.eye(3)[None], np.uint8([[0, NEVER], [1, 0]]), Box.of(out), out)
    assert out[..., 0].tolist() == [[1, 7], [7, 1]]


def test_a_scaling_of_points_is_another_of_columns_and_rows():
    assert on_centres(np.diag([2.0, 4, 1])) @ (0, 0, 1) == pytest.approx((0.5, 1.5, 1))
