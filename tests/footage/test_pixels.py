import pickle
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from segengine.arrays import Box
from segengine.footage import Header, Picture, open_plate
from segengine.footage.colour import LINEAR, SRGB, ColourSpace


def linear(path):
    plate = open_plate(path, "linear")
    return plate.read(plate.frames[0]).linear()


def png(width, height, depth, kind, rows, **chunks):
    chunks = {"IHDR": struct.pack(">IIBBBBB", width, height, depth, kind, 0, 0, 0), **chunks}
    chunks |= {"IDAT": zlib.compress(b"".join(b"\0" + bytes(row) for row in rows)), "IEND": b""}
    bodies = [name.encode() + data for name, data in chunks.items()]
    framed = [struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body)) for body in bodies]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize(
    ("suffix", "kind", "bits"),
    [
        ("png", "uint8", 8),
        ("png", "uint16", 16),
        ("tga", "uint8", 8),
        ("dpx", "uint8", 8),
        ("dpx", "uint16", 10),
        ("dpx", "uint16", 12),
        ("dpx", "uint16", 16),
        ("tif", "uint8", 8),
        ("tif", "uint16", 10),
        ("tif", "uint16", 12),
        ("tif", "uint16", 16),
        ("tif", "float", 0),
        ("exr", "half", 0),
        ("exr", "float", 0),
    ],
)
def test_every_depth_at_an_odd_size(save, colours, suffix, kind, bits, channels):
    colours = colours[:17, :25]
    stored = np.dstack([colours, np.ones_like(colours[..., 0])])[..., :channels]
    found = linear(save(f"p.{suffix}", stored, kind, tags={"oiio:BitsPerSample": bits} if bits else {}))
    assert found.dtype == np.float32
    expected = colours if channels > 1 else np.repeat(stored, 3, axis=2)
    assert_allclose(found, expected, atol=2.0 ** -(bits or {"half": 11, "float": 24}[kind]))


def test_jpeg(save):
    assert_allclose(linear(save("p.JPG", np.full((9, 7, 3), (204, 102, 51), np.uint8)))[4, 3], (0.8, 0.4, 0.2), 0.03)


def test_a_palette_and_one_bit(tmp_path):
    (tmp_path / "a.png").write_bytes(png(2, 1, 8, 3, [[1, 0]], PLTE=bytes([255, 0, 0, 0, 51, 255])))
    assert_allclose(linear(tmp_path / "a.png"), [[(0, 0.2, 1), (1, 0, 0)]], atol=1e-6)
    (tmp_path / "b.png").write_bytes(png(2, 1, 1, 0, [[0b01000000]]))
    assert_array_equal(linear(tmp_path / "b.png"), [[(0, 0, 0), (1, 1, 1)]])


def test_a_plates_alpha_leaves_its_colour_alone(tmp_path):
    (tmp_path / "rgba.png").write_bytes(png(1, 1, 8, 6, [[204, 102, 51, 10]]))
    assert_allclose(linear(tmp_path / "rgba.png"), [[(0.8, 0.4, 0.2)]], atol=1e-6)
    (tmp_path / "grey.png").write_bytes(png(1, 1, 8, 4, [[204, 10]]))
    assert_allclose(linear(tmp_path / "grey.png"), 0.8, atol=1e-6)


def test_metadata_in_an_old_encoding(tmp_path):
    (tmp_path / "p.png").write_bytes(png(1, 1, 8, 0, [[255]], tEXt=b"Description\0\xa9 caf\xe9"))
    assert open_plate(tmp_path / "p.png").colorspace == SRGB


@pytest.mark.parametrize("level", [0, 0.25])
@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 4, 3), (5, 1, 3)])
def test_flat_and_tiny_frames(save, level, shape):
    flat = np.full(shape, level, np.float16)
    assert_array_equal(linear(save("p.exr", flat)), flat)


