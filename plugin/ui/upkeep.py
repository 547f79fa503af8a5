"""Operators that set up the engine, and check it."""

import tempfile
import zipfile
from pathlib import Path

import bpy
from bpy.types import Context

from .. import preferences, session
from ..core import process
from ..core.engine import Steps
from ..core.errors import ArtistError
from .operator import Operator

_SOURCE = Path(__file__).parents[1] / "engine.zip"


class SEGENGINE_OT_install_engine(Operator):
    """Download the engine's libraries (about 900 MB on disk) into a folder of their own. Blender is not changed"""

    bl_idname, bl_label = "segengine.install_engine", "Set Up Engine"

    @classmethod
    def poll(cls, _context: Context) -> bool:
        if not bpy.app.online_access:
            cls.poll_message_set("Allow Online Access first, in Preferences > System > Network")
        return bpy.app.online_access and not session.upkeep.job

    def run(self, _context: Context) -> None:
        session.close_engine()
        session.upkeep_lines[:] = ["Setting up the engine. This takes a few minutes."]
        session.upkeep.start(_install())


class SEGENGINE_OT_doctor(Operator):
    """Test the engine's libraries, colour config and cache, and make a small matte"""

    bl_idname, bl_label = "segengine.doctor", "Run Doctor"

    def run(self, _context: Context) -> None:
        session.upkeep_lines[:] = ["Checking the engine..."]
        session.upkeep.start(_doctor())


class SEGENGINE_OT_dismiss(Operator):
    """Hide this, and stop it if it is still running"""

    bl_idname, bl_label = "segengine.dismiss", "Dismiss"

    def run(self, _context: Context) -> None:
        session.upkeep.stop()
        session.upkeep.error = ""
        session.upkeep_lines.clear()


def _install() -> Steps[None]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with zipfile.ZipFile(_SOURCE) as source:
            source.extractall(folder)
        command = [preferences.installing_python(), "-I", str(Path(folder) / "install.py"), "--engine-only"]
        yield from process.run(command, "The engine could not be set up.", print)
    if Path(preferences.engine_python()) != preferences.own_python():
        raise ArtistError("The engine is set up, but the preferences or SEGENGINE_PYTHON name another. Clear that.")
    # The first matte compiles the engine's kernels. Better now than on the first shot.
    session.upkeep_lines[:] = ["Checking the engine..."]
    yield from _doctor()


def _doctor() -> Steps[None]:
    checks = yield from session.engine().ask("doctor", lambda _: None)
    failed = [f"{name}: {detail}" for name, passed, detail in checks if not passed]
    session.upkeep_lines[:] = failed or [f"The engine works: all {len(checks)} checks passed."]


CLASSES = SEGENGINE_OT_install_engine, SEGENGINE_OT_doctor, SEGENGINE_OT_dismiss
