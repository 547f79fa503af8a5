"""The paper's loop (section 4): a round's maps, thresholded, cleaned up and painted, are the next round's hints."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np

from segengine.arrays import BACKGROUND, KNOWN, UNKNOWN, Box, Floats, Hint, Maps
from segengine.hints import picking
from segengine.hints.layers import flatten
from segengine.hints.regions import dilate_unknown, remove_small_regions
from segengine.hints.thresholds import Thresholds, threshold
from segengine.review.doubt import Signs
from segengine.shot.cache import Arrays, key
from segengine.shot.drawing import value_at
from segengine.shot.hinting import Hints, Paint
from segengine.shot.prepare import Prepared
from segengine.shot.shot_file import Round
from segengine.shot.workers import Workers

_SMALL_SHARE = 0.01
"""Unless the artist says otherwise, a region is small below this share of the frame's unknown area."""


class Classified(Protocol):
    """A shot under one of the two methods."""

    def key(self, frame: int, maps: bool = False) -> str:
        """Changes whenever the frame's C may, or its maps."""

    def ready(self, frames: Sequence[int], workers: Workers, maps: bool = False) -> None:
        """Do, in parallel, the work that these frames share. `maps` says whether more than C will be asked for."""

    def signs(self, frame: int) -> Signs: ...

    def c(self, frame: int) -> Floats: ...

    def maps(self, frame: int) -> Maps: ...


def sampled_maps(classified: Classified, prepared: Prepared, workers: Workers) -> Floats:
    """(N, 3): unknown pixels from all over the shot, to pick thresholds from."""
    frames = picking.frames_to_sample(prepared.plate.frames)

    def make() -> Arrays:
        work = partial(_unknown_pixels, classified)
        return {"pixels": np.concatenate(list(workers.map("Picking thresholds", work, frames)))}

    return prepared.cache.get(key("sampled maps", [classified.key(frame, maps=True) for frame in frames]), make)[
        "pixels"
    ]


def cleaned(hint: Hint, maps: Maps, min_region: int, dilate: int) -> Hint:
    """Section 4.1, except that what was hinted before this round stays as it was."""
    if min_region:
        hint = remove_small_regions(hint, min_region)
    if dilate:
        hint = dilate_unknown(hint, dilate)
    hinted = threshold(maps, Thresholds(0, KNOWN, KNOWN, -1, 2))
    return np.where(hinted == UNKNOWN, hint, hinted)


class NextRound:
    """The hints that a round leaves. They are cached, or each round would redo all those before it."""

    def __init__(
        self, before: Hints, classified: Classified, step: Round, picked: Thresholds, prepared: Prepared
    ) -> None:
        self.name = f"{before.name}, after its thresholds"
        self.is_drawn = False
        self._classified, self._step, self._picked, self._prepared = classified, step, picked, prepared
        self._paint = Paint(prepared.plate, step.paint, step.strokes, before.name)

    def at(self, frame: int) -> Hint:
        stored = self._prepared.cache.get(self._unpainted(frame), partial(self._thresholded, frame))
        hint = np.full(self._prepared.plate.size[::-1], BACKGROUND, np.uint8)
        hint[Box(*stored["box"]).slices] = stored["levels"]
        return flatten(self._paint.layers(frame), self._prepared.plate.size, hint)

    def key(self, frame: int) -> str:
        return key(self._unpainted(frame), self._paint.key(frame))

    def _limits(self, frame: int) -> Thresholds:
        given = {name: value_at(keyed, frame) for name, keyed in self._step.thresholds}
        return replace(self._picked, **{name: value for name, value in given.items() if value is not None})

    def _unpainted(self, frame: int) -> str:
        return key(
            "round",
            self._classified.key(frame, maps=True),
            self._limits(frame),
            self._step.min_region,
            self._step.dilate,
        )

    def _thresholded(self, frame: int) -> Arrays:
        maps = self._classified.maps(frame)
        free = maps[..., 1] < KNOWN
        # With a margin, so that a region at the box's edge still sees the background around it.
        box = Box.around(free).grown(self._step.dilate + 1).within(Box.of(maps))
        maps, min_region = maps[box.slices], self._step.min_region
        if min_region is None:
            min_region = round(_SMALL_SHARE * np.count_nonzero(free))
        levels = cleaned(threshold(maps, self._limits(frame)), maps, min_region, self._step.dilate)
        return {"box": np.array(box), "levels": levels}


def _unknown_pixels(classified: Classified, frame: int) -> Floats:
    return picking.unknown_pixels(classified.maps(frame))
