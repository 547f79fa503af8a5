"""Masks as another tool gives them: coarse, shaky, and wrong in places."""

from collections.abc import Sequence

import cv2
import numpy as np

from segengine.arrays import Alpha, Floats
from training.shots.dice import Dice


def smooth_noise(rng: np.random.Generator, shape: tuple[int, ...], cell: float) -> Floats:
    """Of about unit variance, with features `cell` pixels across."""
    coarse = rng.standard_normal((int(shape[0] / cell) + 2, int(shape[1] / cell) + 2), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def random_rough_masks(alphas: Sequence[Alpha], rng: np.random.Generator) -> list[Alpha]:
    dice, (height, width) = Dice(rng), alphas[0].shape
    shrink = dice.log(2, 12)
    small = max(round(width / shrink), 2), max(round(height / shrink), 2)
    blocky, hard = dice.chance(0.35), dice.chance(0.7)
    growth, jitter, wobble, cell = dice.about(1.5), dice.log(0.3, 6), dice.log(0.2, 2.5), dice.log(8, 40)
    blunders, flicker = dice.pick(0, 0.1, 0.3, 0.7), dice(0, 1)
    lasting = smooth_noise(rng, (height, width), cell)
    masks = []
    for alpha in alphas:
        solid = (alpha > 0.5).view(np.uint8)
        depth = cv2.distanceTransform(solid, cv2.DIST_L2, 3) - cv2.distanceTransform(1 - solid, cv2.DIST_L2, 3)
        error = (1 - flicker) * lasting + flicker * smooth_noise(rng, alpha.shape, cell)
        mask = (depth + growth + dice.about(0.5 * flicker) + wobble * error > 0).astype(np.float32)
        rim = np.argwhere(np.abs(depth) < 2)
        for _ in range(rng.poisson(blunders) if len(rim) else 0):
            y, x = rim[rng.integers(len(rim))].tolist()
            axes = [int(np.sqrt(solid.sum()) * dice(0.05, 0.25)) + 1 for _ in range(2)]
            cv2.ellipse(mask, (x, y), axes, dice(0, 180), 0, 360, (dice.pick(0, 0, 1),), -1)
        shift = np.array([[1, 0, dice.about(jitter)], [0, 1, dice.about(jitter)]])
        mask = cv2.warpAffine(mask, shift, (width, height), borderMode=cv2.BORDER_REPLICATE)
        mask = cv2.resize(mask, small, interpolation=cv2.INTER_AREA)
        mask = cv2.resize(mask, (width, height), interpolation=cv2.INTER_NEAREST_EXACT if blocky else cv2.INTER_LINEAR)
        masks.append((mask > 0.5).astype(np.float32) if hard else mask.clip(0, 1))
    return masks
