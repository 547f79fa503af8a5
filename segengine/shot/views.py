"""The stable view of a shot (section 7): from the artist's tracks, or from points tracked in the known background."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from segengine.arrays import BACKGROUND, FOREGROUND, Transform
from segengine.errors import SegengineError
from segengine.motion import stabilise
from segengine.shot.hinting import Hints
from segengine.shot.prepare import Prepared
from segengine.shot.workers import Workers

_TOLERANCE = 1.5
"""Proxy pixels by which a point may stray from the camera's motion."""


def stable_views(
    prepared: Prepared, tracks: Sequence[stabilise.Track], hints: Sequence[Hints], workers: Workers
) -> tuple[dict[int, Transform], tuple[int, int]]:
    """Each frame's transform to a view that holds all of them, and that view's size."""
    plate = prepared.plate
    if tracks:
        on_canvas = [{frame: np.add(at, plate.display[:2]).tolist() for frame, at in one.items()} for one in tracks]
        views = stabilise.follow(on_canvas, plate.frames)
        if len(views) < len(plate.frames):
            raise SegengineError(
                f"{plate.name}: frame {plate.frames[len(views)]} has fewer than {stabilise.FEWEST_POINTS} tracks that "
                "reach it from earlier frames. Extend the tracks, or remove them all to have points found."
            )
    else:
        prepared.read_ahead(plate.frames, workers)
        views = stabilise.chain(workers.map("Stabilising", partial(_step_back, prepared, hints), plate.frames[1:]))
    box = stabilise.extent(views, plate.size)
    corner = stabilise.translation(-box.x0, -box.y0)
    return {frame: corner @ view for frame, view in zip(plate.frames, views, strict=True)}, (box.width, box.height)


def _step_back(prepared: Prepared, hints: Sequence[Hints], frame: int) -> Transform:
    """Points outside the outer shapes if they suffice, else all but the foreground, else no motion."""
    matches = prepared.step(frame).matches * np.float32(prepared.shrink)
    columns, rows = matches[:, 1].astype(int).clip(0, np.subtract(prepared.plate.size, 1)).T
    levels = np.array([one.at(frame)[rows, columns] for one in hints]).reshape(len(hints), len(matches))
    for usable in ((levels == BACKGROUND).all(axis=0), (levels != FOREGROUND).all(axis=0)):
        step = stabilise.robust_similarity(matches[usable], _TOLERANCE * prepared.shrink)
        if step is not None:
            return step
    return np.eye(3)
