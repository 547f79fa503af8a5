import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segengine.footage import Header, Output, header, open_plate
from segengine.footage.sequence import find_files, unbroken


@pytest.fixture
def shot(save):
    """Each file is filled with its place in the list."""
    return lambda *names: [save(name, np.full((2, 3), index, np.uint8)) for index, name in enumerate(names)]


def places(plate):
    return [plate.read(frame).pixels[0, 0, 0] for frame in plate.frames]


@pytest.mark.parametrize(
    ("names", "pattern", "first"),
    [
        ("p.1001.png p.1002.png", "p.####.png", 1001),
        ("p.1001.png p.1002.png", "p.%04d.png", 1001),
        ("p.0000.png p.0001.png", "p.####.png", 0),
        ("p.-002.png p.-001.png p.0000.png p.0001.png", "p.####.png", -2),
        ("p.-0001.png p.0000.png", "p.####.png", -1),
        ("p_-1.png p_0.png", "p_%d.png", -1),
        ("p-001.png p-002.png", "p-###.png", 1),
        ("p8.png p9.png p10.png p11.png", "p#.png", 8),
        ("p.9999.png p.10000.png", "p.####.png", 9999),
        ("sh010_v003.1001.png sh010_v003.1002.png", "sh010_v003.####.png", 1001),
        ("0007.png 0008.png", "####.png", 7),
        ("0007_left.png 0008_left.png", "####_left.png", 7),
        ("P.01.PNG P.02.png", "P.##.png", 1),
        ("take#2.01.png take#2.02.png", "take#2.##.png", 1),
    ],
)
def test_a_folder_and_its_pattern_give_the_frames_in_order(shot, tmp_path, names, pattern, first):
    count = len(shot(*names.split()))
    for path in (tmp_path, tmp_path / pattern):
        plate = open_plate(path)
        assert plate.frames == range(first, first + count)
        assert places(plate) == list(range(count))


@pytest.mark.parametrize("folder", ["my shot", "[a] (b) {c}", "100%d %04d", "take ####", "плита 撮影 é", "clip.mov"])
def test_a_folder_name_is_only_text(shot, tmp_path, folder):
    shot(f"{folder}/p.1.png", f"{folder}/p.2.png")
    assert places(open_plate(tmp_path / folder)) == places(open_plate(tmp_path / folder / "p.#.png")) == [0, 1]
    Output(tmp_path / folder / "m.##.exr", [1]).write_matte(1, np.ones((2, 3), np.float32), Header.plain(3, 2))
    assert (tmp_path / folder / "m.01.exr").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_folder_named_in_an_old_encoding(shot, tmp_path, refused):
    shot("old/p.1.png", "old/p.2.png")
    folder = (tmp_path / "old").rename(tmp_path / os.fsdecode(b"caf\xe9"))
    with refused("caf?", "UTF-8"):
        open_plate(folder)
    with refused("caf?", "UTF-8"):
        Output(folder / "m.exr", [1])


def test_the_systems_files_are_passed_over(shot, tmp_path):
    shot("p.1.png", "p.2.png")
    for name in ("Thumbs.db", ".DS_Store", "._p.1.png", "._p.3.png", "notes1.txt", ".0a1b.part.png"):
        (tmp_path / name).write_bytes(b"junk")
    assert places(open_plate(tmp_path)) == [0, 1]


@pytest.mark.parametrize(("name", "frame"), [("p.1001.png", 1001), ("still.png", 1), ("take#.png", 1)])
def test_one_picture(shot, tmp_path, name, frame):
    (path,) = shot(name)
    assert list(open_plate(path).frames) == list(open_plate(tmp_path).frames) == [frame]


def test_a_pattern_picks_one_of_two_sequences(shot, tmp_path, refused):
    shot("a.01.png", "a.02.png", "b.01.png", "b.02.png")
    with refused(tmp_path, "2 sequences", "a.##.png", "b.##.png"):
        open_plate(tmp_path)
    assert places(open_plate(tmp_path / "b.##.png")) == [2, 3]


@pytest.mark.parametrize(
    ("names", "given", "words"),
    [
        ("p.1001.png p.1002.png p.1004.png", "", ["p.1003.png", "missing"]),
        ("p.1.png p.99999999999999999999.png", "", ["p.2.png", "missing"]),
        ("p.1.png p.01.png", "", ["p.1.png", "p.01.png", "both frame 1"]),
        ("a.png b.png", "", ["no frame numbers"]),
        ("", "", ["no pictures"]),
        ("p.1.png", "q.#.png", ["q.#.png", "no file matches"]),
        ("", "absent", ["absent", "no such file"]),
        ("", "absent/p.#.png", ["absent", "cannot be read"]),
    ],
)
def test_a_sequence_that_cannot_be_used(shot, tmp_path, refused, names, given, words):
    shot(*names.split())
    with refused(*words):
        open_plate(tmp_path / given)


def test_too_many_frames_are_refused_before_one_is_read(tmp_path, refused, monkeypatch):
    monkeypatch.setattr(header, "MAX_FRAMES", 3)
    for frame in range(4):
        (tmp_path / f"p.{frame}.exr").touch()
    with refused("more than 3 frames"):
        open_plate(tmp_path)


def test_a_frame_outside_the_plate_or_gone_from_it(shot, tmp_path, refused):
    files = shot("p.1.png", "p.2.png")
    plate = open_plate(tmp_path)
    with refused("no frame 3", "1 to 2"):
        plate.read(3)
    files[1].unlink()
    with refused("p.2.png", "missing"):
        plate.read(2)
    with refused("p.2.png"):
        plate.fingerprint(2)


def test_a_fingerprint_follows_pixels_and_colour_space_but_not_the_folder(shot, save, tmp_path):
    first, _ = shot("a/p.1.png", "a/p.2.png")
    plate = open_plate(tmp_path / "a")
    before = [plate.fingerprint(1), plate.fingerprint(2)]
    assert open_plate(shutil.copytree(tmp_path / "a", tmp_path / "b")).fingerprint(1) == before[0]
    assert open_plate(tmp_path / "a", "ACEScg").fingerprint(1) != before[0]
    status = first.stat()
    save("a/p.1.png", np.full((2, 3), 9, np.uint8))
    os.utime(first, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert plate.fingerprint(1) != before[0]
    assert plate.fingerprint(2) == before[1]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    stem=st.text("abcXYZ0123456789 _-[]()%#+é撮", min_size=1, max_size=12),
    separator=st.sampled_from("._"),
    padding=st.integers(1, 6),
    first=st.integers(-12, 12) | st.integers(9995, 10001),
    count=st.integers(1, 5),
)
def test_whatever_is_written_under_a_pattern_is_found_again(stem, separator, padding, first, count):
    frames = range(first, first + count)
    with tempfile.TemporaryDirectory() as folder:
        pattern = Path(folder) / f"{stem}{separator}{'#' * padding}.exr"
        output = Output(pattern, frames)
        written = {frame: output.path(frame) for frame in frames}
        for path in written.values():
            path.touch()
        assert find_files(pattern) == find_files(Path(folder)) == written
        assert unbroken(written) == frames
