"""Cleaning up a thresholded hint (Hillman and Hannah, section 4.1)."""

from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from segengine.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Hint
from segengine.jit import kernel

# The kernels see the hint as one row of pixels, inside a border of this level so that each has four neighbours.
_BORDER = 1

_Levels: TypeAlias = NDArray[np.uint8]
_PerPixel: TypeAlias = NDArray[np.int32]


def remove_small_regions(hint: Hint, min_area: int) -> Hint:
    """Merge each region of fewer than `min_area` pixels with the level along most of its outline.

    Pixels that share a side are in one region. The smallest go first, and what they join is judged at its new size, so
    no small region is left unless it is the whole picture. A tie goes to unknown, and then to background.
    """
    if min_area <= 1:
        return hint.copy()
    bordered = np.ascontiguousarray(np.pad(hint, 1, constant_values=_BORDER))
    _merge_small(bordered.ravel(), bordered.shape[1], min(min_area, hint.size))
    return bordered[1:-1, 1:-1].copy()


def dilate_unknown(hint: Hint, pixels: int) -> Hint:
    """Make unknown each pixel within `pixels` of another level, so also where foreground touches background."""
    y, x = np.ogrid[-pixels : pixels + 1, -pixels : pixels + 1]
    disc = (x * x + y * y <= pixels * pixels).astype(np.uint8)
    return np.where(cv2.erode(hint, disc) == cv2.dilate(hint, disc), hint, np.uint8(UNKNOWN))


@kernel
def _merge_small(levels: _Levels, stride: int, min_area: int) -> None:
    """A pixel is visited again only when its region has at least doubled: log2(min_area) times at the very most."""
    steps = (-stride, -1, 1, stride)
    parent, ring, area, seeds = _grow_regions(levels, steps)

    # A queue for each area, as linked lists in `waiting`, sorts the regions in linear time.
    first = np.full(min_area, -1, np.int32)
    waiting = [(0, np.int64(0)) for _ in range(0)]
    for seed in seeds:
        if area[seed] < min_area:
            waiting.append((seed, np.int64(first[area[seed]])))
            first[area[seed]] = len(waiting) - 1

    for size in range(1, min_area):
        while first[size] >= 0:
            seed, first[size] = waiting[first[size]]
            if parent[seed] != seed or area[seed] != size:
                continue
            members = _members(ring, seed, size)
            level = _predominant(levels, members, steps)
            for pixel in members:
                levels[pixel] = level
            for pixel in members:
                for step in steps:
                    if levels[pixel + step] == level:
                        seed = _join(parent, ring, area, seed, _root(parent, pixel + step))
            if size < area[seed] < min_area:
                waiting.append((seed, np.int64(first[area[seed]])))
                first[area[seed]] = len(waiting) - 1


@kernel
def _grow_regions(levels: _Levels, steps: tuple[int, ...]) -> tuple[_PerPixel, _PerPixel, _PerPixel, list[int]]:
    """Each pixel's seed, the next pixel of its region in a closed ring, the area at each seed, and the seeds."""
    parent = np.full(levels.size, -1, np.int32)
    ring = np.empty(levels.size, np.int32)
    area = np.empty(levels.size, np.int32)
    seeds = []
    for seed in range(levels.size):
        if parent[seed] >= 0 or levels[seed] == _BORDER:
            continue
        seeds.append(seed)
        parent[seed] = ring[seed] = pixel = seed
        count = 0
        # A pixel that is found goes into the ring just ahead of the walk, so the ring is also the list of work to do.
        while count == 0 or pixel != seed:
            for step in steps:
                other = pixel + step
                if parent[other] < 0 and levels[other] == levels[seed]:
                    parent[other] = seed
                    ring[other] = ring[pixel]
                    ring[pixel] = other
            pixel = ring[pixel]
            count += 1
        area[seed] = count
    return parent, ring, area, seeds


@kernel
def _members(ring: _PerPixel, seed: int, size: int) -> NDArray[np.int32]:
    members = np.empty(size, np.int32)
    for index in range(size):
        members[index] = seed = ring[seed]
    return members


@kernel
def _predominant(levels: _Levels, members: NDArray[np.int32], steps: tuple[int, ...]) -> int:
    unknown = background = foreground = 0
    for pixel in members:
        for step in steps:
            level = levels[pixel + step]
            if level != levels[pixel]:
                unknown += level == UNKNOWN
                background += level == BACKGROUND
                foreground += level == FOREGROUND
    if unknown >= max(background, foreground):
        return UNKNOWN
    return BACKGROUND if background >= foreground else FOREGROUND


@kernel
def _root(parent: _PerPixel, pixel: int) -> int:
    while parent[pixel] != pixel:
        parent[pixel] = parent[parent[pixel]]
        pixel = parent[pixel]
    return pixel


@kernel
def _join(parent: _PerPixel, ring: _PerPixel, area: _PerPixel, one: int, other: int) -> int:
    """Make one region of those with these seeds, and return its seed."""
    if one == other:
        return one
    if area[one] < area[other]:
        one, other = other, one
    parent[other] = one
    area[one] += area[other]
    ring[one], ring[other] = ring[other], ring[one]
    return one
