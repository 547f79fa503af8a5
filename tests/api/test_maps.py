import math

import numpy as np
import OpenImageIO as oiio
import pytest

import segengine
from segengine import SegengineError
from segengine.arrays import KNOWN
from tests.api.footage import area_error, disc_subject, load, load_all

LIMITS = {"warn": 0.01, "back": 1, "fore": 1, "low": 0.2, "high": 0.8}
BY_C = {"warn": 0, "back": math.inf, "fore": math.inf, "low": 0.2, "high": 0.8}
BLACK, GREY, WHITE, RED, GREEN = [0] * 3, [128] * 3, [255] * 3, [255, 0, 0], [0, 255, 0]


@pytest.fixture
def maps_file(tmp_path):
    def maps_file(pixels):
        path = tmp_path / "maps.0001.exr"
        assert oiio.ImageBuf(np.ascontiguousarray(pixels, np.float32)).write(str(path), "float")
        return path

    return maps_file


@pytest.fixture
def maps(shot, out):
    report = segengine.classify_shot(shot.plate, out(), hints=shot.hints, method="paper", cache=shot.cache)
    return report.files[0].parent


def of_c(c):
    return np.stack([c, 1 - c, c], axis=-1)


def levels(report):
    return np.round(load(report.files[0]) * 255)


def test_maps_carry_the_hints_and_equation_4(shot, maps):
    pixels, hints = load_all(sorted(maps.iterdir())), load_all(sorted(shot.hints.iterdir()))
    assert (pixels[hints == 1] == np.float32([KNOWN, 0, 1])).all()
    assert (pixels[hints == 0] == np.float32([0, KNOWN, 0])).all()
    p_f, p_b, c = pixels[(hints > 0) & (hints < 1)].T
    np.testing.assert_allclose(c, p_f / (p_f + p_b), rtol=1e-5)


def test_classify_and_alpha_make_the_matte_of_one_pass(shot, maps, paper, out):
    mattes = load_all(segengine.alpha(maps, out()).files)
    np.testing.assert_array_equal(mattes, paper(shot.plate, hints=shot.hints, rounds=0))
    assert area_error(mattes, shot.truth) < 0.02


@pytest.mark.parametrize("name", ["hint.####.png", "hint.####.exr"])
def test_the_loop_through_files_is_a_round_of_a_shot_file(shot, maps, paper, out, name):
    hints = segengine.threshold(maps, out(name), min_region=10, dilate=1).files[0].parent
    file = shot.shot_file(disc_subject(shapes=[], hints="hints", rounds=[{"min_region": 10, "dilate": 1}]))
    by_hand = paper(shot.plate, segengine.classify_shot, hints=hints)
    np.testing.assert_array_equal(by_hand, paper(file, segengine.classify_shot))


def test_the_preview_keeps_red_and_green_and_the_hint_makes_them_grey(maps_file, out):
    file = maps_file([[[0.001, 0.001, 0.5], [2, 2, 0.5], [0.1, 0.9, 0.1], [0.9, 0.1, 0.9], [0.5, 0.5, 0.5]]])
    preview = segengine.threshold(file, out("a.png"), preview=True, **LIMITS)
    assert levels(preview).tolist() == [GREEN, RED, BLACK, WHITE, GREY]
    assert levels(segengine.threshold(file, out("a.png"), **LIMITS)).tolist() == [128, 128, 0, 255, 128]


@pytest.mark.parametrize("preview", [False, True])
def test_specks_go_only_when_asked_and_a_hinted_one_stays(maps_file, out, preview):
    pixels = of_c(np.zeros((9, 9)))
    pixels[2, 2], pixels[6, 6] = of_c(np.array(0.9)), (KNOWN, 0, 1)
    for min_region, expected in ((0, [[2, 2], [6, 6]]), (2, [[6, 6]])):
        report = segengine.threshold(maps_file(pixels), out("a.png"), min_region=min_region, preview=preview, **BY_C)
        assert np.argwhere(np.atleast_3d(levels(report))[..., 0]).tolist() == expected


def test_the_unknown_area_is_dilated(maps_file, out):
    file = maps_file(of_c(np.array([[0, 0, 0, 0.5, 1, 1, 1]])))
    assert levels(segengine.threshold(file, out("a.png"), dilate=1, **BY_C)).tolist() == [0, 0, 128, 128, 128, 255, 255]


@pytest.mark.parametrize("name", ["a.exr", "a.png", "a.tif"])
def test_alpha_is_linear_between_low_and_high(maps_file, out, name):
    file = maps_file(of_c(np.array([[0, 0.2, 0.3, 0.6, 0.9]])))
    [written] = segengine.alpha(file, out(name), low=0.2, high=0.6).files
    assert load(written) == pytest.approx([0, 0, 0.25, 1, 1], abs=1e-3)


@pytest.mark.parametrize("function", [segengine.threshold, segengine.alpha])
def test_what_is_picked_comes_from_all_frames_whichever_are_written(maps, out, function):
    whole, [one] = function(maps, out()).files, function(maps, out(), frames=[1004]).files
    assert one.name == "out.1004.exr"
    np.testing.assert_array_equal(load(one), load(whole[3]))


@pytest.mark.parametrize("function", [segengine.threshold, segengine.alpha])
def test_maps_with_no_unknown_pixel_leave_nothing_to_pick_from(maps_file, out, function):
    assert load(function(maps_file([[[KNOWN, 0, 1], [0, KNOWN, 0]]]), out()).files[0]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (segengine.threshold, {"warn": -1}, "warn should be 0 or more"),
        (segengine.threshold, {"low": math.nan}, "low should be from 0 to 1"),
        (segengine.threshold, {"dilate": 101}, "dilate should be from 0 to 100"),
        (segengine.alpha, {"low": 0.8, "high": 0.2}, "Swap them"),
        (segengine.alpha, {"frames": [2]}, "has no frame 2"),
    ],
)
def test_wrong_values_are_refused(maps_file, out, function, options, message):
    pattern = out()
    with pytest.raises(SegengineError, match=message):
        function(maps_file(of_c(np.zeros((2, 2)))), pattern, **options)
    assert not pattern.parent.exists()


def test_maps_are_float_exr_both_ways(shot, paper, out):
    with pytest.raises(SegengineError, match="only EXR"):
        paper(shot.plate, segengine.classify_shot, "maps.####.png", hints=shot.hints)
    with pytest.raises(SegengineError, match=r"plate\.1001\.png.*holds no maps"):
        segengine.alpha(shot.plate, out())
