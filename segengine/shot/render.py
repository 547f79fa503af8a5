"""The last step: one frame's mattes, foregrounds, clean plates or maps, at full size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal, TypeAlias

import cv2
import numpy as np

from segengine.arrays import Alpha, Box, Floats, Linear
from segengine.edge.foreground import foreground
from segengine.edge.soft_alpha import soft_alpha
from segengine.edge.spread import spread
from segengine.footage import Output, Picture, Plate
from segengine.footage.colour import as_floats
from segengine.shot.drawing import value_at
from segengine.shot.fused import Fused
from segengine.shot.job import Solved

if TYPE_CHECKING:
    from segengine.footage.movie_output import MovieOutput

Kind: TypeAlias = Literal["matte", "foreground", "clean plate", "maps"]


@dataclass(frozen=True)
class Order:
    """One sequence or movie to write."""

    kind: Kind
    subject: int
    output: "Output | MovieOutput"


def render(plate: Plate, solved: Sequence[Solved], orders: Sequence[Order], frame: int) -> list[Callable[[], None]]:
    """Write a frame. What must be written in order is returned instead."""
    picture = plate.read(frame)
    alphas = mattes(solved, frame, picture) if any(order.kind != "maps" for order in orders) else []
    waiting = []
    for order in orders:
        one, output, header = solved[order.subject], order.output, picture.header
        write: Callable[[], None]
        if isinstance(output, Output) and order.kind == "maps":
            write = partial(output.write_maps, frame, one.classified.maps(frame, picture), header)
        elif order.kind == "matte":
            write = partial(output.write_matte, frame, alphas[order.subject], header)
        elif order.kind == "foreground":
            pixels = unmixed(plate, one, frame, picture, alphas[order.subject])
            write = partial(output.write_picture, frame, pixels, header, alphas[order.subject], plate.colorspace)
        else:
            pixels = emptied(plate, solved, frame, picture, alphas)
            write = partial(output.write_picture, frame, pixels, header, None, plate.colorspace)
        if output.in_order:
            waiting.append(write)
        else:
            write()
    return waiting


def mattes(solved: Sequence[Solved], frame: int, picture: Picture) -> list[Alpha]:
    """Each subject's matte, less what those in front of it have taken."""
    alphas: list[Alpha] = []
    for one in solved:
        alpha, ramp = one.classified.c(frame, picture), ramp_at(one, frame)
        alpha = alpha if ramp == (0, 1) else soft_alpha(alpha, *ramp)
        alphas.append(np.minimum(alpha, np.maximum(1 - sum(alphas), 0)) if alphas else alpha)
    return alphas


def ramp_at(solved: Solved, frame: int) -> tuple[float, float]:
    low, high = (value_at(keyed, frame) for _, keyed in solved.subject.alpha)
    return solved.ramp[0] if low is None else low, solved.ramp[1] if high is None else high


def unmixed(plate: Plate, solved: Solved, frame: int, picture: Picture, alpha: Alpha) -> Floats:
    """The subject's colours in the plate's colour space, not premultiplied. Solid pixels are the plate's own."""
    pixels, mixed = as_floats(picture.pixels), (alpha > 0) & (alpha < 1)
    if mixed.any():
        box = Box.around(mixed).grown(16).within(Box.of(alpha))
        linear, mixed = picture.linear(box), mixed[box.slices]
        behind = solved.classified.behind(frame)(box) if isinstance(solved.classified, Fused) else None
        pure = foreground(linear, alpha[box.slices], behind)
        # As a change, so that a colour outside Rec.709, which the engine clips, keeps its saturation.
        change = plate.from_linear(pure[mixed]) - plate.from_linear(linear[mixed])
        pixels[box.slices][mixed] = np.nan_to_num(pixels[box.slices][mixed], posinf=0, neginf=0) + change
    pixels[alpha == 0] = 0
    return pixels


def emptied(plate: Plate, solved: Sequence[Solved], frame: int, picture: Picture, alphas: Sequence[Alpha]) -> Floats:
    """The frame without its subjects. What no frame reveals is filled smoothly from around it."""
    pixels, total = as_floats(picture.pixels), sum(alphas[1:], alphas[0])
    rim = 2 * max(total.shape[0] // 200, 2) + 1
    cover = cv2.blur(cv2.dilate((total > 0).astype(np.float32), np.ones((2 * rim - 1,) * 2, np.uint8)), (rim, rim))
    hidden = cover > 1e-4
    if not hidden.any():
        return pixels
    box = Box.around(hidden).grown(16).within(Box.of(total))
    linear, cover, hidden = picture.linear(box), cover[box.slices][..., None], hidden[box.slices]
    behind: Linear = np.where(hidden[..., None], np.float32(-1), linear)
    for one, alpha in zip(solved, alphas, strict=True):
        if isinstance(one.classified, Fused) and alpha.any():
            near = cv2.dilate((alpha[box.slices] > 0).view(np.uint8), np.ones((3 * rim,) * 2, np.uint8)) > 0
            wanted = (near & (behind[..., 0] < 0))[..., None]
            behind = np.where(wanted, one.classified.behind(frame, full_size=True)(box), behind)
    seen = behind[..., 0] >= 0
    behind = np.where(seen[..., None], behind, spread(np.maximum(behind, 0), seen.astype(np.float32)))
    pixels[box.slices][hidden] = plate.from_linear((linear + cover * (behind - linear))[hidden])
    return pixels