@pytest.mark.parametrize("kind", ["half", "float"])
def test_wild_values_spoil_no_neighbour(save, kind):
    pixels = np.full((4, 12, 3), 0.5, np.float32)
    pixels[0, ::2] = np.array([np.nan, np.inf, -np.inf, -3, 1000, 0.5])[:, None]
    picture = open_plate(save("p.exr", pixels, kind)).read(1)
    expected = np.full_like(pixels, 0.5)
    expected[0, ::2] = np.array([0, 65504, 0, 0, 1000, 0.5])[:, None]
    assert_array_equal(picture.linear(), expected)
    assert_allclose(picture.linear(shrink=2)[0, :3], 0.5)
    assert_allclose(picture.linear(shrink=2)[1], 0.5)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    pixels=arrays(
        st.sampled_from([np.uint8, np.uint16, np.float16, np.float32]),
        st.tuples(st.integers(1, 7), st.integers(1, 7), st.just(3)),
    ),
    space=st.sampled_from([LINEAR, SRGB, "ACEScg", "ARRI LogC4", "Rec.2100-HLG - Display", "Rec.2100-PQ - Display"]),
    shrink=st.integers(1, 4),
)
def test_any_pixels_give_finite_light_and_are_left_as_they_were(pixels, space, shrink):
    before = pixels.tobytes()
    height, width = pixels.shape[:2]
    light = Picture(pixels, Header.plain(width, height), ColourSpace(space)).linear(shrink=shrink)
    assert light.shape == (-(-height // shrink), -(-width // shrink), 3)
    assert np.isfinite(light).all()
    assert light.min() >= 0
    assert pixels.tobytes() == before


@pytest.mark.parametrize("name", ["p.png", "p.exr"])
def test_parts_of_a_picture_equal_the_whole(save, colours, name):
    plate = pickle.loads(pickle.dumps(open_plate(save(name, colours), "ACEScg")))
    picture = plate.read(1)
    whole = picture.linear()
    assert_allclose(picture.linear(Box(3, -2, 40, 9)), whole[:9, 3:], atol=1e-6)
    assert picture.linear(Box(50, 50, 60, 60)).size == 0
    for rows, columns in (([0, 17], [25, 4]), ([3], [3]), ([], [])):
        rows, columns = np.array(rows, int), np.array(columns, int)
        assert_allclose(picture.linear_at(rows, columns), whole[rows, columns], atol=1e-6)


def test_shrinking_averages_blocks_and_keeps_the_narrow_last_ones(save, colours):
    small = open_plate(save("p.exr", colours)).read(1).linear(shrink=4)
    means = [[colours[y : y + 4, x : x + 4].mean(axis=(0, 1)) for x in range(0, 26, 4)] for y in range(0, 18, 4)]
    assert_allclose(small, means, atol=1e-6)


@pytest.mark.parametrize("suffix", ["exr", "dpx", "tif", "png", "jpg"])
def test_anamorphic_pixels(save, colours, suffix):
    assert open_plate(save(f"p.{suffix}", colours, tags={"PixelAspectRatio": 2.0})).pixel_aspect == pytest.approx(2)


@pytest.mark.parametrize("kept", [0, 0.02, 0.5, 0.9])
@pytest.mark.parametrize("suffix", ["exr", "dpx", "tif", "png", "jpg", "tga", "bmp", "webp"])
def test_an_empty_or_cut_off_file(save, colours, tmp_path, refused, suffix, kept, capfd):
    pixels = np.tile(colours, (4, 4, 1))
    save(f"p.1.{suffix}", pixels, "uint8")
    path = save(f"p.2.{suffix}", pixels, "uint8")
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with refused(path, "cut off" if kept else "is empty"):
        open_plate(tmp_path).read(2)
    assert not capfd.readouterr().err


def test_a_frame_of_another_size(save, colours, tmp_path, refused):
    save("p.1.png", colours)
    with refused(save("p.2.png", colours[:, :20]), "20x18", "26x18"):
        open_plate(tmp_path).read(2)


@pytest.mark.parametrize("side", [16385, 900_000])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, refused, side):
    (tmp_path / "p.png").write_bytes(png(side, side, 8, 2, []))
    with refused("p.png", "16384"):
        open_plate(tmp_path / "p.png")
