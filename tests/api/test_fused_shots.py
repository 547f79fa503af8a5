"""What happens in shots, and what pixels hold."""

from itertools import product

import numpy as np
import pytest

from segengine.arrays import BACKGROUND, FOREGROUND, UNKNOWN
from tests.api.fused import CLOSE, Take, stored
from tests.fuse.reel import Reel, crossing, distance, scenery, worst_error

SIZES = [(2, 1), (1, 4), (4, 1), (3, 3), (17, 15), (1, 300), (2100, 2), (15, 401)]
SHIFTS = [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0)]


def test_one_inner_hint_is_carried_both_ways_through_three_chunks(tmp_path):
    reel = Reel.of([(48 + 26 * np.sin(t / 9), 32) for t in range(120)]).keep_inner_hint_only_on(60)
    # With no hint even in their overlaps, the outer chunks have nothing to go by but what is handed over.
    reel.hints[:41] = reel.hints[79:] = UNKNOWN
    assert worst_error(Take(reel, tmp_path, first=1016).run(), reel.truth) < 2 * CLOSE


def test_frames_may_be_negative(tmp_path):
    take = Take(Reel.of(crossing(18)).keep_inner_hint_only_on(17), tmp_path, first=-8)
    assert [path.name for path in take.files()[7:10]] == ["out.-001.exr", "out.0000.exr", "out.0001.exr"]
    assert worst_error(take.run(), take.reel.truth) < CLOSE


def test_nothing_is_carried_across_a_cut(tmp_path):
    before, after = Reel.of(), Reel.of([(74, 32)] * 4, scenery(seed=5), radius=6)
    after.hints[:] = UNKNOWN
    mattes = Take(before + after, tmp_path / "both").run()
    assert np.array_equal(mattes[:8], Take(before, tmp_path / "alone").run())
    assert not mattes[8:].any()


@pytest.mark.parametrize("direction", [1, -1], ids=["leaves", "enters late"])
def test_a_subject_out_of_frame_has_no_matte(tmp_path, direction):
    reel = Reel.of([(x, 32) for x in range(56, 130, 6)][::direction])
    reel.keep_inner_hint_only_on(0 if direction > 0 else 12)
    assert worst_error(Take(reel, tmp_path).run(), reel.truth) < CLOSE


def test_a_subject_is_found_again_after_it_was_hidden(tmp_path):
    reel = Reel.of(crossing(14)).keep_inner_hint_only_on(0)
    reel.pictures[:, :, 35:61], reel.truth[:, :, 35:61] = scenery(seed=3)[:, 35:61] * 0.5, 0
    assert worst_error(Take(reel, tmp_path).run(), reel.truth) < 2 * CLOSE


def test_exposure_may_flicker(tmp_path):
    reel = Reel.of().keep_inner_hint_only_on(0)
    reel.pictures *= np.float32([1, 1.5, 0.7, 1.3, 0.6, 1, 1.6, 0.8])[:, None, None, None]
    assert worst_error(Take(reel, tmp_path).run(), reel.truth) < CLOSE


@pytest.mark.parametrize("level", [0, 0.2, 1000])
def test_a_blank_frame_spoils_no_other(tmp_path, level):
    reel, others = Reel.of(), np.arange(8) != 4
    reel.pictures[4] = level
    assert worst_error(Take(reel, tmp_path).run()[others], reel.truth[others]) < CLOSE


def test_one_picture_with_a_trimap(tmp_path):
    reel = Reel.of([(48, 32)], radius=16, softness=4)
    assert worst_error(Take(reel, tmp_path).run(), reel.truth) < CLOSE


@pytest.mark.parametrize(("size", "length"), [((1, 1), 3), *product(SIZES, [1, 3])], ids=str)
def test_any_size_works(tmp_path, size, length):
    reel = Reel.of([(size[0] / 2, size[1] / 2)] * length, scenery(size), radius=max(size) / 4)
    reel.hints[0, -1, -1], reel.hints[-1, 0, 0] = FOREGROUND, BACKGROUND
    reel.hints[1:-1] = UNKNOWN
    take = Take(reel, tmp_path)
    mattes, clean = take.run(), take.new("clean.####.exr")
    assert mattes.shape == reel.hints.shape
    assert 0 <= mattes.min() <= mattes.max() <= 1
    assert np.array_equal(mattes[reel.hints != UNKNOWN], reel.hints[reel.hints != UNKNOWN] / 255)
    files = take.files(foreground=True, clean_plate_out=clean, clean_plate=take.plate / "plate.1001.exr")
    assert np.isfinite(stored(files[:length])).all() and np.isfinite(stored(files[length:])).all()


@pytest.mark.parametrize("value", [0, 0.2, np.nan, np.inf])
def test_a_plate_of_one_value_gives_a_finite_matte(tmp_path, value):
    reel = Reel.of(crossing()[:3])
    reel.pictures[:] = value
    mattes = Take(reel, tmp_path).run()
    assert 0 <= mattes.min() <= mattes.max() <= 1
    assert np.array_equal(mattes[reel.hints != UNKNOWN], reel.hints[reel.hints != UNKNOWN] / 255)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, -5, 3000, 1e30])
def test_wild_pixels_spoil_no_neighbour(tmp_path, value):
    reel = Reel.of(crossing()[2:6])
    for picture, (x, y) in zip(reel.pictures, crossing()[2:6], strict=True):
        picture[y, round(x)] = picture[y - 16, round(x)] = picture[y + 22, round(x)] = value
    take = Take(reel, tmp_path)
    rgba = take.run(foreground=True)
    assert worst_error(rgba[..., 3], reel.truth) < CLOSE
    edge = (reel.truth > 0.2) & (reel.truth < 1)
    assert np.abs(rgba[edge][:, :3]).max() < 1


@pytest.mark.parametrize("exposure", [1 / 50, 30])
def test_a_dark_or_bright_plate_gives_much_the_same_matte(tmp_path, exposure):
    reel = Reel.of(crossing()[2:6])
    reel.pictures *= exposure
    assert worst_error(Take(reel, tmp_path).run(), reel.truth) < CLOSE


def test_a_plate_larger_than_its_proxy_lines_up_to_the_pixel(tmp_path):
    size, centres = (1283, 801), [(1130.3, 690.6), (1190.3, 700.6)]
    behind = scenery(size, grain=24)
    reel = Reel.of(centres, behind, radius=70)
    take = Take(reel, tmp_path)
    files = take.files(clean_plate_out=take.new("clean.####.exr"))
    mattes, (rows, columns) = stored(files[:2]), np.indices(size[::-1]) + 0.5
    assert worst_error(mattes, reel.truth) < CLOSE
    for matte, centre in zip(mattes, centres, strict=True):
        # A stray blob is a matter of the weights, and would move the centre.
        matte[distance(centre, size) > 73] = 0
        assert (np.average(columns, weights=matte), np.average(rows, weights=matte)) == pytest.approx(centre, abs=0.4)
    revealed = np.s_[670:710, 1065:1095]
    errors = [np.abs(stored(files[2:3])[0] - np.roll(behind, shift, (0, 1)))[revealed].mean() for shift in SHIFTS]
    assert np.argmin(errors) == 0
