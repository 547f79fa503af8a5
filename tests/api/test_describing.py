import cv2
import numpy as np

import segengine
from segengine.shot.shot_file import PlateRef, Shot, Subject
from tests.fuse.reel import SIZE, Reel


def test_a_plate_is_described_and_an_unknown_colour_space_is_no_error(tmp_path):
    plate = Reel.of().write(tmp_path) / "plate"
    found = segengine.describe(plate, "ACEScg")
    assert (found.frames, found.size, found.is_steady, found.knows_colorspace) == ((1001, 1008), SIZE, True, True)
    assert not segengine.describe(plate, "no such space").knows_colorspace


def test_under_fused_colour_alone_overrules_nothing(tmp_path):
    Reel.of().write(tmp_path)
    shot = Shot(plate=PlateRef(path=tmp_path / "plate"), subjects=(Subject(name="ball", hints=tmp_path / "hints"),))
    picked = segengine.pick(shot, cache=tmp_path / "cache")
    assert picked["alpha"] == {"low": 0, "high": 1}
    assert picked["thresholds"]["back"] == picked["thresholds"]["fore"] == "off"


def test_a_clean_plate_that_is_not_used_gets_a_note(tmp_path):
    Reel.of().write(tmp_path)
    cv2.imwrite(str(tmp_path / "wrong.png"), np.full((*SIZE[::-1], 3), (255, 0, 255), np.uint8))
    given = {"hints": tmp_path / "hints", "clean_plate": tmp_path / "wrong.png", "cache": tmp_path / "cache"}
    (note,) = segengine.matte(tmp_path / "plate", tmp_path / "matte.#.exr", **given).notes
    assert "wrong.png: was not used on 8 frames" in note
