"""Straps, badges, glints and dark creases. Real subjects are full of them, and they look like holes but are not."""

import numpy as np

from segengine.synthetic.puppet import Part, Puppet
from training.shots.palette import Palette
from training.shots.shapes import rod, shard


def trim(puppet: Puppet, palette: Palette, scenery: Palette) -> None:
    """Some take the scenery's colours."""
    dice = palette.dice
    colours = [dice.pick(palette, scenery, scenery).colour() for _ in range(3)]
    stock = [palette.plain(colour) for colour in (*colours, np.full(3, dice(0.5, 1)), np.full(3, dice(0.003, 0.02)))]
    density, trimmed = dice.log(40, 300), []
    for part in puppet.parts:
        trimmed.append(part)
        if not isinstance(part, Part):
            continue
        middle, size = part.outline.mean(axis=0), np.ptp(part.outline, axis=0)
        for _ in range(min(dice.rng.poisson(density * size.prod()), 14) if size.min() > 0.03 else 0):
            corner = dice.count(0, len(part.outline) - 1)
            start, end = (
                middle + dice(0.3, 0.95) * (part.outline[corner - k] - middle) for k in (0, len(part.outline) // 6)
            )
            extent = min(size.min(), 0.3) * dice.log(0.04, 0.28)
            outline = dice.pick(rod(*start, *end, extent / 3), shard(dice, *start, extent, extent * dice(0.6, 1.8)))
            trimmed.append(Part(part.bone, np.ascontiguousarray(outline, float), dice.pick(*stock)))
    puppet.parts = trimmed
