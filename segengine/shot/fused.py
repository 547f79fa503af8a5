"""The fused method on a shot: from a frame's coarse matte to its alpha at full size."""

from collections.abc import Callable, Sequence
from functools import cache

import cv2
import numpy as np

from segengine.arrays import FOREGROUND, UNKNOWN, Alpha, Box, Linear, Maps, Transform
from segengine.edge import refine
from segengine.edge.specks import despeckle
from segengine.footage import Picture
from segengine.fuse.coarse import Coarse
from segengine.motion import proxy
from segengine.network import shipped
from segengine.shot.cache import key
from segengine.shot.classification import Classification
from segengine.shot.solve import Solver
from segengine.shot.workers import Workers

_REACH = 2
_STILL_PASSES = (4, 2, 2, 1, 1)
"""A single picture has no neighbours to learn from, and time to spare."""


class Fused:
    def __init__(self, solver: Solver, fit_colours: Callable[[Workers], Classification]) -> None:
        self.solver, self._fit_colours = solver, fit_colours
        self._colours: Classification | None = None

    def key(self, frame: int) -> str:
        return key(self.solver.parts.of(frame).key, frame)

    def ready(self, frames: Sequence[int], workers: Workers, maps: bool = False) -> None:
        self.solver.ready(frames, workers)
        if maps and self._colours is None:
            self._colours = self._fit_colours(workers)

    def maps(self, frame: int, picture: Picture) -> Maps:
        assert self._colours, "`ready` must be told that maps are wanted"
        maps = self._colours.maps(frame, picture)
        maps[..., 2] = self.c(frame, picture)
        return maps

    def c(self, frame: int, picture: Picture) -> Alpha:
        prepared, (coarse, t) = self.solver.prepared, self._coarse(frame)
        hint, canvas = self.solver.hints.drawn.at(frame), Box.of(picture.pixels)
        coarseness = prepared.shrink / coarse.frame.from_proxy[0, 0]
        still = len(prepared.plate.frames) == 1
        shrinks = refine.shrinks(coarseness)
        shrinks = [*shrinks[:-3], *(one for one in _STILL_PASSES if one <= max(coarseness, 1))] if still else shrinks
        alpha = (hint == FOREGROUND).astype(np.float32)
        extent = coarse.extent(t, prepared.shrink)
        if not extent.area:
            return alpha
        x0, y0, x1, y1 = extent.grown(3 * refine.CELL * shrinks[0]).within(canvas)
        # Each level's cells keep their places from frame to frame, so that a still edge gives a still alpha.
        grid = refine.CELL * shrinks[0]
        box = Box(x0 // grid * grid, y0 // grid * grid, x1, y1)
        behind = self.behind(frame) if len(coarse.views) > 1 else None
        crop = refine.Crop(
            lambda part, shrink: picture.linear(part.moved(*box[:2]).within(box), shrink),
            hint[box.slices],
            float(coarse.gains[t]),
            behind and (lambda part: behind(part.moved(*box[:2]))),
        )
        level = Box(box.x0 // shrinks[0], box.y0 // shrinks[0], -(-x1 // shrinks[0]), -(-y1 // shrinks[0]))
        prior = coarse.matte(t, level, prepared.shrink / shrinks[0])
        for before, shrink in zip([shrinks[0], *shrinks], shrinks, strict=False):
            if before != shrink:
                prior = cv2.resize(prior, None, fx=2, fy=2)[: -(-box.height // shrink), : -(-box.width // shrink)]
            prior = refine.refine(crop, prior, shrink, shipped("edge"), 3 * _REACH if still else _REACH)
        np.copyto(alpha[box.slices], despeckle(prior), where=crop.hint == UNKNOWN)
        return alpha

    def behind(self, frame: int, full_size: bool = False) -> Callable[[Box], Linear]:
        """The clean plate. From the proxies it costs little; at full size, other frames are read again."""
        solver, part = self.solver, self.solver.parts.of(frame)

        @cache
        def pictures(t: int) -> tuple[proxy.Proxy, Transform]:
            source, number = solver.prepared, part.frames[0] + t
            if solver.clean and t == len(part.frames):
                source, number = solver.clean, solver.clean_frame(part)
            if full_size and source.shrink > 1:
                return proxy.encode(source.plate.read(number).linear()), np.diag([source.shrink, source.shrink, 1.0])
            return source.proxy(number), np.eye(3)

        coarse, t = self._coarse(frame)
        return coarse.plate(t, pictures, solver.prepared.shrink)

    def _coarse(self, frame: int) -> tuple[Coarse, int]:
        part = self.solver.parts.of(frame)
        return self.solver.coarse(part), frame - part.frames[0]
