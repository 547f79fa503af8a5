"""What is behind, under and in front of the subjects."""

import math
from dataclasses import dataclass, replace

import numpy as np

from segengine.synthetic.backdrop import Flat
from segengine.synthetic.hair import Hairstyle, grow
from segengine.synthetic.outlines import crumpled, oval, rectangle
from segengine.synthetic.puppet import ROOT, Puppet
from segengine.synthetic.waves import Wave
from training.shots.animals import quadruped
from training.shots.figures import contraption, person
from training.shots.palette import BUILT, GROUND, Palette, hsv
from training.shots.shapes import lump, rod, shard
from training.shots.vehicles import car

_FAR = 30.0


@dataclass(frozen=True)
class Stage:
    reach: float
    """How far to each side the camera sees."""
    horizon: float
    ground: float
    """The y at which the subjects stand."""


def clutter(palette: Palette, stage: Stage, density: float = 1.0) -> list[Puppet]:
    """Dead leaves: many small things and a few large ones, which gives the statistics of natural pictures."""
    dice, heap = palette.dice, Puppet()
    stock = [palette.material() for _ in range(dice.count(3, 12))]
    boxy = dice(0, 1)
    for _ in range(int(density * stage.reach * dice.log(20, 130))):
        x, y = dice(-stage.reach, stage.reach), dice(-0.65, stage.horizon + 0.05)
        size, aspect = min(0.022 / dice(0.002, 1) ** 0.65, 0.3), dice.log(0.45, 2.2)
        width, height = size * aspect, size / aspect
        if dice.chance(0.12):
            outline = rod(x, y, x + dice.about(0.25), y + dice.about(0.25), dice.log(0.002, 0.015))
        elif dice.chance(boxy):
            outline = rectangle(x - width, y - height, x + width, y + height)
        else:
            outline = dice.pick(lump, shard)(dice, x, y, width, height)
        heap.add(ROOT, outline, palette.varied(dice.pick(*stock), 0.5))
    return [heap]


def rocks(palette: Palette, stage: Stage) -> list[Puppet]:
    dice, heap = palette.dice, Puppet()
    stone = palette.material(GROUND, contrast=1.4)
    for y in np.sort(dice.rng.uniform(-0.6, stage.horizon, int(stage.reach * dice(8, 35)))):
        size = dice.log(0.03, 0.3)
        outline = lump(dice, dice(-stage.reach, stage.reach), y, size * dice(0.8, 1.8), size, 0.2)
        heap.add(ROOT, outline + np.array([0.05, 0.12]) * size, stone.dimmed(0.2))
        heap.add(ROOT, outline, replace(palette.varied(stone, 0.4), angle=dice(0, 3)))
    return [heap]


def foliage(palette: Palette, stage: Stage) -> list[Puppet]:
    dice, wood = palette.dice, Puppet()
    leaves = [palette.material(("leaves", "leaves", "grit"), palette.green(), 1.8, 0.6) for _ in range(3)]
    bark = palette.material(("fibres",))
    for _ in range(int(stage.reach * dice(3, 10))):
        x, top, size = dice(-stage.reach, stage.reach), dice(-0.6, stage.horizon), dice(0.06, 0.22)
        wood.add(ROOT, rod(x + dice.about(0.04), stage.horizon, x, top, size * dice(0.03, 0.2)), bark)
        kind = dice.pick(*leaves)
        for dx, dy in dice.rng.normal(0, size * 0.6, (4, 2)):
            bough = crumpled(oval(x + dx, top + dy, size * 0.7, size * 0.55, 200), dice.rng, size * 0.16)
            wood.add(ROOT, bough, palette.varied(kind, 0.5))
    return [wood]


