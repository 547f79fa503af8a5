import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from segengine.arrays import BACKGROUND, FOREGROUND, KNOWN, UNKNOWN
from segengine.footage import Output, open_images, open_plate

HINT = np.zeros((48, 64), np.uint8)
HINT[4:44, 8:56] = UNKNOWN
HINT[16:32, 20:36] = FOREGROUND
LEVELS = np.select([HINT == UNKNOWN, HINT == FOREGROUND], [0.5, 1]).astype(np.float32)
STRAIGHT = {"oiio:UnassociatedAlpha": 1}


@pytest.fixture
def plate(save, tmp_path):
    for frame in (1001, 1002, 1003):
        save(f"plate/p.{frame}.png", HINT)
    return open_plate(tmp_path / "plate")


@pytest.fixture
def hint_of(save, plate):
    def hint_of(suffix, *arguments, **options):
        return open_images(save(f"h.1001.{suffix}", *arguments, **options), plate).hint(1001)

    return hint_of


@pytest.mark.parametrize("channels", ["Y", "RGB", "RGBA"])
@pytest.mark.parametrize(("suffix", "kind"), [("png", "uint8"), ("tif", "uint16"), ("exr", "half"), ("exr", "float")])
def test_three_levels_in_any_format(hint_of, suffix, kind, channels):
    pixels = np.dstack([LEVELS, LEVELS, LEVELS, np.ones_like(LEVELS)])[..., : len(channels)]
    assert_array_equal(hint_of(suffix, pixels, kind), HINT)


