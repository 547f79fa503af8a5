"""Equations 1 to 4: P(f), P(b) and C of each unknown pixel, from the mixtures of its block (section 3.3)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from segengine.arrays import FOREGROUND, KNOWN, UNKNOWN, Floats, Hint, Lab, Maps
from segengine.classify.blocks import Grid
from segengine.classify.orchard_bouman import Mixtures
from segengine.classify.sampling import Indices
from segengine.jit import inlined, kernel

NEAREST = np.float32(1e-3)
"""The least Mahalanobis distance, so that a pixel exactly on a mean has a finite probability."""

_LEAST = np.float32(1e-30)

# The pixels in hand are a tile, which lies in one buffer with a plane for each quantity. With the offsets and the
# length fixed, the compiler keeps them all in vector registers. 8 x 6 is the default block in whole vectors.
_WIDTH, _HEIGHT = 8, 6
_AREA = _WIDTH * _HEIGHT
_L, _A, _B, _FORE, _BACK, _C, _END = range(0, 7 * _AREA, _AREA)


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
    lab = np.ascontiguousarray(lab, np.float32)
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
def _probability(tile: Floats, count: int, mixtures: Mixtures, slot: int, plane: int) -> None:
    """Equation 1 or 2, of the first `count` pixels in hand."""
    for j in range(count):
        tile[plane + j] = 0
    for k in range(mixtures.shape[1]):
        m = mixtures[slot, k]
        x, y, z, whitening, weight = m[0], m[1], m[2], (m[3], m[4], m[5], m[6], m[7], m[8]), m[9]
        for j in range(count):
            distance = _mahalanobis(tile[_L + j] - x, tile[_A + j] - y, tile[_B + j] - z, whitening)
            tile[plane + j] += weight / (distance if distance > NEAREST else NEAREST)


@inlined
def _classification(tile: Floats, count: int, foreground: Mixtures, background: Mixtures, slot: int) -> None:
    """Equation 4."""
    _probability(tile, count, foreground, slot, _FORE)
    _probability(tile, count, background, slot, _BACK)
    for j in range(count):
        tile[_C + j] = tile[_FORE + j] / (tile[_BACK + j] + tile[_FORE + j] + _LEAST)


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


@inlined
def _classify_one(
    tile: Floats, colour: Floats, foreground: Mixtures, background: Mixtures, slot: int, out: Floats
) -> None:
    tile[_L], tile[_A], tile[_B] = colour[0], colour[1], colour[2]
    _classification(tile, 1, foreground, background, slot)
    out[0], out[1], out[2] = tile[_FORE], tile[_BACK], tile[_C]


@kernel
def _classify_loose(colours: Floats, slots: NDArray[np.int64], foreground: Mixtures, background: Mixtures) -> Floats:
    out, tile = np.empty((len(colours), 3), np.float32), np.empty(_END, np.float32)
    for i in range(len(colours)):
        _classify_one(tile, colours[i], foreground, background, slots[i], out[i])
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
    """A tile may spill over the right of its block. What it spoils is written later, by another block or as known."""
    colours, out, tile = lab.reshape(-1), maps.reshape(-1), np.empty(_END, np.float32)
    right, bottom = left + lab.shape[1], top + lab.shape[0]
    for slot in range(len(blocks)):
        row, column = divmod(blocks[slot], columns)
        x0, x1 = max(column * size, left), min((column + 1) * size, right)
        y0, y1 = max(row * size, top), min((row + 1) * size, bottom)
        if not _any_unknown(hint, x0, y0, x1, y1):
            continue
        for x in range(x0, x1, _WIDTH):
            if x + _WIDTH <= right:
                for y in range(y0, y1, _HEIGHT):
                    # Rows past the block's end repeat its last one, so that every loop has a fixed length.
                    for j in range(_HEIGHT):
                        start = (min(y + j, y1 - 1) - top) * lab.shape[1] + x - left
                        _split(colours, 3 * start, tile, _L + j * _WIDTH)
                    _classification(tile, _AREA, foreground, background, slot)
                    for j in range(_HEIGHT):
                        _merge(out, 3 * (min(y + j, y1 - 1) * maps.shape[1] + x), tile, _FORE + j * _WIDTH)
            else:
                for y in range(y0, y1):
                    for i in range(x, x1):
                        _classify_one(tile, lab[y - top, i - left], foreground, background, slot, maps[y, i])


@inlined
def _any_unknown(hint: Hint, x0: int, y0: int, x1: int, y1: int) -> bool:
    for y in range(y0, y1):
        for x in range(x0, x1):
            if hint[y, x] == UNKNOWN:
                return True
    return False


# Between interleaved pixels and planes, the compiler moves one number at a time, which costs more than the equations.
# These two say it as shuffles of vectors, which LLVM lowers for any processor.

# Callers leave out the first argument, which numba's own annotations do not say.
_intrinsic: Callable[[Any], Callable[..., None]] = intrinsic


@_intrinsic
def _split(_: Any, pixels: Any, start: Any, tile: Any, at: Any) -> Any:
    """Deal a tile's width of pixels, from `start` in a flat picture, into three planes from `at`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        packed, planes = _pointers(context, builder, signature, values)
        row = builder.load(packed, align=4)
        for channel, plane in enumerate(planes):
            builder.store(_shuffled(builder, row, row, range(channel, 3 * _WIDTH, 3)), plane, align=4)

    return numba.void(pixels, numba.intp, tile, numba.intp), generate


@_intrinsic
def _merge(_: Any, pixels: Any, start: Any, tile: Any, at: Any) -> Any:
    """The reverse of `_split`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        packed, planes = _pointers(context, builder, signature, values)
        first, second, third = (builder.load(plane, align=4) for plane in planes)
        halves = (_shuffled(builder, *pair, range(2 * _WIDTH)) for pair in ((first, second), (third, third)))
        order = [channel * _WIDTH + x for x in range(_WIDTH) for channel in range(3)]
        builder.store(_shuffled(builder, next(halves), next(halves), order), packed, align=4)

    return numba.void(pixels, numba.intp, tile, numba.intp), generate


def _pointers(context: Any, builder: Any, signature: Any, values: Any) -> tuple[Any, list[Any]]:
    def vector(argument: int, offset: int, length: int) -> Any:
        array = context.make_array(signature.args[argument])(context, builder, values[argument])
        start = values[argument + 1]
        first = builder.gep(array.data, [builder.add(start, start.type(offset))])
        return builder.bitcast(first, ir.VectorType(ir.FloatType(), length).as_pointer())

    return vector(0, 0, 3 * _WIDTH), [vector(2, plane * _AREA, _WIDTH) for plane in range(3)]


def _shuffled(builder: Any, first: Any, second: Any, lanes: Sequence[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))
