"""What training feeds the solver. Nothing here needs PyTorch."""

import numpy as np
import pytest

from segengine.arrays import BACKGROUND, FOREGROUND, UNKNOWN
from segengine.fuse import sweeps
from segengine.fuse.channels import GROUPS, Cue
from segengine.network import shipped
from tests.fuse.reel import Reel, crossing, disc
from training import episodes
from training.shots.dice import Dice


def episode(seed, length=3):
    reel = Reel.of(crossing()[2 : 2 + length], radius=16)
    plates = list((np.sqrt(reel.pictures) * 255).astype(np.uint8))
    return episodes.hinted(plates, list(reel.truth), Dice(np.random.default_rng(seed)))


@pytest.mark.parametrize("seed", range(4))
def test_a_trimap_has_both_sides_and_leaves_the_whole_edge_unknown(seed):
    alpha = disc((48, 32), 20, softness=5)
    hint = episodes.trimap(alpha, Dice(np.random.default_rng(seed)))
    assert set(hint.flat) == {BACKGROUND, UNKNOWN, FOREGROUND}
    assert (hint[(alpha > 0.02) & (alpha < 0.98)] == UNKNOWN).all()


def test_the_seed_alone_decides_the_hints():
    first, again, other = (episode(seed).stretch.hints for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize(("seed", "length"), [(0, 1), (1, 3), (3, 3)])
def test_the_shipped_network_takes_the_cues_of_an_episode(seed, length):
    made = episode(seed, length)
    assert any((hint == FOREGROUND).any() for hint in made.stretch.hints)

    def judge(stage, t, cues):
        assert (cues.shape, cues.dtype) == ((len(Cue), stage.boxes[t].height, stage.boxes[t].width), np.int8)
        # Training flips the sign of some cues, and -128 has no opposite.
        assert cues.min() > -128
        return shipped("fusion")(cues)

    assert sweeps.solve(made.stretch, judge, 2).solved.all()


def test_training_never_hides_the_hints_themselves():
    assert not {Cue.HINT, Cue.DEPTH, Cue.ROUGH} & {cue for group in GROUPS.values() for cue in group}
