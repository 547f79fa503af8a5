"""Which known pixels inform which block: the growing box (section 3.1) and the block list (section 6).

The hints are counted first. That fixes each block's box before any colour is read, so the block list keeps only
pixels that some box will use, and its size does not grow with the shot.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segengine.arrays import Floats, Hint
from segengine.jit import kernel

MOST_SAMPLES = 4_000_000
"""Colours in one block list. Past this, each block keeps fewer and the boxes grow further to make up for it."""

_FEWEST_KEPT = 32
"""Pixels are kept by chance. A block that was to keep only 4 would keep none one time in 55, and have no model."""

Indices = NDArray[np.int32]


@dataclass(frozen=True)
class Plan:
    """How to sample one of the two known levels."""

    boxes: Indices
    """(N, 4): for each block to be modelled, its box in blocks, as x0, y0, x1, y1."""
    rates: Floats
    """(rows, columns): the share of each block's known pixels to keep."""


@dataclass(frozen=True)
class BlockList:
    """The paper's ImageBlockList for one level, with all frames of a block side by side."""

    colours: Floats
    """(N, 3) Lab, ordered by block."""
    starts: NDArray[np.int64]
    """Block i's colours are colours[starts[i] : starts[i + 1]]."""

    @classmethod
    def join(cls, parts: Sequence[tuple[Indices, Floats]], block_count: int) -> "BlockList":
        """From each frame's block numbers and colours."""
        blocks = np.concatenate([blocks for blocks, _ in parts])
        colours = np.concatenate([colours for _, colours in parts])
        starts = np.concatenate([[0], np.cumsum(np.bincount(blocks, minlength=block_count))])
        return cls(_sort_by_block(blocks, colours, starts), starts)


def plan(known: NDArray[np.int64], wanted: NDArray[np.int64], samples: int) -> Plan:
    """Grow a box around each wanted block until it holds `samples` of the pixels that `known` counts per block."""
    most = max(samples, _FEWEST_KEPT)
    while True:
        kept = np.minimum(known, most)
        boxes, used = _grow(np.pad(kept.cumsum(0).cumsum(1), ((1, 0), (1, 0))), wanted, samples)
        kept *= used.cumsum(0).cumsum(1)[:-1, :-1] > 0
        if kept.sum() <= MOST_SAMPLES or most == 1:
            return Plan(boxes, (kept / np.maximum(known, 1)).astype(np.float32))
        most //= 2


def pick(hint: Hint, level: int, blocks: Indices, rates: Floats, frame: int) -> tuple[Indices, Indices]:
    """Rows and columns of the frame's pixels to keep. A hash of place and frame picks them, so order cannot matter."""
    return np.divmod(_pick(hint.ravel(), level, blocks.ravel(), rates.ravel(), frame), np.int32(hint.shape[1]))


@kernel
def _grow(totals: NDArray[np.int64], wanted: NDArray[np.int64], samples: int) -> tuple[Indices, NDArray[np.int64]]:
    """Each box, and the boxes' corners marked so that their running sums cover what any box uses."""
    rows, columns = totals.shape[0] - 1, totals.shape[1] - 1
    boxes = np.empty((wanted.size, 4), np.int32)
    corners = np.zeros(totals.shape, np.int64)
    for i in range(wanted.size):
        row, column = divmod(wanted[i], columns)
        low, high = 0, max(rows, columns)
        while True:
            radius = (low + high) // 2
            x0, x1 = max(column - radius, 0), min(column + radius + 1, columns)
            y0, y1 = max(row - radius, 0), min(row + radius + 1, rows)
            if low == high:
                break
            if totals[y1, x1] - totals[y0, x1] - totals[y1, x0] + totals[y0, x0] >= samples:
                high = radius
            else:
                low = radius + 1
        boxes[i] = x0, y0, x1, y1
        corners[y0, x0] += 1
        corners[y0, x1] -= 1
        corners[y1, x0] -= 1
        corners[y1, x1] += 1
    return boxes, corners


@kernel
def _pick(hint: Hint, level: int, blocks: Indices, rates: Floats, frame: int) -> Indices:
    picked = np.empty(hint.size, np.int32)
    count = 0
    for i in range(hint.size):
        if hint[i] == level and rates[blocks[i]] > 0:
            mixed = np.uint64(i + (frame << 32)) * np.uint64(0x9E3779B97F4A7C15)
            mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
            picked[count] = i
            count += (mixed >> np.uint64(40)) < rates[blocks[i]] * 2**24
    return picked[:count].copy()


@kernel
def _sort_by_block(blocks: Indices, colours: Floats, starts: NDArray[np.int64]) -> Floats:
    ordered = np.empty_like(colours)
    ends = starts.copy()
    for i in range(blocks.size):
        for channel in range(3):
            ordered[ends[blocks[i]], channel] = colours[i, channel]
        ends[blocks[i]] += 1
    return ordered
