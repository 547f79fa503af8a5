"""One Blender for all the tests, with the built zip installed in a profile of its own, and the real engine.

bpy clashes with the engine's libraries, so it has an environment of its own, and SEGENGINE_PYTHON names the engine's.
"""

import os
import shutil
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

import install

if find_spec("bpy"):
    # Before bpy is imported, which the test modules do. Removed on exit.
    _PROFILE = tempfile.TemporaryDirectory()
    os.environ["BLENDER_USER_RESOURCES"] = _PROFILE.name
    os.environ["XDG_CACHE_HOME"] = str(Path(_PROFILE.name) / "cache")


@pytest.fixture(scope="session")
def filmed(tmp_path_factory):
    if "SEGENGINE_PYTHON" not in os.environ:
        pytest.fail("Set SEGENGINE_PYTHON to the Python of an environment that has the engine.")
    folder = tmp_path_factory.mktemp("footage")
    subprocess.run([os.environ["SEGENGINE_PYTHON"], Path(__file__).with_name("filming.py"), folder], check=True)
    return folder


@pytest.fixture(scope="session")
def extension(tmp_path_factory):
    import bpy

    built = install.build_extension(tmp_path_factory.mktemp("dist") / "segengine.zip")
    bpy.ops.extensions.package_install_files(filepath=str(built), repo="user_default", enable_on_install=True)
    yield built
    bpy.ops.preferences.addon_disable(module="bl_ext.user_default.segengine")


@pytest.fixture
def artist(extension, filmed, tmp_path):
    """At a new scene, saved in a folder with the footage."""
    from tests.blender.artist import Artist

    return Artist(shutil.copytree(filmed, tmp_path / "Zoë's shot"))
