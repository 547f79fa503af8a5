"""Mattes that the artist has approved. They are files, so no new stroke, lost cache or new engine can change them."""

import hashlib
from pathlib import Path

from segengine.arrays import Alpha
from segengine.errors import SegengineError
from segengine.footage import Header, Output, Plate, open_images
from segengine.footage.sequence import fingerprint


def store(alpha: Alpha, header: Header, frame: int, subject: str, shot_file: Path) -> Path:
    """Named by its content, so that locking again cannot replace what a copy of the shot file refers to."""
    digest = hashlib.sha256(alpha.tobytes()).hexdigest()[:10]
    output = Output(shot_file.with_suffix(".work") / "locked" / f"{{subject}}-{digest}.####.exr", [frame], subject)
    output.write_matte(frame, alpha, header, exact=True)
    return output.path(frame)


def identity(path: Path, frame: int) -> str:
    if not path.is_file():
        raise SegengineError(f"{path}: the locked matte of frame {frame} is missing. Restore it, or unlock the frame.")
    return fingerprint(path)


def load(path: Path, frame: int, plate: Plate) -> Alpha:
    identity(path, frame)
    return open_images(path, plate).mask(frame)
