"""Whether this installation works, and if not, what to do."""

import importlib
import importlib.metadata
import os
import platform
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

_LIBRARIES = {
    "numpy": "numpy",
    "numba": "numba",
    "opencv-python-headless": "cv2",
    "OpenImageIO": "OpenImageIO",
    "opencolorio": "PyOpenColorIO",
    "av": "av",
    "onnxruntime": "onnxruntime",
}
_REINSTALL = "Run install.py again."


class Check(NamedTuple):
    name: str
    passed: bool
    detail: str


def doctor(cache: str | Path | None = None) -> list[Check]:
    """Each check imports what it needs, so that one broken library does not hide the rest."""
    checks: list[tuple[str, Callable[[], str], str]] = [
        ("segengine", _engine, _REINSTALL),
        *((name, partial(_library, name, module), _REINSTALL) for name, module in _LIBRARIES.items()),
        ("colour config", _colour, ""),
        ("cache", partial(_cache, cache), "Give --cache a folder that can be written."),
        ("test matte", _test_matte, ""),
    ]
    results = []
    for name, check, advice in checks:
        try:
            results.append(Check(name, True, check()))
        except Exception as error:
            results.append(Check(name, False, f"{error} {advice}".strip()))
    return results


def _engine() -> str:
    return f"{importlib.metadata.version('segengine')}, Python {platform.python_version()}, {platform.platform()}"


def _library(name: str, module: str) -> str:
    importlib.import_module(module)
    return importlib.metadata.version(name)


def _colour() -> str:
    from segengine.footage.colour import BUILT_IN, load_config

    source = os.environ.get("OCIO") or BUILT_IN
    return f"{source}, {len(load_config(source).getColorSpaces())} colour spaces"


def _cache(folder: str | Path | None) -> str:
    from segengine.shot.cache import Cache

    cache = Cache.at(folder)
    cache.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=cache.folder):
        return f"{cache.folder}, limited to {cache.limit / 2**30:g} GB"


def _test_matte() -> str:
    """Through files, kernels and back."""
    import numpy as np

    from segengine.api.mattes import matte
    from segengine.footage import open_images, write_srgb

    radius = np.hypot(*np.mgrid[-48:48, -48:48])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_srgb(folder / "plate.png", np.where(radius[..., None] < 24, (200, 60, 40), (40, 90, 160)).astype("u1"))
        write_srgb(folder / "hint.png", np.select([radius < 12, radius < 36], [255, 128]).astype("u1"))
        matte(folder / "plate.png", folder / "matte.exr", hints=folder / "hint.png", cache=folder / "cache")
        error = np.abs(open_images(folder / "matte.exr").mask(1) - (radius < 24)).sum() / (radius < 24).sum()
    if error > 0.1:
        raise ValueError(f"A plain disc came out {error:.0%} wrong. {_REINSTALL}")
    return "a plain disc comes out right"
