"""Writing mattes, maps, hints and pictures under the plate's frame numbers and windows."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import OpenImageIO as oiio

from segengine.arrays import UNKNOWN, Alpha, Box, Floats, Maps
from segengine.errors import SegengineError
from segengine.files import replacing
from segengine.footage.colour import BRIGHTEST
from segengine.footage.header import Header
from segengine.footage.sequence import Pattern
from segengine.footage.tags import tags_for

_SUBJECT = "{subject}"
_COMPRESSION = {".exr": "zip:1", ".png": "zip:1", ".tif": "zip:1", ".tiff": "zip:1"}
_HINT_VALUES = np.interp(np.arange(256), [0, UNKNOWN, 255], [0, 0.5, 1]).astype(np.float16)


class Output:
    """Where a job's frames go. Making one checks the pattern, so that a mistake costs no work."""

    def __init__(
        self, pattern: str | Path, frames: Sequence[int], subject: str = "", inputs: Iterable[Path] = ()
    ) -> None:
        self._given = given = Path(pattern)
        self._suffix = given.suffix.lower()
        if self._suffix not in _COMPRESSION:
            raise SegengineError(
                f"{given}: the extension picks the format, and must be .exr, .png, .tif or .tiff, as in matte.####.exr."
            )
        if _SUBJECT in str(given) and (not subject.strip(".") or set(subject) & set("/\\\0")):
            raise SegengineError(
                f"{given}: {subject!r} cannot stand for {_SUBJECT} in a file name. Rename the subject."
            )
        # The subject goes in last, so that a # in its name stays text.
        self._folder = Path(str(given.parent).replace(_SUBJECT, subject)).absolute()
        self._name = given.name.replace(_SUBJECT, subject)
        self._pattern = Pattern.parse(given.name)
        if self._pattern:
            head, padding, tail = self._pattern
            self._pattern = Pattern(head.replace(_SUBJECT, subject), padding, tail.replace(_SUBJECT, subject))
        elif len(frames) > 1:
            raise SegengineError(
                f"{given}: has no frame number, but there are {len(frames)} frames to write. "
                f"Add one, as in {given.stem}.####{given.suffix}."
            )
        try:
            self._check_targets(frames, inputs)
        except OSError as error:
            raise SegengineError(f"{given}: cannot be written: {error.strerror}. Choose another place.") from error

    def path(self, frame: int) -> Path:
        return self._folder / (self._pattern.name(frame) if self._pattern else self._name)

    def require_exr(self, what: str) -> None:
        if self._suffix != ".exr":
            raise SegengineError(f"{self._given}: only EXR can hold {what}. Change the extension to .exr.")

    def write_matte(self, frame: int, alpha: Alpha, header: Header) -> None:
        is_exr = self._suffix == ".exr"
        self._write(frame, alpha[..., None], "A" if is_exr else "Y", "half" if is_exr else "uint16", header)

    def write_maps(self, frame: int, maps: Maps, header: Header) -> None:
        self.require_exr("maps")
        self._write(frame, maps, "RGB", "float", header)

    def write_hint(self, frame: int, hint_or_rgb_uint8: np.ndarray, header: Header) -> None:
        """A hint, or an (H, W, 3) preview of one."""
        pixels = np.atleast_3d(hint_or_rgb_uint8)
        channels = "Y" if pixels.shape[2] == 1 else "RGB"
        if self._suffix == ".exr":
            self._write(frame, _HINT_VALUES[pixels], channels, "half", header)
        else:
            self._write(frame, pixels, channels, "uint8", header)

    def write_picture(
        self, frame: int, rgb: Floats, header: Header, alpha: Alpha | None = None, colorspace: str | None = None
    ) -> None:
        """`rgb` is already in `colorspace`, and is not premultiplied."""
        tags = tags_for(self.path(frame), colorspace) if colorspace else {}
        if self._suffix == ".exr":
            kind = "half" if header.dtype in ("uint8", "float16") else "float"
        else:
            kind = "float" if header.dtype.startswith("float") and self._suffix != ".png" else "uint16"
        if alpha is not None and self._suffix == ".png":
            tags["oiio:UnassociatedAlpha"] = 1
        elif alpha is not None:
            rgb = rgb * alpha[..., None]
        if kind == "half":
            rgb = rgb.clip(-BRIGHTEST, BRIGHTEST)
        # A picture that has been moved may have left the plate's data window.
        moved = Box.around(np.asarray(rgb.any(axis=2))) if header.data != header.canvas else Box(0, 0, 0, 0)
        pixels = rgb if alpha is None else np.dstack([rgb, alpha])
        self._write(frame, pixels, "RGBA"[: pixels.shape[2]], kind, header, tags, moved)

    def _check_targets(self, frames: Sequence[int], inputs: Iterable[Path]) -> None:
        nearest = next(folder for folder in (self._folder, *self._folder.parents) if folder.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            cause = "is read-only" if nearest.is_dir() else "is a file, not a folder"
            raise SegengineError(f"{self._given}: cannot be written, as {nearest} {cause}. Choose another place.")
        # By identity, not by name: links, and file systems that ignore case, give one file many names.
        present = {_identity(path): path for path in map(self.path, frames) if path.exists()}
        for path in inputs if present else ():
            if path.exists() and _identity(path) in present:
                raise SegengineError(f"{self._given}: would overwrite the input {path}. Choose another name or folder.")

    def _write(
        self,
        frame: int,
        pixels: np.ndarray,
        channels: str,
        kind: str,
        header: Header,
        tags: dict[str, Any] | None = None,
        also: Box | None = None,
    ) -> None:
        if pixels.shape[:2] != (header.canvas.height, header.canvas.width):
            raise ValueError(f"pixels of shape {pixels.shape} do not cover the canvas {header.canvas}")
        window = header.on_canvas(header.display)
        if self._suffix == ".exr":
            data = header.on_canvas(header.data).within(Box.of(pixels)).joined(also or Box(0, 0, 0, 0))
            window = data if data.area else window
        spec = oiio.ImageSpec(window.width, window.height, len(channels), oiio.TypeDesc(kind))
        spec.channelnames = tuple(channels)
        spec.alpha_channel = channels.find("A")
        spec.attribute("compression", _COMPRESSION[self._suffix])
        if header.pixel_aspect != 1:
            spec.attribute("PixelAspectRatio", float(header.pixel_aspect))
        if self._suffix == ".exr":
            spec.x, spec.y = window.x0 + header.canvas.x0, window.y0 + header.canvas.y0
            spec.full_x, spec.full_y = header.display[:2]
            spec.full_width, spec.full_height = header.display.width, header.display.height
            if header.timecode:
                spec.attribute("smpte:TimeCode", oiio.TypeTimeCode, header.timecode)
            if header.rate:
                spec.attribute("FramesPerSecond", oiio.TypeRational, header.rate.as_integer_ratio())
        for name, value in (tags or {}).items():
            if isinstance(value, tuple):
                spec.attribute(name, oiio.TypeDesc(f"float[{len(value)}]"), value)
            else:
                spec.attribute(name, value)
        _save(self.path(frame), spec, pixels[window.slices])


def write_srgb(path: str | Path, rgb_or_grey_uint8: np.ndarray) -> None:
    """An 8-bit PNG or JPEG, to be looked at."""
    path = Path(path)
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise SegengineError(f"{path}: the extension must be .png or .jpg.")
    pixels = np.atleast_3d(rgb_or_grey_uint8)
    spec = oiio.ImageSpec(pixels.shape[1], pixels.shape[0], pixels.shape[2], oiio.UINT8)
    spec.attribute("compression", "zip:1" if path.suffix.lower() == ".png" else "jpeg:92")
    _save(path, spec, pixels)


def _identity(path: Path) -> object:
    status = path.stat()
    # Some network file systems number every file 0.
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def _save(path: Path, spec: Any, pixels: np.ndarray) -> None:
    with replacing(path) as draft:
        file = oiio.ImageOutput.create(draft.suffix[1:].lower())
        written = file.open(str(draft), spec) and file.write_image(np.ascontiguousarray(pixels))
        if not (file.close() and written):
            cause = file.geterror().strip().partition("\n")[0].replace(str(draft), path.name).rstrip(".")
            raise SegengineError(f"{path}: cannot be written ({cause}). Check the disk's free space and permissions.")
