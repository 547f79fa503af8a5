"""Colours and materials. Subjects and sets draw from the same stock, so that no texture gives a subject away."""

import colorsys
import math
from dataclasses import replace

import numpy as np

from segengine.synthetic.materials import Colour, Material
from segengine.synthetic.textures import KINDS, tile
from training.shots.dice import Dice

_VARIANTS = 14
CLOTH = ("folds",) * 7 + ("clouds", "stripes", "patches", "lettering", "leaves")
PELT = ("fibres", "fibres", "grit", "clouds", "clouds", "folds", "patches", "stripes")
GROUND = ("grit", "grit", "grit", "leaves", "leaves", "clouds", "clouds", "bricks", "fibres", "patches")
BUILT = ("bricks", "bricks", "clouds", "clouds", "clouds", "fibres", "stripes", "lettering", "grit")


def hsv(hue: float, saturation: float, value: float) -> Colour:
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value)) ** 2.2 + 0.002


class Palette:
    """Remembers the colours that it gives out. With the chance `borrowing` it gives one of `lender`'s instead."""

    def __init__(self, dice: Dice, vivid: float, lender: "Palette | None" = None, borrowing: float = 0.0) -> None:
        self.dice, self._vivid, self._borrowing = dice, vivid, borrowing
        self._borrowed = list(lender.used) if lender else []
        self.used: list[Colour] = []

    def colour(self, natural: Colour | None = None) -> Colour:
        dice = self.dice
        if self._borrowed and dice.chance(self._borrowing):
            # A set matches drab subjects far more often than vivid ones.
            offers = [dice.pick(*self._borrowed) for _ in range(dice.count(1, 2))]
            return self.near(max(offers, key=lambda offer: offer.min() / offer.max()), 0.3)
        if natural is not None:
            colour = natural
        elif self.used and dice.chance(0.2):
            colour = self.near(dice.pick(*self.used), 0.5)
        elif dice.chance(self._vivid):
            colour = hsv(dice.pick(dice(0, 1), dice(-0.05, 0.15), dice(0.5, 0.68)), dice(0.4, 0.92), dice(0.3, 0.95))
        else:
            hue, most = dice.pick((dice(0.03, 0.14), 0.55), (dice(0.55, 0.66), 0.4), (dice(0, 1), 0.15))
            colour = hsv(hue, dice(0, most), dice.pick(dice(0.06, 0.35), dice(0.25, 0.75), dice(0.5, 0.97)))
        self.used.append(colour)
        return colour

    def near(self, colour: Colour, spread: float) -> Colour:
        return np.minimum(colour * np.exp(self.dice.about(spread) + self.dice.rng.normal(0, spread / 6, 3)), 1)

    def skin(self) -> Colour:
        return self.colour(hsv(self.dice(0.02, 0.085), self.dice(0.22, 0.6), self.dice(0.35, 0.92)))

    def hair(self) -> Colour:
        natural = hsv(self.dice(0.03, 0.12), self.dice(0.1, 0.75), self.dice(0.3, 0.95) ** 2)
        return self.colour(natural if self.dice.chance(0.75) else None)

    def green(self) -> Colour:
        return self.colour(hsv(self.dice(0.12, 0.32), self.dice(0.2, 0.65), self.dice(0.18, 0.65)))

    def material(
        self, kinds: tuple[str, ...] = KINDS, colour: Colour | None = None, contrast: float = 1.0, scale: float = 1.0
    ) -> Material:
        dice, kind = self.dice, self.dice.pick(*kinds)
        colour = self.colour() if colour is None else colour
        printed = kind in ("stripes", "patches", "lettering") or dice.chance(0.12)
        return Material(
            colour,
            self.colour() if printed and contrast > 0.5 else self.near(colour, 0.45 * contrast),
            tile(kind, dice.count(0, _VARIANTS)),
            tile(dice.pick("grit", "clouds", "folds", "leaves", "fibres"), dice.count(0, _VARIANTS)),
            scale * dice.log(0.7, 3),
            scale * dice.log(0.8, 4),
            contrast * dice.log(0.07, 0.55),
            contrast * dice.log(0.03, 0.3),
            dice.pick(0, 0, math.pi / 2, dice.about(0.2), dice(0, math.pi)),
            dice(0, 1),
            dice(0.1, 1.2),
        )

    def plain(self, colour: Colour | None = None) -> Material:
        return self.material(("clouds",), colour, 0.35)

    def varied(self, material: Material, spread: float = 0.25) -> Material:
        """Another piece of the same stuff, under a little more or less light."""
        return replace(material.dimmed(math.exp(self.dice.about(spread))), offset=self.dice(0, 1))
