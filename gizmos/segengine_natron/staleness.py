"""Whether a node's maps still belong to its inputs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from .gizmo import Gizmo
from .work import INPUTS, Work

STALE = "The maps are stale"


class Staleness(NamedTuple):
    reason: str
    frame: int | None = None
    input: str | None = None


def find(gizmo: Gizmo, frames: Iterable[int]) -> Staleness | None:
    """The first fault on these frames. A change to the corrections is reported last, as it is the quickest to mend."""
    if gizmo.folder is None:
        return Staleness("nothing has been classified")
    work, frames = Work(gizmo.folder), list(frames)
    for frame in frames:
        if not work.file("maps", frame).exists():
            return Staleness(f"frame {frame} has none", frame)
    if work.solved is None:
        return Staleness("the last run did not finish")
    if work.solved != gizmo.settings:
        return Staleness("the settings have changed")
    for name in INPUTS:
        survey = gizmo.survey(name)
        for frame in frames:
            if work.signatures[name].get(frame) != survey.signature(frame):
                return Staleness(f"the {name} changed on frame {frame}", frame, name)
    return None


def show(gizmo: Gizmo, staleness: Staleness | None) -> None:
    if staleness:
        gizmo.show_error(f"{STALE}: {staleness.reason}. Press Classify.", "ERROR: stale")
    else:
        gizmo.show(f"The maps are up to date. Round {len(gizmo.rounds) + 1}.")
