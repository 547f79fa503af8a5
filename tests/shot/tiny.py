"""A very easy shot whose shot file can be edited: a red ball rolls over a mottled set."""

import itertools
import json

import cv2
import numpy as np

import segengine
from tests.api.footage import load, save, square

WIDTH, HEIGHT, RADIUS = 96, 64, 14


def stroke(kind, frame, *points, radius=4, **fields):
    return {"kind": kind, "frame": frame, "points": [list(point) for point in points], "radius": radius} | fields


def within(radius, x, y):
    rows, columns = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    return np.hypot(columns - x, rows - y) <= radius


def same(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[frame], other[frame]) for frame in one)


def changed(one, other):
    return [frame for frame in one if not np.array_equal(one[frame], other[frame])]


class Tiny:
    def __init__(self, folder, frames=range(1, 4), cut=None):
        """The set changes on frame `cut`. The ball covers (48, 32) throughout."""
        self.folder, self.frames, self.cache = folder, frames, folder / "cache"
        self.file, self.out = folder / "shot.json", folder / "out" / "matte.####.exr"
        self._numbers = itertools.count()
        for frame in frames:
            self.shoot(frame, seed=int(cut is not None and frame >= cut))
        outer = {"kind": "outer", "keys": {frames[0]: [[6, 4], [90, 4], [90, 60], [6, 60]]}}
        inner = {"kind": "inner", "frames": [frames[0], frames[-1]], "keys": {frames[0]: square(48, 32, 3)}}
        self.file.write_text(
            json.dumps({"plate": {"path": "plate"}, "subjects": [{"name": "ball", "shapes": [outer, inner]}]})
        )

    def centre(self, frame):
        return 46 + frame - self.frames[0], 32

    def shoot(self, frame, seed=0, centre=None):
        patches = np.random.default_rng(seed).uniform((20, 60, 50), (60, 210, 220), (HEIGHT // 4, WIDTH // 4, 3))
        pixels = cv2.resize(patches, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC).clip(0, 255)
        pixels[within(RADIUS, *(centre or self.centre(frame)))] = (200, 60, 40)
        save(self.folder / "plate" / f"plate.{frame:04}.png", pixels)

    def subject(self, index=0):
        return json.loads(self.file.read_text())["subjects"][index]

    def edit(self, **fields):
        """Of the first subject."""
        document = json.loads(self.file.read_text())
        document["subjects"][0] |= fields
        self.file.write_text(json.dumps(document))

    def add_post(self, name="post"):
        """A second subject, behind the ball."""
        document = json.loads(self.file.read_text())
        keys = [{self.frames[0]: square(76, 32, half)} for half in (14, 4)]
        shapes = [{"kind": kind, "keys": one} for kind, one in zip(("outer", "inner"), keys, strict=True)]
        document["subjects"].append({"name": name, "shapes": shapes})
        self.file.write_text(json.dumps(document))

    def run(self, **options):
        return segengine.matte(self.file, options.pop("out", self.out), **{"cache": self.cache} | options)

    def mattes(self, **options):
        return {int(path.name.split(".")[-2]): load(path) for path in self.run(**options).files}

    def from_nothing(self, **options):
        """A new folder is also new to the entries that are held in memory."""
        folder = self.folder / f"nothing{next(self._numbers)}"
        return self.mattes(out=folder / "matte.####.exr", cache=folder / "cache", **options)

    def lock(self, *frames, **options):
        return segengine.lock(self.file, frames, cache=self.cache, **options)
