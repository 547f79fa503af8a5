"""What the last sweep knew of each frame. It is kept so that a correction need not work it out again."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from segengine.arrays import Box, Floats
from segengine.fuse.channels import Cue
from segengine.fuse.cues import Evidence
from segengine.motion.flow import Places
from segengine.network import CUE_SCALE, Cues

_STEPS = 16
"""Places are stored in these parts of a pixel."""
_BYTES_A_PIXEL = len(Cue) + 2 * 2 * 2


@dataclass(frozen=True)
class Workings:
    box: Box
    cues: Cues
    _places: NDArray[np.int16]

    def places(self, side: int) -> Places:
        """On the frame before, for -1, or after, for 1."""
        return self._places[int(side > 0)] * np.float32(1 / _STEPS)

    def trust(self, side: int) -> Floats:
        return self.cues[Cue.TRUST_AFTER if side > 0 else Cue.TRUST_BEFORE] * np.float32(0.5 / CUE_SCALE)


def pack(evidence: Evidence) -> NDArray[np.int8]:
    """All the frames, end to end."""
    stage = evidence.stage
    packed = np.zeros(_BYTES_A_PIXEL * sum(box.area for box in stage.boxes), np.int8)
    for t in range(stage.length):
        workings = unpack(packed, np.array(stage.boxes), t)
        workings.cues[:] = evidence.latest[t]
        for other in stage.near(t, (-1, 1)):
            places = evidence.movement.link(t, other).places
            workings._places[int(other > t)] = cv2.addWeighted(places, _STEPS, places, 0, 0, dtype=cv2.CV_16S)
    return packed


def unpack(packed: NDArray[np.int8], boxes: NDArray[np.int64], t: int) -> Workings:
    box = Box(*boxes[t].tolist())
    start = _BYTES_A_PIXEL * int((boxes[:t, 2:] - boxes[:t, :2]).prod(axis=1).sum())
    cues, places = np.split(packed[start : start + _BYTES_A_PIXEL * box.area], [len(Cue) * box.area])
    return Workings(
        box, cues.reshape(-1, box.height, box.width), places.view(np.int16).reshape(2, box.height, box.width, 2)
    )
