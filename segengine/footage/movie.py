"""Frame-exact reading of movies with PyAV."""

import os
import re
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter

from segengine.errors import SegengineError
from segengine.footage import sequence
from segengine.footage.header import Header, Stored, check_length, check_size

_KEPT = 6
"""Frames that a decoder keeps, for threads that ask a little out of order."""

# Without these, swscale repeats chroma instead of interpolating it, and rounds a level or two too dark.
_EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
_UNSPECIFIED = 2


class _Index(NamedTuple):
    length: int
    times: list[int]
    """Each frame's time stamp, in the order shown. Empty where they cannot be trusted, and frames are counted."""
    keys: list[int]
    """The time stamps of the keyframes."""


class Movie:
    """A movie's frames in the order shown, numbered from `first_frame`."""

    def __init__(self, path: Path, first_frame: int) -> None:
        self.files = [path]
        with _reading(path), av.open(str(path.absolute()), metadata_errors="replace") as container:
            if not container.streams.video:
                raise SegengineError(f"{path}: holds no video. Give a movie with a picture.")
            stream = container.streams.video[0]
            check_size(path, Header.plain(stream.width, stream.height).canvas)
            self._index = _index(path, container, stream)
            rate = stream.guessed_rate or stream.average_rate
            aspect = float(stream.sample_aspect_ratio or 1)
            self._timecode = stream.metadata.get("timecode") or container.metadata.get("timecode", "")
        self.frames = range(first_frame, first_frame + self._index.length)
        self._decoders = _Decoders()
        first = self._decoded(0)
        self._turns = round(first.rotation / 90) % 4
        size = (first.height, first.width) if self._turns % 2 else (first.width, first.height)
        self._header = replace(
            Header.plain(*size),
            pixel_aspect=1 / aspect if self._turns % 2 else aspect,
            rate=Fraction(rate.numerator, rate.denominator) if rate else None,
            dtype="uint16" if first.format.components[0].bits > 8 else "uint8",
        )
        self._tags = {"CICP": (int(first.color_primaries), int(first.color_trc))}

    def unbroken(self) -> range:
        return self.frames

    def path(self, frame: int) -> Path:
        return self.files[0]

    def fingerprint(self, frame: int) -> str:
        return f"{sequence.fingerprint(self.files[0])}-{self.frames.index(frame)}"

    def describe(self) -> tuple[Header, dict[str, Any]]:
        return self._header, self._tags

    def read(self, frame: int) -> Stored:
        position = self.frames.index(frame)
        decoded = self._decoded(position)
        has_alpha = any(component.is_alpha for component in decoded.format.components)
        layouts = ("rgb24", "rgba") if self._header.dtype == "uint8" else ("rgb48le", "rgba64le")
        matrix = None
        if decoded.colorspace == _UNSPECIFIED:
            # As players do.
            matrix = Colorspace.ITU709 if decoded.width >= 1280 or decoded.height > 576 else Colorspace.ITU601
        with _reading(self.files[0]):
            converted = self._decoders.reformatter().reformat(
                decoded, format=layouts[has_alpha], src_colorspace=matrix, interpolation=_EXACT, threads=1
            )
        # A copy where the decoder's own frame came back, since it is kept for other readers.
        pixels = np.array(np.rot90(converted.to_ndarray(), self._turns), order="C", copy=converted is decoded or None)
        box = Header.plain(pixels.shape[1], pixels.shape[0]).canvas
        timecode = _timecode(self._timecode, self._header.rate, position)
        header = replace(self._header, display=box, data=box, canvas=box, timecode=timecode)
        return Stored(pixels[..., :3], pixels[..., 3] if has_alpha else None, False, header)

    def _decoded(self, position: int) -> Any:
        decoder = self._decoders.claim(self.files[0], self._index, position)
        with decoder.lock, _reading(self.files[0]):
            return decoder.frame(position)


