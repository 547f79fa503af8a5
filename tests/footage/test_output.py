import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from segengine.footage import Header, Output, encode_srgb, open_images, open_output, open_plate, write_srgb

HEADER = Header.plain(26, 18)


@pytest.mark.parametrize(("suffix", "error"), [("exr", 2.5e-4), ("png", 1e-5), ("tif", 1e-5), ("TIFF", 1e-5)])
def test_a_matte_is_one_untransformed_channel(colours, load, tmp_path, suffix, error):
    alpha = colours[..., 0]
    alpha[0, :2] = 0, 1
    with open_output(tmp_path / f"new/m.####.{suffix}", [1001]) as output:
        assert not output.in_order
        output.write_matte(1001, alpha, replace(HEADER, pixel_aspect=2))
    (path,) = (tmp_path / "new").iterdir()
    assert path.name == f"m.1001.{suffix}"
    pixels, spec = load(path)
    assert_allclose(pixels, alpha[..., None], atol=error)
    assert pixels[0, :2, 0].tolist() == [0, 1]
    assert spec.getattribute("PixelAspectRatio") == pytest.approx(2)
    assert suffix != "exr" or spec.channelnames == ("A",)
    assert not any(chunk in path.read_bytes() for chunk in (b"gAMA", b"sRGB", b"iCCP", b"cICP"))


@pytest.mark.parametrize(("suffix", "premultiplied"), [("png", False), ("exr", True), ("tif", True)])
def test_a_foreground_is_premultiplied_as_its_format_says(colours, load, tmp_path, suffix, premultiplied):
    alpha = colours[::-1, :, 0]
    Output(tmp_path / f"f.{suffix}", [1]).write_picture(1, colours, HEADER, alpha, "srgb")
    expected = np.dstack([colours * alpha[..., None] if premultiplied else colours, alpha])
    assert_allclose(load(tmp_path / f"f.{suffix}")[0], expected, atol=1e-4)


@pytest.mark.parametrize("suffix", ["png", "exr", "tif"])
def test_hints_return(tmp_path, suffix):
    hint = np.array([[0, 128, 255]], np.uint8)
    Output(tmp_path / f"h.{suffix}", [1]).write_hint(1, hint, Header.plain(3, 1))
    assert_array_equal(open_images(tmp_path / f"h.{suffix}").hint(1), hint)


@pytest.mark.parametrize("suffix", ["png", "exr", "tif"])
def test_a_sequence_to_look_at(tmp_path, suffix):
    with open_output(tmp_path / f"o.{suffix}", [1]) as output:
        output.write_srgb(1, np.full((2, 3, 3), (255, 128, 0), np.uint8))
    assert_allclose(open_plate(output.path(1)).read(1).linear()[1, 2], (1, 0.2159, 0), atol=1e-3)


@pytest.mark.parametrize("colour", [[200], [200, 100, 30]])
@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("jpg", b"\xff\xd8")])
def test_a_picture_for_a_page(load, tmp_path, kind, start, colour):
    pixels = np.full((5, 7, len(colour)), colour, np.uint8)
    write_srgb(tmp_path / f"p.{kind}", pixels.squeeze())
    data = encode_srgb(pixels.squeeze(), kind)
    assert data.startswith(start)
    assert data == (tmp_path / f"p.{kind}").read_bytes()
    assert_allclose(load(tmp_path / f"p.{kind}")[0] * 255, pixels, atol=2 if kind == "jpg" else 1e-4)


@pytest.mark.parametrize(
    ("pattern", "frame", "name"),
    [
        ("m.#.exr", 1001, "m.1001.exr"),
        ("m.######.exr", 7, "m.000007.exr"),
        ("m.%04d.exr", -7, "m.-007.exr"),
        ("{subject}/{subject}.##.exr", 7, "cat #1/cat #1.07.exr"),
        ("##.{subject}.exr", 7, "07.cat #1.exr"),
        ("{subject}.mov", 7, "cat #1.mov"),
    ],
)
def test_names(tmp_path, pattern, frame, name):
    with open_output(tmp_path / pattern, [], "cat #1") as output:
        assert output.path(frame) == tmp_path / name


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("m.####.jpg", [".exr", ".mov"]),
        ("m.exr", ["2 frames", "m.####.exr"]),
        ("m.####.mov", ["one file"]),
        ("{subject}.#.exr", ["'../up'", "Rename"]),
        ("file/m.#.exr", ["not a folder"]),
        ("file/m.mov", ["not a folder"]),
    ],
)
def test_a_pattern_that_cannot_be_used(tmp_path, refused, pattern, words):
    (tmp_path / "file").touch()
    with refused(pattern.rpartition("/")[2], *words):
        open_output(tmp_path / pattern, [1, 2], "../up")


def test_maps_need_exr(colours, tmp_path, refused):
    with refused("maps.png", "only EXR"):
        Output(tmp_path / "maps.png", [1]).write_maps(1, colours, HEADER)


@pytest.mark.parametrize("folder", ["plate", "link", "new/../plate"])
def test_an_input_is_never_overwritten(save, colours, tmp_path, refused, folder):
    inputs = [save("plate/p.1.exr", colours), tmp_path / "plate/p.mov"]
    inputs[1].touch()
    if folder == "link":
        try:
            (tmp_path / "link").symlink_to(tmp_path / "plate")
        except OSError:
            pytest.skip("this account may not make links")
    for name, path in zip(("p.#.exr", "p.mov"), inputs, strict=True):
        with refused("overwrite", path):
            open_output(tmp_path / folder / name, [1], inputs=inputs)
    open_output(tmp_path / folder / "m.#.exr", [1], inputs=inputs)


def test_a_read_only_folder(tmp_path, refused, monkeypatch):
    # Permissions would not stop an administrator's account.
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path) != tmp_path)
    with refused(tmp_path, "read-only"):
        Output(tmp_path / "new/m.#.exr", [1])


@pytest.mark.parametrize("room", [0, 0.5, 0.999])
@pytest.mark.parametrize("repeats", [1, 8])
@pytest.mark.parametrize("suffix", ["exr", "png", "tif", "mov"])
def test_a_full_disk_leaves_the_old_file_whole(tmp_path, refused, disk_of, suffix, repeats, room):
    path = tmp_path / f"m.{suffix}"
    alpha = np.random.default_rng(0).random((18 * repeats, 26 * repeats), np.float32)

    def write():
        with open_output(path, [1]) as output:
            output.write_matte(1, alpha, Header.plain(*alpha.shape[::-1]))

    write()
    before = path.read_bytes()
    with refused(path, "cannot be written"), disk_of(int(len(before) * room)):
        write()
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before


def test_pictures_do_not_load_ffmpeg(tmp_path):
    code = "import sys, segengine.footage as f; f.open_output('m.exr', [1]); sys.exit('av' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
