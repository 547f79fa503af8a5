"""The light on a figure, and the shadows and reflections that it leaves on the set."""

from dataclasses import dataclass

import cv2
import numpy as np

from segengine.arrays import Box, Floats
from segengine.jit import kernel
from segengine.synthetic.blur import blurred
from segengine.synthetic.textures import SIDE, tile


@dataclass(frozen=True)
class Shadow:
    """A figure's outline, laid out from the line it stands on."""

    darkness: float
    softness: float
    lean: float = 0.0
    """How far the shadow goes sideways for each unit of the figure's height."""
    rise: float = 0.2
    """How far it goes up the picture: 1 on a wall, and negative towards the camera."""
    shift: float = 0.0
    reach: float = 100.0
    """Only what is lower than this casts it; a small reach makes a contact shadow."""
    blueness: float = 0.1
    reflection: float = 0.0
    """How much of the figure's own colour it shows, on a polished floor or on water."""

    def cast(self, canvas: Floats, figure: Floats, box: Box, ground: float) -> None:
        """Darken a canvas, for a figure that covers `box` and stands on the row `ground`."""
        unit = canvas.shape[0]
        top = max(box.y0, int(ground - self.reach * unit))
        if top >= box.y1:
            return
        figure, box = figure[top - box.y0 :], box._replace(y0=top)
        height = ground - top
        matrix = np.array(
            [
                [1, -self.lean, box.x0 + self.shift * unit + self.lean * height],
                [0, self.rise, ground - self.rise * height],
            ]
        )
        corners = matrix @ np.array([[0, box.width, 0, box.width], [0, 0, box.height, box.height], [1, 1, 1, 1]])
        area = Box(*corners.min(axis=1).astype(int).tolist(), *corners.max(axis=1).astype(int).tolist())
        area = area.grown(2 + int(3 * self.softness * unit)).within(Box.of(canvas))
        if not area.area:
            return
        matrix[:, 2] -= area.x0, area.y0
        source = figure if self.reflection else figure[..., 3]
        laid = cv2.warpAffine(source, matrix, (area.width, area.height)).astype(np.float32, copy=False)
        laid = np.atleast_3d(blurred(laid, self.softness * unit))
        loss = self.darkness * np.array([1, 1 - self.blueness / 3, 1 - self.blueness])
        _darken(canvas, laid, area.x0, area.y0, loss, float(self.reflection))


@dataclass(frozen=True)
class Lighting:
    angle: float = 0.6
    """Where the light comes from: 0 is above, and positive is to the right."""
    shadows: tuple[Shadow, ...] = ()
    self_shadow: float = 0.0
    self_shadow_depth: float = 0.03
    """How far in from its lit side a figure falls into its own shadow."""
    dapple: float = 0.0
    """The darkness of patches of shade that slide over a figure, as under trees or on something glossy."""
    dapple_size: float = 1.0
    dapple_drift: float = 0.01

    def shade(self, figure: Floats, unit: int, gain: float, t: int, corner: tuple[float, float]) -> None:
        """Brighten a figure by `gain`, less where other parts of it lie towards the light.

        `corner` is where its first pixel is, from its feet.
        """
        depth = self.self_shadow_depth * unit
        dx, dy = round(depth * np.sin(self.angle)), round(-depth * np.cos(self.angle))
        _shade(figure, dx, dy, float(gain * (1 + self.self_shadow / 2)), float(self.self_shadow))
        if self.dapple:
            scale, slid = SIDE / self.dapple_size / unit, self.dapple_drift * t * SIDE / self.dapple_size
            to_tile = np.array([[scale, 0, slid + scale * corner[0]], [0, scale, slid / 3 + scale * corner[1]]])
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            patches = cv2.warpAffine(tile("patches"), to_tile, figure.shape[1::-1], None, flags, cv2.BORDER_WRAP)
            figure[..., :3] *= (1 + self.dapple / 2) * (1 - self.dapple * patches[..., :1])


@kernel
def _darken(canvas: Floats, laid: Floats, x0: int, y0: int, loss: np.ndarray, reflection: float) -> None:
    last = laid.shape[2] - 1
    for row in range(laid.shape[0]):
        for column in range(laid.shape[1]):
            cover = laid[row, column, last]
            if cover > 0:
                for k in range(3):
                    mirrored = reflection * laid[row, column, min(k, last)]
                    lit = canvas[y0 + row, x0 + column, k]
                    canvas[y0 + row, x0 + column, k] = lit * (1 - loss[k] * cover) + mirrored


@kernel
def _shade(figure: Floats, dx: int, dy: int, gain: float, darkness: float) -> None:
    height, width = figure.shape[:2]
    for row in range(height):
        for column in range(width):
            if figure[row, column, 3] > 0:
                blocked = 0.0
                for step in range(2, 5):
                    y, x = row + dy * step // 3, column + dx * step // 3
                    blocked += figure[min(max(y, 0), height - 1), min(max(x, 0), width - 1), 3] / 3
                for k in range(3):
                    figure[row, column, k] *= gain * (1 - darkness * blocked)
