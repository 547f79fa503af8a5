"""Colours spread from where they are known to where they are not."""

import cv2
import numpy as np

from segengine.arrays import Floats, Linear


def spread(colours: Linear, weights: Floats) -> Linear:
    """Each pixel's weighted mean over the smallest surround that has enough weight, by push and pull."""
    weighted = cv2.cvtColor(colours, cv2.COLOR_RGB2RGBA) * weights[..., None]
    levels = [weighted]
    while max(levels[-1].shape[:2]) > 1:
        levels.append(cv2.pyrDown(levels[-1]))
    total = levels.pop() + np.float32(1e-20)
    while levels:
        level = levels.pop()
        # A coarser level counts for less, and so only where the finer ones have nothing.
        total = cv2.scaleAdd(cv2.pyrUp(total, dstsize=level.shape[1::-1]), 0.12, level)
    return np.asarray(total[..., :3] / total[..., 3:], np.float32)
