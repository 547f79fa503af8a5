"""Jointed flat figures: bones that move, and the parts that hang on them."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from segengine.arrays import Box, Floats, Points, Transform
from segengine.synthetic import raster
from segengine.synthetic.hair import Strands
from segengine.synthetic.materials import Material
from segengine.synthetic.waves import ONE, ZERO, Wave

ROOT = 0


def placement(x: float, y: float, angle: float = 0.0, scale_x: float = 1.0, scale_y: float = 1.0) -> Transform:
    """Scale, turn so that a positive angle swings +y towards +x, and move."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos * scale_x, sin * scale_y, x], [-sin * scale_x, cos * scale_y, y], [0, 0, 1]])


class Bone(NamedTuple):
    parent: int
    x: Wave
    y: float
    angle: Wave
    width: Wave = ONE
    length: Wave = ONE
    """With `width`, scales all that hangs on the bone, as foreshortening does."""


class Part(NamedTuple):
    bone: int
    outline: Points
    material: Material


class Tuft(NamedTuple):
    bone: int
    strands: Strands


@dataclass(eq=False)
class Puppet:
    """Built about one unit tall, standing on its origin and facing +x. Parts are drawn in the order they are added."""

    x: Wave = ZERO
    y: Wave = ZERO
    size: Wave = ONE
    facing: Wave = ONE
    """Scales the width: negative faces left, and a change reads as turning."""
    tilt: Wave = ZERO
    """Turns the figure about the point half a unit above its origin."""
    slide: Wave = ZERO
    """Moves textures sideways over the parts, as on something that turns."""
    brightness: Wave = ONE
    defocus: float = 0.0
    smear: tuple[float, float] = (0.0, 0.0)
    """Motion blur beyond that of the puppet's own movement."""
    bones: list[Bone] = field(default_factory=list)
    parts: list[Part | Tuft] = field(default_factory=list)
    soles: list[tuple[int, float]] = field(default_factory=list)
    """Points, as a bone and a distance along it, the lowest of which is kept on the ground."""

    def joint(self, parent: int, x: float | Wave, y: float, angle: Wave = ZERO) -> int:
        self.bones.append(Bone(parent, x if isinstance(x, Wave) else Wave(x), y, angle))
        return len(self.bones)

    def add(self, bone: int, outline: Points, material: Material) -> None:
        self.parts.append(Part(bone, np.ascontiguousarray(outline, float), material))

    def add_strands(self, bone: int, strands: Strands) -> None:
        self.parts.append(Tuft(bone, strands))

    def carry(self, bone: int, x: float, y: float, scale: float, other: "Puppet") -> None:
        """Hang another puppet's bones and parts on a bone, with its origin at (x, y)."""
        self.bones.append(Bone(bone, Wave(x), y, ZERO, Wave(scale), Wave(scale)))
        root = len(self.bones)
        self.bones += [joint._replace(parent=joint.parent + root) for joint in other.bones]
        self.parts += [part._replace(bone=part.bone + root) for part in other.parts]

    def pose(self, t: float, view: Transform) -> np.ndarray:
        """(bones + 1, 3, 3), from each bone to the pixels that `view` leads to."""
        frames = [np.eye(3)]
        for bone in self.bones:
            frames.append(
                frames[bone.parent] @ placement(bone.x(t), bone.y, bone.angle(t), bone.width(t), bone.length(t))
            )
        sunk = max((frames[bone][1, 1] * along + frames[bone][1, 2] for bone, along in self.soles), default=0.0)
        size = self.size(t)
        body = placement(self.x(t), self.y(t) - size / 2, self.tilt(t), size * self.facing(t), size)
        return view @ body @ placement(0, 0.5 - sunk) @ np.array(frames)

    def draw(self, canvas: Floats, pose: np.ndarray, t: float, light: float) -> Box:
        """Draw over what is there, and return the box that changed."""
        dirty = np.array([canvas.shape[1], canvas.shape[0], 0, 0])
        slide = float(self.slide(t))
        for part in self.parts:
            frame = pose[part.bone]
            if isinstance(part, Part):
                look = part.material
                raster.fill(canvas, dirty, part.outline, frame, look.packed, look.pattern, look.grain, light, slide)
            else:
                strands, matrix = part.strands, frame.astype(np.float32)
                points = (strands.at(t).reshape(-1, 2) @ matrix[:2, :2].T + matrix[:2, 2]).reshape(strands.points.shape)
                widths = strands.widths * math.hypot(frame[0, 1], frame[1, 1])
                raster.stroke(canvas, dirty, points, widths, strands.colours, float(strands.opacity))
        return Box(*dirty.tolist())
