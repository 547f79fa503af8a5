import itertools

import pytest

import segengine
from tests.api.footage import Footage, load_all


@pytest.fixture(autouse=True)
def no_config(monkeypatch):
    monkeypatch.delenv("OCIO", raising=False)


@pytest.fixture
def shot(tmp_path):
    return Footage(tmp_path).shoot()


@pytest.fixture
def out(tmp_path):
    """A pattern in a new folder."""
    numbers = itertools.count()
    return lambda name="out.####.exr": tmp_path / f"out{next(numbers)}" / name


@pytest.fixture
def paper(tmp_path, out):
    """Run the paper's method, and load the mattes or the maps that it writes."""

    def paper(source, function=segengine.matte, name="out.####.exr", **options):
        options.setdefault("cache", tmp_path / "cache")
        return load_all(function(source, out(name), method="paper", **options).files)

    return paper
