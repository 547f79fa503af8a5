"""A view that holds the background still, by turning, moving and scaling each frame (section 7)."""

from collections.abc import Iterable, Mapping, Sequence

import cv2
import numpy as np

from segengine.arrays import Box, Floats, Points, Transform
from segengine.motion.clean_plate import on_centres
from segengine.motion.tracking import Matches

FEWEST_POINTS = 4

Track = Mapping[int, Sequence[float]]
"""Where one point of the background is on each frame that shows it."""


def similarity(source: Points, target: Points) -> Transform:
    """The rotation, uniform scale and translation that bring `source` nearest to `target`, by least squares."""
    start, end = source @ (1, 1j), target @ (1, 1j)
    (turn, shift), *_ = np.linalg.lstsq(np.stack([start, np.ones_like(start)], axis=1), end)
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]])


def robust_similarity(matches: Matches, tolerance: float) -> Transform | None:
    """The similarity from the second frame back to the first that most matches agree on, if four or more do."""
    if len(matches) < FEWEST_POINTS:
        return None
    first, second = matches[:, 0].astype(np.float64), matches[:, 1].astype(np.float64)
    _, agree = cv2.estimateAffinePartial2D(second, first, ransacReprojThreshold=tolerance)
    if agree is None or agree.sum() < FEWEST_POINTS:
        return None
    kept = agree.ravel() == 1
    fitted = similarity(second[kept], first[kept])
    # Things that sway a little pass the first test, and would add up to a drift.
    error = np.linalg.norm(moved(second, fitted) - first, axis=1)
    kept &= error <= 2 * np.median(error[kept])
    return similarity(second[kept], first[kept]) if kept.sum() >= FEWEST_POINTS else fitted


def chain(steps: Iterable[Transform]) -> list[Transform]:
    """From each frame to the first, given each frame's step back to the one before it."""
    views: list[Transform] = [np.eye(3)]
    for step in steps:
        views.append(views[-1] @ step)
    return views


def follow(tracks: Sequence[Track], frames: Sequence[int]) -> list[Transform]:
    """From each frame to the first, by the artist's tracks. Stops short at a frame that too few known tracks reach.

    Tracks may start and end: a new one takes its place in the stable view from the frame on which it appears.
    """
    places: dict[int, Points] = {}
    views: list[Transform] = []
    for frame in frames:
        here = {i: np.array(track[frame], float) for i, track in enumerate(tracks) if frame in track}
        shared = [i for i in here if i in places]
        if len(shared if views else here) < FEWEST_POINTS:
            break
        source, target = np.array([here[i] for i in shared]), np.array([places[i] for i in shared])
        views.append(similarity(source, target) if views else np.eye(3))
        places = {i: moved(point, views[-1]) for i, point in here.items()} | places
    return views


def moved(points: Points, transform: Transform) -> Points:
    """Apply an affine transform."""
    return points @ transform[:2, :2].T + transform[:2, 2]


def translation(dx: float, dy: float) -> Transform:
    return np.array([[1.0, 0, dx], [0, 1, dy], [0, 0, 1]])


def extent(views: Iterable[Transform], size: tuple[int, int]) -> Box:
    """The part of the stable view that any frame covers."""
    frame = np.array([[0.0, 0], [1, 0], [0, 1], [1, 1]]) * size
    corners = np.concatenate([moved(frame, view) for view in views]).round(3)
    return Box(*map(int, np.floor(corners.min(axis=0))), *map(int, np.ceil(corners.max(axis=0))))


def warp(picture: Floats, transform: Transform, size: tuple[int, int]) -> Floats:
    """Resample a picture into another view. What it does not cover is 0."""
    return np.asarray(cv2.warpAffine(picture, on_centres(transform)[:2], size, flags=cv2.INTER_LINEAR), np.float32)


def warp_weighted(picture: Floats, weights: Floats, transform: Transform, size: tuple[int, int]) -> Floats:
    """As `warp`, for (H, W, 3), but each pixel counts by its weight, and the picture's edge does not fade to black."""
    total = np.maximum(warp(weights, transform, size), 1e-12)
    return np.asarray(warp(picture * weights[..., None], transform, size) / total[..., None], np.float32)
