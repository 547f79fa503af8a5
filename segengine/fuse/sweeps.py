"""From a stretch of frames and its hints to coarse mattes: find the subject's boxes, then sweep to and fro."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import cv2
import numpy as np

from segengine.arrays import BACKGROUND, FOREGROUND, Box, Floats
from segengine.fuse.cues import Evidence
from segengine.fuse.stage import Stage, Stretch, transformed
from segengine.network import Cues

Judge = Callable[[Stage, int, Cues], Floats]
"""The log-odds of foreground in a frame's box. It is the network, or in training the network and a recorder."""

SWEEPS = 2
LEANING = np.float32(0.5)
"""Added to the log-odds. On real footage, a network fitted on generated shots gives up the subject too readily."""
_LONGEST_GUESS = 16
_WORTH_CLOSING_IN = 0.5


def solve(stretch: Stretch, judge: Judge, sweeps: int = SWEEPS) -> Evidence:
    canvas = Box.of(stretch.hints[0])
    hinted = _filled([Box.around(hint != BACKGROUND) for hint in stretch.hints])
    boxes = _guessed(hinted, canvas)
    evidence = Evidence(stretch, Stage(stretch, boxes))
    _first_sweep(evidence, judge)
    found = _found(evidence, hinted)
    if boxes != hinted or sum(box.area for box in found) < _WORTH_CLOSING_IN * sum(box.area for box in boxes):
        evidence = Evidence(stretch, Stage(stretch, found))
        _first_sweep(evidence, judge)
    for sweep in range(1, sweeps):
        for t in range(evidence.stage.length)[:: -1 if sweep % 2 else 1]:
            _update(evidence, judge, t)
    return evidence


def _first_sweep(evidence: Evidence, judge: Judge) -> None:
    """Outwards from the first frame on which the artist has marked the subject."""
    stage = evidence.stage
    start = int((stage.hints == FOREGROUND).any(axis=(1, 2)).argmax())
    for t in (*range(start, stage.length), *range(start - 1, -1, -1)):
        _update(evidence, judge, t)


def _update(evidence: Evidence, judge: Judge, t: int) -> None:
    evidence.learn(t, _matte(judge(evidence.stage, t, evidence.cues(t)), evidence.stage, t))


def _matte(odds: Floats, stage: Stage, t: int) -> np.ndarray:
    matte = cv2.convertScaleAbs(np.tanh(odds / 2), alpha=127.5, beta=127.5)
    return np.where(stage.free(t), matte, stage.hints[t][stage.boxes[t].slices])


def _filled(boxes: Sequence[Box]) -> list[Box]:
    """An empty box takes the place of the nearest other."""
    present = [t for t, box in enumerate(boxes) if box.area]
    if not present:
        return [Box(0, 0, 1, 1)] * len(boxes)
    return [boxes[min(present, key=lambda other: abs(other - t))] for t in range(len(boxes))]


def _guessed(boxes: Sequence[Box], canvas: Box) -> list[Box]:
    """A frame without a garbage matte, between two that have one, is searched around theirs."""
    keys = [t for t, box in enumerate(boxes) if box != canvas]
    guesses = list(boxes)
    for first, last in pairwise(keys):
        both = boxes[first].joined(boxes[last])
        if last - first <= _LONGEST_GUESS:
            guesses[first + 1 : last] = [_roomy(both, 0.15).within(canvas)] * (last - first - 1)
    return guesses


def _found(evidence: Evidence, limits: Sequence[Box]) -> list[Box]:
    """Roomy boxes around what a first sweep has found."""
    back = np.linalg.inv(evidence.stage.frame.from_proxy)
    boxes = [Box.around(matte > 48) for matte in evidence.mattes]
    if not any(box.area for box in boxes):
        return list(limits)
    boxes, found = [transformed(box, back) for box in _filled(boxes)], []
    for t, limit in enumerate(limits):
        box = boxes[t].joined(boxes[max(t - 1, 0)]).joined(boxes[min(t + 1, len(boxes) - 1)])
        box = _roomy(box, 0.2).within(limit)
        found.append(box if box.area else limit)
    return found


def _roomy(box: Box, share: float) -> Box:
    return box.grown(2 + round(share * max(box.width, box.height)))
