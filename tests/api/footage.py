"""A tiny shot with known truth: a red disc crosses a mottled green and blue set."""

import json
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import OpenImageIO as oiio

WIDTH, HEIGHT, RADIUS = 160, 106, 16
FRAMES = range(1001, 1007)
RED = (200, 60, 40)
_MARGIN = 60


def load(path):
    """As floats, without the channel axis if there is one channel."""
    return oiio.ImageBuf(str(path)).get_pixels(oiio.FLOAT).squeeze()


def load_all(paths):
    return np.stack([load(path) for path in paths])


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    assert cv2.imwrite(str(path), np.uint8(pixels if pixels.ndim == 2 else pixels[..., ::-1]))


def area_error(mattes, truth):
    return np.abs(mattes - truth).sum() / truth.sum()


def centre(frame):
    return 50 + 6 * (frame - FRAMES[0]), 50


def distance(x, y):
    rows, columns = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    return np.hypot(columns - x, rows - y)


def square(x, y, half):
    return [[x - half, y - half], [x + half, y - half], [x + half, y + half], [x - half, y + half]]


def disc_subject(**fields):
    """The disc as a shot file has it: an outer shape with two keys, and an inner one on the first frame only."""
    outer = {"kind": "outer", "keys": {frame: square(*centre(frame), 28) for frame in (FRAMES[0], FRAMES[-1])}}
    inner = {"kind": "inner", "keys": {FRAMES[0]: square(*centre(FRAMES[0]), 8)}}
    return {"name": "disc", "shapes": [outer, inner]} | fields


@dataclass(frozen=True)
class Footage:
    folder: Path
    pan: tuple[float, float] = (0, 0)
    """How far the camera moves on each frame."""

    @property
    def plate(self):
        return self.folder / "plate"

    @property
    def hints(self):
        return self.folder / "hints"

    @property
    def cache(self):
        return self.folder / "cache"

    @property
    def truth(self):
        return np.stack([distance(*centre(frame)) < RADIUS for frame in FRAMES])

    def offset(self, frame):
        return np.multiply(self.pan, frame - FRAMES[0])

    def tracks(self):
        points = square(80, 53, 40)
        return [{frame: (point - self.offset(frame)).tolist() for frame in FRAMES} for point in points]

    def shoot(self, colour=RED):
        random = np.random.default_rng(0)
        patches = random.uniform((20, 70, 60), (60, 190, 200), (28, 35, 3))
        scenery = cv2.resize(patches, None, fx=8, fy=8, interpolation=cv2.INTER_CUBIC)
        for frame, disc in zip(FRAMES, self.truth, strict=True):
            x, y = -_MARGIN - self.offset(frame)
            pixels = cv2.warpAffine(scenery, np.float64([[1, 0, x], [0, 1, y]]), (WIDTH, HEIGHT))
            pixels[disc] = colour
            save(self.plate / f"plate.{frame}.png", (pixels + random.normal(0, 1.5, pixels.shape)).clip(0, 255))
            away = distance(*centre(frame))
            save(self.hints / f"hint.{frame}.png", np.select([away < 8, away < 28], [255, 128]))
        return self

    def shot_file(self, *subjects, **fields):
        path = self.folder / "shot.json"
        path.write_text(json.dumps({"plate": {"path": "plate"}, "subjects": subjects or [disc_subject()]} | fields))
        return path
