"""Colour models that are cheap to refit: palettes fitted to the shot, and counts of their entries by place and time."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from segengine.arrays import Floats
from segengine.jit import kernel

Entries = NDArray[np.uint8]
"""(2, H, W): each pixel's entry in the palette of colours, and in that of textures."""

Counts = Floats
"""(CELLS, CELLS, 2, 512): for each cell of a frame's box, the weight of foreground and of background on each entry."""

CELLS = 7
_DEPTH = 8
_ENTRIES = 2**_DEPTH
_SAMPLES = 16_000


def features(lab: NDArray[np.uint8]) -> Floats:
    """(2, H, W, 4). Lightness counts for less than hue, since it changes as a subject turns."""
    sharp = lab.astype(np.float32)
    soft = cv2.blur(sharp, (3, 3))
    detail = cv2.blur(cv2.absdiff(sharp[..., 0], soft[..., 0]), (5, 5))
    both = np.empty((2, *lab.shape[:2], 4), np.float32)
    _features(sharp, soft, np.log(detail + 1), both)
    return both


class Palettes:
    """Orchard and Bouman's splitting, to a fixed depth so that a pixel finds its entry in a few steps."""

    def __init__(self, pictures: Sequence[Floats]) -> None:
        samples = np.concatenate([picture.reshape(2, -1, 4) for picture in pictures], axis=1)
        samples = samples[:, :: samples.shape[1] // _SAMPLES | 1]
        self._planes = [_split(np.ascontiguousarray(points)) for points in samples]

    def entries(self, picture: Floats) -> Entries:
        found = [_descend(points.reshape(-1, 4), planes) for points, planes in zip(picture, self._planes, strict=True)]
        return np.stack(found).reshape(picture.shape[:3])


def count(entries: Entries, foreground: NDArray[np.uint8], background: NDArray[np.uint8]) -> Counts:
    """Weights are out of 255."""
    counts = np.zeros((CELLS, CELLS, 2, 2 * _ENTRIES), np.float32)
    _count(entries, foreground, background, counts)
    return counts


def totals(entries: Entries, weights: NDArray[np.uint8]) -> Floats:
    """(512,): the weight on each entry, over the whole box."""
    return count(entries, weights, weights)[:, :, 0].sum(axis=(0, 1))


def around(counts: Counts, weights: np.ndarray, spread: float) -> Counts:
    """A weighted sum of many frames' counts, blurred over `spread` cells."""
    cells = np.arange(CELLS)
    blur = np.exp(-0.5 * (np.subtract.outer(cells, cells) / spread) ** 2).astype(np.float32)
    total = _mix(weights[None].astype(np.float32), counts.reshape(len(counts), -1))
    rows = _mix(blur, total.reshape(CELLS, -1)).reshape(CELLS, CELLS, -1)
    return np.stack([_mix(blur, row) for row in rows]).reshape(counts.shape[1:])


def look_up(entries: Entries, table: Floats) -> Floats:
    """The mean over both palettes of a table of (512,) values, or of (CELLS, CELLS, 512), between its cells."""
    if table.ndim == 1:
        halves = (table / 2).astype(np.float32)
        return np.asarray(cv2.LUT(entries[0], halves[:_ENTRIES]) + cv2.LUT(entries[1], halves[_ENTRIES:]), np.float32)
    return _look_up(entries, np.ascontiguousarray(table, np.float32))


@kernel
def _features(sharp: Floats, soft: Floats, detail: Floats, out: Floats) -> None:
    for y in range(sharp.shape[0]):
        for x in range(sharp.shape[1]):
            out[0, y, x, 0], out[1, y, x, 0] = np.float32(0.4) * sharp[y, x, 0], np.float32(0.2) * soft[y, x, 0]
            for k in range(1, 3):
                out[0, y, x, k], out[1, y, x, k] = sharp[y, x, k], soft[y, x, k]
            out[0, y, x, 3], out[1, y, x, 3] = 0, np.float32(7) * detail[y, x]


@kernel
def _split(points: Floats) -> Floats:
    """(256, 5): for each node of the tree, from 1, the normal and offset of its plane."""
    planes = np.zeros((_ENTRIES, 5), np.float32)
    nodes = np.ones(len(points), np.int64)
    for level in range(_DEPTH):
        sizes, sums, squares = np.zeros(_ENTRIES), np.zeros((_ENTRIES, 4)), np.zeros((_ENTRIES, 4, 4))
        for i in range(len(points)):
            sizes[nodes[i]] += 1
            for j in range(4):
                sums[nodes[i], j] += points[i, j]
                for k in range(4):
                    squares[nodes[i], j, k] += np.float64(points[i, j]) * points[i, k]
        for node in range(1 << level, 2 << level):
            size, axis = max(sizes[node], 1), (1.0, 0.3, 0.2, 0.1)
            for _ in range(6):
                turned = [0.0] * 4
                for j in range(4):
                    for k in range(4):
                        turned[j] += (squares[node, j, k] - sums[node, j] * sums[node, k] / size) * axis[k]
                norm = abs(turned[0]) + abs(turned[1]) + abs(turned[2]) + abs(turned[3]) + 1e-9
                axis = (turned[0] / norm, turned[1] / norm, turned[2] / norm, turned[3] / norm)
            for j in range(4):
                planes[node, j] = axis[j]
                planes[node, 4] += axis[j] * sums[node, j] / size
        for i in range(len(points)):
            nodes[i] = _child(points, i, planes, nodes[i])
    return planes


@kernel
def _child(points: Floats, i: int, planes: Floats, node: int) -> int:
    at = np.uint32(node)
    side = points[i, 0] * planes[at, 0] + points[i, 1] * planes[at, 1]
    side += points[i, 2] * planes[at, 2] + points[i, 3] * planes[at, 3]
    return 2 * node + (side > planes[at, 4])


@kernel
def _descend(points: Floats, planes: Floats) -> NDArray[np.uint8]:
    # A level at a time: one pixel's steps would each wait for the last.
    nodes = np.ones(len(points), np.uint8)
    for _ in range(_DEPTH):
        for i in range(len(points)):
            nodes[i] = _child(points, i, planes, nodes[i]) & 255
    return nodes


@kernel
def _count(entries: Entries, foreground: NDArray[np.uint8], background: NDArray[np.uint8], counts: Counts) -> None:
    height, width = foreground.shape
    unit = np.float32(1 / 255)
    for y in range(height):
        for column in range(CELLS):
            cell = counts[y * CELLS // height, column]
            for x in range(column * width // CELLS, (column + 1) * width // CELLS):
                for palette in range(2):
                    entry = np.uint32(palette * _ENTRIES + entries[palette, y, x])
                    cell[0, entry] += unit * foreground[y, x]
                    cell[1, entry] += unit * background[y, x]


@kernel
def _mix(weights: Floats, rows: Floats) -> Floats:
    """A matrix product. NumPy's would start threads of its own."""
    out = np.zeros((len(weights), rows.shape[1]), np.float32)
    for i in range(len(weights)):
        for k in range(len(rows)):
            weight, row, total = weights[i, k], rows[k], out[i]
            for j in range(row.size if weight > 1e-3 else 0):
                total[j] += weight * row[j]
    return out


@kernel
def _look_up(entries: Entries, table: Floats) -> Floats:
    height, width = entries.shape[1:]
    out = np.empty((height, width), np.float32)
    across = np.minimum(np.maximum((np.arange(width) + 0.5) * CELLS / width - 0.5, 0), CELLS - 1.001)
    lefts, shares = across.astype(np.uint32), (across % 1).astype(np.float32)
    line = np.empty((CELLS, 2 * _ENTRIES), np.float32)
    for y in range(height):
        down = min(max((y + 0.5) * CELLS / height - 0.5, 0), CELLS - 1.001)
        upper, lower, q = table[int(down)], table[int(down) + 1], np.float32(down % 1)
        for i in range(CELLS):
            for j in range(2 * _ENTRIES):
                line[i, j] = np.float32(0.5) * (upper[i, j] + q * (lower[i, j] - upper[i, j]))
        for x in range(width):
            one, two = np.uint32(entries[0, y, x]), np.uint32(entries[1, y, x] + _ENTRIES)
            left, right = lefts[x], np.uint32(lefts[x] + 1)
            start = line[left, one] + line[left, two]
            out[y, x] = start + shares[x] * (line[right, one] + line[right, two] - start)
    return out
