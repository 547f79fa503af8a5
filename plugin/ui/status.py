"""Saying how things stand, in plain words."""

import textwrap
from pathlib import Path

import bpy
from bpy.types import Context, UILayout

from .. import preferences, session
from ..session import State


def of_frame(state: State, frame: int) -> tuple[str, str]:
    """An icon, and a warning if what this frame shows is not to be trusted."""
    if state.plan is None or not state.was_classified:
        return "NONE", ""
    if frame not in state.plan.source.frames:
        return "INFO", "The clip has no picture on this frame."
    is_there = state.findings.ledgers["maps"].path(frame).is_file()
    if is_there and frame in state.made():
        return "CHECKMARK", ""
    if state.job and state.is_update:
        return "TIME", "Updating this frame..."
    return "ERROR", f"This frame's maps are {'stale' if is_there else 'missing'}. Press Classify."


def paragraph(layout: UILayout, context: Context, text: str, icon: str = "NONE") -> None:
    """Labels do not wrap by themselves."""
    scale, width = context.preferences.system.ui_scale or 1, getattr(context.region, "width", 300)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for index, line in enumerate(
        textwrap.wrap(text, max(int((width / scale - (70 if icon == "NONE" else 95)) / 6), 12))
    ):
        column.label(text=line, icon="BLANK1" if index and icon != "NONE" else icon, translate=False)


def draw_engine(layout: UILayout, context: Context, always: bool = False) -> None:
    is_there = Path(preferences.engine_python()).is_file()
    if always or not (is_there or session.upkeep.job):
        box = layout.box()
        if not is_there:
            paragraph(box, context, "The engine runs beside Blender, and has to be downloaded once.", "INFO")
        if not bpy.app.online_access:
            paragraph(box, context, "Setting it up needs online access, which is switched off.")
            if not bpy.app.online_access_override:
                box.prop(context.preferences.system, "use_online_access")
        box.operator("segengine.install_engine", text="Update Engine" if is_there else "Set Up Engine", icon="IMPORT")
        if is_there:
            box.operator("segengine.doctor")
    if session.upkeep_lines or session.upkeep.error:
        box = layout.box()
        box.alert = bool(session.upkeep.error)
        for line in [session.upkeep.error] if session.upkeep.error else session.upkeep_lines:
            paragraph(box, context, line)
        if is_there and session.upkeep.error and not always:
            box.operator("segengine.install_engine", icon="IMPORT")
        box.operator("segengine.dismiss", text="Cancel" if session.upkeep.job else "Dismiss")


def draw_job(layout: UILayout, context: Context, state: State) -> None:
    if state.job:
        step, done, total = state.findings.progress
        row = layout.row(align=True)
        row.scale_y = 1.4
        row.progress(factor=done / total if total else 0, text=f"{step} {done}/{total}" if total else step)
        row.operator("segengine.cancel", text="", icon="X")
    else:
        row = layout.row()
        row.scale_y = 1.4
        row.operator("segengine.classify", icon="PLAY")
    if state.plan and state.was_classified:
        icon, warning = of_frame(state, state.plan.source.timing.plate_frame(context.scene.frame_current))
        made, wanted = len(state.made().intersection(state.plan.wanted)), len(state.plan.wanted)
        # One line either way while a job runs, so that the buttons below do not move under the mouse.
        if warning and not state.job:
            paragraph(layout, context, warning, icon)
        else:
            paragraph(layout, context, f"{made} of {wanted} frames ready", "CHECKMARK" if made == wanted else "TIME")
    if state.notice:
        paragraph(layout, context, state.notice, "INFO")


def draw_error(layout: UILayout, context: Context, state: State) -> None:
    if message := state.trouble:
        box = layout.box()
        box.alert = True
        paragraph(box, context, message, "ERROR")
        box.alert = False
        box.operator("segengine.match_scene" if "Match Scene" in message else "segengine.doctor")
