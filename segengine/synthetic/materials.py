"""What surfaces are made of."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from segengine.arrays import Floats
from segengine.synthetic.textures import SIDE

Colour: TypeAlias = np.ndarray
"""(3,) linear light."""


def srgb(red: float, green: float, blue: float) -> Colour:
    """The colour that a picker shows as these three bytes."""
    return (np.array([red, green, blue]) / 255) ** 2.2


@dataclass(frozen=True, eq=False)
class Material:
    """Two colours mixed by the tile `pattern`, and made lighter and darker by both it and the tile `grain`."""

    colour: Colour
    second: Colour
    pattern: Floats
    grain: Floats
    pattern_size: float = 1.0
    grain_size: float = 1.0
    pattern_contrast: float = 0.1
    grain_contrast: float = 0.05
    angle: float = 0.0
    offset: float = 0.0
    relief: float = 0.0
    """How much lighter the side towards the light is."""
    opacity: float = 1.0
    vanishing: float | None = None
    """For a floor: the y at which the texture would shrink to nothing."""

    def dimmed(self, gain: float) -> "Material":
        return replace(self, colour=self.colour * gain, second=self.second * gain)

    @cached_property
    def packed(self) -> Floats:
        """The numbers, in the order that the rasteriser reads them."""
        scales = SIDE / self.pattern_size, SIDE / self.grain_size, self.pattern_contrast, self.grain_contrast
        placing = math.cos(self.angle), math.sin(self.angle), self.offset * SIDE
        floor = self.vanishing is not None, self.vanishing or 0.0
        return np.array([*self.colour, *self.second, *scales, *placing, self.relief, self.opacity, *floor], np.float32)
