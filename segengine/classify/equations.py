"""Equations 1 to 4: P(f), P(b) and C of each unknown pixel, from the mixtures of its block (section 3.3)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segengine.arrays import FOREGROUND, KNOWN, UNKNOWN, Floats, Hint, Lab, Maps
from segengine.classify.blocks import Grid
from segengine.classify.orchard_bouman import Mixtures
from segengine.classify.sampling import Indices
from segengine.jit import copy, inlined, kernel

NEAREST = np.float32(1e-3)
"""The least Mahalanobis distance, so that a pixel exactly on a mean has a finite probability."""

_LEAST = np.float32(1e-30)

# The pixels in hand lie in one buffer, a plane for each quantity. With the offsets and the length fixed, the compiler
# keeps them all in vector registers. 48 is a 6 x 6 block in whole vectors.
_RUN = 48
_L, _A, _B, _FORE, _BACK, _C, _PACKED = range(0, 7 * _RUN, _RUN)
_END = _PACKED + 3 * _RUN
_BATCH = 32


@dataclass(frozen=True)
class Models:
    """Both mixtures of every block that has an unknown pixel on some frame."""

    grid: Grid
    blocks: NDArray[np.int64]
    """The numbers of those blocks, ascending."""
    foreground: Mixtures
    background: Mixtures


def classify(lab: Lab, hint: Hint, models: Models, corner: tuple[int, int] = (0, 0)) -> Maps:
    """The maps of a frame. `lab` may be only the part of it, from `corner`, that holds the unknown pixels."""
    grid, maps = models.grid, np.empty((*hint.shape, 3), np.float32)
    _classify_blocks(
        lab, *corner, hint, models.blocks, models.foreground, models.background, grid.block_size, grid.columns, maps
    )
    mark_known(hint, maps)
    return maps


def classify_colours(colours: Floats, blocks: Indices, models: Models) -> Floats:
    """(N, 3) of P(f), P(b) and C for loose colours, each in a block that has models."""
    return _classify_loose(colours, np.searchsorted(models.blocks, blocks), models.foreground, models.background)


@inlined
def _mahalanobis(x: float, y: float, z: float, whitening: tuple[float, ...]) -> float:
    """Equation 3, of a colour less the cluster's mean."""
    a, b, c, d, e, f = whitening
    u, v, w = a * x, b * x + c * y, d * x + e * y + f * z
    return u * u + v * v + w * w


@inlined
def _probability(run: Floats, count: int, mixtures: Mixtures, slot: int, plane: int) -> None:
    """Equation 1 or 2, of the first `count` pixels in hand."""
    for j in range(count):
        run[plane + j] = 0
    for k in range(mixtures.shape[1]):
        m = mixtures[slot, k]
        x, y, z, whitening, weight = m[0], m[1], m[2], (m[3], m[4], m[5], m[6], m[7], m[8]), m[9]
        for j in range(count):
            distance = _mahalanobis(run[_L + j] - x, run[_A + j] - y, run[_B + j] - z, whitening)
            run[plane + j] += weight / (distance if distance > NEAREST else NEAREST)


@inlined
def _classification(run: Floats, count: int, foreground: Mixtures, background: Mixtures, slot: int) -> None:
    """Equation 4."""
    _probability(run, count, foreground, slot, _FORE)
    _probability(run, count, background, slot, _BACK)
    for j in range(count):
        run[_C + j] = run[_FORE + j] / (run[_BACK + j] + run[_FORE + j] + _LEAST)


@kernel
def mark_known(hint: Hint, maps: Maps) -> None:
    """Write the hinted pixels into the maps."""
    known = np.float32(KNOWN)
    for y in range(hint.shape[0]):
        levels, out = hint[y], maps[y].reshape(-1)
        hinted = np.uint8(0)
        for x in range(levels.size):
            hinted |= levels[x] ^ np.uint8(UNKNOWN)
        for x in range(levels.size if hinted else 0):
            if levels[x] != UNKNOWN:
                solid = np.float32(levels[x] == FOREGROUND)
                out[3 * x], out[3 * x + 1], out[3 * x + 2] = solid * known, known - solid * known, solid


@kernel
def _classify_loose(colours: Floats, slots: NDArray[np.int64], foreground: Mixtures, background: Mixtures) -> Floats:
    out = np.empty((len(colours), 3), np.float32)
    run = np.empty(_END, np.float32)
    for i in range(len(colours)):
        run[_L], run[_A], run[_B] = colours[i, 0], colours[i, 1], colours[i, 2]
        _classification(run, 1, foreground, background, slots[i])
        out[i, 0], out[i, 1], out[i, 2] = run[_FORE], run[_BACK], run[_C]
    return out


@kernel
def _classify_blocks(
    lab: Lab,
    left: int,
    top: int,
    hint: Hint,
    blocks: NDArray[np.int64],
    foreground: Mixtures,
    background: Mixtures,
    size: int,
    columns: int,
    maps: Maps,
) -> None:
    """Pack a batch of blocks, classify them in place, and unpack them. Block by block, each stage waits for the last."""
    colours, out = lab.reshape(-1), maps.reshape(-1)
    stride = 3 * _RUN * -(-size * size // _RUN)
    packed = np.zeros(_BATCH * stride, np.float32)
    held = np.empty((_BATCH, 5), np.int64)
    for first in range(0, len(blocks), _BATCH):
        count = 0
        for slot in range(first, min(first + _BATCH, len(blocks))):
            y0, x0 = blocks[slot] // columns * size, blocks[slot] % columns * size
            y1, x1 = min(y0 + size, top + lab.shape[0]), min(x0 + size, left + lab.shape[1])
            y0, x0 = max(y0, top), max(x0, left)
            if _any_unknown(hint, x0, y0, x1, y1):
                row = 3 * (x1 - x0)
                for y in range(y1 - y0):
                    copy(
                        colours, 3 * ((y0 + y - top) * lab.shape[1] + x0 - left), packed, count * stride + y * row, row
                    )
                for i, value in enumerate((slot, x0, y0, y1 - y0, row)):
                    held[count, i] = value
                count += 1
        _classify_packed(packed, stride, held[:count, 0], foreground, background)
        for i in range(count):
            x0, y0, height, row = held[i, 1], held[i, 2], held[i, 3], held[i, 4]
            for y in range(height):
                copy(packed, i * stride + y * row, out, 3 * ((y0 + y) * hint.shape[1] + x0), row)


@kernel
def _classify_packed(
    packed: Floats, stride: int, slots: NDArray[np.int64], foreground: Mixtures, background: Mixtures
) -> None:
    run = np.zeros(_END, np.float32)
    for i in range(len(slots)):
        for start in range(i * stride, (i + 1) * stride, 3 * _RUN):
            copy(packed, start, run, _PACKED, 3 * _RUN)
            for j in range(_RUN):
                for channel in range(3):
                    run[_L + channel * _RUN + j] = run[_PACKED + 3 * j + channel]
            _classification(run, _RUN, foreground, background, slots[i])
            for j in range(_RUN):
                for channel in range(3):
                    run[_PACKED + 3 * j + channel] = run[_FORE + channel * _RUN + j]
            copy(run, _PACKED, packed, start, 3 * _RUN)


@inlined
def _any_unknown(hint: Hint, x0: int, y0: int, x1: int, y1: int) -> bool:
    for y in range(y0, y1):
        for x in range(x0, x1):
            if hint[y, x] == UNKNOWN:
                return True
    return False
