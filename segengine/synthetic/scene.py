"""A whole generated shot, and its frames."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from segengine.arrays import Alpha, Box, Floats, Linear
from segengine.synthetic.backdrop import Flat, PaintedFlat
from segengine.synthetic.blur import blur_reach, blurred
from segengine.synthetic.camera import Camera
from segengine.synthetic.film import Film
from segengine.synthetic.lighting import Lighting
from segengine.synthetic.puppet import Puppet
from segengine.synthetic.raster import composite

_MOST_EXPOSURES = 5
"""Motion blur is the mean of this many moments at most."""


@dataclass(frozen=True, eq=False)
class Rendered:
    """One frame. All but the plate and the alphas are worked out when first asked for."""

    plate: NDArray[np.uint8]
    """(H, W, 3) sRGB."""
    alphas: list[Alpha]
    """What can be seen of each subject, front to back."""
    _scene: "Scene"
    _t: int
    _empty_set: Floats
    _figures: list[tuple[Floats, Box]]
    _cover: Floats | None

    @cached_property
    def alpha(self) -> Alpha:
        return np.minimum(sum(self.alphas[1:], self.alphas[0]), 1)

    @cached_property
    def background(self) -> NDArray[np.uint8]:
        """The plate without the subjects or their shadows, and with the same grain."""
        return self._scene.develop(self._empty_set.copy(), self._cover, self._t)

    @cached_property
    def foreground(self) -> Linear:
        """The light that the subjects add to the plate: premultiplied by `alpha`."""
        canvas = np.zeros_like(self._empty_set)
        for figure, box in reversed(self._figures):
            composite(canvas, figure, box.x0, box.y0)
        film = self._scene.film
        light = canvas[..., :3] * np.array(film.tint, np.float32) * np.float32(film.exposure(self._t))
        return light if self._cover is None else light * (1 - self._cover[..., 3:])


@dataclass(frozen=True, eq=False)
class Scene:
    size: tuple[int, int]
    """Width and height."""
    length: int
    subjects: list[Puppet]
    """Front to back."""
    backdrop: list[Flat]
    """Back to front."""
    extras: list[Puppet] = field(default_factory=list)
    """What moves behind the subjects."""
    occluders: list[Flat] = field(default_factory=list)
    camera: Camera = field(default_factory=Camera)
    lighting: Lighting = field(default_factory=Lighting)
    film: Film = field(default_factory=Film)

    def render(self, t: int) -> Rendered:
        """Frame `t`, from 0."""
        empty_set = self._empty_set(t)
        canvas = empty_set.copy()
        figures = [self._figure(subject, t) for subject in self.subjects]
        view = self.camera.view(t, self.size)
        for subject, (figure, box) in zip(self.subjects, figures, strict=True):
            for shadow in self.lighting.shadows:
                shadow.cast(canvas, figure, box, view[1] @ (subject.x(t), subject.y(t), 1))
        for figure, box in reversed(figures):
            composite(canvas, figure, box.x0, box.y0)
        cover = self._flats(self._painted_occluders, t, 1.5) if self.occluders else None
        alphas = self._visible(figures, cover)
        return Rendered(self.develop(canvas, cover, t), alphas, self, t, empty_set, figures, cover)

    def develop(self, canvas: Floats, cover: Floats | None, t: int) -> NDArray[np.uint8]:
        """Put the occluders over a canvas, which this uses up, and film it."""
        if cover is not None:
            composite(canvas, cover, 0, 0)
        canvas *= np.float32(self.film.exposure(t))
        return self.film.develop(canvas, t)

    def _blank(self) -> Floats:
        return np.zeros((self.size[1], self.size[0], 4), np.float32)

    def _paint(self, flats: list[Flat]) -> list[PaintedFlat]:
        return [PaintedFlat(flat, self.camera, self.size, self.length, float(self.lighting.angle)) for flat in flats]

    @cached_property
    def _painted_backdrop(self) -> list[PaintedFlat]:
        return self._paint(self.backdrop)

    @cached_property
    def _painted_occluders(self) -> list[PaintedFlat]:
        return self._paint(self.occluders)

    @cached_property
    def _still_backdrop(self) -> Floats | None:
        still = all(flat.still for flat in self._painted_backdrop)
        return self._flats(self._painted_backdrop, 0, 0.0) if still else None

    def _flats(self, flats: list[PaintedFlat], t: int, nearness: float) -> Floats:
        canvas = self._blank()
        for flat in flats:
            flat.draw(canvas, t)
        half = self.camera.shutter / 2
        smear = self.camera.view(t + half, self.size, nearness) - self.camera.view(t - half, self.size, nearness)
        return blurred(canvas, 0, (smear[0, 2], smear[1, 2]))

    def _empty_set(self, t: int) -> Floats:
        still = self._still_backdrop
        canvas = self._flats(self._painted_backdrop, t, 0.6) if still is None else still.copy()
        for extra in self.extras:
            figure, box = self._figure(extra, t, 2)
            composite(canvas, figure, box.x0, box.y0)
        return canvas

    def _figure(self, puppet: Puppet, t: int, most_exposures: int = _MOST_EXPOSURES) -> tuple[Floats, Box]:
        """A puppet alone, lit and blurred, cut down to the box that it covers."""
        unit, shutter, light = self.size[1], self.camera.shutter, float(self.lighting.angle)

        def pose(moment: float) -> np.ndarray:
            return puppet.pose(moment, self.camera.view(moment, self.size))

        travel = np.abs((pose(t + shutter / 2) - pose(t - shutter / 2))[:, :2] @ (0, 0.1, 1)).max() if shutter else 0
        count = min(max(math.ceil(travel / 1.5), 1), most_exposures)
        canvas = self._blank()
        scratch = self._blank() if count > 1 else canvas
        box = Box(0, 0, 0, 0)
        for index in range(count):
            moment = t + shutter * ((index + 0.5) / count - 0.5)
            drawn = puppet.draw(scratch if index else canvas, pose(moment), moment, light)
            box = box.joined(drawn)
            if index:
                canvas[drawn.slices] += scratch[drawn.slices]
                scratch[drawn.slices] = 0
        if not box.area:
            return np.zeros((0, 0, 4), np.float32), Box(0, 0, 0, 0)
        sigma, smear = puppet.defocus * unit, (puppet.smear[0] * unit, puppet.smear[1] * unit)
        box = box.grown(blur_reach(sigma, smear)).within(Box.of(canvas))
        figure = canvas[box.slices] / np.float32(count)
        feet = self.camera.view(t, self.size) @ (puppet.x(t), puppet.y(t), 1)
        self.lighting.shade(figure, unit, puppet.brightness(t), t, (box.x0 - feet[0], box.y0 - feet[1]))
        return blurred(figure, sigma, smear), box

    def _visible(self, figures: list[tuple[Floats, Box]], cover: Floats | None) -> list[Alpha]:
        shape = self.size[1], self.size[0]
        clear = np.ones(shape, np.float32) if cover is None else 1 - cover[..., 3]
        alphas = []
        for figure, box in figures:
            seen = figure[..., 3] * clear[box.slices]
            # Rounding in the blurs must not leave the core short of 1, or the background above 0.
            seen[seen > 1 - 1e-4], seen[seen < 1e-4] = 1, 0
            clear[box.slices] -= seen
            alphas.append(np.zeros(shape, np.float32))
            alphas[-1][box.slices] = seen
        return alphas
