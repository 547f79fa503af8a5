import base64
import json
import re

import av
import cv2
import numpy as np
import OpenImageIO as oiio
import pytest
from click.testing import CliRunner

import segengine
from segengine import SegengineError
from segengine.cli.main import commands
from segengine.review import page
from tests.api.footage import load
from tests.shot.tiny import HEIGHT, WIDTH, Tiny


@pytest.fixture(scope="module")
def shot(tmp_path_factory):
    """The outer shape cuts the ball off, so there is doubt. Frame 2 is locked."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("OCIO", raising=False)
        shot = Tiny(tmp_path_factory.mktemp("shot"))
        outer, inner = shot.subject()["shapes"]
        shot.edit(shapes=[outer | {"keys": {1: [[6, 4], [54, 4], [54, 60], [6, 60]]}}, inner])
        shot.add_post()
        shot.lock(2, subject="ball")
        yield shot


def review(shot, name, **options):
    return segengine.review_shot(shot.file, shot.folder / name, cache=shot.cache, **options).files[0]


def pictures(path):
    texts = re.findall(r'class="frame">([^<]*)', path.read_text(encoding="utf-8"))
    files = [[np.frombuffer(base64.b64decode(one), np.uint8) for one in text.split()] for text in texts]
    return [[cv2.imdecode(file, cv2.IMREAD_UNCHANGED) for file in frame] for frame in files]


def test_the_json_holds_the_doubt_that_matte_reports(shot):
    summary = json.loads(review(shot, "review.json").read_text())
    assert (summary["subjects"], summary["frames"], summary["size"]) == (["ball", "post"], [1, 2, 3], [WIDTH, HEIGHT])
    reported = shot.run(out=shot.folder / "out/{subject}.#.exr").doubts
    found = {(one["subject"], one["frame"]): one for one in summary["doubts"]}
    assert {place: one["pixels"] for place, one in found.items()} == {(d.subject, d.frame): d.pixels for d in reported}
    assert [place for place, one in found.items() if one["locked"]] == [("ball", 2)]
    assert "the subject touches the garbage matte" in [region["reason"] for region in found["ball", 1]["regions"]]
    assert summary["check"] and all(found[one["subject"], one["frame"]]["regions"] for one in summary["check"])


def test_the_page_holds_the_plate_and_the_mattes(shot):
    frames = pictures(review(shot, "review.html", frames=[1, 3], subject="ball"))
    for number, (plate, matte) in zip((1, 3), frames, strict=True):
        assert np.abs(plate[..., ::-1] / 255 - load(shot.folder / f"plate/plate.{number:04}.png")).mean() < 0.03
        assert np.abs(matte / 255 - shot.mattes(subject="ball")[number]).max() < 1 / 255


@pytest.mark.parametrize("name", ["review.mp4", "review.mov"])
def test_the_movie_tints_the_subject(shot, name):
    with av.open(review(shot, name, subject="ball")) as movie:
        frames = [frame.to_ndarray(format="rgb24") / 255 for frame in movie.decode(video=0)]
    change = np.abs(frames[1] - load(shot.folder / "plate/plate.0002.png")).max(axis=2)
    assert len(frames) == 3 and change[32, 48] > 0.2 and change[:12].mean() < 0.08


def test_an_anamorphic_plate_with_overscan_shows_its_display_window_unsqueezed(tmp_path, monkeypatch):
    monkeypatch.delenv("OCIO", raising=False)
    shot = Tiny(tmp_path, range(1, 2))
    path = tmp_path / "plate" / "plate.0001.png"
    spec = oiio.ImageSpec(WIDTH + 16, HEIGHT + 16, 3, "half")
    spec.x, spec.y, spec.full_width, spec.full_height = -8, -8, WIDTH, HEIGHT
    spec.attribute("PixelAspectRatio", 2.0)
    picture = oiio.ImageBuf(spec)
    picture.set_pixels(picture.roi, np.pad(load(path) ** 2.2, ((8, 8), (8, 8), (0, 0)), "edge"))
    assert picture.write(str(path.with_suffix(".exr")))
    shown = load(path).repeat(2, axis=1)
    path.unlink()
    ((plate, matte),) = pictures(review(shot, "review.html", method="paper"))
    written = shot.mattes(method="paper", out=tmp_path / "matte.####.png")[1].repeat(2, axis=1)
    assert np.abs(plate[..., ::-1] / 255 - shown).mean() < 0.03 and np.abs(matte / 255 - written).mean() < 0.01


@pytest.mark.parametrize(
    ("name", "message"),
    [("review.txt", "must be .html"), ("review.####.html", "no frame number"), ("shot.json", "is a shot file")],
)
def test_a_wrong_name_is_refused(shot, name, message):
    text = shot.file.read_text()
    with pytest.raises(SegengineError, match=message):
        review(shot, name)
    assert shot.file.read_text() == text


def test_a_review_that_is_stopped_leaves_no_file(shot):
    with pytest.raises(ZeroDivisionError):
        review(shot, "stopped/review.html", progress=lambda step, *_: 1 / (step != "Reviewing"))
    assert not list((shot.folder / "stopped").iterdir())


def test_the_command(shot, monkeypatch):
    monkeypatch.chdir(shot.folder)
    result = CliRunner().invoke(commands, "review shot.json --out new.html --cache cache", catch_exceptions=False)
    assert "new.html" in result.output and "Frames to check" in result.output


def test_pictures_shrink_as_the_shot_grows():
    assert [page.picture_size(3840, 2160, frames) for frames in (100, 1000)] == [(1280, 720), (667, 375)]
    assert page.picture_size(96, 64, 1000) == (96, 64)
