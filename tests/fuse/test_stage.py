import numpy as np
import pytest

from segengine.arrays import BACKGROUND, FOREGROUND, Box
from segengine.fuse.stage import Stage
from tests.fuse.reel import Reel, scenery


def staged(reel):
    return Stage(reel.stretch(), [Box.around(hint != BACKGROUND) for hint in reel.hints])


@pytest.mark.parametrize("size", [(96, 64), (33, 35), (5, 200), (400, 300)])
def test_boxes_suit_the_network_and_hold_all_that_is_not_background(size):
    centres = [(0, 0), (size[0] / 2, size[1] / 2), size]
    stage = staged(Reel.of(centres, scenery(size), radius=max(size) / 4))
    for box, hint in zip(stage.boxes, stage.hints, strict=True):
        assert box.within(Box.of(hint)) == box
        assert box.width % 16 == box.height % 16 == 0
        assert np.count_nonzero(hint[box.slices]) == np.count_nonzero(hint)
        assert (hint == FOREGROUND).any()


def test_flicker_is_taken_out():
    reel = Reel.of()
    reel.pictures *= np.float32([1, 1.5, 0.7, 1.3, 0.6, 1, 1.6, 0.8])[:, None, None, None]
    assert np.ptp(staged(reel).lab[:, :8, :, 0].mean(axis=(1, 2))) < 2


@pytest.mark.parametrize("level", [0, 50])
@pytest.mark.parametrize("t", [1, 4, 6])
def test_a_black_frame_or_a_flash_does_not_set_the_exposure(t, level):
    reel = Reel.of()
    usual = staged(reel).gains
    reel.pictures[t] = level
    assert np.delete(staged(reel).gains / usual, t) == pytest.approx(1, abs=0.3)
