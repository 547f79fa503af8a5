"""The five thresholds that turn maps into the next round's hints (Hillman and Hannah, section 4)."""

from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from segengine.arrays import BACKGROUND, FOREGROUND, KNOWN, UNKNOWN, Floats, Hint, Maps
from segengine.jit import kernel

_BLACK, _WHITE, _GREY, _RED, _GREEN = range(5)
_COLOURS = np.array([[BACKGROUND] * 3, [FOREGROUND] * 3, [UNKNOWN] * 3, [255, 0, 0], [0, 255, 0]], np.uint8)
_LEVELS = np.array([BACKGROUND, FOREGROUND, UNKNOWN, UNKNOWN, UNKNOWN], np.uint8)


@dataclass(frozen=True)
class Thresholds:
    """In the paper's units and order. None of them changes a pixel that was hinted."""

    warn: float
    """Green where P(f) + P(b) is below this: the colour is like neither side. 0 switches it off."""
    back: float
    """Background where P(b) reaches this. Infinity switches it off."""
    fore: float
    """Foreground where P(f) reaches this, and red where `back` is reached too. Infinity switches it off."""
    low: float
    """Background where C is at most this."""
    high: float
    """Foreground where C is at least this."""


def preview(maps: Maps, thresholds: Thresholds) -> NDArray[np.uint8]:
    """(H, W, 3) RGB: black, white and grey as in a hint, red where both sides fit and green where neither does."""
    return _COLOURS.take(_marks(maps, thresholds), axis=0)


def threshold(maps: Maps, thresholds: Thresholds) -> Hint:
    """The preview as a hint: red and green return to grey, to be classified again."""
    return _LEVELS.take(_marks(maps, thresholds))


def _marks(maps: Maps, thresholds: Thresholds) -> NDArray[np.uint8]:
    # A host's nodes compare in float32, where a C of 0.1 equals a `low` of 0.1. In float64 it would be above it.
    with np.errstate(over="ignore"):
        limits = np.array([*astuple(thresholds), KNOWN], np.float32)
    return _mark(np.ascontiguousarray(maps, np.float32), limits)


@kernel
def _mark(maps: Maps, limits: Floats) -> NDArray[np.uint8]:
    warn, back, fore, low, high, known = limits
    marks = np.empty(maps.shape[:2], np.uint8)
    for y in range(maps.shape[0]):
        for x in range(maps.shape[1]):
            p_f, p_b, c = maps[y, x, 0], maps[y, x, 1], maps[y, x, 2]
            if p_b >= known:
                marks[y, x] = _BLACK
            elif p_f >= known:
                marks[y, x] = _WHITE
            elif p_b + p_f < warn:
                marks[y, x] = _GREEN
            elif p_b >= back and p_f >= fore:
                marks[y, x] = _RED
            elif p_b >= back or c <= low:
                marks[y, x] = _BLACK
            elif p_f >= fore or c >= high:
                marks[y, x] = _WHITE
            else:
                marks[y, x] = _GREY
    return marks
