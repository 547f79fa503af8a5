"""With the projection cue for a network, so that no weights are involved."""

import cv2
import numpy as np
import pytest

from segengine.arrays import BACKGROUND, FOREGROUND, UNKNOWN
from segengine.edge.foreground import foreground
from segengine.edge.refine import CELL, Crop, Plan
from segengine.edge.spread import spread
from segengine.network import CUE_SCALE
from tests.fuse.reel import RED, disc, over, scenery

BLUE = np.float32((0.05, 0.2, 0.6))


def shrunk(pixels, factor):
    height, width = (-(-side // factor) for side in pixels.shape[:2])
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)


def projection(cues):
    assert cues.shape[1] % CELL == cues.shape[2] % CELL == 0
    return (cues[10] / np.float32(CUE_SCALE) + 2) / 4


@pytest.mark.parametrize("coarseness", [1, 4, 9])
@pytest.mark.parametrize("size", [(256, 192), (251, 189)])
def test_a_prior_that_is_off_is_led_to_the_true_edge_up_to_the_border(size, coarseness):
    truth, hint = disc((190, 130), 80, size, softness=3), np.full(size[::-1], UNKNOWN, np.uint8)
    picture, plan = over(RED, truth, BLUE), Plan.for_matte(coarseness, is_still=False)
    hint[130, 108], hint[130, 113] = FOREGROUND, BACKGROUND
    crop = Crop(lambda box, factor: shrunk(picture[box.slices], factor), hint, 1.0)
    alpha = plan.follow(crop, shrunk(disc((192, 131), 80, size, softness=8), plan.shrinks[0]), projection)
    assert (alpha[130, 108], alpha[130, 113]) == (1, 0)
    assert np.abs(alpha - truth)[hint == UNKNOWN].max() < 0.1


@pytest.mark.parametrize("shape", [(1, 1), (1, 37), (45, 3), (33, 47)])
def test_one_known_colour_spreads_everywhere(shape):
    colours, weights = np.ones((*shape, 3), np.float32), np.zeros(shape, np.float32)
    colours[-1, 0], weights[-1, 0] = RED, 1
    assert np.abs(spread(colours, weights) - RED).max() < 1e-3


@pytest.mark.parametrize(
    "plate", [None, scenery(), scenery(seed=9), scenery() * 0 - 1], ids=["none", "right", "wrong", "unseen"]
)
def test_the_foreground_loses_the_backgrounds_colour(plate):
    alpha = disc((48, 32), 20, softness=6)
    picture, edge = over(RED, alpha, scenery()), (alpha > 0.1) & (alpha < 0.9)
    assert np.abs(foreground(picture, alpha, plate) - RED)[edge].mean() < 0.25 * np.abs(picture - RED)[edge].mean()


@pytest.mark.parametrize("x", [63, 68, 72], ids=["core", "edge", "background"])
def test_a_hot_pixel_does_not_colour_the_edge_beside_it(x):
    alpha = disc((48, 32), 20, softness=6)
    picture, others = over(RED, alpha, scenery()), alpha > 0
    usual = foreground(picture, alpha)
    picture[32, x], others[32, x] = 65504, False
    assert (np.abs(foreground(picture, alpha) - usual) * alpha[..., None])[others].max() < 0.15
