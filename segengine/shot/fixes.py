"""A subject's corrections, from its strokes and its painted images."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from segengine.arrays import BACKGROUND, FOREGROUND, Box, Hint
from segengine.footage import Images, Plate, open_images
from segengine.hints.corrections import Correction
from segengine.hints.layers import flatten
from segengine.shot.cache import Arrays, Cache, key
from segengine.shot.drawing import stroke_layers_at
from segengine.shot.hinting import Hints, require_on_plate
from segengine.shot.shot_file import CorrectionStroke, Subject

_LEVELS = (BACKGROUND, FOREGROUND)


@dataclass(frozen=True)
class Fix:
    """A correction that is not drawn until it is needed."""

    frame: int
    level: int
    key: str
    paint: Callable[[], Correction]


def open_fixes(subject: Subject, plate: Plate, cache: Cache, name: str) -> tuple[list[Fix], list[Path]]:
    """A subject's corrections in the order that they apply, painted images first, and the files that they come from."""
    fixes = []
    images = open_images(subject.correction_images, plate) if subject.correction_images else None
    for frame in images.frames if images else ():
        assert images
        # A host may write an image for every frame, and to decode them all would delay each stroke.
        entry = key("paint", images.fingerprint(frame), plate.size, plate.display, plate.pixel_aspect)
        found = cache.get(entry, partial(_survey, images, frame))
        for level, sides, digest in zip(_LEVELS, found["boxes"].tolist(), found["digests"].tolist(), strict=True):
            if (box := Box(*sides)).area:
                fixes.append(Fix(frame, level, key(digest, box, level), partial(_painted, images, frame, level, box)))
    require_on_plate(subject.corrections, plate, name)
    for stroke in subject.corrections:
        level = FOREGROUND if stroke.kind == "foreground" else BACKGROUND
        fixes.append(Fix(stroke.frame, level, key(stroke, plate.display), partial(_stroked, stroke, level, plate)))
    return fixes, images.files if images else []


def _survey(images: Images, frame: int) -> Arrays:
    """Where each level is painted. Its digest is of the paint alone, so saving the image again changes nothing."""
    hint = images.hint(frame, is_correction=True)
    boxes = {level: Box.around(hint == level) for level in _LEVELS}
    digests = [hashlib.sha256((hint[box.slices] == level).tobytes()).hexdigest() for level, box in boxes.items()]
    return {"boxes": np.array(list(boxes.values())), "digests": np.array(digests)}


def _painted(images: Images, frame: int, level: int, box: Box) -> Correction:
    return Correction.of(frame, level, images.hint(frame, is_correction=True)[box.slices] == level, box)


def _stroked(stroke: CorrectionStroke, level: int, plate: Plate) -> Correction:
    (layer,) = stroke_layers_at([stroke], stroke.frame, plate.size, plate.display[:2])
    return Correction.of(stroke.frame, level, layer.touched, layer.box, stroke.hard)


class Corrected:
    """Under `paper`, corrections are hints like any other, and lie on top."""

    def __init__(self, hints: Hints, fixes: Sequence[Fix]) -> None:
        self.name, self._hints, self._fixes = hints.name, hints, fixes
        self.is_drawn = hints.is_drawn

    def at(self, frame: int) -> Hint:
        hint, layers = self._hints.at(frame), [fix.paint().layer for fix in self._fixes if fix.frame == frame]
        return flatten(layers, (hint.shape[1], hint.shape[0]), hint) if layers else hint

    def key(self, frame: int) -> str:
        return key(self._hints.key(frame), [fix.key for fix in self._fixes if fix.frame == frame])
