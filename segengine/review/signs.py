"""What each method can tell about its own mistakes."""

import cv2
import numpy as np

from segengine.arrays import KNOWN, Alpha, Box, Maps, Mask, Transform
from segengine.fuse.channels import Cue
from segengine.fuse.workings import Workings
from segengine.motion.stabilise import translation
from segengine.network import CUE_SCALE
from segengine.review.doubt import BOTH, CHATTER, LOST, NEITHER, TOUCHES, Signs, touching

_GRID = 200


def of_fused(
    matte: Alpha,
    corrected: Mask,
    garbage: Mask,
    workings: Workings,
    usual_area: float,
    to_picture: Transform,
    is_drawn: bool = True,
) -> Signs:
    """The planes cover the workings' box, and `garbage` is what the artist has ruled out.

    `usual_area` is the subject's on the frames around, or 0 if no hint of it reaches this frame.
    """

    def cue(name: Cue, scale: float = 1) -> np.ndarray:
        return workings.cues[name] * np.float32(scale / CUE_SCALE)

    outside, own = cue(Cue.HINT) < 0, 2 * matte - 1
    # A neighbour counts as far as the flow to it can be trusted, and only if the other one agrees.
    apart = [
        np.abs(cue(name, 0.5) - own) / 2 * workings.trust(side) * (workings.cues[name] != 0)
        for name, side in ((Cue.MATTE_BEFORE, -1), (Cue.MATTE_AFTER, 1))
    ]
    chatter = cv2.erode((apart[0] + apart[1]) / 2, np.ones((2, 2), np.uint8)) * ~corrected
    touches = touching(matte > 0.5, garbage & is_drawn)
    missing = 1.0 if usual_area == 0 else float(np.clip(1.5 - 3 * matte.sum() / usual_area, 0, 1))
    # The rest of what is outside lies beyond the box in which the subject was searched for.
    lost = np.maximum(
        np.float32(missing) * ~outside, touching(matte > 0.5, outside & ~garbage & is_drawn) * (1 - touches)
    )
    typical = np.maximum(cue(Cue.HINTED_FOREGROUND), cue(Cue.HINTED_BACKGROUND))
    unlike = (typical < -0.4).astype(np.float32)
    unsure = np.minimum(matte, 1 - matte) + chatter / 2 + touches / 3 + lost / 5
    reasons = {
        LOST: 2 * lost,
        TOUCHES: 2 * touches,
        CHATTER: 2 * chatter,
        BOTH: 0.4 * (1 - unlike),
        NEITHER: 0.4 * unlike,
    }
    return Signs(np.minimum(unsure, 1), reasons, to_picture @ translation(*workings.box[:2]))


def of_maps(maps: Maps, to_picture: Transform, is_drawn: bool = True) -> Signs:
    """By the paper's own measures: red where both sides fit, and green where neither does."""
    box = Box.around(maps[..., 1] < KNOWN).grown(4).within(Box.of(maps))
    step = max(box.width, box.height) // _GRID + 1
    p_f, p_b, c = cv2.split(np.ascontiguousarray(maps[box.slices][::step, ::step]))
    free = np.maximum(p_f, p_b) < KNOWN
    unlike = (p_f + p_b < 0.05 * (np.median((p_f + p_b)[free]) if free.any() else 0)).astype(np.float32)
    touches = touching(cv2.blur(c, (3, 3)) > 0.5, (p_b >= KNOWN) & is_drawn)
    unsure = np.minimum(np.minimum(c, 1 - c) + touches / 3, 1)
    scaling = to_picture @ translation(*box[:2]) @ np.diag([step, step, 1])
    return Signs(unsure, {TOUCHES: 2 * touches, BOTH: 0.4 * (1 - unlike), NEITHER: 0.4 * unlike}, scaling)
