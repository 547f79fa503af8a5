"""The random draws that the generators are written in."""

import math
from collections.abc import Mapping
from typing import TypeVar

import numpy as np

Option = TypeVar("Option")


class Dice:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def __call__(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def log(self, low: float, high: float) -> float:
        """Uniform in the logarithm, for sizes and speeds."""
        return low * math.exp(math.log(high / low) * self.rng.random())

    def about(self, spread: float) -> float:
        return spread * self.rng.standard_normal()

    def count(self, least: int, most: int) -> int:
        return int(self.rng.integers(least, most + 1))

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def sign(self) -> int:
        return 1 if self.chance(0.5) else -1

    def pick(self, *options: Option) -> Option:
        return options[self.rng.integers(len(options))]

    def weighted(self, weights: Mapping[Option, float]) -> Option:
        totals = np.cumsum(list(weights.values()))
        return list(weights)[np.searchsorted(totals, self(0, totals[-1]))]
