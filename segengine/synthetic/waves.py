"""Values that change with time."""

import math
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Wave:
    """A line plus sines, each (amplitude, radians a frame, phase). It has a value between frames too."""

    start: float = 0.0
    slope: float = 0.0
    sines: tuple[tuple[float, float, float], ...] = ()

    def __call__(self, t: float) -> float:
        value = self.start + self.slope * t
        for amplitude, rate, phase in self.sines:
            value += amplitude * math.sin(rate * t + phase)
        return value

    def __add__(self, other: "Wave") -> "Wave":
        return Wave(self.start + other.start, self.slope + other.slope, self.sines + other.sines)


ZERO = Wave()
ONE = Wave(1.0)


def swing(middle: float, amplitude: float, rate: float, phase: float = 0.0) -> Wave:
    return Wave(middle, 0.0, ((amplitude, rate, phase),))


def wander(rng: np.random.Generator, amplitude: float, rate: float, middle: float = 0.0) -> Wave:
    """An irregular sway."""
    a, b, c, d = rng.random(4).tolist()
    slow, fast = rate * (0.5 + 0.6 * a), rate * (1.2 + b)
    return Wave(middle, 0.0, ((0.7 * amplitude, slow, math.tau * c), (0.3 * amplitude, fast, math.tau * d)))
