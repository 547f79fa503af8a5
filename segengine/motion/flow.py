"""Where each pixel of a box came from on another frame, by DIS optical flow."""

import threading
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from segengine.arrays import Box, Floats, Transform

Places = Floats
"""(H, W, 2): for each pixel of a box, a column and a row of another picture."""

_local = threading.local()


def follow(here: NDArray[np.uint8], there: NDArray[np.uint8], box: Box, near: Box) -> Places:
    """Both pictures are grey and of one size. The search starts from where the box has gone, which is `near`."""
    x0 = min(max((near.x0 + near.x1 - box.width) // 2, 0), there.shape[1] - box.width)
    y0 = min(max((near.y0 + near.y1 - box.height) // 2, 0), there.shape[0] - box.height)
    shifted = box.moved(x0 - box.x0, y0 - box.y0)
    flow = _dis().calc(np.ascontiguousarray(here[box.slices]), np.ascontiguousarray(there[shifted.slices]), None)
    flow[..., 0] += np.arange(shifted.x0, shifted.x1, dtype=np.float32)
    flow[..., 1] += np.arange(shifted.y0, shifted.y1, dtype=np.float32)[:, None]
    return np.asarray(flow, np.float32)


def places_of(transform: Transform, box: Box) -> Places:
    """Where an affine transform of columns and rows takes a box."""
    columns, rows = np.arange(box.x0, box.x1), np.arange(box.y0, box.y1)
    planes = [
        np.add.outer((b * rows + c).astype(np.float32), (a * columns).astype(np.float32)) for a, b, c in transform[:2]
    ]
    return np.asarray(cv2.merge(planes), np.float32)


def fetch(picture: np.ndarray, places: Places) -> np.ndarray:
    return cv2.remap(picture, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _dis() -> Any:
    if not hasattr(_local, "dis"):
        _local.dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    # OpenCV changes these on a small picture, and would keep them for the next.
    _local.dis.setFinestScale(1)
    _local.dis.setPatchSize(4)
    _local.dis.setPatchStride(2)
    _local.dis.setGradientDescentIterations(8)
    _local.dis.setVariationalRefinementIterations(0)
    return _local.dis
