"""The camera's motion as it shows in the background near a subject."""

import cv2
import numpy as np

from segengine.arrays import BACKGROUND, FOREGROUND, Box, Hint, Transform
from segengine.motion.stabilise import moved
from segengine.motion.tracking import Matches

_ENOUGH = 12
_NEAREST = 70


def step_back(matches: Matches, hint: Hint, box: Box) -> Transform:
    """From a frame to the one before it. With parallax no one motion is right, so the points nearest `box` decide."""
    columns, rows = matches[:, 1].astype(int).clip(0, np.subtract(hint.shape[::-1], 1)).T
    levels = hint[rows, columns]
    outside = levels == BACKGROUND
    matches = matches[outside if outside.sum() >= _ENOUGH else levels != FOREGROUND]
    if outside.sum() >= _ENOUGH:
        distance = np.maximum(np.maximum(box[:2] - matches[:, 1], matches[:, 1] - box[2:]), 0)
        matches = matches[np.argsort(np.hypot(*distance.T), kind="stable")[:_NEAREST]]
    if len(matches) < _ENOUGH // 2:
        return np.eye(3)
    before, after = np.ascontiguousarray(matches.swapaxes(0, 1), np.float64)
    pixel = np.sqrt(hint.size / 100_000)
    if np.median(np.abs(before - after)) < 0.04 * pixel:
        return np.eye(3)
    fit = cv2.estimateAffine2D if len(matches) >= 2 * _ENOUGH else cv2.estimateAffinePartial2D
    affine, _ = fit(after, before, ransacReprojThreshold=0.5 * pixel, maxIters=200)
    if affine is None or not np.abs(affine[:, :2] - np.eye(2)).max() < 0.25:
        return np.eye(3)
    step = np.vstack([affine, (0, 0, 1)])
    # Water and leaves give a locked camera a drift that most points do not share.
    errors = [np.quantile(np.abs(moved(after, one) - before).sum(axis=1), 0.35) for one in (np.eye(3), step)]
    return np.eye(3) if errors[0] <= errors[1] else step