@pytest.mark.parametrize("grey", [55, 100, 127, 129, 160, 188])
def test_levels_that_are_not_exact(hint_of, grey):
    assert_array_equal(hint_of("png", np.choose(HINT // 127, [12, grey, 240]).astype(np.uint8)), HINT)


def test_a_colour_tag_changes_nothing(save, hint_of):
    assert_array_equal(hint_of("exr", LEVELS, tags={"colorInteropID": "lin_ap0_scene"}), HINT)
    path = save("m.png", LEVELS, "uint16", tags={"oiio:ColorSpace": "g22_rec709_scene"})
    assert_allclose(open_images(path).mask(1), LEVELS, atol=1e-4)


def test_jpeg(hint_of):
    assert_array_equal(hint_of("jpg", np.dstack([HINT] * 3), tags={"compression": "jpeg:70"}), HINT)


def test_a_soft_brush_makes_nothing_known_that_was_not(hint_of):
    found = hint_of("png", cv2.GaussianBlur(HINT, (0, 0), 2))
    assert ((found == HINT) | (found == UNKNOWN)).all()
    assert (found[19:29, 23:33] == FOREGROUND).all()
    assert (found[:, :5] == BACKGROUND).all()


@pytest.mark.parametrize("opacity", [1, 0.6])
@pytest.mark.parametrize("suffix", ["png", "tif", "exr"])
def test_a_transparent_layer(hint_of, suffix, opacity):
    alpha = np.where(HINT == UNKNOWN, 0, opacity).astype(np.float32)
    paint = (HINT == FOREGROUND) * (np.ones_like(alpha) if suffix == "png" else alpha)
    pixels = np.dstack([paint, paint, paint, alpha])
    assert_array_equal(hint_of(suffix, pixels, "uint8", tags=STRAIGHT if suffix == "png" else {}), HINT)


def test_a_layer_with_nothing_on_it(hint_of):
    assert (hint_of("exr", np.zeros((48, 64, 4), np.float32)) == UNKNOWN).all()


def test_an_alpha_channel_that_a_host_left_empty(hint_of):
    assert_array_equal(hint_of("exr", np.dstack([LEVELS, LEVELS, LEVELS, 0 * LEVELS])), HINT)


def test_a_hint_in_the_only_channel(hint_of):
    assert_array_equal(hint_of("exr", LEVELS, channels="A"), HINT)


def test_outside_a_cropped_window(hint_of):
    assert_array_equal(hint_of("exr", LEVELS[4:44, 8:56], at=(8, 4), display=(0, 0, 64, 48)), HINT)
    stroke = np.dstack([np.eye(4, dtype=np.float32)] * 4)
    expected = np.full_like(HINT, UNKNOWN)
    expected[range(4, 8), range(8, 12)] = FOREGROUND
    assert_array_equal(hint_of("exr", stroke, at=(8, 4), display=(0, 0, 64, 48)), expected)


@pytest.mark.parametrize("scale", [0.25, 0.5, 2])
def test_a_proxy(hint_of, scale):
    assert_array_equal(hint_of("png", cv2.resize(HINT, None, None, scale, scale, cv2.INTER_NEAREST)), HINT)


def test_a_proxy_with_rounded_sides(hint_of):
    assert (hint_of("png", cv2.resize(HINT, (21, 16), interpolation=cv2.INTER_NEAREST_EXACT)) == HINT).mean() > 0.9


def test_painted_over_an_unsqueezed_plate(save):
    plate = open_plate(save("p.exr", LEVELS, tags={"PixelAspectRatio": 2.0}))
    assert_array_equal(open_images(save("h.png", HINT.repeat(2, axis=1)), plate).hint(1), HINT)


def test_painted_without_the_plates_overscan(save):
    plate = open_plate(save("p.exr", np.pad(LEVELS, 3), at=(-3, -3), display=(0, 0, 64, 48)))
    assert_array_equal(open_images(save("h.png", HINT), plate).hint(1), np.pad(HINT, 3))


def test_another_aspect_ratio(hint_of, refused):
    with refused("h.1001.png", "48x48", "64x48", "aspect ratio"):
        hint_of("png", HINT[:, :48])


def test_hints_on_some_frames(save, plate, tmp_path, refused):
    for frame in (990, 1001, 1003):
        save(f"hints/other_name_{frame}.png", HINT if frame == 1003 else 0 * HINT)
    hints = open_images(tmp_path / "hints", plate)
    assert hints.frames == [1001, 1003]
    assert 1002 not in hints
    assert_array_equal(hints.hint(1003), HINT)
    with refused("no frame 1002"):
        hints.hint(1002)


@pytest.mark.parametrize("frames", [[1], [1, 2, 3], [1000, 1001, 1002]])
def test_numbers_that_do_not_match(save, plate, tmp_path, refused, frames):
    for frame in frames:
        save(f"hints/h.{frame}.png", HINT)
    with refused(tmp_path / "hints", f"{frames[0]} to {frames[-1]}", "1001 to 1003"):
        open_images(tmp_path / "hints", plate)


def test_one_picture_pairs_with_one_hint_whatever_their_names(save):
    hints = open_images(save("trimap7.png", HINT), open_plate(save("IMG_2041.png", HINT)))
    assert_array_equal(hints.hint(2041), HINT)


@pytest.mark.parametrize(
    ("name", "layers"),
    [
        ("grey.png", [255]),
        ("numbered.png", [1]),
        ("palette.png", [128, 0, 0]),
        ("cutout.png", [10, 200, 30, 255]),
        ("opaque.png", [255, 255, 255, None]),
        ("empty_alpha.exr", [255, 255, 255, 0]),
    ],
)
def test_masks_from_other_tools(save, name, layers):
    inside = HINT == FOREGROUND
    pixels = np.dstack([np.full_like(HINT, 255) if level is None else inside * np.uint8(level) for level in layers])
    assert_array_equal(open_images(save(name, pixels)).mask(1), inside)


def test_a_mask_is_scaled_and_bounded(save, plate):
    wild = np.array([[np.nan, -1, 2, np.inf]] * 3, np.float32)
    mask = open_images(save("m.1002.exr", wild), plate).mask(1002)
    assert mask.shape == (48, 64)
    assert_array_equal(mask[0, [0, 20, 44, 63]], [0, 0, 1, 1])


def test_maps_return_exactly(plate, tmp_path):
    maps = np.dstack([LEVELS * 1e-30, LEVELS * KNOWN, LEVELS])
    header = plate.read(1001).header
    Output(tmp_path / "maps.####.exr", [1001]).write_maps(1001, maps, header)
    for images in (open_images(tmp_path / "maps.####.exr"), open_images(tmp_path / "maps.####.exr", plate)):
        found, found_header = images.maps(1001)
        assert_array_equal(found, maps)
        assert found_header.canvas == header.canvas


def test_maps_that_a_host_saved_as_half_floats(save):
    path = save("maps.exr", np.array([[(np.inf, 0, 1)]], np.float16))
    assert_array_equal(open_images(path).maps(1)[0], np.float32([[(KNOWN, 0, 1)]]))


def test_a_picture_is_not_maps(plate, refused):
    with refused("p.1001.png", "no maps"):
        open_images(plate.files[0]).maps(1001)
