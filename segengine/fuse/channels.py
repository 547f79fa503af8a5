"""What the network is shown of each pixel."""

from enum import IntEnum, auto


class Cue(IntEnum):
    L = 0
    A = auto()
    B = auto()
    HINT = auto()
    DEPTH = auto()
    """How far inside the garbage matte."""
    ROUGH = auto()
    CARRIED_FOREGROUND = auto()
    CARRIED_BACKGROUND = auto()
    MOTION_X = auto()
    """The flow's departure from the camera's motion."""
    MOTION_Y = auto()
    SPEED = auto()
    LEAST_CHANGE = auto()
    """From the frames before and after, with the camera's motion taken out."""
    MOST_CHANGE = auto()
    SLOW_CHANGE = auto()
    TRUST_BEFORE = auto()
    """How well the flow leads to the frame before."""
    TRUST_AFTER = auto()
    HINTED_PLATE = auto()
    """Distance to the clean plate that the hints alone reveal."""
    HINTED_PLATE_AGE = auto()
    HINTED_FOREGROUND = auto()
    """How typical of the hinted foreground the colour is."""
    HINTED_BACKGROUND = auto()
    HINTED_FOREGROUND_NEAR = auto()
    HINTED_BACKGROUND_NEAR = auto()
    # The rest come from the mattes so far, and change with each sweep.
    PLATE = auto()
    PLATE_WORST = auto()
    PLATE_AGE = auto()
    SHADE = auto()
    """The log ratio of lightness to the plate's."""
    TINT = auto()
    TEXTURE = auto()
    """Whether fine texture still correlates with the plate's."""
    ODDS = auto()
    ODDS_NEAR = auto()
    MATTE_BEFORE = auto()
    MATTE_AFTER = auto()


GROUPS = {
    "picture": (Cue.L, Cue.A, Cue.B),
    "carried hints": (Cue.CARRIED_FOREGROUND, Cue.CARRIED_BACKGROUND),
    "flow against the camera": (Cue.MOTION_X, Cue.MOTION_Y, Cue.SPEED),
    "change between frames": (Cue.LEAST_CHANGE, Cue.MOST_CHANGE, Cue.SLOW_CHANGE),
    "clean plate": (*(cue for cue in Cue if "PLATE" in cue.name), Cue.SHADE, Cue.TINT, Cue.TEXTURE),
    "shadow evidence": (Cue.SHADE, Cue.TINT, Cue.TEXTURE),
    "colours of the hints": tuple(Cue(i) for i in range(Cue.HINTED_FOREGROUND, Cue.PLATE)),
    "colours of the mattes": (Cue.ODDS, Cue.ODDS_NEAR),
    "neighbouring mattes": (Cue.MATTE_BEFORE, Cue.MATTE_AFTER),
}
"""Training hides each now and then, so that the network leans on none, and so that each one's worth can be measured."""
