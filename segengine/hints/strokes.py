"""Brush strokes as hint layers."""

import numpy as np

from segengine.arrays import Box, Mask, Points
from segengine.hints.layers import Layer
from segengine.jit import kernel


def stroke_layer(points: Points, radius: float, level: int, size: tuple[int, int]) -> Layer:
    """`level` on each pixel whose centre is within `radius` of the line through the points. One point is a dab."""
    points = np.asarray(points, np.float64)
    box = Box(
        *map(int, np.floor(points.min(axis=0) - radius).clip(0, size)),
        *map(int, np.ceil(points.max(axis=0) + radius).clip(0, size)),
    )
    from_first_centre = np.ascontiguousarray(points - (box.x0 + 0.5, box.y0 + 0.5))
    return Layer.of_level(level, _sweep(from_first_centre, float(radius), box.width, box.height), box)


@kernel
def _sweep(points: Points, radius: float, width: int, height: int) -> Mask:
    touched = np.zeros((height, width), np.bool_)
    for index in range(len(points)):
        x0, y0 = points[max(index - 1, 0)]
        x1, y1 = points[index]
        dx, dy = x1 - x0, y1 - y0
        length_squared = max(dx * dx + dy * dy, 1e-12)
        for y in range(max(int(min(y0, y1) - radius), 0), min(int(max(y0, y1) + radius) + 1, height)):
            for x in range(max(int(min(x0, x1) - radius), 0), min(int(max(x0, x1) + radius) + 1, width)):
                along = min(max(((x - x0) * dx + (y - y0) * dy) / length_squared, 0.0), 1.0)
                # The margin keeps a centre at exactly `radius` from depending on how the processor rounds.
                if (x - x0 - along * dx) ** 2 + (y - y0 - along * dy) ** 2 <= radius * radius + 1e-9:
                    touched[y, x] = True
    return touched
