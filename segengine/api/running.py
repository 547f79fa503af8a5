"""What every function of the API shares: how to run, which frames, and what to report."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from segengine.errors import SegengineError
from segengine.footage import Plate
from segengine.review.doubt import Doubt

PathLike: TypeAlias = str | Path


@dataclass(frozen=True)
class Report:
    files: tuple[Path, ...]
    """The outputs, in order of subject and frame."""
    colorspace: str | None = None
    """The plate's colour space, and why it was chosen."""
    unchanged: int = 0
    """How many of the files were right already, and were left alone."""
    doubts: tuple[Doubt, ...] = ()
    """For each subject and frame, the worst first."""
    notes: tuple[str, ...] = ()
    """What was given but not used."""


def colorspace_of(plate: Plate) -> str:
    return f"{plate.colorspace} ({plate.colorspace_reason})"


def chosen(asked: Iterable[int] | None, present: Sequence[int], name: str) -> Sequence[int]:
    """The frames to write, in order."""
    if asked is None:
        return present
    have, frames = set(present), set()
    for frame in asked:
        if frame not in have:
            raise SegengineError(f"{name}: has no frame {frame}. Choose from {present[0]} to {present[-1]}.")
        frames.add(frame)
    if not frames:
        raise SegengineError(f"No frame was chosen. Choose from {present[0]} to {present[-1]}.")
    return sorted(frames)
