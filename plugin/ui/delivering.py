"""Operators for what is finished: locking frames, and exporting."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, IntProperty
from bpy.types import Context, Event

from .. import session
from ..core.engine import Steps
from ..core.errors import ArtistError
from ..core.footage import numbered
from ..core.plan import file_name
from ..core.work import Work
from ..scene import groups, subjects, values
from ..scene.subjects import Subject
from .operator import UNDO, Browsing, OnSubject, path_property


class _OnFrames(OnSubject):
    """A click takes this frame, and a Shift-click asks for a range."""

    def frames(self, context: Context) -> list[int]:
        _, plan = session.planned(self.subject(context))
        first = self.first if self.properties.is_property_set("first") else context.scene.frame_current
        last = self.last if self.properties.is_property_set("last") else first
        shown = {plan.source.timing.plate_frame(frame) for frame in range(first, last + 1)}
        if frames := sorted(frame for frame in shown if frame in plan.source.frames):
            return frames
        raise ArtistError(f"The clip has no picture on frames {first} to {last}.")

    def invoke(self, context: Context, event: Event) -> set[str]:
        if not event.shift:
            return self.execute(context)
        self.first, self.last = context.scene.frame_start, context.scene.frame_end
        return set(context.window_manager.invoke_props_dialog(self))


class SEGENGINE_OT_lock(_OnFrames):
    """Approve this frame: nothing will change its matte. Shift-click for a range of frames"""

    bl_idname, bl_label = "segengine.lock", "Lock"

    first: IntProperty(name="First", options={"SKIP_SAVE"})
    last: IntProperty(name="Last", options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        subject, frames = self.subject(context), self.frames(context)
        uid = subject.uid

        def job(work: Work) -> Steps[None]:
            stored = yield from work.lock(frames)
            locks = subjects.find(uid).data.locks
            for frame in stored.keys() - {lock.frame for lock in locks}:
                lock = locks.add()
                lock.frame, lock.path = frame, stored[frame]
            bpy.ops.ed.undo_push(message="Lock")

        _require_soft_alpha(subject)
        session.begin(subject, job)


class SEGENGINE_OT_unlock(_OnFrames):
    """Let this frame's matte change again. Shift-click for a range of frames"""

    bl_idname, bl_label, bl_options = "segengine.unlock", "Unlock", UNDO

    first: IntProperty(name="First", options={"SKIP_SAVE"})
    last: IntProperty(name="Last", options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        locks, frames = self.subject(context).data.locks, set(self.frames(context))
        for index in reversed([index for index, lock in enumerate(locks) if lock.frame in frames]):
            locks.remove(index)


class SEGENGINE_OT_export_mattes(Browsing):
    """Write the mattes under the plate's frame numbers. The extension picks the format: .exr, .png, .tif or .mov"""

    bl_idname, bl_label = "segengine.export_mattes", "Export Mattes"

    filepath: path_property()
    foreground: BoolProperty(name="With Foreground", description="RGBA, with clean edge colours")
    overwrite: BoolProperty(name="Overwrite", description="Replace files of these names", options={"SKIP_SAVE"})

    def suggestion(self, subject: Subject) -> str:
        return f"//{file_name(subject.data.name)}.####.exr"

    def run(self, context: Context) -> None:
        subject, out, foreground = self.subject(context), Path(bpy.path.abspath(self.filepath)), self.foreground
        state, plan = session.planned(subject)
        taken = next((path for path in numbered(out, plan.wanted) if path.exists()), None)
        if taken and not self.overwrite:
            raise ArtistError(f"{taken} exists. Choose another name, or tick Overwrite.")

        def job(work: Work) -> Steps[None]:
            yield from work.export(out.absolute(), foreground)
            state.notice = f"Exported {out}"

        _require_soft_alpha(subject)
        session.begin(subject, job)


class SEGENGINE_OT_export_shot(Browsing):
    """Write the shot file, from which `segengine matte` makes the same mattes without Blender, as on a farm"""

    bl_idname, bl_label = "segengine.export_shot", "Export Shot File"

    filepath: path_property()
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def suggestion(self, subject: Subject) -> str:
        return f"//{file_name(subject.data.name)}.json"

    def run(self, context: Context) -> None:
        subject, path = self.subject(context), Path(bpy.path.abspath(self.filepath)).absolute()
        if path.suffix.lower() != ".json":
            raise ArtistError(f"A shot file's name ends in .json, and {path.name!r} does not.")
        if subject.data.is_temporary:
            raise ArtistError("Save the scene first: the shot file may refer to files beside it.")
        state, _ = session.planned(subject)

        def job(work: Work) -> Steps[None]:
            yield from work.write_shot(work.plan.wanted, path)
            state.notice = f"Exported {path}"

        _require_soft_alpha(subject)
        session.begin(subject, job)


def _require_soft_alpha(subject: Subject) -> None:
    """Or the engine's matte would not be the one on screen."""
    _, plan = session.planned(subject)
    values.read(subject.require(groups.SOFT_ALPHA), plan.wanted, plan.source.timing)


CLASSES = SEGENGINE_OT_lock, SEGENGINE_OT_unlock, SEGENGINE_OT_export_mattes, SEGENGINE_OT_export_shot
