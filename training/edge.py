"""Samples for the edge network: true alpha, with a prior that is wrong in the ways that a coarse matte is."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
import torch

from segengine.arrays import UNKNOWN, Alpha, Box, Floats, Hint, Linear
from segengine.edge import cues
from segengine.edge.refine import Crop, refine
from segengine.fuse.stage import exposure_gain
from segengine.motion import proxy
from segengine.network import Network
from training.episodes import linear, trimap
from training.fitting import Sample
from training.shots.closeups import random_closeup
from training.shots.dice import Dice
from training.shots.rough_masks import smooth_noise
from training.shots.scenes import random_scene

_SIDE = 80
_BATCH = 16

Still = tuple[Linear, Alpha, Linear | None]
"""A picture, its alpha, and what is behind the subject."""


def generated(seed: int) -> Still:
    dice = Dice(np.random.default_rng([seed, 4]))
    scene = random_scene(seed, dice.pick((384, 320), (480, 416)), 1) if dice.chance(0.33) else random_closeup(seed)
    frame = scene.render(0)
    return linear(frame.plate), frame.alpha, linear(frame.background)


def play(source: Callable[[int], Still], seeds: range, weights: Path | None) -> list[Sample]:
    network, samples = Network(weights) if weights else None, []
    for seed in seeds:
        dice, still = Dice(np.random.default_rng([seed, 5])), source(seed)
        samples += [_sample(_rescaled(still, scale), network, dice) for scale in (1, dice.pick(1, dice(0.5, 0.9)))]
    return samples


def batches(samples: list[Sample], rng: np.random.Generator) -> Iterator[list[Sample]]:
    while True:
        yield [_cropped(samples[index], rng) for index in rng.integers(len(samples), size=_BATCH)]


def loss(answer: torch.Tensor, truth: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    """Past 0 or 1 is free where that is the truth, so the core comes out exact. Slopes count too, for strands."""
    alpha = torch.where(
        truth >= 1, answer[:, 0].clamp(max=1), torch.where(truth <= 0, answer[:, 0].clamp(min=0), answer[:, 0])
    )
    error = (alpha - truth) * weight
    return 10 * (error.abs().mean() + 0.25 * (error.diff(dim=1).abs().mean() + error.diff(dim=2).abs().mean()))


def _rescaled(still: Still, scale: float) -> Still:
    size = [max(round(side * scale / 8) * 8, _SIDE) for side in still[1].shape[::-1]]
    picture, alpha, behind = (
        None if one is None else cv2.resize(one, size, interpolation=cv2.INTER_AREA) for one in still
    )
    return picture, alpha, behind


def _sample(still: Still, network: Network | None, dice: Dice) -> Sample:
    picture, alpha, behind = still
    is_trimap = dice.chance(0.35)
    hint = trimap(alpha, dice, 30) if is_trimap else np.full(alpha.shape, UNKNOWN, np.uint8)
    if dice.chance(0.25):
        picture = _grainy(picture, dice.log(0.002, 0.02), dice)
    gain = exposure_gain(proxy.encode(picture)) * dice.log(0.6, 1.6)
    prior = _between(hint) if is_trimap and dice.chance(0.25) else _spoilt(alpha, picture, dice)
    if network and dice.chance(0.55 if is_trimap else 0.35):
        shrink = dice.pick(1, 2, 2)

        def read(box: Box, factor: int) -> Linear:
            return _shrunk(picture[box.slices], factor)

        prior = refine(Crop(read, hint, gain), _shrunk(prior, shrink), shrink, network, 4)
        prior = cv2.resize(prior, alpha.shape[::-1])
    prior = np.where(hint == UNKNOWN, prior, hint > UNKNOWN)
    plate = _plate(still, prior, dice) if behind is not None and not is_trimap and dice.chance(0.6) else None
    fore, back, odds = cues.surroundings(_shrunk(picture, cues.COARSER), _shrunk(prior, cues.COARSER), gain)
    around = cues.Surroundings(cv2.resize(fore, alpha.shape[::-1]), cv2.resize(back, alpha.shape[::-1]), odds)
    described = cues.describe(picture, around, plate, prior, hint, gain)
    square = np.ones((25, 25), np.uint8)
    band = (cv2.dilate(prior, square) > 0.04) & (cv2.erode(prior, square) < 0.96)
    target = (np.dstack([alpha, (hint == UNKNOWN) & (band | is_trimap)]) * 255).round().astype(np.uint8)
    return Sample(np.ascontiguousarray(described.transpose(1, 2, 0)), target)


def _shrunk(pixels: Floats, factor: int) -> Floats:
    return cv2.resize(pixels, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def _warped(pixels: Floats, amount: float, size: float, dice: Dice) -> Floats:
    rows, columns = np.indices(pixels.shape[:2], np.float32)
    x, y = (axis + amount * smooth_noise(dice.rng, pixels.shape, size) for axis in (columns, rows))
    return cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _grainy(picture: Linear, amount: float, dice: Dice) -> Linear:
    return np.square(np.sqrt(picture) + amount * dice.rng.standard_normal(picture.shape, np.float32))


def _between(hint: Hint) -> Alpha:
    """All that a trimap alone says."""
    to_back, to_fore = (
        cv2.distanceTransform((hint != level).view(np.uint8), cv2.DIST_L2, 3).clip(0, 1e3) for level in (0, 255)
    )
    return to_back / (to_back + to_fore)


def _spoilt(alpha: Alpha, picture: Linear, dice: Dice) -> Alpha:
    """Too small, out of line, without its thin parts, too hard or too soft, and with patches of the wrong colour."""
    shrink = dice.pick(dice(0.9, 1.6), dice(1.6, 3.4), dice(2.2, 3.6), dice(2.5, 6))
    size = [round(side / shrink) for side in alpha.shape[::-1]]
    small = cv2.resize(alpha, size, interpolation=cv2.INTER_AREA)
    small = _warped(small, dice.log(0.15, 1.3), dice.log(4, 20), dice)
    rounded = cv2.GaussianBlur(small, (0, 0), dice.log(0.7, 3))
    bias = dice.log(0.02, 0.2) * smooth_noise(dice.rng, small.shape, dice.log(5, 25)) + dice.about(0.06)
    rounded = (0.5 + (rounded - 0.5 + bias * np.minimum(6 * rounded * (1 - rounded), 1)) * dice.log(1, 3.5)).clip(0, 1)
    small += (rounded - small) * (dice(-0.1, 1.4) + 0.4 * smooth_noise(dice.rng, small.shape, 15)).clip(0, 1)
    # The coarse matte is seldom quite sure, and it makes too little of loose hair.
    doubt = (dice.pick(0, dice.log(0.03, 0.3)) * (0.3 + smooth_noise(dice.rng, small.shape, dice.log(3, 12)))).clip(
        0, 0.45
    )
    small = small.clip(0, 1) ** dice.log(0.8, 2) * (1 - doubt) + 0.3 * doubt * (1 - small) * (rounded > 0.01)
    colours = np.sqrt(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
    outline = np.argwhere((small > 0.2) & (small < 0.8))
    rows, columns = np.indices(small.shape)
    for _ in range(dice.pick(0, 0, 1, 2, 4) if len(outline) else 0):
        y, x = (outline[dice.count(0, len(outline) - 1)] + dice.rng.integers(-3, 4, 2)).clip(
            0, np.array(small.shape) - 1
        )
        alike = np.exp(-np.square(colours - colours[y, x]).sum(axis=2) / dice.log(0.05, 0.4) ** 2)
        patch = np.minimum(1.6 * alike * np.exp(-((rows - y) ** 2 + (columns - x) ** 2) / dice.log(2, 9) ** 2), 1)
        small += cv2.GaussianBlur(patch, (0, 0), 0.8) * dice(0.3, 0.9) * (float(small[y, x] < 0.5) - small)
    return cv2.resize(small.astype(np.float32), alpha.shape[::-1]).clip(0, 1)


def _plate(still: Still, prior: Alpha, dice: Dice) -> Linear:
    """What two other frames reveal, with whatever the prior missed. It is out of line, and has its own grain."""
    picture, alpha, behind = still
    hidden = cv2.dilate(prior, np.ones((dice.count(7, 25),) * 2, np.uint8))
    subject, motion = np.dstack([picture, alpha]), dice.rng.normal(0, dice.log(3, 90), 2)
    plate, seen = behind, np.zeros(alpha.shape, bool)
    for side in (-dice(0, 1), dice(0.3, 1)):
        shift = np.column_stack([np.eye(2), side * motion])
        ghost, covered = (
            cv2.warpAffine(one, shift, alpha.shape[::-1], borderMode=cv2.BORDER_REPLICATE) for one in (subject, hidden)
        )
        plate = np.where(seen[..., None], plate, behind + ghost[..., 3:] * (ghost[..., :3] - behind))
        seen |= covered < 0.12
    plate = _warped(plate, dice.pick(dice(0.1, 0.5), dice.log(0.3, 2), dice.log(0.3, 5)), dice.log(30, 200), dice)
    if dice.chance(0.25):
        plate = cv2.GaussianBlur(plate, (0, 0), dice(0.5, 1.6))
    light = np.exp(dice.log(0.01, 0.25) * smooth_noise(dice.rng, alpha.shape, 70))[..., None]
    plate = _grainy(plate.clip(0) * light, dice.log(0.002, 0.015), dice)
    if dice.chance(0.15):
        wrong = smooth_noise(dice.rng, alpha.shape, 40) > 0.8
        plate[wrong] = plate[::-1, ::-1][wrong]
    plate[~seen] = -1
    return plate


def _cropped(sample: Sample, rng: np.random.Generator) -> Sample:
    rows, columns = np.nonzero(sample.target[4::8, 4::8, 1])
    index = rng.integers(max(len(rows), 1))
    middle = (8 * rows[index], 8 * columns[index]) if len(rows) else (0, 0)
    y, x = np.clip(np.add(middle, rng.integers(-16, 17, 2)) - _SIDE // 2, 0, np.subtract(sample.cues.shape[:2], _SIDE))
    down, across, turned = rng.choice([-1, 1], 3)
    parts = (whole[y : y + _SIDE, x : x + _SIDE][::down, ::across] for whole in sample)
    return Sample(*(part.swapaxes(0, 1) if turned > 0 else part for part in parts))
