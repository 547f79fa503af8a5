"""Draws textured polygons and thin strands on a canvas, with true coverage."""

import math

import numpy as np

from segengine.arrays import Floats, Points, Transform
from segengine.jit import kernel
from segengine.synthetic.textures import SIDE

_WRAP = SIDE - 1


@kernel
def _coverage_steps(xs: np.ndarray, ys: np.ndarray, width: int, height: int) -> Floats:
    """The signed area under each edge. Its running sum along a row is the share of each pixel that is covered."""
    steps = np.zeros((height, width + 2), np.float32)
    for i in range(len(xs)):
        ax, ay, bx, by, sign = xs[i - 1], ys[i - 1], xs[i], ys[i], 1.0
        if ay > by:
            ax, ay, bx, by, sign = bx, by, ax, ay, -1.0
        if by - ay < 1e-9:
            continue
        lean = (bx - ax) / (by - ay)
        for row in range(max(math.floor(ay), 0), min(math.ceil(by), height)):
            top, bottom = max(ay, row), min(by, row + 1)
            pieces = 1 + int(abs(lean) * (bottom - top) * 3)
            share = (bottom - top) / pieces
            for piece in range(pieces):
                x = min(max(ax + lean * (top + (piece + 0.5) * share - ay), 0.0), width)
                column = int(x)
                steps[row, column] += sign * share * (column + 1 - x)
                steps[row, column + 1] += sign * share * (x - column)
    return steps


@kernel
def _lookup(tile: Floats, u: float, v: float) -> tuple[float, float]:
    i, j = math.floor(u), math.floor(v)
    p, q = u - i, v - j
    x0, x1, y0, y1 = np.uint32(i & _WRAP), np.uint32(i + 1 & _WRAP), np.uint32(j & _WRAP), np.uint32(j + 1 & _WRAP)
    a, b, c, d = (1 - p) * (1 - q), p * (1 - q), (1 - p) * q, p * q
    return (
        a * tile[y0, x0, 0] + b * tile[y0, x1, 0] + c * tile[y1, x0, 0] + d * tile[y1, x1, 0],
        a * tile[y0, x0, 1] + b * tile[y0, x1, 1] + c * tile[y1, x0, 1] + d * tile[y1, x1, 1],
    )


@kernel
def _over(canvas: Floats, row: int, column: int, red: float, green: float, blue: float, cover: float) -> None:
    y, x = np.uint32(row), np.uint32(column)
    canvas[y, x, 0] += cover * (red - canvas[y, x, 0])
    canvas[y, x, 1] += cover * (green - canvas[y, x, 1])
    canvas[y, x, 2] += cover * (blue - canvas[y, x, 2])
    canvas[y, x, 3] += cover * (1 - canvas[y, x, 3])


@kernel
def _touch(dirty: np.ndarray, x0: int, y0: int, x1: int, y1: int) -> None:
    dirty[0], dirty[1], dirty[2], dirty[3] = min(dirty[0], x0), min(dirty[1], y0), max(dirty[2], x1), max(dirty[3], y1)


