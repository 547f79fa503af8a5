"""Files are made with the libraries themselves, so that no test leans on the code it checks."""

import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
import pytest

from segengine.errors import SegengineError


@pytest.fixture(autouse=True)
def no_config(monkeypatch):
    monkeypatch.delenv("OCIO", raising=False)


@pytest.fixture
def save(tmp_path):
    """Write a picture. `at` is the data window's corner, and `display` is (x, y, width, height)."""

    def save(name, pixels, kind=None, *, channels=None, at=None, display=None, tile=0, tags=None):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        pixels = np.ascontiguousarray(np.atleast_3d(pixels))
        kind = kind or {"float16": "half", "float32": "float"}.get(pixels.dtype.name, pixels.dtype.name)
        spec = oiio.ImageSpec(pixels.shape[1], pixels.shape[0], pixels.shape[2], oiio.TypeDesc(kind))
        if channels:
            spec.channelnames = tuple(channels)
            spec.alpha_channel = list(channels).index("A") if "A" in channels else -1
        if at:
            spec.x, spec.y = at
        if display:
            spec.full_x, spec.full_y, spec.full_width, spec.full_height = display
        spec.tile_width = spec.tile_height = tile
        for tag, value in (tags or {}).items():
            spec.attribute(tag, *(value if isinstance(value, tuple) else (value,)))
        file = oiio.ImageOutput.create(path.suffix[1:].lower())
        assert file.open(str(path), spec) and file.write_image(pixels) and file.close(), file.geterror()
        return path

    return save


@pytest.fixture
def load():
    """A file's pixels as floats, exactly as stored, and its spec."""

    def load(path: Path):
        options = oiio.ImageSpec()
        options.attribute("oiio:UnassociatedAlpha", 1)
        file = oiio.ImageInput.open(str(path), options)
        pixels, spec = file.read_image("float"), file.spec(0, 0)
        file.close()
        return pixels, spec

    return load


@pytest.fixture
def refused():
    """Expect a message of one line that holds each of some words."""

    @contextmanager
    def refused(*words):
        with pytest.raises(SegengineError) as caught:
            yield
        message = str(caught.value)
        assert not re.search(r"\n|\.part\b", message)
        assert all(str(word) in message for word in words), message

    return refused


@pytest.fixture
def disk_of():
    """Fail every write that takes a file past a size, as a full disk does."""
    resource = pytest.importorskip("resource")

    @contextmanager
    def disk_of(size):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return disk_of


@pytest.fixture
def colours():
    """(18, 26, 3) of noise, so that a flip, a shift or a swap of channels shows."""
    return np.random.default_rng(0).uniform(0.05, 0.95, (18, 26, 3)).astype(np.float32)
