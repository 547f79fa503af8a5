import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segengine.edge.soft_alpha import soft_alpha

CASES = json.loads((Path(__file__).parents[1] / "cases/soft_alpha.json").read_bytes())["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_table_of_cases(case):
    alpha = soft_alpha(np.full((2, 3), case["c"], np.float32), case["low"], case["high"])
    assert (alpha.dtype, alpha.shape) == (np.float32, (2, 3))
    assert np.abs(alpha - case["alpha"]).max() <= (0 if case["alpha"] in (0, 1) else 1e-6)


@settings(derandomize=True, deadline=None)
@given(st.floats(0, 1), st.floats(0, 1))
def test_alpha_rises_from_exactly_0_to_exactly_1_whatever_the_ends(low, high):
    c = np.linspace(0, 1, 101, dtype=np.float32)
    alpha = soft_alpha(c, low, high)
    assert (alpha[0], alpha[-1]) == (0, 1)
    assert (np.diff(alpha) >= 0).all()
    assert not np.shares_memory(alpha, c)
