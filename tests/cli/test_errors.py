"""Each mistake gives one line that names the file and the cause, and leaves nothing behind."""

import sys

import numpy as np
import pytest

from segengine.cli.main import main
from tests.api.footage import disc_subject, load, save

OPTIONS = "--out out/matte.####.exr --method paper --cache cache"


@pytest.fixture
def refused(shot, monkeypatch, capfd):
    def refused(source, *words):
        monkeypatch.setattr(sys, "argv", f"segengine matte {source} {OPTIONS}".split())
        with pytest.raises(SystemExit) as caught:
            main()
        [message] = caught.value.code.splitlines()
        assert message.startswith("Error: ") and all(word in message for word in words), message
        assert not capfd.readouterr().err
        assert not list(shot.folder.glob("out/*")) and not list(shot.folder.rglob("*.part*"))

    return refused


def test_the_process_fails_with_the_message_alone_though_a_worker_met_the_fault(shot, python):
    (shot.plate / "plate.1004.png").write_text("not a picture")
    result = python("-m", "segengine", *f"matte plate --hints hints --workers 2 {OPTIONS}".split())
    [message] = result.stderr.splitlines()
    assert result.returncode == 1 and message.startswith("Error: ") and "plate.1004.png" in message


def test_a_missing_frame(shot, refused):
    (shot.plate / "plate.1003.png").unlink()
    refused("plate --hints hints", "plate", "1003", "missing")


@pytest.mark.parametrize("name", ["plate/plate.1001.png", "plate/plate.1006.png", "hints/hint.1002.png"])
@pytest.mark.parametrize(("kept", "cause"), [(0, "is empty"), (0.5, "cut off")])
def test_an_unreadable_frame(shot, refused, name, kept, cause):
    path = shot.folder / name
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    refused("plate --hints hints", path.name, cause)


def test_a_hint_of_another_aspect_ratio(shot, refused):
    save(shot.hints / "hint.1005.png", np.zeros((100, 100)))
    refused("plate --hints hints", "hint.1005.png", "100x100", "aspect ratio")


@pytest.mark.parametrize(("side", "level"), [("foreground", 255), ("background", 0)])
def test_no_hint_of_one_side_anywhere(shot, refused, side, level):
    for path in shot.hints.iterdir():
        hint = np.round(load(path) * 255)
        save(path, np.where(hint == level, 128, hint))
    refused("plate --hints hints", "Error: hints:", f"no frame has a {side} hint")


def test_a_shot_file_with_no_inner_shape(shot, refused):
    shot.shot_file(disc_subject(shapes=disc_subject()["shapes"][:1]))
    refused("shot.json", "shot.json", "'disc'", "no frame has a foreground hint")


def test_a_shot_file_with_a_wrong_field(shot, refused):
    shot.shot_file(disc_subject(rounds=[{"dilat": 1}]))
    refused("shot.json", "shot.json", "dilat:", "unknown field")


def test_a_plate_without_hints(refused):
    refused("plate", "plate", "--hints")
