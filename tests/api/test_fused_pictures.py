"""The foreground, and clean plates both given and written."""

import numpy as np
import pytest

import segengine
from segengine.footage import open_images
from tests.api.fused import CLOSE, Take, stored
from tests.fuse.reel import RED, Reel, save_exr, scenery, worst_error


@pytest.fixture
def soft(tmp_path):
    return Take(Reel.of(softness=4), tmp_path)


@pytest.fixture
def still(tmp_path):
    """No frame reveals what is behind the subject."""
    return Take(Reel.of([(48, 32)] * 3), tmp_path)


def clean_plates(take, **options):
    return stored(take.files(clean_plate_out=take.new("clean.####.exr"), **options)[len(take.reel.truth) :])


@pytest.mark.parametrize("method", ["fused", "paper"])
def test_the_foreground_has_the_matte_and_the_plates_own_core(soft, method):
    rgba = soft.run(foreground=True, method=method)
    alpha = rgba[..., 3]
    assert np.abs(alpha - soft.run(method=method)).max() < 0.001
    assert np.array_equal(rgba[alpha == 1][:, :3], soft.reel.pictures[alpha == 1])
    assert not rgba[alpha == 0].any()


def test_the_foreground_is_premultiplied_and_has_lost_the_fringe(soft):
    rgba = soft.run(foreground=True)
    edge = (rgba[..., 3] > 0.2) & (rgba[..., 3] < 0.8)
    errors = [
        np.abs(colours - RED).mean() for colours in (rgba[edge][:, :3] / rgba[edge][:, 3:], soft.reel.pictures[edge])
    ]
    assert errors[0] < 0.5 * errors[1]


def test_a_png_foreground_is_straight(soft):
    exr, png = soft.run(foreground=True), soft.run(name="out.####.png", foreground=True)
    assert np.abs(png[..., :3] * png[..., 3:] - exr[..., :3]).max() < 0.002


def test_the_written_clean_plate_shows_what_other_frames_reveal(soft):
    clean, hidden = clean_plates(soft), soft.reel.truth > 0
    assert np.abs(clean - scenery())[hidden].mean() < 0.01
    assert np.array_equal(clean[:, :6], soft.reel.pictures[:, :6])


def test_what_no_frame_reveals_is_filled_from_around_it(still):
    filled = clean_plates(still)[still.reel.truth > 0]
    assert np.abs(filled.mean(axis=0) - scenery().mean(axis=(0, 1))).max() < 0.08


@pytest.mark.parametrize(("shift", "exposure"), [(0, 1), (3, 1.4)])
def test_a_right_clean_plate_is_aligned_and_used(still, shift, exposure):
    given = save_exr(still.new("set.exr"), np.roll(scenery(), shift, 1) * exposure)
    assert worst_error(still.run(clean_plate=given), still.reel.truth) < CLOSE
    assert np.abs(clean_plates(still, clean_plate=given) - scenery())[still.reel.truth > 0].mean() < 0.01


@pytest.mark.parametrize("kind", ["another set", "black", "a frame of the shot"])
def test_a_wrong_clean_plate_changes_nothing(soft, kind):
    pixels = {"another set": scenery(seed=9), "black": scenery() * 0, "a frame of the shot": soft.reel.pictures[2]}
    given = save_exr(soft.new("set.exr"), pixels[kind])
    assert np.array_equal(soft.run(clean_plate=given), soft.run())


def test_a_clean_plate_of_another_size_is_refused(still):
    with pytest.raises(segengine.SegengineError, match=r"set\.exr: is 48x32, but the plate is 96x64"):
        still.run(clean_plate=save_exr(still.new("set.exr"), scenery((48, 32))))


def test_matte_and_alpha_write_the_same_movie(soft):
    maps = soft.files(segengine.classify_shot)[0].parent
    mattes = soft.run()
    for (movie,) in (soft.files(name="out.mov"), segengine.alpha(maps, soft.new("out.mov"), workers=2).files):
        images = open_images(movie)
        assert np.abs(np.stack([images.mask(frame) for frame in images.frames]) - mattes).max() < 0.005
    with pytest.raises(segengine.SegengineError, match="has no alpha"):
        segengine.alpha(maps, soft.new("out.mp4"))
