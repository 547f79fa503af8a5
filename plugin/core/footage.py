"""Footage on disk, and which of its frames a scene shows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .errors import ArtistError


@dataclass(frozen=True)
class Timing:
    """As on an Image node: scene frame `start` shows plate frame `first`, and the last of `length` frames holds."""

    start: int
    first: int
    length: int
    cyclic: bool = False

    @property
    def offset(self) -> int:
        """Add it to a scene frame to get the plate's."""
        return self.first - self.start

    def plate_frame(self, scene_frame: int) -> int:
        step = scene_frame - self.start
        return self.first + (step % self.length if self.cyclic else min(max(step, -1), self.length - 1))


STILL = Timing(1, 1, 1, cyclic=True)


@dataclass(frozen=True)
class Files:
    """A movie or a sequence."""

    path: Path
    """A sequence's has %04d for the frame."""
    first: Path
    frames: range
    identity: tuple[tuple[int, int], ...]
    """Each file's size and time. It has no names, so that a moved folder is still the same footage."""


def number_in(path: Path) -> re.Match[str] | None:
    return re.search(r"([0-9]+)[^0-9]*$", path.stem)


def one_file(path: Path, length: int = 1) -> Files:
    if not path.is_file():
        raise ArtistError(f"{path} is missing. Use File > External Data > Find Missing Files.")
    return Files(path, path, range(1, length + 1), (_identity(path),))


def sequence(member: Path) -> Files:
    number = number_in(member)
    if number is None:
        raise ArtistError(f"{member.name} has no frame number. Set its Source to Single Image.")
    head, tail = member.name[: number.start(1)], member.name[number.end(1) :]
    name = re.compile(f"{re.escape(head)}([0-9]+){re.escape(tail)}")
    siblings = member.parent.iterdir() if member.parent.is_dir() else ()
    found = {int(match[1]): path for path in siblings if (match := name.fullmatch(path.name))}
    if not found:
        raise ArtistError(f"{member} is missing. Use File > External Data > Find Missing Files.")
    pattern = member.with_name(f"{head}%0{len(number[1])}d{tail}")
    identity = tuple(_identity(found[frame]) for frame in sorted(found))
    return Files(pattern, found[min(found)], range(min(found), max(found) + 1), identity)


def numbered(pattern: Path, frames: Iterable[int]) -> list[Path]:
    """The files that the engine would write for an output's name."""
    parts = re.fullmatch(r"(.*?)(?:(#+)|%(\d{0,2})d)([^#%]*)", pattern.name)
    if parts is None:
        return [pattern]
    digits = len(parts[2]) if parts[2] else int(parts[3] or 1)
    return [pattern.with_name(f"{parts[1]}{frame:0{digits}d}{parts[4]}") for frame in frames]


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    # Whole seconds survive a copy to another file system.
    return status.st_size, int(status.st_mtime)
