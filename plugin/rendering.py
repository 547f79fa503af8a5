"""Before each frame is rendered, its maps are made if they are stale or missing."""

import sys
import threading
import time
from dataclasses import dataclass, field

import bpy
from bpy.types import Scene

from . import session
from .scene import subjects

_PATIENCE_SECONDS = 30


@dataclass
class _Wait:
    """A render that waits for the maps of its scene's current frame."""

    scene: str
    started: set[str] = field(default_factory=set)
    is_over: threading.Event = field(default_factory=threading.Event)
    served_at: float | None = None


_wait: _Wait | None = None
_is_rendering = False


def note(is_rendering: bool) -> None:
    global _is_rendering
    _is_rendering = is_rendering


def tick() -> None:
    """While a frame renders, its images must not be reloaded, so jobs move on only between frames."""
    if wait := _wait:
        _serve(wait)
    elif not _is_rendering:
        session.step()


def before_frame(scene: Scene) -> None:
    global _wait
    if not scene.render.use_compositing or not subjects.in_scene(scene):
        return
    wait, since = _Wait(scene.name), time.monotonic()
    if threading.current_thread() is threading.main_thread():
        while not _serve(wait):
            time.sleep(0.01)
        return
    # The window's timer does the work. It falls silent if the window in turn waits for this thread, as on quitting.
    _wait = wait
    while not wait.is_over.wait(0.2) and time.monotonic() - (wait.served_at or since) < _PATIENCE_SECONDS:
        pass
    _wait = None


def _serve(wait: _Wait) -> bool:
    if wait.is_over.is_set():
        return True
    if wait.served_at is None:
        session.refresh(thorough=not bpy.app.is_job_running("RENDER"))
    wait.served_at = time.monotonic()
    session.step()
    failures = []
    for subject in subjects.in_scene(bpy.data.scenes[wait.scene]):
        state = session.states[subject.uid]
        if subject.node.mute or not any(output.is_linked for output in subject.node.outputs):
            continue
        if state.plan and session.plate_frame(subject, state.plan) in state.made():
            continue
        if state.plan and subject.uid not in wait.started and (not state.job or state.is_update):
            wait.started.add(subject.uid)
            session.update(subject)
        if state.job:
            return False
        failures.append((subject, state))
    for subject, state in failures:
        cause = state.problem or state.error or "Classifying was cancelled."
        state.notice = f"Frame {subject.scene.frame_current} was rendered without up-to-date maps."
        print(f"Error: segengine: {subject.data.name}: {state.notice} {cause}", file=sys.stderr, flush=True)
    wait.is_over.set()
    return True
