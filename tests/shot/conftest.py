import numpy as np
import pytest

from segengine.fuse import correct
from tests.shot.tiny import Tiny


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    monkeypatch.delenv("OCIO", raising=False)
    return lambda *arguments, **options: Tiny(tmp_path, *arguments, **options)


@pytest.fixture
def eager(monkeypatch):
    """A correction network that takes all it may: the worst case for every limit, whatever the shipped weights do."""
    learn = correct.learn

    def eagerly(lesson, matte, workings, sign, own, _network):
        return learn(lesson, matte, workings, sign, own, lambda cues: np.full(cues.shape[1:], 20 * sign, np.float32))

    monkeypatch.setattr(correct, "learn", eagerly)
