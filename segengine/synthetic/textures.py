"""Procedural tiles that materials colour in."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from segengine.arrays import Floats

SIDE = 256
"""A power of two, so that a lookup wraps with a bit mask."""

_Y, _X = np.mgrid[:SIDE, :SIDE] / SIDE
_Planes = tuple[np.ndarray, np.ndarray]


def _noise(rng: np.random.Generator, slope: float, stretch: float = 1.0, lowest: float = 2.0) -> np.ndarray:
    """Fractal noise of unit variance, which wraps around."""
    radius = np.hypot(np.fft.fftfreq(SIDE)[:, None] * stretch, np.fft.rfftfreq(SIDE)) * SIDE
    gain = np.hypot(radius, lowest) ** -slope
    gain[0, 0] = 0
    field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal((SIDE, SIDE))) * gain)
    return field / field.std()


def _clouds(rng: np.random.Generator) -> _Planes:
    return 0.5 + 0.3 * _noise(rng, rng.uniform(1.4, 2.2)), _noise(rng, rng.uniform(1.2, 2))


def _grit(rng: np.random.Generator) -> _Planes:
    return 0.4 + 0.3 * _noise(rng, 1.2), _noise(rng, rng.uniform(0.5, 1.2))


def _fibres(rng: np.random.Generator) -> _Planes:
    return 0.4 + 0.3 * _noise(rng, 1.3, 2), _noise(rng, rng.uniform(0.7, 1.3), rng.uniform(3, 14), 12)


def _folds(rng: np.random.Generator) -> _Planes:
    creases = np.sqrt(np.abs(_noise(rng, 3, rng.uniform(1.5, 4), 9)) + 0.03)
    return 0.3 + 0.2 * _noise(rng, 2), np.roll(creases, 3, axis=1) - 0.6 * creases + 0.02 * _noise(rng, 0.6)


def _patches(rng: np.random.Generator) -> _Planes:
    return (_noise(rng, rng.uniform(1.8, 3), 1, rng.uniform(2, 12)) - rng.uniform(0, 1)) * 8, _noise(rng, 1.3)


def _stripes(rng: np.random.Generator) -> _Planes:
    count, bend = rng.integers(4, 24), _noise(rng, 3) * rng.uniform(0, 1.5)
    bars = [np.clip(np.sin(2 * np.pi * count * axis + bend) * 3 - rng.uniform(-1, 2), 0, 1) for axis in (_X, _Y)]
    return (bars[0] if rng.random() < 0.65 else (bars[0] + bars[1]) / 2), _noise(rng, 1.4)


def _bricks(rng: np.random.Generator) -> _Planes:
    rows, columns = rng.choice([2, 8, 16, 32]), rng.choice([4, 8, 16])
    y = (_Y + _noise(rng, 2) * rng.choice([0, 0.004])) * rows
    x = _X * columns + np.floor(y) * rng.choice([0, 0.5])
    cells = rng.random((2, rows, columns))[:, np.floor(y).astype(int) % rows, np.floor(x).astype(int) % columns]
    joint = (y % 1 < rows * 1.5 / SIDE) | (x % 1 < columns * 1.5 / SIDE)
    return cells[0], np.where(joint, rng.choice([-1.5, 1.3]), cells[1]) + 0.12 * _noise(rng, 1)


def _leaves(rng: np.random.Generator) -> _Planes:
    """Dead leaves: things of many sizes that hide each other, each with its shadow. Gravel, foliage or clutter."""
    picture = np.full((2 * SIDE, 2 * SIDE, 3), 60, np.uint8)
    smallest, thin, corners = rng.uniform(3, 9), rng.uniform(0.3, 1), rng.integers(4, 9)
    count = int(55000 / smallest**2)
    radii = np.minimum(smallest / np.sqrt(rng.uniform(1e-3, 1, count)), smallest * rng.uniform(2, 10))
    around = np.exp(2j * np.pi * np.arange(corners) / corners) * rng.uniform(0.6, 1.2, (count, corners))
    turn = np.exp(1j * rng.normal(0, rng.choice([0.3, 3]), count))
    shapes = (around.real + 1j * thin * around.imag) * (radii * turn)[:, None]
    corners_xy = np.stack([shapes.real, shapes.imag], -1) + rng.uniform(0, 2 * SIDE, (count, 1, 2))
    for leaf, (mix, light) in zip(corners_xy.astype(np.int32), rng.uniform(50, 255, (count, 2)).tolist(), strict=True):
        cv2.fillConvexPoly(picture, leaf + 2, (mix, light * 0.2, 0))
        cv2.fillConvexPoly(picture, leaf, (mix, light, 0))
    small = cv2.resize(picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / 255
    return small[..., 0] * 1.4 - 0.4, small[..., 1] + rng.uniform(0.03, 0.15) * _noise(rng, 1.5)


def _lettering(rng: np.random.Generator) -> _Planes:
    picture = np.zeros((SIDE, SIDE), np.uint8)
    y = 0
    while y < SIDE:
        size = rng.uniform(0.4, 1.8)
        y += int(size * rng.uniform(26, 50))
        word = "".join(map(chr, rng.integers(48, 123, rng.integers(3, 14))))
        cv2.putText(picture, word, (int(rng.integers(90)), y), 0, size, (255,), int(1 + 2 * size), cv2.LINE_AA)
    return picture / 255, _noise(rng, 1.6)


_MAKERS: dict[str, Callable[[np.random.Generator], _Planes]] = {
    "clouds": _clouds,
    "grit": _grit,
    "fibres": _fibres,
    "folds": _folds,
    "patches": _patches,
    "stripes": _stripes,
    "bricks": _bricks,
    "leaves": _leaves,
    "lettering": _lettering,
}
KINDS = tuple(_MAKERS)


@cache
def tile(kind: str, variant: int = 0) -> Floats:
    """(SIDE, SIDE, 2): the share of a material's second colour, 0 to 1, and a lightness of unit variance."""
    mix, light = _MAKERS[kind](np.random.default_rng([KINDS.index(kind), variant]))
    return np.stack([np.clip(mix, 0, 1), (light - light.mean()) / light.std()], -1).astype(np.float32)
