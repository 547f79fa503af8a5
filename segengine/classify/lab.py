"""CIE-Lab, in which every colour is measured."""

import cv2
import numpy as np

from segengine.arrays import Floats, Lab, Linear
from segengine.jit import kernel

_TO_XYZ = np.array(
    [[0.4123908, 0.3575843, 0.1804808], [0.2126390, 0.7151687, 0.0721923], [0.0193308, 0.1191948, 0.9505322]]
)
_TO_RELATIVE_XYZ = (_TO_XYZ / _TO_XYZ.sum(axis=1, keepdims=True)).astype(np.float32)
_FROM_F = np.array([[0, 116, 0, -16], [500, -500, 0, 0], [0, 200, -200, 0]], np.float32)
_BRIGHTEST = np.float32(1e6)


def to_lab(linear: Linear) -> Lab:
    """Convert any array whose last axis is RGB. Unlike OpenCV's own conversion, this does not clip above white."""
    if not linear.size:
        return linear.copy()
    xyz = np.asarray(cv2.transform(linear.reshape(1, -1, 3), _TO_RELATIVE_XYZ), np.float32)
    _compress(xyz.reshape(-1))
    return np.asarray(cv2.transform(xyz, _FROM_F), np.float32).reshape(linear.shape)


@kernel
def _compress(values: Floats) -> None:
    """CIE's f(t), in place. The cube root is Halley's iteration, which vectorises where the C library's does not."""
    two = np.float32(2)
    for i in range(values.size):
        t = min(values[i], _BRIGHTEST)
        root = np.sqrt(np.sqrt(t))
        root *= np.sqrt(np.sqrt(root))
        for _ in range(2):
            cube = root * root * root
            root *= (cube + two * t) / (two * cube + t)
        values[i] = root if t > np.float32(216 / 24389) else t * np.float32(841 / 108) + np.float32(4 / 29)
