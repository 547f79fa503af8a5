"""What the sweeps refuse, under a judge that claims more than the subject."""

import numpy as np
import pytest

from segengine.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Box
from segengine.fuse import sweeps
from segengine.fuse.coarse import Coarse
from segengine.hints.layers import from_means
from tests.fuse.reel import SIZE, YELLOW, Reel, crossing, disc, over, rings

STRAY = disc((80, 14), 7)


def mattes(reel, claims, **fields):
    def judge(stage, t, _):
        return 8 * stage.frame.resampled(claims[t].astype(np.float32))[stage.boxes[t].slices] - 4

    coarse = Coarse.of(sweeps.solve(reel.stretch(**fields), judge))
    return np.stack([coarse.enlarged(matte, Box(0, 0, *SIZE), 1) for matte in coarse.mattes]) / 255


@pytest.mark.parametrize("fence", [np.s_[:, :], np.s_[4:-4, 4:-4]], ids=["no garbage matte", "one that never moves"])
def test_a_still_patch_that_no_hint_leads_to_is_dropped(fence):
    reel = Reel.of([(x, 42) for x in range(20, 44, 2)])
    hints = np.full_like(reel.hints, BACKGROUND)
    hints[(slice(None), *fence)] = UNKNOWN
    hints[0][reel.hints[0] == FOREGROUND] = FOREGROUND
    reel.hints = hints
    found = mattes(reel, np.maximum(reel.truth, STRAY))
    assert found[:, STRAY == 1].max() == 0
    assert found[reel.truth == 1].mean() > 0.9


def test_a_subject_that_crosses_behind_is_told_by_its_colour():
    reel, centres = Reel.of([(x, 26) for x, _ in crossing(12)]), [(x, 40) for x, _ in crossing(12)[::-1]]
    other = np.stack([disc(centre) for centre in centres]) * (1 - reel.truth)
    reel.pictures = over(YELLOW, other, reel.pictures)
    occupied = [(rings(centre) != BACKGROUND) * np.uint8(255) for centre in centres]
    contested = (other == 1) & (reel.hints == UNKNOWN)
    assert mattes(reel, reel.truth + other)[contested].mean() > 0.7
    found = mattes(reel, reel.truth + other, occupied=occupied)
    assert found[contested].mean() < 0.25
    assert found[reel.truth == 1].mean() > 0.9


@pytest.mark.parametrize("level", [FOREGROUND, BACKGROUND])
def test_a_thin_stroke_survives_shrinking_and_a_shape_does_not_grow(level):
    hint = np.full((80, 80), UNKNOWN, np.float32)
    hint[3], hint[39:] = level, level
    small = from_means(hint.reshape(8, 10, 8, 10).mean(axis=(1, 3)).round().astype(np.uint8))
    assert small[:, 0].tolist() == [level, UNKNOWN, UNKNOWN, UNKNOWN, level, level, level, level]
