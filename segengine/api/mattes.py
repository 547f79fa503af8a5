"""From a plate and its hints to mattes, or to the maps behind them."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Unpack

from segengine.api.running import PathLike, Report, chosen, colorspace_of
from segengine.api.shots import ShotOptions, is_shot_file, open_job
from segengine.errors import SegengineError
from segengine.footage import Output
from segengine.shot import render
from segengine.shot.job import Job
from segengine.shot.shot_file import Shot
from segengine.shot.workers import Progress, threads


def matte(
    source: PathLike | Shot,
    out: PathLike,
    *,
    frames: Iterable[int] | None = None,
    subject: str | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[ShotOptions],
) -> Report:
    """Write a matte for each frame of `source`: a shot, a shot file, or a plate with `hints`."""
    job = _hinted_job(source, options)
    frames = chosen(frames, job.plate.frames, job.plate.name)
    outputs = _outputs(job, out, frames, subject)
    with threads(workers, progress) as pool:
        solved = job.solve(max(outputs) + 1, pool)
        pool.each("Writing mattes", partial(render.write_mattes, job.plate, solved, outputs), frames)
    return _report(job, outputs, frames)


def classify_shot(
    source: PathLike | Shot,
    out: PathLike,
    *,
    frames: Iterable[int] | None = None,
    subject: str | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[ShotOptions],
) -> Report:
    """Write the maps P(f), P(b) and C: of one classification of a plate, or after the rounds of a shot file."""
    if not isinstance(source, Shot) and not is_shot_file(source) and options.get("rounds") is None:
        options["rounds"] = 0
    job = _hinted_job(source, options)
    frames = chosen(frames, job.plate.frames, job.plate.name)
    outputs = _outputs(job, out, frames, subject)
    for output in outputs.values():
        output.require_exr("maps")
    with threads(workers, progress) as pool:
        solved = job.solve(max(outputs) + 1, pool)
        pool.each("Writing maps", partial(render.write_maps, job.plate, solved, outputs), frames)
    return _report(job, outputs, frames)


def _hinted_job(source: PathLike | Shot, options: ShotOptions) -> Job:
    if not isinstance(source, Shot) and not is_shot_file(source) and not options.get("hints"):
        raise SegengineError(f"{source}: has no hints. Give --hints, or a shot file in place of the plate.")
    return open_job(source, **options)


def _outputs(job: Job, out: PathLike, frames: Sequence[int], subject: str | None) -> dict[int, Output]:
    """By the subject's place in the shot."""
    indices = range(len(job.shot.subjects)) if subject is None else [job.index_of(subject)]
    if len(indices) > 1 and "{subject}" not in str(out):
        raise SegengineError(
            f"{out}: would hold {len(indices)} subjects. Put {{subject}} in the name, or choose one with --subject."
        )
    return {index: Output(out, frames, job.shot.subjects[index].name, job.inputs) for index in indices}


def _report(job: Job, outputs: dict[int, Output], frames: Sequence[int]) -> Report:
    job.cache.trim()
    return Report(tuple(one.path(frame) for one in outputs.values() for frame in frames), colorspace_of(job.plate))