@kernel
def fill(
    canvas: Floats,
    dirty: np.ndarray,
    outline: Points,
    to_pixels: Transform,
    material: Floats,
    pattern: Floats,
    grain: Floats,
    light: float,
    slide: float,
) -> None:
    """Draw a polygon, lit from the angle `light` and with its texture slid sideways. Grows the box `dirty`."""
    a, b, tx = to_pixels[0, 0], to_pixels[0, 1], to_pixels[0, 2]
    c, d, ty = to_pixels[1, 0], to_pixels[1, 1], to_pixels[1, 2]
    xs, ys = a * outline[:, 0] + b * outline[:, 1] + tx, c * outline[:, 0] + d * outline[:, 1] + ty
    x0, x1 = max(math.floor(xs.min()), 0), min(math.ceil(xs.max()), canvas.shape[1])
    y0, y1 = max(math.floor(ys.min()), 0), min(math.ceil(ys.max()), canvas.shape[0])
    det = a * d - b * c
    if x1 <= x0 or y1 <= y0 or abs(det) < 1e-9:
        return
    _touch(dirty, x0, y0, x1, y1)
    steps = _coverage_steps(xs - x0, ys - y0, x1 - x0, y1 - y0)

    red, green, blue, red2, green2, blue2, pattern_scale, grain_scale, pattern_contrast, grain_contrast = material[:10]
    cos, sin, offset, relief, opacity, is_floor, vanishing = material[10:]
    zoom = math.sqrt(abs(det))
    left, right, top, bottom = outline[:, 0].min(), outline[:, 0].max(), outline[:, 1].min(), outline[:, 1].max()
    # A long part is shaded as a cylinder, so that limbs meet without a seam.
    half_x, half_y = (right - left) / 2 + 1e-9, (bottom - top) / 2 + 1e-9
    round_x, round_y = (1 / half_x, half_x / half_y**2) if half_y > half_x else (half_y / half_x**2, 1 / half_y)
    light_x = (a * math.sin(light) - c * math.cos(light)) / zoom
    light_y = (b * math.sin(light) - d * math.cos(light)) / zoom
    # A finer octave comes in as the picture gets large enough to show it.
    finer = min(max(zoom / grain_scale / 2 - 1, 0.0), 0.7)

    for row in range(y0, y1):
        total = 0.0
        for column in range(x0, x1):
            total += steps[row - y0, column - x0]
            cover = abs(total)
            if cover < 1e-3:
                continue
            px, py = column + 0.5 - tx, row + 0.5 - ty
            x, y = (d * px - b * py) / det, (a * py - c * px) / det
            nx, ny = (x - left - half_x) * round_x, (y - top - half_y) * round_y
            shade = relief * (nx * light_x + ny * light_y - 0.5 * (nx * nx + ny * ny))
            if is_floor:
                depth = 0.5 / max(y - vanishing, 0.02)
                x, y = x * depth, depth
            u, v = cos * (x + slide) + sin * y, cos * y - sin * (x + slide)
            mix, lightness = _lookup(pattern, u * pattern_scale + offset, v * pattern_scale + 7 * offset)
            detail = _lookup(grain, u * grain_scale + 3 * offset, v * grain_scale + offset)[1]
            if finer > 0:
                detail += finer * _lookup(grain, u * grain_scale * 4.3, v * grain_scale * 4.3)[1]
            # (1 + s / 4)^4 is near enough to exp(s), and much cheaper.
            gain = max(1 + 0.25 * (shade + pattern_contrast * lightness + grain_contrast * detail), 0.2) ** 4
            r, g = gain * (red + mix * (red2 - red)), gain * (green + mix * (green2 - green))
            cover = opacity if cover > 0.999 else cover * opacity
            _over(canvas, row, column, r, g, gain * (blue + mix * (blue2 - blue)), cover)


@kernel
def stroke(canvas: Floats, dirty: np.ndarray, points: Floats, widths: Floats, colours: Floats, opacity: float) -> None:
    """Draw strands in order: `points` (S, P, 2) and `widths` (S, P) in pixels, `colours` (S, P, 3)."""
    height, width = canvas.shape[:2]
    for s in range(points.shape[0]):
        for p in range(points.shape[1] - 1):
            ax, ay, bx, by = points[s, p, 0], points[s, p, 1], points[s, p + 1, 0], points[s, p + 1, 1]
            reach = 2 + int(widths[s, p] + widths[s, p + 1])
            x0, x1 = max(int(min(ax, bx)) - reach, 0), min(int(max(ax, bx)) + reach, width)
            y0, y1 = max(int(min(ay, by)) - reach, 0), min(int(max(ay, by)) + reach, height)
            steep = abs(by - ay) > abs(bx - ax)
            along, across = (height, width) if steep else (width, height)
            if steep:
                ax, ay, bx, by = ay, ax, by, bx
            if x1 <= x0 or y1 <= y0 or abs(bx - ax) < 1e-6:
                continue
            _touch(dirty, x0, y0, x1, y1)
            slant = math.hypot(bx - ax, by - ay) / abs(bx - ax)
            for i in range(max(math.ceil(min(ax, bx) - 0.5), 0), min(math.ceil(max(ax, bx) - 0.5), along)):
                f = (i + 0.5 - ax) / (bx - ax)
                middle = ay + f * (by - ay)
                thickness = slant * (widths[s, p] + f * (widths[s, p + 1] - widths[s, p]))
                # A strand thinner than a pixel is drawn a pixel wide and fainter.
                half, strength = max(thickness, 1.0) / 2, min(thickness, 1.0) * opacity
                red = colours[s, p, 0] + f * (colours[s, p + 1, 0] - colours[s, p, 0])
                green = colours[s, p, 1] + f * (colours[s, p + 1, 1] - colours[s, p, 1])
                blue = colours[s, p, 2] + f * (colours[s, p + 1, 2] - colours[s, p, 2])
                for j in range(max(math.floor(middle - half), 0), min(math.ceil(middle + half), across)):
                    cover = strength * (min(middle + half, j + 1) - max(middle - half, j))
                    _over(canvas, i if steep else j, j if steep else i, red, green, blue, cover)


@kernel
def composite(canvas: Floats, piece: Floats, x0: int, y0: int) -> None:
    """Put a smaller canvas over another."""
    for row in range(piece.shape[0]):
        for column in range(piece.shape[1]):
            through = 1 - piece[row, column, 3]
            if through < 1:
                for k in range(4):
                    below = canvas[y0 + row, x0 + column, k]
                    canvas[y0 + row, x0 + column, k] = piece[row, column, k] + through * below
