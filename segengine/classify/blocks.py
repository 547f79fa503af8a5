"""The grid of S x S blocks (section 6), and how a frame lies on it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segengine.arrays import BACKGROUND, FOREGROUND, Hint, Transform
from segengine.jit import kernel


@dataclass(frozen=True)
class Grid:
    """Blocks that tile the view in which colours are sampled: the frame itself, or the stable view."""

    block_size: int
    columns: int
    rows: int

    @classmethod
    def over(cls, size: tuple[int, int], block_size: int) -> "Grid":
        return cls(block_size, -(-size[0] // block_size), -(-size[1] // block_size))

    @property
    def count(self) -> int:
        return self.columns * self.rows

    def blocks(self, shape: tuple[int, ...], view: Transform | None) -> NDArray[np.int32]:
        """The block in which each pixel of a frame falls, given the frame's transform to the view.

        Stabilising moves a pixel's address and not its colour. Nothing is resampled, the result needs no warp back,
        and a border that the warp uncovers has no pixels that could be taken for background.
        """
        to_blocks = (np.eye(3) if view is None else view)[:2] / self.block_size
        blocks = np.empty(shape[:2], np.int32)
        _locate(to_blocks, self.columns, self.rows, blocks)
        return blocks

    def census(self, hint: Hint, blocks: NDArray[np.int32]) -> NDArray[np.int64]:
        """(3, rows, columns): how many foreground, background and unknown pixels of a frame each block holds."""
        counts = np.zeros((3, self.count), np.int64)
        _count(hint, blocks, counts)
        return counts.reshape(3, self.rows, self.columns)


@kernel
def _locate(to_blocks: NDArray[np.float64], columns: int, rows: int, blocks: NDArray[np.int32]) -> None:
    (a, b, c), (d, e, f) = to_blocks[0], to_blocks[1]
    for y in range(blocks.shape[0]):
        for x in range(blocks.shape[1]):
            column = min(max(int(a * (x + 0.5) + b * (y + 0.5) + c), 0), columns - 1)
            row = min(max(int(d * (x + 0.5) + e * (y + 0.5) + f), 0), rows - 1)
            blocks[y, x] = row * columns + column


@kernel
def _count(hint: Hint, blocks: NDArray[np.int32], counts: NDArray[np.int64]) -> None:
    for y in range(hint.shape[0]):
        for x in range(hint.shape[1]):
            level = hint[y, x]
            counts[0 if level == FOREGROUND else 1 if level == BACKGROUND else 2, blocks[y, x]] += 1
