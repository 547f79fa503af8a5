"""A correction: paint that is obeyed along its middle, with its rim left to the edge step."""

from dataclasses import dataclass

import cv2
import numpy as np

from segengine.arrays import Box, Mask
from segengine.hints.layers import Layer

_WIDEST_RIM = 6


@dataclass(frozen=True, eq=False)
class Correction:
    frame: int
    level: int
    middle: Mask
    box: Box

    @classmethod
    def of(cls, frame: int, level: int, painted: Mask, box: Box, hard: bool = False) -> "Correction":
        """The rim is the outer half of a stroke, and no more than a few pixels of a large patch."""
        if hard or not painted.any():
            return cls(frame, level, painted, box)
        depth = cv2.distanceTransform(np.pad(painted, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
        half_width = cv2.dilate(depth, np.ones((4 * _WIDEST_RIM + 1,) * 2, np.uint8))
        return cls(frame, level, depth > np.minimum(half_width / 2, _WIDEST_RIM), box)

    @property
    def layer(self) -> Layer:
        return Layer.of_level(self.level, self.middle, self.box)
