"""From linear light to the bytes that a camera stores."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from segengine.arrays import Floats
from segengine.jit import kernel
from segengine.synthetic.waves import ONE, Wave

_LEVELS = 16384
_NOISE_SIDE = 512


@dataclass(frozen=True)
class Film:
    exposure: Wave = ONE
    grain: float = 0.0
    """Its standard deviation at middle grey, in levels of 255."""
    grain_colour: float = 0.5
    coarse_grain: bool = False
    sharpening: float = 0.0
    jpeg_quality: int | None = None
    seed: int = 0
    tint: tuple[float, float, float] = (1.0, 1.0, 1.0)
    haze: float = 0.0
    """Linear light added everywhere, as flare and mist add it."""

    def develop(self, canvas: Floats, t: int) -> NDArray[np.uint8]:
        """(H, W, 3) sRGB, from a canvas that has been exposed. A frame's grain is the same every time."""
        x, y = np.random.default_rng([self.seed, t]).integers(_NOISE_SIDE, size=2).tolist()
        grey, colour = self.grain * (1 - self.grain_colour**2) ** 0.5, self.grain * self.grain_colour
        if self.haze or self.tint != (1, 1, 1):
            grade = np.column_stack([np.diag([*self.tint, 1]), np.full(4, self.haze)])
            canvas = cv2.transform(canvas, grade).astype(np.float32, copy=False)
        picture: np.ndarray = _encode(
            canvas, _srgb_curve(), _noise(self.coarse_grain), x, y, float(grey), float(colour)
        )
        if self.sharpening:
            soft = cv2.GaussianBlur(picture, (5, 5), 1.1)
            picture = cv2.addWeighted(picture, 1 + self.sharpening, soft, -self.sharpening, 0)
        if self.jpeg_quality is not None:
            settings = [cv2.IMWRITE_JPEG_QUALITY, self.jpeg_quality]
            _, data = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), settings)
            picture = cv2.cvtColor(np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR)), cv2.COLOR_BGR2RGB)
        return picture


@cache
def _srgb_curve() -> Floats:
    light = np.linspace(0, 1, _LEVELS + 1)
    return (255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)).astype(np.float32)


@cache
def _noise(coarse: bool) -> Floats:
    noise = np.random.default_rng(0).standard_normal((_NOISE_SIDE, _NOISE_SIDE, 4), np.float32)
    field = cv2.GaussianBlur(noise, (5, 5), 0.8) if coarse else noise
    return (field / field.std()).astype(np.float32)


@kernel
def _encode(canvas: Floats, curve: Floats, noise: Floats, x: int, y: int, grey: float, colour: float) -> np.ndarray:
    picture = np.empty((canvas.shape[0], canvas.shape[1], 3), np.uint8)
    for row in range(canvas.shape[0]):
        for column in range(canvas.shape[1]):
            j, i = np.uint32((row + y) % _NOISE_SIDE), np.uint32((column + x) % _NOISE_SIDE)
            for k in range(3):
                level = curve[np.uint32(min(max(canvas[row, column, k], 0.0), 1.0) * _LEVELS + 0.5)]
                level += (1.3 - level / 400) * (grey * noise[j, i, 3] + colour * noise[j, i, k])
                picture[row, column, k] = np.uint8(min(max(level + 0.5, 0.0), 255.0))
    return picture
