import numpy as np
import pytest

from segengine import SegengineError
from segengine.fuse import correct
from segengine.shot import chunks
from tests.api.footage import save
from tests.shot.tiny import HEIGHT, WIDTH, changed, same, stroke, within

ON_BALL, ON_SET = (47.5, 23.5), (33.5, 46.5)
"""Both are in the box around the ball in which the solve works."""


@pytest.mark.parametrize("method", ["fused", "paper"])
def test_the_middle_is_obeyed_and_all_of_a_hard_stroke(tiny, method):
    shot = tiny()
    for hard, radius in ((False, 1.5), (True, 4)):
        shot.edit(corrections=[stroke("background", 2, ON_BALL, hard=hard), stroke("foreground", 2, ON_SET, hard=hard)])
        matte = shot.mattes(method=method)[2]
        assert (matte[within(radius, *ON_BALL)] == 0).all() and (matte[within(radius, *ON_SET)] == 1).all()


def test_a_stroke_is_obeyed_against_the_shapes_and_at_the_edge_of_the_picture(tiny):
    shot = tiny()
    nowhere = [stroke("foreground", 2, (-500, 900)), stroke("foreground", 2, (20, 20), radius=0.01)]
    shot.edit(corrections=[stroke("background", 2, (48, 32)), stroke("foreground", 2, (0, 0), hard=True), *nowhere])
    matte = shot.mattes()[2]
    assert matte[32, 48] == 0 and (matte[within(4, 0, 0)] == 1).all()


def test_the_later_of_two_strokes_wins_and_paint_outranks_another_frames_stroke(tiny, eager):
    shot, spot = tiny(), within(1.5, *ON_SET)
    strokes = [stroke("foreground", 2, ON_SET), stroke("background", 2, ON_SET)]
    for order, level in ((strokes, 0), (strokes[::-1], 1)):
        shot.edit(corrections=order)
        assert (shot.mattes()[2][spot] == level).all()
    shot.edit(corrections=[strokes[1], stroke("foreground", 1, ON_SET)])
    assert (shot.mattes()[2][spot] == 0).all()


@pytest.mark.parametrize(("kind", "sign", "point"), [("foreground", 1, ON_SET), ("background", -1, (36.5, 32.5))])
def test_a_stroke_moves_the_matte_one_way_within_its_reach_and_can_be_removed(
    tiny, eager, monkeypatch, kind, sign, point
):
    monkeypatch.setattr(correct, "REACH_FRAMES", 1)
    monkeypatch.setattr(correct, "REACH_PIXELS", 8)
    shot = tiny(range(1, 6))
    before = shot.mattes()
    shot.edit(corrections=[stroke(kind, 3, point, radius=2)])
    after = shot.mattes()
    assert changed(before, after) == [2, 3, 4]
    # So small a shot is enlarged on the stage. The margin is for the stroke's radius, the motion and the feather.
    far = ~within(correct.REACH_PIXELS + 7, *point)
    for frame in shot.frames:
        assert (sign * (after[frame] - before[frame]) >= 0).all()
        assert np.array_equal(after[frame][far], before[frame][far])
    assert (after[3] != before[3])[~within(4, *point)].any(), "it changes more than its own pixels"
    shot.edit(corrections=[])
    assert same(shot.mattes(), before)


def test_a_stroke_crosses_a_chunks_border_and_stops_at_a_cut(tiny, eager):
    border = chunks.LENGTH
    shot = tiny(range(border - 1, border + 4), cut=border + 2)
    before = shot.mattes()
    for frame, reached in ((border, [-1, 0, 1]), (border + 1, [-1, 0, 1]), (border + 2, [2, 3])):
        shot.edit(corrections=[stroke("background", frame, ON_BALL)])
        assert changed(before, shot.mattes()) == [border + step for step in reached]


@pytest.mark.parametrize("method", ["fused", "paper"])
def test_painted_images_act_as_strokes_do(tiny, eager, method):
    shot = tiny()
    shot.edit(corrections=[stroke("background", 2, ON_BALL), stroke("foreground", 2, ON_SET)])
    stroked = shot.mattes(method=method)
    shot.edit(corrections=[])
    plain, folder = shot.mattes(method=method), shot.folder / "paint"
    save(folder / "paint.0002.png", np.select([within(4, *ON_BALL), within(4, *ON_SET)], [0, 255], 128))
    save(folder / "paint.0003.png", np.full((HEIGHT, WIDTH), 128))
    assert same(shot.mattes(method=method, corrections=folder), stroked) and not same(stroked, plain)
    save(folder / "paint.0002.png", np.full((HEIGHT, WIDTH), 128))
    assert same(shot.mattes(method=method, corrections=folder), plain)


def test_a_stroke_on_a_frame_that_the_plate_lacks_is_an_error(tiny):
    shot = tiny()
    shot.edit(corrections=[stroke("foreground", 9, ON_SET)])
    with pytest.raises(SegengineError, match="stroke on frame 9"):
        shot.run()
