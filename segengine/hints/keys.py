"""Values between keyframes."""

from bisect import bisect_right
from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Value = TypeVar("Value", float, NDArray[np.float64])


def interpolate(keys: Mapping[int, Value], frame: int) -> Value:
    """Linear between the keys on either side, exact on a key, and held before the first and after the last."""
    frames = sorted(keys)
    passed = bisect_right(frames, frame)
    if passed == 0:
        return keys[frames[0]]
    if passed == len(frames):
        return keys[frames[-1]]
    before, after = frames[passed - 1], frames[passed]
    return keys[before] + (keys[after] - keys[before]) * ((frame - before) / (after - before))
