"""With the truth for a judge, so that no weights are involved."""

import numpy as np
import pytest

from segengine.arrays import UNKNOWN, Box
from segengine.fuse import sweeps
from segengine.fuse.channels import Cue
from segengine.fuse.coarse import Coarse
from segengine.motion import proxy
from segengine.network import CUE_SCALE
from tests.fuse.reel import Reel, crossing, scenery


def solve(reel, count=1, **fields):
    def judge(stage, t, _):
        return 16 * stage.frame.resampled(reel.truth[t].astype(np.float32))[stage.boxes[t].slices] - 8

    return sweeps.solve(reel.stretch(**fields), judge, count)


@pytest.fixture(scope="module")
def solved():
    reel = Reel.of().keep_inner_hint_only_on(0)
    return reel, solve(reel, 3)


@pytest.mark.parametrize("shrink", [1, 2, 3])
def test_coarse_mattes_go_back_to_their_place_on_a_larger_plate(solved, shrink):
    coarse, box = Coarse.of(solved[1]), Box(3, 5, 95 * shrink, 63 * shrink)
    rows, columns = np.mgrid[box.slices] + 0.5
    for matte, centre in zip(coarse.mattes, crossing(), strict=True):
        large = coarse.enlarged(matte, box, shrink)
        found = np.average(columns, weights=large), np.average(rows, weights=large)
        assert found == pytest.approx(np.multiply(centre, shrink), abs=0.2)


@pytest.mark.parametrize(
    "cue",
    [
        Cue.CARRIED_FOREGROUND,
        Cue.MOTION_X,
        Cue.SLOW_CHANGE,
        Cue.HINTED_PLATE,
        Cue.HINTED_FOREGROUND,
        Cue.PLATE,
        Cue.ODDS,
        Cue.ODDS_NEAR,
        Cue.MATTE_BEFORE,
        Cue.MATTE_AFTER,
    ],
    ids=lambda cue: cue.name,
)
def test_a_cue_is_higher_on_the_subject(solved, cue):
    evidence, t = solved[1], 1 if cue == Cue.CARRIED_FOREGROUND else 4
    plane, inside = evidence.latest[t][cue] / CUE_SCALE, evidence.mattes[t][evidence.stage.boxes[t].slices] > 127
    assert plane[inside].mean() > plane[~inside].mean() + 0.1


def test_without_a_garbage_matte_the_box_closes_in():
    reel = Reel.of(crossing()[:3], scenery((200, 150)))
    reel.hints[1:] = UNKNOWN
    assert solve(reel).stage.frame.region.area < 0.4 * reel.truth[0].size


@pytest.mark.parametrize(
    ("make", "believed"),
    [
        (lambda reel: scenery(), True),
        (lambda reel: np.roll(scenery(), (2, -3), (0, 1)) * 0.6, True),
        (lambda reel: scenery(seed=9), False),
        (lambda reel: reel.pictures[1], False),
    ],
    ids=["right", "moved and darker", "another set", "shows the subject"],
)
def test_a_given_plate_is_believed_only_if_it_is_right(make, believed):
    reel = Reel.of(crossing()[2:5])
    assert (solve(reel, clean=proxy.encode(make(reel))).given is not None) == believed