class _Decoder:
    """One open copy of a movie, which seeks only when that saves work."""

    def __init__(self, path: Path, index: _Index) -> None:
        self.lock = threading.Lock()
        self.heading = 0
        """Where it will be once those waiting for it are served."""
        self._path = path
        self._index = index
        self._kept: dict[int, Any] = {}
        self._frames: Iterator[tuple[int, Any]] | None = None
        self._at = -1
        self._container: Any = None

    def frame(self, position: int) -> Any:
        if position in self._kept:
            return self._kept[position]
        _, times, keys = self._index
        key = bisect_right(keys, times[position]) - 1 if times else 0
        on_the_way = self._at < position and (key <= 0 or keys[key] <= times[min(self._at + _KEPT, position)])
        if self._frames and on_the_way and self._run_to(position):
            return self._kept[position]
        # Some containers land after the keyframe asked for.
        for start in sorted({key, max(key - 1, 0), max(key - 4, 0), 0}, reverse=True):
            self._start(start)
            if self._run_to(position):
                return self._kept[position]
        raise SegengineError(
            f"{self._path}: picture {position + 1} of {self._index.length} cannot be decoded. "
            f"The movie is damaged or cut off: export or copy it again."
        )

    def _start(self, key: int) -> None:
        if self._container is None or not key:
            self._container = av.open(str(self._path.absolute()), metadata_errors="replace")
            self._container.streams.video[0].thread_count = 1
        stream = self._container.streams.video[0]
        if key:
            self._container.seek(self._index.keys[key], stream=stream)
        frames, times = self._container.decode(stream), self._index.times
        self._frames = _timed(frames, times) if times else enumerate(frames)
        self._at = -1

    def _run_to(self, position: int) -> bool:
        # Left unset by a fault, so that the next call starts afresh.
        frames, self._frames = self._frames, None
        for self._at, frame in frames or ():
            self._kept[self._at] = frame
            if len(self._kept) > _KEPT:
                del self._kept[next(iter(self._kept))]
            if self._at >= position:
                self._frames = frames
                return self._at == position
        return False


class _Decoders:
    """A decoder for each thread that reads a stretch of its own; threads that read side by side share one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._of_thread: dict[int, _Decoder] = {}
        self._local = threading.local()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Decoders, ()

    def reformatter(self) -> VideoReformatter:
        if not hasattr(self._local, "reformatter"):
            self._local.reformatter = VideoReformatter()
        return self._local.reformatter

    def claim(self, path: Path, index: _Index, position: int) -> _Decoder:
        thread = threading.get_ident()
        with self._lock:
            near = [one for one in self._of_thread.values() if -_KEPT < position - one.heading <= _KEPT // 2]
            if near:
                decoder = min(near, key=lambda one: abs(position - one.heading))
                decoder.heading = max(decoder.heading, position)
                return decoder
            decoder = self._of_thread[thread] = self._of_thread.pop(thread, None) or _Decoder(path, index)
            decoder.heading = position
            if len(self._of_thread) > 2 * (os.cpu_count() or 1):
                del self._of_thread[next(iter(self._of_thread))]
            return decoder


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, OSError) as error:
        raise SegengineError(
            f"{path}: cannot be read as a movie ({error.strerror}). It may be damaged or cut off: export it again."
        ) from error


def _timed(frames: Iterator[Any], times: list[int]) -> Iterator[tuple[int, Any]]:
    for frame in frames:
        position = len(times) if frame.pts is None else bisect_left(times, frame.pts)
        if position < len(times) and times[position] == frame.pts:
            yield position, frame


def _index(path: Path, container: Any, stream: Any) -> _Index:
    """List the frames without decoding them. A frame rate says nothing of where they are in a movie from a phone."""
    check_length(path, stream.frames)
    times, keys = [], []
    corrupt = False
    for packet in container.demux(stream):
        if not packet.size:
            continue
        corrupt = packet.is_corrupt
        if packet.is_keyframe:
            keys.append(packet.pts)
        if keys and not packet.is_discard:
            times.append(packet.pts)
        check_length(path, len(times))
    listed = len(stream.index_entries) if "mp4" in container.format.name else 0
    if not times or corrupt or (listed and stream.index_entries[listed - 1].pos >= container.size):
        raise SegengineError(f"{path}: is cut off after {len(times)} frames. Export or copy it again.")
    # AVI stamps frames in the order decoded, not the order shown.
    reordered = container.format.name == "avi" and stream.codec_context.has_b_frames
    if reordered or None in times or None in keys or len(set(times)) < len(times):
        return _Index(len(times), [], [])
    # Frames shown before the first keyframe depend on one that was cut away.
    times = sorted(time for time in times if time >= keys[0])
    return _Index(len(times), times, sorted(keys))


def _timecode(start: str, rate: Fraction | None, position: int) -> tuple[int, int] | None:
    """The timecode `position` frames after `start`, packed as SMPTE 12M, which counts no further than 39 frames."""
    found = re.fullmatch(r"(\d+):(\d+):(\d+)([:;.])(\d+)", start)
    base = round(rate or 0)
    if not found or not 0 < base <= 40:
        return None
    hours, minutes, seconds, frames = (int(found[group]) for group in (1, 2, 3, 5))
    dropped = 2 if found[4] != ":" and base == 30 else 0
    minutes += 60 * hours
    count = (60 * minutes + seconds) * base + frames - dropped * (minutes - minutes // 10) + position
    tens, rest = divmod(count, 600 * base - 9 * dropped)
    count += dropped * (9 * tens + max(rest - dropped, 0) // (60 * base - dropped))
    seconds, frames = divmod(count, base)
    digits = f"{seconds // 3600 % 24:02d}{seconds // 60 % 60:02d}{seconds % 60:02d}{frames:02d}"
    return int(digits, 16) | (0x40 if dropped else 0), 0
