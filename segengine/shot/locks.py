"""Mattes that the artist has approved. They are files, so no new stroke, lost cache or new engine can change them."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from segengine.arrays import Alpha
from segengine.errors import SegengineError
from segengine.footage import Header, Output, Plate, open_images
from segengine.footage.sequence import fingerprint
from segengine.shot.shot_file import Shot


def store(alpha: Alpha, header: Header, frame: int, subject: str, shot_file: Path) -> Path:
    """Named by its content, so that locking again cannot replace what a copy of the shot file refers to."""
    digest = hashlib.sha256(alpha.tobytes()).hexdigest()[:10]
    output = Output(shot_file.with_suffix(".work") / "locked" / f"{{subject}}-{digest}.####.exr", [frame], subject)
    # A matte may reach past the plate's data window, and a PNG shows that part.
    output.write_matte(frame, alpha, replace(header, data=header.canvas), exact=True)
    return output.path(frame)


def identity(path: Path, frame: int) -> str:
    _require_file(path, frame)
    return fingerprint(path)


def require(shot: Shot, frames: Iterable[int]) -> None:
    """Before the solve, so that a missing matte costs no work and leaves no half-written sequence."""
    for frame in frames:
        for subject in shot.subjects:
            if frame in subject.locks:
                _require_file(subject.locks[frame], frame)


def load(path: Path, frame: int, plate: Plate) -> Alpha:
    _require_file(path, frame)
    return open_images(path, plate).mask(frame)


def _require_file(path: Path, frame: int) -> None:
    if not path.is_file():
        raise SegengineError(f"{path}: the locked matte of frame {frame} is missing. Restore it, or unlock the frame.")
