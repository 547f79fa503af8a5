"""What all the operators share."""

from typing import Any

import bpy
from bpy.types import Context

from .. import session
from ..core.errors import ArtistError
from ..scene import subjects
from ..scene.subjects import Subject

UNDO = {"UNDO"}


def path_property() -> Any:
    return bpy.props.StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", "PATH_SUPPORTS_BLEND_RELATIVE"})


class Operator(bpy.types.Operator):
    """`run` does the work. Its error is shown as a plain message."""

    def run(self, context: Context) -> Any:
        raise NotImplementedError

    def execute(self, context: Context) -> set[str]:
        try:
            self.run(context)
        except (ArtistError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        finally:
            session.redraw()
        session.refresh()
        return {"FINISHED"}


class OnSubject(Operator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return subjects.active(context.scene) is not None

    def subject(self, context: Context) -> Subject:
        subject = subjects.active(context.scene)
        assert subject
        return subject


class Browsing(OnSubject):
    """Asks for `filepath` first."""

    def suggestion(self, subject: Subject) -> str:
        return ""

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        self.filepath = bpy.path.abspath(self.suggestion(self.subject(context)))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}
