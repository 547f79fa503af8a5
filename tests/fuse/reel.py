"""Tiny shots that any sound weights get right: a ball crosses a mottled set. Pixels are in linear light."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
import OpenImageIO as oiio

from segengine.arrays import BACKGROUND, FOREGROUND, UNKNOWN
from segengine.fuse.stage import Stretch
from segengine.motion import proxy, tracking

SIZE = (96, 64)
RADIUS = 11
RED, YELLOW = (0.6, 0.04, 0.02), (0.7, 0.55, 0.03)


def scenery(size=SIZE, seed=0, grain=6):
    knots = np.random.default_rng(seed).uniform(
        (0.1, 0.2, 0.2), (0.25, 0.75, 0.75), (size[1] // grain + 2, size[0] // grain + 2, 3)
    )
    large = cv2.resize(knots.astype(np.float32), None, fx=grain, fy=grain, interpolation=cv2.INTER_CUBIC)
    return np.square(large[: size[1], : size[0]])


def distance(centre, size=SIZE):
    rows, columns = np.ogrid[: size[1], : size[0]]
    return np.hypot(columns + 0.5 - centre[0], rows + 0.5 - centre[1]).astype(np.float32)


def disc(centre, radius=RADIUS, size=SIZE, softness=1):
    return ((radius - distance(centre, size)) / softness + 0.5).clip(0, 1)


def rings(centre, radius=RADIUS, size=SIZE):
    away = distance(centre, size)
    return np.select([away < 0.5 * radius, away < 1.7 * radius], [FOREGROUND, UNKNOWN], BACKGROUND).astype(np.uint8)


def over(colour, alpha, behind):
    return (behind + alpha[..., None] * (np.float32(colour) - behind)).astype(np.float32)


def crossing(length=8):
    return [(x, 32) for x in np.linspace(22, 74, length)]


def save_exr(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    assert oiio.ImageBuf(np.ascontiguousarray(pixels, np.float32)).write(str(path))
    return path


@dataclass
class Reel:
    """Each array is (frames, H, W, ...), and may be changed before use."""

    pictures: np.ndarray
    truth: np.ndarray
    hints: np.ndarray

    @classmethod
    def of(cls, centres=None, behind=None, radius=RADIUS, softness=1):
        centres, behind = centres or crossing(), scenery() if behind is None else behind
        size = behind.shape[1::-1]
        truth = np.stack([disc(centre, radius, size, softness) for centre in centres])
        grain = np.random.default_rng(1).standard_normal((*truth.shape, 3), np.float32)
        hints = np.stack([rings(centre, radius, size) for centre in centres])
        return cls(over(RED, truth, behind) * (1 + 0.01 * grain), truth, hints)

    def __add__(self, other):
        return Reel(*(np.concatenate(both) for both in zip(vars(self).values(), vars(other).values(), strict=True)))

    def keep_inner_hint_only_on(self, t):
        others = (np.arange(len(self.hints)) != t)[:, None, None]
        self.hints[others & (self.hints == FOREGROUND)] = UNKNOWN
        return self

    def stretch(self, **fields):
        proxies = [proxy.encode(picture) for picture in self.pictures]
        steps = [tracking.follow_corners(*pair, proxies[0].shape) for pair in pairwise(map(tracking.grey, proxies))]
        return Stretch(proxies.__getitem__, list(self.hints), steps, **fields)

    def write(self, folder, first=1001):
        """As plate/ and hints/. A frame whose hint says nothing gets no file."""
        (folder / "hints").mkdir(parents=True)
        for frame, (picture, hint) in enumerate(zip(self.pictures, self.hints, strict=True), first):
            save_exr(folder / "plate" / f"plate.{frame:04}.exr", picture)
            if (hint != UNKNOWN).any():
                assert cv2.imwrite(str(folder / "hints" / f"hint.{frame:04}.png"), hint)
        return folder


def worst_error(mattes, truth):
    """The largest area error of any frame, as a share of the subject's largest area."""
    return np.abs(mattes - truth).sum(axis=(-2, -1)).max() / truth.sum(axis=(-2, -1)).max()
