"""Flat scenery, painted once and then moved as the camera, wind and water move it."""

import math
from dataclasses import dataclass

import numpy as np

from segengine.arrays import Box, Floats, Transform
from segengine.jit import kernel
from segengine.synthetic.blur import blurred
from segengine.synthetic.camera import Camera
from segengine.synthetic.puppet import Puppet, placement


@dataclass(frozen=True, eq=False)
class Flat:
    """Still puppets at one distance. For a floor, nearness grows by `rake` for each unit of y below `horizon`."""

    pieces: list[Puppet]
    nearness: float = 0.0
    rake: float = 0.0
    horizon: float = 0.0
    defocus: float = 0.0
    ripple: float = 0.0
    ripple_size: tuple[float, float] = (0.3, 0.3)
    ripple_rate: float = 0.4


class PaintedFlat:
    """A flat as pixels, large enough for all that the camera sees of it."""

    def __init__(self, flat: Flat, camera: Camera, size: tuple[int, int], length: int, light: float) -> None:
        self._flat, self._camera, self._size = flat, camera, size
        corners = np.array([[0, size[0], 0, size[0]], [0, 0, size[1], size[1]], [1, 1, 1, 1]])
        depths = {flat.nearness, flat.nearness + flat.rake * (0.7 - flat.horizon)}
        views = np.array([camera.view(t, size, nearness) for t in range(length) for nearness in depths])
        seen = (np.linalg.inv(views) @ corners)[:, :2]
        self.still = not flat.ripple and bool((views == views[0]).all())
        # Resampling softens, and soft scenery would give the subjects away. So what moves is painted finer.
        scale = size[1] * camera.zoom(0) * (1.0 if self.still else 1.3)
        margin = 2 + math.ceil(2 * flat.ripple * scale)
        low, high = seen.min(axis=(0, 2)) * scale - margin, seen.max(axis=(0, 2)) * scale + margin
        to_sheet = placement(-low[0], -low[1], 0, scale, scale)
        sheet = np.zeros((math.ceil(high[1] - low[1]), math.ceil(high[0] - low[0]), 4), np.float32)
        box = Box(0, 0, 0, 0)
        for piece in flat.pieces:
            box = box.joined(piece.draw(sheet, piece.pose(0, to_sheet), 0, light))
        if not box.area:
            box = Box(0, 0, 1, 1)
        box = box.grown(2 + math.ceil(3 * flat.defocus * scale)).within(Box.of(sheet))
        self._sheet = blurred(np.ascontiguousarray(sheet[box.slices]), flat.defocus * scale)
        self._to_sheet = placement(-box.x0 - 0.5, -box.y0 - 0.5) @ to_sheet

    def draw(self, canvas: Floats, t: float) -> None:
        flat = self._flat
        to_sheet = self._to_sheet @ np.linalg.inv(self._camera.view(t, self._size, flat.nearness))
        scale = self._to_sheet[0, 0]
        # Both the floor's shear and the ripples are sums of a term for the sheet's row and one for its column.
        y = (np.arange(self._sheet.shape[0]) - self._to_sheet[1, 2]) / scale
        x = (np.arange(self._sheet.shape[1]) - self._to_sheet[0, 2]) / scale
        shear = flat.rake * np.maximum(y - flat.horizon, 0) * self._camera.travel(t) * scale
        phase = flat.ripple_rate * t
        by_row, by_column = (
            np.sin(math.tau * z / size + phase) + 0.6 * np.sin(math.tau * 1.73 * z / size - 1.4 * phase)
            for z, size in ((y, flat.ripple_size[1]), (x, flat.ripple_size[0]))
        )
        _warp_over(canvas, self._sheet, to_sheet, shear, by_row * flat.ripple * scale, by_column)


@kernel
def _warp_over(
    canvas: Floats, sheet: Floats, to_sheet: Transform, shear: np.ndarray, by_row: np.ndarray, by_column: np.ndarray
) -> None:
    height, width = sheet.shape[:2]
    one = np.float32(1)
    for row in range(canvas.shape[0]):
        for column in range(canvas.shape[1]):
            y = to_sheet[1, 0] * (column + 0.5) + to_sheet[1, 1] * (row + 0.5) + to_sheet[1, 2]
            if y < 0 or y >= height - 1:
                continue
            x = to_sheet[0, 0] * (column + 0.5) + to_sheet[0, 1] * (row + 0.5) + to_sheet[0, 2]
            j = int(y)
            x += shear[j] + (y - j) * (shear[j + 1] - shear[j])
            if x < 0 or x >= width - 1:
                continue
            ripple = by_row[j] * by_column[int(x)]
            x, y = min(max(x + 0.6 * ripple, 0.0), width - 1.001), min(max(y + 0.35 * ripple, 0.0), height - 1.001)
            x0, y0 = np.uint32(x), np.uint32(y)
            x1, y1 = np.uint32(x0 + 1), np.uint32(y0 + 1)
            p, q = np.float32(x - x0), np.float32(y - y0)
            a, b, c, d = (one - p) * (one - q), p * (one - q), (one - p) * q, p * q
            cover = a * sheet[y0, x0, 3] + b * sheet[y0, x1, 3] + c * sheet[y1, x0, 3] + d * sheet[y1, x1, 3]
            if cover > 0:
                for k in range(4):
                    value = a * sheet[y0, x0, k] + b * sheet[y0, x1, k] + c * sheet[y1, x0, k] + d * sheet[y1, x1, k]
                    canvas[row, column, k] = value + (one - cover) * canvas[row, column, k]
