"""Blender's events, and the timer."""

import traceback
from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent

from . import rendering, session
from .scene import storage, subjects

_settled: dict[str, Path] = {}


def _tick() -> float:
    try:
        rendering.tick()
    except Exception:
        # Blender drops a timer that raises.
        traceback.print_exc()
        return 2.0
    return 0.02 if session.is_busy() else 0.05


@persistent
def _changed(*_: Any) -> None:
    session.touch()


@persistent
def _undone(*_: Any) -> None:
    session.touch()
    for state in session.states.values():
        state.notice = ""


@persistent
def _closing(*_: Any) -> None:
    session.forget()
    rendering.note(False)


@persistent
def _saving(path: str, *_: Any) -> None:
    _settled.clear()
    for subject in subjects.everywhere() if path else ():
        if subject.data.is_temporary:
            _settled[subject.uid] = storage.folder(subject.group)
            storage.settle(subject.group, Path(path))
    session.touch()


@persistent
def _saved(*_: Any) -> None:
    # After Save Copy, or a save that failed, the open scene still has no folder.
    for uid, folder in _settled.items() if not bpy.data.filepath else ():
        storage.unsettle(subjects.find(uid).group, folder)


@persistent
def _render_begun(*_: Any) -> None:
    rendering.note(True)


@persistent
def _render_ended(*_: Any) -> None:
    rendering.note(False)


@persistent
def _frame_begun(scene: bpy.types.Scene, *_: Any) -> None:
    rendering.before_frame(scene)


_HANDLERS = {
    "depsgraph_update_post": _changed,
    "undo_post": _undone,
    "redo_post": _undone,
    "load_pre": _closing,
    "load_post": _changed,
    "save_pre": _saving,
    "save_post": _saved,
    "save_post_fail": _saved,
    "render_init": _render_begun,
    "render_pre": _frame_begun,
    "render_complete": _render_ended,
    "render_cancel": _render_ended,
}


def register() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)
    bpy.app.timers.register(_tick, persistent=True)


def unregister() -> None:
    bpy.app.timers.unregister(_tick)
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
