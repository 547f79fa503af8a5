"""The subject's own colour in the edge, without that of the old background."""

import cv2
import numpy as np

from segengine.arrays import Alpha, Linear
from segengine.edge.spread import spread

_PLATE_DOUBT = np.float32(0.1)
"""The variance of a clean plate, where that of a colour spread from elsewhere is 1."""
_NEIGHBOURS = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)


def foreground(picture: Linear, alpha: Alpha, plate: Linear | None = None) -> Linear:
    """The likeliest F in I = aF + (1 - a)B. A second pass, from the first one's local means, recovers detail."""
    # A lone hot pixel would outweigh all around it, so it keeps its excess to itself.
    whole, picture = picture, np.minimum(picture, 4 * cv2.dilate(picture, _NEIGHBOURS).clip(1e-3, 1e5))
    fore, back = (spread(picture, np.square(np.square(np.square(side))) + 1e-6 * side) for side in (alpha, 1 - alpha))
    a, doubt = alpha[..., None], np.ones((*alpha.shape, 1), np.float32)
    if plate is not None:
        # A plate that explains the picture worse than the surroundings do is out of line there.
        misses = [cv2.blur(np.square(picture - a * fore - (1 - a) * one).sum(axis=2), (9, 9)) for one in (plate, back)]
        usable = ((plate[..., 0] >= 0) & (misses[0] < misses[1]))[..., None]
        back, doubt = np.where(usable, plate, back), np.where(usable, _PLATE_DOUBT, doubt)
    for refining in (True, False):
        miss = (picture - a * fore - (1 - a) * back) / (a * a + doubt * (1 - a) ** 2 + np.float32(0.003))
        fore, back = np.maximum(fore + a * miss, 0), back + doubt * (1 - a) * miss
        if refining:
            fore = (cv2.blur(fore * a, (7, 7)) + np.float32(1e-4) * fore) / (
                cv2.blur(alpha, (7, 7))[..., None] + np.float32(1e-4)
            )
    return fore + (whole - picture)
