"""Where the engine is."""

import os
import shutil
import sys
from typing import TYPE_CHECKING

import bpy

if TYPE_CHECKING:
    import install
else:
    # Building the zip puts it there.
    from . import install


class SegenginePreferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    python: bpy.props.StringProperty(
        name="Engine's Python",
        description="Leave empty for the engine that install.py or Set Up Engine installs",
        subtype="FILE_PATH",
    )

    def draw(self, context: bpy.types.Context) -> None:
        from .ui import status

        self.layout.prop(self, "python", placeholder=engine_python())
        status.draw_engine(self.layout, context, always=True)


def engine_python() -> str:
    chosen = bpy.context.preferences.addons[__package__].preferences.python
    return bpy.path.abspath(chosen) or os.environ.get("SEGENGINE_PYTHON") or str(own_python())


def installing_python() -> str:
    """Blender's own, unless that is newer than the engine's libraries allow, as a Linux distribution's may be."""
    if install.OLDEST <= sys.version_info[:2] <= install.NEWEST:
        return sys.executable
    names = (f"python3.{minor}" for minor in range(install.NEWEST[1], install.OLDEST[1] - 1, -1))
    return next(filter(None, map(shutil.which, names)), sys.executable)


def own_python() -> os.PathLike[str]:
    return install.find_places(sys.platform).python
