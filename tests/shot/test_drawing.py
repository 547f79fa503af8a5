import math

import pytest

from segengine.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Box
from segengine.hints.layers import flatten
from segengine.shot.drawing import shape_layers_at, stroke_layers_at, value_at
from segengine.shot.shot_file import Shape, Stroke, Subject

SIZE = 40, 20


def square(x):
    return [[x, 4], [x + 6, 4], [x + 6, 10], [x, 10]]


def hint_at(frame, origin=(0, 0), **shape):
    return flatten(shape_layers_at(Subject(name="a", shapes=[Shape(**shape)]), frame, SIZE, origin), SIZE)


@pytest.mark.parametrize(
    ("keyed", "value"), [(0.3, 0.3), (0.0, 0.0), ("off", math.inf), (None, None), ({10: 0.0, 14: 1.0}, 0.25)]
)
def test_a_threshold_on_a_frame(keyed, value):
    assert value_at(keyed, 11) == value


@pytest.mark.parametrize(("frame", "x"), [(0, 0), (1, 0), (2, 5), (5, 20), (9, 20)])
def test_a_shape_moves_between_its_keys_and_rests_beyond_them(frame, x):
    hint = hint_at(frame, kind="outer", keys={1: square(0), 5: square(20)})
    assert Box.around(hint != BACKGROUND) == Box(x, 4, x + 6, 10)


@pytest.mark.parametrize(
    ("kind", "keys", "frames", "seen"),
    [
        ("outer", [3], None, [1, 2, 3, 4, 5, 6]),
        ("inner", [3], None, [3]),
        ("inner", [2, 4], None, [2, 3, 4]),
        ("inner", [3], [2, 5], [2, 3, 4, 5]),
        ("outer", [1, 6], [3, 4], [3, 4]),
    ],
)
def test_the_frames_on_which_a_shape_exists(kind, keys, frames, seen):
    shape = {"kind": kind, "frames": frames, "keys": {key: square(0) for key in keys}}
    assert [frame for frame in range(1, 7) if (hint_at(frame, **shape) != UNKNOWN).any()] == seen


def test_a_corner_can_turn_into_a_curve():
    # Both handles of the right side move 16 out, and a cubic goes three quarters of the way to them.
    bulging = [[0, 4], [6, 4, 6, 4, 22, 4], [6, 10, 22, 10, 6, 10], [0, 10]]
    hints = [hint_at(frame, kind="inner", keys={1: square(0), 3: bulging}) for frame in (1, 2, 3)]
    assert [Box.around(hint == FOREGROUND).x1 for hint in hints] == [6, 12, 18]


def test_overscan_moves_shapes_and_strokes_with_the_display_window():
    assert Box.around(hint_at(1, (5, 3), kind="inner", keys={1: square(-2)}) == FOREGROUND) == Box(3, 7, 9, 13)
    dab = Stroke(kind="foreground", frame=1, points=[(0.5, 0.5)], radius=0.5)
    assert Box.around(flatten(stroke_layers_at([dab], 1, SIZE, (5, 3)), SIZE) == FOREGROUND) == Box(5, 3, 6, 4)


def test_strokes_paint_their_own_frame_in_order():
    strokes = [
        Stroke(kind=kind, frame=frame, points=[(0, 0.5), (end, 0.5)], radius=0.1)
        for kind, frame, end in [("background", 7, 3), ("foreground", 7, 2), ("unknown", 7, 1), ("foreground", 8, 4)]
    ]
    assert flatten(stroke_layers_at(strokes, 7, (4, 1)), (4, 1)).tolist() == [
        [UNKNOWN, FOREGROUND, BACKGROUND, UNKNOWN]
    ]
    assert stroke_layers_at(strokes, 6, (4, 1)) == []
