"""Defocus and straight motion blur."""

import math

import cv2
import numpy as np

from segengine.arrays import Floats


def blur_reach(sigma: float, smear: tuple[float, float]) -> int:
    """How many pixels `blurred` can spread a point by."""
    return math.ceil(3 * sigma + math.hypot(*smear) / 2) + 2


def blurred(picture: Floats, sigma: float, smear: tuple[float, float] = (0.0, 0.0)) -> Floats:
    """Blur by a Gaussian, and along the line `smear`; both in pixels."""
    result: np.ndarray = picture
    if sigma > 0.25:
        side = 2 * math.ceil(2.5 * sigma) + 1
        result = cv2.GaussianBlur(result, (side, side), sigma)
    if math.hypot(*smear) > 1:
        half_x, half_y = (math.ceil(abs(length) / 2) for length in smear)
        along = np.linspace(-0.5, 0.5, 4 * (half_x + half_y))[:, None]
        across = np.maximum(1 - np.abs(np.arange(-half_x, half_x + 1) - along * smear[0]), 0)
        down = np.maximum(1 - np.abs(np.arange(-half_y, half_y + 1) - along * smear[1]), 0)
        line = down.T @ across
        result = cv2.filter2D(result, -1, line / line.sum())
    return result
