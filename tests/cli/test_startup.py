import os
import shutil
import sys
from pathlib import Path

import pytest

import segengine

_USE_A_KERNEL = """
import numpy as np
from segengine.classify import lab
lab.to_lab(np.ones((1, 3), np.float32))
print(lab.__file__, sum(lab._compress.stats.cache_hits.values()), sep="\\n")
"""


@pytest.mark.parametrize("words", [["--help"], ["matte", "--help"]])
def test_help_imports_none_of_the_large_libraries(python, words):
    result = python("-X", "importtime", "-m", "segengine", *words)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0 and "Usage: segengine" in result.stdout
    assert "click" in imported
    assert not imported & {"numba", "OpenImageIO", "numpy", "cv2", "av", "onnxruntime"}


@pytest.mark.skipif(sys.platform == "win32", reason="The user's cache folder cannot be moved by the environment.")
def test_kernels_are_cached_where_the_packages_folder_cannot_be_written(python, tmp_path):
    """Root ignores permissions. A file in the place of `__pycache__` makes the same write fail for any user."""
    package, home = tmp_path / "site" / "segengine", tmp_path / "home"
    shutil.copytree(Path(segengine.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    before = set(package.rglob("*"))
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment |= {"HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache"), "PYTHONPATH": str(package.parent)}
    for hits in ("0", "1"):
        result = python("-c", _USE_A_KERNEL, env=environment, cwd=tmp_path)
        assert result.stdout.splitlines() == [str(package / "classify" / "lab.py"), hits], result.stderr
    assert list(home.rglob("*.nbc"))
    assert set(package.rglob("*")) == before
