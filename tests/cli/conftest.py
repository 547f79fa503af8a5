import subprocess
import sys

import pytest

from tests.api.footage import Footage


@pytest.fixture
def shot(tmp_path, monkeypatch):
    """A shot in the current folder, as plate/ and hints/."""
    monkeypatch.delenv("OCIO", raising=False)
    monkeypatch.chdir(tmp_path)
    return Footage(tmp_path).shoot()


@pytest.fixture
def python():
    """A process of its own shows all that a user sees, also what a library prints."""
    return lambda *words, **options: subprocess.run(
        [sys.executable, *words], capture_output=True, text=True, check=False, **options
    )
