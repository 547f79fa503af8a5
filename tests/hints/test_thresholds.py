import json
import math
from pathlib import Path

import numpy as np
import pytest

from segengine.arrays import BACKGROUND, FOREGROUND, KNOWN, UNKNOWN
from segengine.hints.thresholds import Thresholds, preview, threshold

CASES = json.loads((Path(__file__).parents[1] / "cases/thresholds.json").read_bytes())["cases"]
LEVELS = {0: BACKGROUND, 0.5: UNKNOWN, 1: FOREGROUND}
COLOURS = {
    "black": [0, 0, 0],
    "white": [255, 255, 255],
    "grey": [128, 128, 128],
    "red": [255, 0, 0],
    "green": [0, 255, 0],
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_table_of_cases(case):
    limits = Thresholds(*(math.inf if case[n] == "off" else case[n] for n in ("warn", "back", "fore", "low", "high")))
    # Wide enough for the compiler's vector loop as well as its tail.
    maps = np.tile(np.float32(case["maps"]), (2, 67, 1))
    assert (preview(maps, limits) == COLOURS[case["preview"]]).all()
    assert (threshold(maps, limits) == LEVELS[case["hint"]]).all()


def test_a_picture_agrees_with_the_papers_list_of_rules():
    p_f, p_b = (10 ** np.random.default_rng(0).uniform(-6, 0, (2, 40, 50))).astype(np.float32)
    c = p_f / (p_f + p_b)
    warn, back, fore, low, high = 1e-4, 0.03, 0.01, 0.1, 0.8
    expected = np.select(
        [p_b + p_f < warn, (p_b >= back) & (p_f >= fore), (p_b >= back) | (c <= low), (p_f >= fore) | (c >= high)],
        ["green", "red", "black", "white"],
        "grey",
    )
    assert set(expected.flat) == set(COLOURS)
    found = preview(np.dstack([p_f, p_b, c]), Thresholds(warn, back, fore, low, high))
    assert found.tolist() == [[COLOURS[name] for name in row] for row in expected]


def test_hinted_pixels_outlast_thresholds_beyond_float32():
    maps = np.float32([[[KNOWN, 0, 1], [0, KNOWN, 0], [1, 1, 0.5]]])
    assert threshold(maps, Thresholds(1e300, 1e300, 1e300, 1, 0)).tolist() == [[FOREGROUND, BACKGROUND, UNKNOWN]]


def test_maps_may_be_a_view_of_a_wider_picture():
    rgba = np.float32([[[1, 9, 0.1, 1], [9, 1, 0.9, 1]]])
    hint = threshold(rgba[..., :3], Thresholds(0, math.inf, math.inf, 0.2, 0.8))
    assert hint.dtype == np.uint8
    assert hint.tolist() == [[BACKGROUND, FOREGROUND]]
