"""The last step: one frame's mattes or maps, at full size."""

from collections.abc import Sequence

import numpy as np

from segengine.arrays import Alpha
from segengine.edge.soft_alpha import soft_alpha
from segengine.footage import Output, Picture, Plate
from segengine.shot.drawing import value_at
from segengine.shot.job import Solved


def mattes(solved: Sequence[Solved], frame: int, picture: Picture) -> list[Alpha]:
    """Each subject's matte, less what those in front of it have taken."""
    alphas: list[Alpha] = []
    for one in solved:
        alpha = soft_alpha(one.classified.c(frame, picture), *ramp_at(one, frame))
        alphas.append(np.minimum(alpha, np.maximum(1 - sum(alphas), 0)) if alphas else alpha)
    return alphas


def ramp_at(solved: Solved, frame: int) -> tuple[float, float]:
    low, high = (value_at(keyed, frame) for _, keyed in solved.subject.alpha)
    return solved.ramp[0] if low is None else low, solved.ramp[1] if high is None else high


def write_mattes(plate: Plate, solved: Sequence[Solved], outputs: dict[int, Output], frame: int) -> None:
    picture = plate.read(frame)
    alphas = mattes(solved, frame, picture)
    for index, output in outputs.items():
        output.write_matte(frame, alphas[index], picture.header)


def write_maps(plate: Plate, solved: Sequence[Solved], outputs: dict[int, Output], frame: int) -> None:
    picture = plate.read(frame)
    for index, output in outputs.items():
        output.write_maps(frame, solved[index].classified.maps(frame, picture), picture.header)
