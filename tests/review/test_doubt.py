"""Each reason, on a case that is built for it, so that no network's numbers come into it."""

import numpy as np
import pytest

from segengine.arrays import KNOWN, Box
from segengine.fuse.channels import Cue
from segengine.fuse.workings import Workings
from segengine.network import put
from segengine.review import signs
from segengine.review.doubt import BOTH, CHATTER, LOST, NEITHER, TOUCHES, Doubt, Region, weigh, worth_checking

SIDE = 64
BODY, SPOT = Box(16, 16, 48, 48), Box(24, 28, 36, 40)


def plane(value, *patches):
    values = np.full((SIDE, SIDE), value, np.float32)
    for box, patch in patches:
        values[box.slices] = patch
    return values


SOLID = plane(0, (BODY, 1))


def fused(matte=SOLID, *, around=None, free=None, typical=1.0, trust=1.0, corrected=False, usual=BODY.area, scale=1):
    cues = np.zeros((len(Cue), SIDE, SIDE), np.int8)
    put(cues, Cue.HINT, plane(-1, (free or BODY.grown(10), 0)), 2)
    for cue in (Cue.MATTE_BEFORE, Cue.MATTE_AFTER):
        put(cues, cue, 2 * (matte if around is None else around) - 1, 2)
    for cue in (Cue.TRUST_BEFORE, Cue.TRUST_AFTER):
        put(cues, cue, plane(trust), 2)
    for cue in (Cue.HINTED_FOREGROUND, Cue.HINTED_BACKGROUND):
        put(cues, cue, plane(1, (SPOT, typical)))
    workings = Workings(Box(0, 0, SIDE, SIDE), cues, np.zeros((2, SIDE, SIDE, 2), np.int16))
    garbage = workings.cues[Cue.HINT] < 0
    return weigh(signs.of_fused(matte, plane(corrected) > 0, garbage, workings, usual, np.diag([scale, scale, 1.0])))


def test_a_steady_solid_matte_has_no_doubt():
    assert fused() == (0, [])


@pytest.mark.parametrize(
    ("case", "reason", "box"),
    [
        ({"matte": plane(0, (BODY, 1), (SPOT, 0.5))}, BOTH, SPOT),
        ({"matte": plane(0, (BODY, 1), (SPOT, 0.5)), "typical": -2}, NEITHER, SPOT),
        ({"matte": plane(0, (BODY, 1), (SPOT, 0)), "around": SOLID}, CHATTER, SPOT),
        ({"free": Box(6, 6, 48, 58)}, TOUCHES, Box(46, 16, 49, 48)),
        ({"matte": plane(0)}, LOST, BODY.grown(10)),
        ({"usual": 0}, LOST, BODY.grown(10)),
    ],
)
def test_the_reason_and_the_place(case, reason, box):
    pixels, (region,) = fused(**case)
    assert region.reason == reason and 0 < region.pixels <= pixels
    assert np.abs(np.subtract(region.box, box)).max() <= 3


@pytest.mark.parametrize("excuse", [{"trust": 0}, {"corrected": True}])
def test_neither_bad_flow_nor_a_correction_is_chatter(excuse):
    assert fused(plane(0, (BODY, 1), (SPOT, 0)), around=SOLID, **excuse) == (0, [])


def test_pixels_and_boxes_are_the_plates():
    matte = plane(0, (BODY, 1), (SPOT, 0.5))
    (pixels, (small,)), (more, (large,)) = fused(matte), fused(matte, scale=3)
    assert more == pytest.approx(9 * pixels, abs=5) and large.box == tuple(3 * side for side in small.box)


@pytest.mark.parametrize(("density", "reason"), [(1.0, BOTH), (1e-6, NEITHER)])
def test_the_papers_red_and_green(density, reason):
    maps = np.dstack([SOLID, 1 - SOLID, SOLID])
    maps[SPOT.slices] = density, density, 0.5
    maps[:4] = 0, KNOWN, 0
    assert [region.reason for region in weigh(signs.of_maps(maps, np.eye(3)))[1]] == [reason]


def test_the_frames_to_check_are_the_worst_and_apart():
    region = (Region(SPOT, 1, BOTH),)
    rows = [
        ("a", 10, 90, region),
        ("a", 11, 100, region),
        ("b", 11, 5, region),
        ("a", 20, 50, region),
        ("a", 30, 70, ()),
    ]
    assert [doubt.pixels for doubt in worth_checking(Doubt(*row) for row in rows)] == [100, 50, 5]
