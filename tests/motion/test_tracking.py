import cv2
import numpy as np
import pytest

from segengine.arrays import BACKGROUND, UNKNOWN, Box
from segengine.motion import flow, proxy, tracking
from segengine.motion.camera import step_back
from segengine.motion.stabilise import translation
from tests.fuse.reel import scenery


def step(before, after):
    return tracking.follow_corners(*(tracking.grey(proxy.encode(one)) for one in (before, after)), before.shape)


def camera(found, shape):
    return step_back(found.matches, np.full(shape[:2], BACKGROUND, np.uint8), Box(0, 0, 1, 1))


@pytest.mark.parametrize("size", [(160, 120), (641, 481)])
@pytest.mark.parametrize("exposure", [1, 1.6])
def test_a_pan_and_a_change_of_exposure_are_measured(size, exposure):
    wide = scenery((size[0] + 5, size[1] + 3), grain=size[0] // 25)
    found = step(wide[:-3, :-5], wide[3:, 5:] * exposure)
    middle = (size[0] / 2, size[1] / 2, 1)
    assert camera(found, size[::-1]) @ middle == pytest.approx(translation(5, 3) @ middle, abs=0.2)
    assert found.gain == pytest.approx(exposure, rel=0.02)
    assert not found.cut


def test_a_subject_inside_its_garbage_matte_does_not_move_the_camera():
    before, hint = scenery((160, 120)), np.full((120, 160), BACKGROUND, np.uint8)
    after = before.copy()
    after[:, 50:], hint[:, 44:] = before[:, 47:-3], UNKNOWN
    assert np.array_equal(step_back(step(before, after).matches, hint, Box(44, 0, 160, 120)), np.eye(3))


@pytest.mark.parametrize(
    ("after", "cut"), [(scenery(seed=1), True), (scenery() * 0, False), (scenery() * 0 + 9, False)]
)
def test_another_set_is_a_cut_and_a_blank_frame_is_not(after, cut):
    assert step(scenery(), after).cut == cut


@pytest.mark.parametrize("size", [(1, 1), (14, 14), (2, 900), (16000, 9)])
def test_a_picture_too_small_to_track_stands_still(size):
    found = step(scenery(size), scenery(size))
    assert (found.gain, found.cut) == (1, False)
    assert np.array_equal(camera(found, size[::-1]), np.eye(3))


def test_flow_starts_from_where_the_box_has_gone_and_forgets_earlier_pictures():
    here = cv2.convertScaleAbs(scenery((160, 96))[..., 1], alpha=400)
    there, box = np.roll(here, (2, 61), (0, 1)), Box(8, 16, 72, 80)
    places = flow.follow(here, there, box, box.moved(60, 0))
    assert np.median(np.abs(places - flow.places_of(translation(61, 2), box))) < 0.3
    flow.follow(here, there, Box(0, 0, 32, 32), Box(150, 90, 160, 96))
    assert np.array_equal(flow.follow(here, there, box, box.moved(60, 0)), places)


def test_the_proxy_holds_shadows_and_highlights_and_clips_beyond():
    light = np.float32([0, 0.001, 0.18, 1, 60, 65504]).reshape(1, 2, 3)
    assert proxy.decode(proxy.encode(light)) == pytest.approx(light.clip(0, 64), rel=0.005)
    assert [proxy.shrink_for(size) for size in [(1, 1), (1000, 1000), (1001, 1000), (3840, 2160)]] == [1, 1, 2, 3]
