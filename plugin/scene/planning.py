"""From a subject in a scene to its plan."""

import json
from contextlib import suppress

from ..core.errors import ArtistError
from ..core.geometry import Point
from ..core.plan import Json, Plan, Source, Stroke, digest
from . import groups, shapes, storage, upstream, values
from .subjects import Subject

_FEWEST_TRACKS = 4


def plan(subject: Subject) -> Plan:
    data, scene, source = subject.data, subject.scene, upstream.source(subject)
    shown = {source.timing.plate_frame(frame) for frame in range(scene.frame_start, scene.frame_end + 1)}
    wanted = tuple(sorted(frame for frame in shown if frame in source.frames))
    if not wanted:
        first, last = (frame - source.timing.offset for frame in (source.frames[0], source.frames[-1]))
        raise ArtistError(f"The clip is on frames {first} to {last}, outside the scene's. Press Match Scene to Clip.")
    hints, alpha = upstream.signature(subject, "Hints"), {}
    # Maps do not need it. Locking and exporting do, and ask again.
    with suppress(ArtistError):
        alpha = values.read(subject.require(groups.SOFT_ALPHA), wanted, source.timing)
    return Plan(
        name=data.name,
        folder=storage.folder(subject.group),
        source=source,
        wanted=wanted,
        hints=hints and digest(hints, source.canvas, source.timing.offset, wanted),
        settings={"method": data.method, "stabilize": data.stabilize != "OFF"},
        tracks=_tracks(subject, source) if data.stabilize == "TRACKS" else [],
        shapes=shapes.read(data.mask, source, data.inner_between) if data.mask else [],
        strokes=strokes(subject),
        rounds=[json.loads(step.settings) for step in data.rounds],
        locks={lock.frame: lock.path for lock in sorted(data.locks, key=lambda lock: lock.frame)},
        alpha=alpha,
        foreground=data.clean_foreground,
    )


def strokes(subject: Subject) -> list[Stroke]:
    return [
        Stroke(one.kind, one.frame, tuple(map(tuple, json.loads(one.points))), one.radius, one.effect, one.round)
        for one in subject.data.strokes
    ]


def next_round(subject: Subject, now: Plan) -> Json:
    data = subject.data
    return {
        "thresholds": values.read(subject.require(groups.THRESHOLDS), now.wanted, now.source.timing),
        "min_region": None if data.auto_region else data.min_region,
        "dilate": data.dilate,
    }


def _tracks(subject: Subject, source: Source) -> list[dict[int, Point]]:
    clip = subject.data.tracked_clip or getattr(upstream.footage_node(subject), "clip", None)
    if clip is None:
        raise ArtistError("Choose the clip whose tracking markers are to stabilise the shot.")
    shift = clip.frame_start - 1 + source.timing.offset
    tracks = [
        {marker.frame + shift: source.canvas.from_unit(*marker.co) for marker in track.markers if not marker.mute}
        for track in clip.tracking.tracks
        if not track.hide
    ]
    tracks = [track for track in tracks if track]
    if len(tracks) < _FEWEST_TRACKS:
        raise ArtistError(
            f"{clip.name} has {len(tracks)} tracks. Track {_FEWEST_TRACKS} or more points of the background, "
            "or set Stabilise to Automatic."
        )
    return tracks