def buildings(palette: Palette, stage: Stage) -> list[Puppet]:
    """Fronts with rows of windows, or a room's doors, shelves and cupboards."""
    dice, street = palette.dice, Puppet()
    x = -stage.reach
    while x < stage.reach:
        width, top, skew = dice.log(0.15, 1), dice(-1, stage.horizon - 0.15), dice.pick(0, 0, dice.about(0.3))
        bottom = stage.horizon + dice(0, 0.1)
        panels = [(rectangle(0, top, width, bottom), palette.material(BUILT, contrast=dice(0.2, 1)))]
        columns, rows, pane, trim = dice.count(1, 5), dice.count(1, 5), palette.material(), palette.plain()
        across, down = width / columns, (bottom - top) / rows
        full, tall, shelves = dice(0.4, 0.95), dice(0.4, 0.95), dice.chance(0.3)
        for left in np.arange(columns * dice.chance(0.75)) * across + across * (1 - full) / 2:
            for y in top + (np.arange(rows) + 0.1) * down:
                x1, y1 = left + across * full, y + down * tall * 0.9
                panels.append((rectangle(left - 0.008, y - 0.008, x1 + 0.008, y1 + 0.008), trim))
                panels.append((rectangle(left, y, x1, y1), palette.material() if shelves else palette.varied(pane)))
        for outline, material in panels:
            outline[:, 1] = bottom + (outline[:, 1] - bottom) * (1 + skew * outline[:, 0]) + 0.2 * skew * outline[:, 0]
            street.add(ROOT, outline + np.array([x, 0]), replace(material, relief=material.relief / 2))
        x += width * dice(0.8, 1.3)
    return [street]


def fence(palette: Palette, stage: Stage) -> list[Puppet]:
    dice, bars = palette.dice, Puppet()
    stuff, gap, top = palette.material(("fibres", "clouds")), dice.log(0.04, 0.4), stage.horizon - dice(0.12, 0.6)
    width, foot, slope = min(dice.log(0.005, 0.05), gap * 0.9), stage.horizon + 0.04, dice.about(0.04)
    for x in np.arange(-stage.reach, stage.reach, gap):
        bars.add(ROOT, rectangle(x, top + slope * x + dice.about(0.005), x + width, foot), palette.varied(stuff))
    for y in np.linspace(top + 0.02, foot - 0.04, dice.count(1, 4)):
        rise = slope * stage.reach
        bars.add(ROOT, rod(-stage.reach, y - rise, stage.reach, y + rise, dice.log(0.002, 0.012)), stuff)
    return [bars]


def crowd(palette: Palette, stage: Stage) -> list[Puppet]:
    """Things that could be subjects, and are not."""
    dice, size = palette.dice, palette.dice(0.25, 0.7)
    kind = dice.pick(person, person, person, quadruped, car, contraption)
    cast = [kind(palette, 0.3) for _ in range(dice.count(2, 6))]
    return [
        replace(
            dice.pick(*cast),
            x=Wave(dice(-stage.reach, stage.reach)),
            y=Wave(stage.horizon + dice(0, 0.08)),
            size=Wave(size * dice(0.8, 1.15) * (1 if kind is person else 0.6)),
            facing=Wave(dice.sign()),
        )
        for _ in range(math.ceil(stage.reach * dice.log(2, 16 if kind is person else 4)))
    ]


def grass(palette: Palette, stage: Stage, y: float, height: float) -> Puppet:
    dice, blades = palette.dice, Puppet()
    count = int(stage.reach * dice.log(40, 300))
    roots = np.stack([dice.rng.uniform(-stage.reach, stage.reach, count), dice.rng.normal(y, 0.02, count)], -1)
    style = Hairstyle(height, dice.log(0.003, 0.012), 40, 0.3, scatter=0.3, waves=0.4, opacity=1, steps=6)
    blades.add_strands(ROOT, grow(dice.rng, roots, np.full(count, np.pi), style, palette.green()))
    return blades


def wall(palette: Palette) -> Puppet:
    dice, sheet = palette.dice, Puppet()
    sky = palette.material(("clouds",), hsv(dice(0.55, 0.62), dice(0, 0.5), dice(0.7, 1)), 0.3, 2)
    stuff = sky if dice.chance(0.25) else palette.material(contrast=dice(0.3, 1.5))
    sheet.add(ROOT, rectangle(-_FAR, -_FAR, _FAR, _FAR), stuff)
    return sheet


