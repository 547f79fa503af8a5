"""The soft threshold that turns C into a matte (Hillman and Hannah, section 5)."""

import numpy as np

from segengine.arrays import Alpha, Floats


def soft_alpha(c: Floats, low: float, high: float) -> Alpha:
    """Exactly 0 where C is at most `low`, exactly 1 where it is at least `high`, and a straight ramp between.

    Where `high` is not above `low` this is a step at `low`. As in the five thresholds, a C equal to `low` is then
    background, except for the C of 1 that hinted foreground has.
    """
    start, end = np.float32(low), np.float32(high)
    if end <= start:
        return ((c > start) | (c >= 1)).astype(np.float32)
    return (np.clip(c, start, end, dtype=np.float32) - start) / (end - start)
