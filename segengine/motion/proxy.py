"""The proxy: a frame small enough to keep, in a code that holds both shadows and highlights."""

import math
from typing import Final, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from segengine.arrays import Linear
from segengine.jit import kernel

Proxy: TypeAlias = NDArray[np.uint16]
"""(H, W, 3): the square root of linear light, times WHITE."""

WHITE: Final = 8192
_MOST_PIXELS = 1_000_000


def shrink_for(size: tuple[int, int]) -> int:
    """How many pixels of a plate, each way, make one of its proxy."""
    return math.ceil(math.sqrt(size[0] * size[1] / _MOST_PIXELS))


def encode(linear: Linear) -> Proxy:
    proxy = np.empty(linear.shape, np.uint16)
    _encode(np.ascontiguousarray(linear).reshape(-1), proxy.reshape(-1))
    return proxy


def decode(proxy: np.ndarray, gain: float = 1.0) -> Linear:
    """Linear light times `gain`, from a proxy or from its values after resampling."""
    root = proxy.astype(np.float32)
    return np.asarray(cv2.multiply(root, root, scale=gain / WHITE**2), np.float32)


@kernel
def _encode(linear: Linear, proxy: Proxy) -> None:
    for i in range(linear.size):
        proxy[i] = np.int32(min(np.sqrt(linear[i]) * np.float32(WHITE) + np.float32(0.5), np.float32(65535)))
