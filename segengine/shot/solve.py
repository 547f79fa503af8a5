"""The second step of the fused method: coarse mattes, a part at a time."""

from collections.abc import Sequence
from dataclasses import fields
from functools import partial
from itertools import groupby

import cv2
import numpy as np

from segengine.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Box, Hint
from segengine.fuse import sweeps
from segengine.fuse.coarse import Coarse
from segengine.fuse.stage import Bytes, Stretch
from segengine.hints.rough import hint_from_mask
from segengine.motion.proxy import Proxy
from segengine.network import shipped
from segengine.shot.cache import Arrays, key
from segengine.shot.chunks import Part, Parts
from segengine.shot.hinting import require_both
from segengine.shot.prepare import Prepared
from segengine.shot.small_hints import SmallHints
from segengine.shot.workers import Workers


class Solver:
    def __init__(
        self, prepared: Prepared, hints: SmallHints, others: Sequence[SmallHints], clean: Prepared | None
    ) -> None:
        self.prepared, self.hints, self.clean = prepared, hints, clean
        self._others = others
        self.parts = Parts(prepared, self._inputs, partial(hints.has, FOREGROUND))

    def ready(self, frames: Sequence[int], workers: Workers) -> None:
        """Solve the parts of these frames, and those that they start from."""
        outwards = sorted(self.prepared.plate.frames, key=lambda frame: abs(frame - frames[0]))
        self.parts.look_ahead(frames, workers)
        require_both(
            self.hints.name,
            *(any(self.hints.has(level, one) for one in outwards) for level in (FOREGROUND, BACKGROUND)),
        )
        needed: dict[str, Part] = {}
        for frame in frames:
            part: Part | None = self.parts.of(frame, workers)
            while part and part.key not in needed and not self.prepared.cache.has(part.key):
                needed[part.key] = part
                part = None if part.seed is None else self.parts.of(part.seed)
        waves = groupby(sorted(needed.values(), key=lambda part: part.depth), lambda part: part.depth)
        workers.in_waves("Solving", self._keep, [list(wave) for _, wave in waves])

    def coarse(self, part: Part) -> Coarse:
        return Coarse(**self.prepared.cache.held(part.key, partial(self._solve, part)))

    def clean_frame(self, part: Part) -> int:
        """The frame of the artist's clean plate that serves a part."""
        frames = self.clean.plate.frames if self.clean else part.own
        return min(max(part.own[len(part.own) // 2], frames[0]), frames[-1])

    def stretch(self, part: Part, frames: range) -> Stretch:
        others = [[other.small(frame) for other in self._others] for frame in frames]
        hints = [_without(self.hints.small(frame), theirs) for frame, theirs in zip(frames, others, strict=True)]
        if part.seed is not None:
            source = self.parts.of(part.seed)
            for t, frame in enumerate(frames):
                if frame in source.own:
                    matte = self.coarse(source).matte(frame - source.frames[0], Box.of(hints[t]), 1)
                    hints[t] = np.where(hints[t] == UNKNOWN, _handed_over(matte), hints[t])

        def proxy(t: int) -> Proxy:
            return self.prepared.proxy(frames[t])

        return Stretch(
            proxy,
            hints,
            [self.prepared.step(frame) for frame in frames[1:]],
            [self.hints.rough(frame) for frame in frames] if self.hints.has_mask else None,
            [_occupied(theirs) for theirs in others] if self._others else None,
            self.clean.proxy(self.clean_frame(part)) if self.clean else None,
        )

    def _inputs(self, frame: int) -> str:
        clean = self.clean and self.clean.fingerprint(
            min(max(frame, self.clean.plate.frames[0]), self.clean.plate.frames[-1])
        )
        return key(self.prepared.fingerprint(frame), [one.key(frame) for one in (self.hints, *self._others)], clean)

    def _keep(self, part: Part) -> None:
        self.coarse(part)

    def _solve(self, part: Part) -> Arrays:
        stretch, network = self.stretch(part, part.frames), shipped("fusion")
        # An outer shape alone says that the subject is in it. With neither kind of hint, there is nothing to go by.
        if any((hint != BACKGROUND).any() and (hint != UNKNOWN).any() for hint in stretch.hints):
            coarse = Coarse.of(sweeps.solve(stretch, lambda _stage, _t, cues: network(cues)))
        else:
            coarse = Coarse.empty(len(part.frames), Box.of(stretch.hints[0]))
        return {field.name: getattr(coarse, field.name) for field in fields(coarse)}


def _without(hint: Hint, others: Sequence[Hint]) -> Hint:
    """Another subject's foreground is this one's background."""
    for other in others:
        hint[(other == FOREGROUND) & (hint == UNKNOWN)] = BACKGROUND
    return hint


def _occupied(others: Sequence[Hint]) -> Bytes:
    """Inside another subject's garbage matte, or on its foreground if it has none."""
    masks = [other != BACKGROUND if np.mean(other == BACKGROUND) > 0.2 else other == FOREGROUND for other in others]
    return np.logical_or.reduce(masks) * np.uint8(255)


def _handed_over(matte: np.ndarray) -> Hint:
    """A neighbouring part's matte as hints: its solid parts, and a roomy garbage matte."""
    hint = hint_from_mask(cv2.convertScaleAbs(matte, alpha=255))
    rim = 2 + round(0.02 * float(matte.sum()) ** 0.5)
    hint[cv2.erode(matte, np.ones((2 * rim + 1,) * 2, np.uint8)) > 0.95] = FOREGROUND
    return hint
