"""Islands and pinholes, found on the alpha itself so that a faint strand stays joined to the hair it belongs to."""

import cv2
import numpy as np

from segengine.arrays import Alpha

_FAINT = 0.012
_ISLAND = 0.002
_PINHOLE = 0.0002
"""Shares of the subject's area."""


def despeckle(alpha: Alpha) -> Alpha:
    """In place. What is within a few levels of 0 or 1 becomes exactly that."""
    cv2.threshold(alpha, _FAINT, 0, cv2.THRESH_TOZERO, alpha)
    alpha[alpha > 1 - _FAINT] = 1
    area = cv2.sumElems(alpha)[0]
    # A strand may fade out for a pixel or two.
    touched = cv2.dilate((alpha > 0).view(np.uint8), np.ones((5, 5), np.uint8))
    _level_small(alpha, touched, 0, min(_ISLAND * area, 400))
    _level_small(alpha, (alpha < 1).view(np.uint8), 1, min(_PINHOLE * area, 40))
    return alpha


def _level_small(alpha: Alpha, regions: np.ndarray, level: int, least: float) -> None:
    """Set to `level` each region whose departure from it sums to less than `least`."""
    outlines, nesting = cv2.findContours(regions, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for outline, (*_, parent) in zip(outlines, nesting[0] if outlines else (), strict=True):
        x, y, width, height = cv2.boundingRect(outline)
        if parent < 0 and width * height < 100 * least + 400:
            part = alpha[y : y + height, x : x + width]
            inside = cv2.fillPoly(np.zeros(part.shape, np.uint8), [outline], 1, offset=(-x, -y)) > 0
            if np.abs(part[inside] - level).sum() < least:
                part[inside] = level