def _floor(palette: Palette, stage: Stage, water: bool) -> Puppet:
    dice, floor = palette.dice, Puppet()
    vanishing = stage.horizon - dice(0.2, 0.7)
    if water:
        colour = palette.colour(hsv(dice(0.3, 0.62), dice(0.1, 0.5), dice(0.25, 0.75)))
        stuff = replace(palette.material(("fibres",), colour), angle=math.pi / 2, pattern_contrast=dice(0.2, 0.7))
    else:
        stuff = palette.material(GROUND, palette.green() if dice.chance(0.25) else None, dice(0.3, 1.4))
    slope = dice.pick(0, dice.about(0.06)) * _FAR
    edge = [(-_FAR, stage.horizon - slope), (_FAR, stage.horizon + slope), (_FAR, _FAR), (-_FAR, _FAR)]
    floor.add(ROOT, np.array(edge), replace(stuff, vanishing=vanishing))
    if water:
        return floor
    for _ in range(dice.count(0, 3)):
        x, y = dice(-stage.reach, stage.reach), dice(stage.horizon + 0.1, 0.6)
        if dice.chance(0.5):
            patch = lump(dice, x, y, dice(0.2, 1), dice(0.03, 0.12), 0.4)
        else:
            patch = rod(x - 1.5, y - dice(0, 0.1), x + 1.5, y + dice.about(0.2), dice.log(0.003, 0.06))
        cover = dice.pick(stuff.dimmed(dice(0.2, 0.6)), palette.material(GROUND))
        floor.add(ROOT, patch, replace(cover, vanishing=vanishing))
    litter = [stuff, palette.material(), palette.material()]
    for _ in range(int(stage.reach * dice.pick(0, 3, 10, 40))):
        x, y, size = dice(-stage.reach, stage.reach), dice(stage.horizon, 0.6), dice.log(0.006, 0.06)
        floor.add(ROOT, oval(x + size / 3, y + size / 2, size * 1.4, size / 3, 12), stuff.dimmed(0.3))
        floor.add(ROOT, shard(dice, x, y, size * 1.2, size * 0.8), palette.varied(dice.pick(*litter)))
    return floor


def backdrop(palette: Palette, stage: Stage, water: bool, defocus: float) -> list[Flat]:
    dice = palette.dice
    nearness = dice(0.2, 0.9)
    kinds = {clutter: 3, rocks: 1.5, foliage: 2, buildings: 3, fence: 1, crowd: 1.2}
    far, near = ([dice.weighted(kinds) for _ in range(count)] for count in (dice.count(1, 2), dice.count(0, 2)))
    wind = dice.log(0.001, 0.008) if dice.chance(0.7) else 0.0
    sway = {"ripple_size": (dice(0.1, 0.5), dice(0.1, 0.5)), "ripple_rate": dice(0.2, 0.9)}
    distance = Flat(
        [wall(palette), *(piece for kind in far for piece in kind(palette, stage))],
        nearness * dice(0.4, 1),
        defocus=defocus,
        ripple=wind * (far[-1] is foliage),
        **sway,
    )
    rake = (1 - nearness) / max(stage.ground - stage.horizon, 0.2)
    floor = Flat([_floor(palette, stage, water)], nearness, rake, stage.horizon, defocus * 0.4)
    if water:
        waves = dice(0.08, 0.4), dice(0.015, 0.07)
        floor = replace(floor, ripple=dice.log(0.005, 0.035), ripple_size=waves, ripple_rate=dice(0.3, 1.4))
    pieces = [piece for kind in near if kind is not buildings for piece in kind(palette, stage)]
    if dice.chance(0.12):
        pieces.append(grass(palette, stage, stage.horizon + 0.08, dice(0.1, 0.4)))
    stirring = foliage in near or (crowd in near and dice.chance(0.7))
    middle = Flat(pieces, nearness, defocus=defocus * 0.7, ripple=wind * stirring, **sway)
    return [distance, floor, middle] if pieces else [distance, floor]


def occluder(palette: Palette, stage: Stage) -> Flat:
    """Posts, rails, grass or furniture between the subjects and the lens."""
    dice, front = palette.dice, Puppet()
    kind, stuff = dice.weighted({"posts": 3, "rails": 1, "grass": 2, "furniture": 1.5}), palette.material()
    if kind == "grass":
        front = grass(palette, stage, 0.55, dice(0.15, 0.45))
    elif kind == "furniture":
        x = dice(-0.8, 0.1)
        front.add(ROOT, rectangle(x, dice(0.15, 0.35), x + dice(0.4, 1), 1), stuff)
    for _ in range({"posts": math.ceil(stage.reach * dice(1, 4)), "rails": dice.count(1, 3)}.get(kind, 0)):
        at, lean = dice(-1, 1), dice.about(0.12)
        ends = (at * stage.reach + lean, -1, at * stage.reach - lean, 1)
        ends = ends if kind == "posts" else (-stage.reach, 0.4 * at + lean, stage.reach, 0.4 * at - lean)
        front.add(ROOT, rod(*ends, dice.log(0.003, 0.025)), stuff)
    return Flat([front], dice(1.05, 1.6), defocus=dice.pick(0, dice(0, 0.006)))
