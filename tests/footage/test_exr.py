import struct
from fractions import Fraction

import numpy as np
import OpenImageIO as oiio
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from segengine.arrays import Box
from segengine.footage import Output, open_images, open_plate


def windows(spec):
    return (spec.x, spec.y, spec.width, spec.height), (spec.full_x, spec.full_y, spec.full_width, spec.full_height)


@pytest.mark.parametrize(
    ("at", "display", "size", "corner"),
    [
        pytest.param((-3, -2), (0, 0, 20, 14), (26, 18), (0, 0), id="overscan"),
        pytest.param((5, 4), (0, 0, 40, 30), (40, 30), (5, 4), id="cropped"),
        pytest.param((100, -50), (100, -50, 26, 18), (26, 18), (0, 0), id="offset"),
        pytest.param((0, 0), (-10, 6, 20, 20), (36, 26), (10, 0), id="overlapping"),
        pytest.param((0, 0), (30, 0, 10, 18), (40, 18), (0, 0), id="apart"),
    ],
)
@pytest.mark.parametrize("tile", [0, 16])
def test_windows_carry_to_the_matte(save, load, colours, tmp_path, at, display, size, corner, tile):
    path = save("p.exr", colours, at=at, display=display, tile=tile)
    plate = open_plate(path)
    picture = plate.read(1)
    expected = np.zeros((size[1], size[0], 3), np.float32)
    expected[Box.of(colours).moved(*corner).slices] = colours
    assert plate.size == size
    assert_array_equal(picture.linear(), expected)

    for name in ("m.exr", "m.png"):
        Output(tmp_path / name, [1]).write_matte(1, expected[..., 0], picture.header)
    matte, spec = load(tmp_path / "m.exr")
    assert windows(spec) == windows(load(path)[1])
    assert_allclose(matte[..., 0], colours[..., 0], atol=5e-4)
    assert_allclose(open_images(tmp_path / "m.exr", plate).mask(1), expected[..., 0], atol=5e-4)
    shown = load(tmp_path / "m.png")[0][..., 0]
    assert shown.shape == (display[3], display[2])
    assert_allclose(shown, expected[plate.display.slices][..., 0], atol=1e-5)


def test_a_data_window_that_moves(save, load, colours, tmp_path):
    for frame, at in enumerate([(0, 0), (9, 7)]):
        save(f"plate/p.{frame}.exr", colours, at=at, display=(0, 0, 40, 30))
    picture = open_plate(tmp_path / "plate").read(1)
    assert_array_equal(picture.linear()[7:25, 9:35], colours)
    Output(tmp_path / "m.exr", [1]).write_matte(1, picture.linear()[..., 0], picture.header)
    assert windows(load(tmp_path / "m.exr")[1]) == ((9, 7, 26, 18), (0, 0, 40, 30))


def test_aspect_timecode_and_rate_carry_to_the_matte(save, load, colours, tmp_path):
    for frame in (1, 2):
        tags = {
            "PixelAspectRatio": 2.0,
            "smpte:TimeCode": (oiio.TypeTimeCode, (0x01020300 + frame, 7)),
            "FramesPerSecond": (oiio.TypeRational, (24000, 1001)),
        }
        save(f"plate/p.{frame}.exr", colours, tags=tags)
    plate = open_plate(tmp_path / "plate")
    assert plate.rate == Fraction(24000, 1001)
    Output(tmp_path / "m.exr", [2]).write_matte(2, colours[..., 0], plate.read(2).header)
    spec = load(tmp_path / "m.exr")[1]
    assert [spec.getattribute(name) for name in tags] == [2, (0x01020302, 7), (24000, 1001)]


@pytest.mark.parametrize(
    ("channels", "beauty"),
    [
        ("AO.R AO.G AO.B R G B A Z", "R G B"),
        ("albedo.R albedo.G albedo.B beauty.R beauty.G beauty.B", "beauty.R beauty.G beauty.B"),
        ("V.AO.R V.AO.G V.AO.B V.Combined.R V.Combined.G V.Combined.B", "V.Combined.R V.Combined.G V.Combined.B"),
        (
            "Main.AO.R Main.AO.G Main.AO.B Main.Image.R Main.Image.G Main.Image.B",
            "Main.Image.R Main.Image.G Main.Image.B",
        ),
        ("N.X N.Y N.Z plate.red plate.green plate.blue", "plate.red plate.green plate.blue"),
        ("Y depth.Z", "Y Y Y"),
    ],
)
def test_the_beauty_among_layers(save, channels, beauty):
    channels = channels.split()
    path = save("p.exr", np.tile(np.arange(len(channels), dtype=np.float32), (2, 2, 1)), channels=channels)
    assert open_plate(path).read(1).linear()[0, 0].tolist() == [channels.index(name) for name in beauty.split()]


def test_the_beauty_among_parts(colours, tmp_path):
    parts = {"depth": colours[..., :1], "diffuse": colours / 2, "rgba": colours}
    specs = [oiio.ImageSpec(26, 18, pixels.shape[2], oiio.FLOAT) for pixels in parts.values()]
    specs[0].channelnames = ("Z",)
    for spec, name in zip(specs, parts, strict=True):
        spec.attribute("name", name)
    path, file = str(tmp_path / "p.exr"), oiio.ImageOutput.create("exr")
    assert file.open(path, tuple(specs))
    for index, pixels in enumerate(parts.values()):
        assert not index or file.open(path, specs[index], "AppendSubimage")
        assert file.write_image(pixels.copy())
    file.close()
    assert_array_equal(open_plate(path).read(1).linear(), colours)


def test_layers_with_no_beauty(save, refused):
    channels = [f"{layer}.{letter}" for layer in ("diffuse", "specular") for letter in "RGB"]
    with refused("p.exr", "diffuse", "specular"):
        open_plate(save("p.exr", np.zeros((2, 2, 6), np.float32), channels=channels))


def test_deep(tmp_path, refused):
    spec = oiio.ImageSpec(2, 2, 5, oiio.FLOAT)
    spec.channelnames, spec.deep = tuple("RGBAZ"), True
    assert oiio.ImageBuf(spec).write(str(tmp_path / "p.exr"))
    with refused("p.exr", "deep"):
        open_plate(tmp_path / "p.exr")


@pytest.mark.parametrize("sampling", [1, 2])
def test_luminance_and_chroma(save, refused, sampling):
    path = save("p.exr", np.zeros((4, 4, 3), np.float16), channels=["Y", "RY", "BY"])
    # OpenImageIO writes no subsampled channel, so the header is changed to claim them.
    entry = b"Y\0" + struct.pack("<ii", 1, 0)
    data = path.read_bytes()
    for letter in (b"R", b"B"):
        at = data.index(letter + entry[:6]) + 1 + len(entry)
        data = data[:at] + struct.pack("<ii", sampling, sampling) + data[at + 8 :]
    path.write_bytes(data)
    with refused("p.exr", "luminance-chroma"):
        open_plate(path)


def test_a_huge_display_window_around_few_pixels(save, colours, refused):
    with refused("p.exr", "100000x18", "16384"):
        open_plate(save("p.exr", colours, display=(0, 0, 100_000, 18)))
