"""A shot in the view that holds its background still, and the way back."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from segengine.api.running import PathLike, Report, chosen, colorspace_of
from segengine.api.shots import open_job
from segengine.arrays import Box, Transform
from segengine.errors import SegengineError
from segengine.footage import Header, Output, Plate, open_plate
from segengine.footage.colour import as_floats
from segengine.footage.header import check_size
from segengine.motion.stabilise import warp
from segengine.shot.json_text import read_json, write_json
from segengine.shot.mistakes import explain
from segengine.shot.shot_file import Shot
from segengine.shot.views import stable_views
from segengine.shot.workers import Progress, threads

VIEWS_FILE = "stabilize.json"
_Row = tuple[float, float, float]


class _Views(BaseModel):
    """What is needed to go back."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    version: Literal[1] = 1
    display: tuple[int, int, int, int]
    canvas: tuple[int, int, int, int]
    stable_size: tuple[int, int]
    to_stable: dict[int, tuple[_Row, _Row]]


def stabilize(
    source: PathLike | Shot,
    out: PathLike,
    *,
    hints: PathLike | None = None,
    colorspace: str | None = None,
    cache: PathLike | None = None,
    frames: Iterable[int] | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Write the stable view, with an alpha of 0 on uncovered borders, and `stabilize.json` beside it."""
    job = open_job(source, hints=hints, colorspace=colorspace, cache=cache)
    plate = job.plate
    frames = chosen(frames, plate.frames, plate.name)
    output = Output(out, frames, inputs=job.inputs)
    with threads(workers, progress) as pool:
        views, size = stable_views(job.prepared, job.shot.tracks, job.drawn, pool)
        check_size(f"The stable view of {plate.name}", Box(0, 0, *size))
        pool.each("Writing", lambda frame: _write(plate, frame, views[frame], Header.plain(*size), output), frames)
    header = plate.read(frames[0]).header
    to_stable = {frame: view[:2].tolist() for frame, view in views.items()}
    stored = _Views(display=header.display, canvas=header.canvas, stable_size=size, to_stable=to_stable)
    views_file = output.path(frames[0]).with_name(VIEWS_FILE)
    write_json(stored.model_dump(mode="json"), views_file)
    return Report((*map(output.path, frames), views_file), colorspace_of(plate))


def unstabilize(
    source: PathLike,
    out: PathLike,
    views: PathLike,
    *,
    colorspace: str | None = None,
    frames: Iterable[int] | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Give pictures or mattes in the stable view the camera's motion again. `views` is the `stabilize.json`."""
    try:
        stored = _Views.model_validate(read_json(Path(views)))
    except ValidationError as error:
        raise SegengineError(f"{views}: {explain(error, _Views)}") from error
    plate = open_plate(source, colorspace, min(stored.to_stable, default=None))
    if plate.size != stored.stable_size:
        raise SegengineError(
            f"{source}: is {plate.size[0]}x{plate.size[1]}, but the stable view of {views} is "
            f"{stored.stable_size[0]}x{stored.stable_size[1]}. Keep its size."
        )
    frames = chosen(chosen(frames, plate.frames, plate.name), sorted(stored.to_stable) or [0], str(views))
    output = Output(out, frames, inputs=plate.files)
    canvas = Box(*stored.canvas)
    check_size(views, canvas)

    def write(frame: int) -> None:
        back = np.linalg.pinv(np.array([*stored.to_stable[frame], (0, 0, 1)]))
        _write(plate, frame, back, Header(Box(*stored.display), canvas, canvas), output)

    with threads(workers, progress) as pool:
        pool.each("Writing", write, frames)
    return Report(tuple(map(output.path, frames)), colorspace_of(plate))


def _write(plate: Plate, frame: int, view: Transform, windows: Header, output: Output) -> None:
    """The pixels stay in the file's own encoding."""
    picture = plate.read(frame)
    header = replace(picture.header, display=windows.display, data=windows.data, canvas=windows.canvas)
    size = header.canvas.width, header.canvas.height
    pixels = warp(as_floats(picture.pixels), view, size)
    if picture.is_grey:
        output.write_matte(frame, pixels[..., 0], header)
    else:
        cover = warp(np.ones(picture.pixels.shape[:2], np.float32), view, size)
        output.write_picture(frame, pixels / np.maximum(cover, 1e-6)[..., None], header, cover, plate.colorspace)
