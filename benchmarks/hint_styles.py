"""The benchmark's shots under other kinds of hint than their own."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from segengine.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Box
from training.shots.hint_styles import stroke_hint

Style = Callable[[Path], Iterator[tuple[int, np.ndarray]]]
"""From a shot's folder, an 8-bit image for some of its frames."""


def images(folder: Path) -> Iterator[tuple[int, np.ndarray]]:
    for path in sorted(folder.glob("*.png")):
        yield int(path.suffixes[-2][1:]), cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


def truths(shot: Path) -> Iterator[tuple[int, np.ndarray]]:
    """From 0 to 1. What is not scored counts as a little of the subject, so that no hint is drawn on it."""
    for frame, truth in images(shot / "truth"):
        yield frame, np.where((truth == 170) & (not shot.name.startswith("soft")), 0.4, truth / 255).astype(np.float32)


def boxes(shot: Path) -> Iterator[tuple[int, np.ndarray]]:
    """Each garbage matte replaced by the box around it."""
    for frame, hint in images(shot / "hints"):
        boxed = np.full_like(hint, BACKGROUND)
        boxed[Box.around(hint != BACKGROUND).slices] = UNKNOWN
        yield frame, np.maximum(boxed, hint)


def keys(shot: Path) -> Iterator[tuple[int, np.ndarray]]:
    """Nothing on the frames between the five keys."""
    return ((frame, hint) for frame, hint in images(shot / "hints") if (hint == FOREGROUND).any())


def strokes(shot: Path) -> Iterator[tuple[int, np.ndarray]]:
    """A few strokes in the subject and a few around it, on the middle frame alone."""
    frames = list(truths(shot))
    frame, truth = frames[len(frames) // 2]
    yield frame, stroke_hint(truth, np.random.default_rng(0))


def rough_masks(shot: Path) -> Iterator[tuple[int, np.ndarray]]:
    """The truth moved by up to 4 pixels each way on each frame, shrunk 8 times, and blown up in blocks."""
    rng = np.random.default_rng(0)
    for frame, truth in truths(shot):
        size, shift = truth.shape[::-1], np.column_stack([np.eye(2), rng.integers(-4, 5, 2)])
        moved = cv2.warpAffine(truth, shift, size, borderMode=cv2.BORDER_REPLICATE)
        small = cv2.resize(moved, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA) > 0.5
        yield frame, cv2.resize(small * np.uint8(255), size, interpolation=cv2.INTER_NEAREST_EXACT)


def write(style: Style, shot: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for frame, image in style(shot):
        cv2.imwrite(str(folder / f"image.{frame}.png"), image)
    return folder
