import numpy as np
import pytest

from segengine.arrays import Box
from segengine.motion import stabilise
from segengine.motion.stabilise import moved, translation

POINTS = np.random.default_rng(0).uniform(0, 200, (60, 2))


def camera(degrees, scale, dx, dy):
    cos, sin = scale * np.cos(np.radians(degrees)), scale * np.sin(np.radians(degrees))
    return np.array([[cos, -sin, dx], [sin, cos, dy], [0, 0, 1]])


VIEWS = [camera(2 * i, 1 + 0.03 * i, 5 * i, -3 * i) for i in range(5)]


def track(point, frames):
    return {frame: moved(point, np.linalg.inv(VIEWS[frame])).tolist() for frame in frames}


def matches(step):
    return np.stack([moved(POINTS, step), POINTS], axis=1).astype(np.float32)


def test_four_points_give_the_similarity():
    view = camera(170, 0.6, 12, -40)
    np.testing.assert_allclose(stabilise.similarity(POINTS[:4], moved(POINTS[:4], view)), view, atol=1e-9)


def test_a_stretch_is_fitted_without_stretching():
    square = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])
    np.testing.assert_allclose(stabilise.similarity(square, square * (3, 1)), camera(0, 2, 0, 0), atol=1e-9)


def test_points_on_a_moving_subject_or_a_swaying_plant_are_ignored():
    found = matches(VIEWS[1])
    found[:15, 1] += (9, 4)
    found[15:25, 1] += (0.8, 0)
    np.testing.assert_allclose(stabilise.robust_similarity(found, 1.5), VIEWS[1], atol=0.01)


def test_no_similarity_unless_four_matches_agree():
    assert stabilise.robust_similarity(matches(VIEWS[1])[:3], 1.5) is None
    assert stabilise.robust_similarity(np.float32(POINTS[:12].reshape(6, 2, 2)), 1.5) is None


def test_steps_add_up_in_order():
    steps = [np.linalg.inv(VIEWS[i]) @ VIEWS[i + 1] for i in range(4)]
    np.testing.assert_allclose(stabilise.chain(steps), VIEWS, atol=1e-9)


def test_tracks_may_hand_over_to_later_ones():
    tracks = [track(point, range(3)) for point in POINTS[:4]] + [track(point, range(2, 5)) for point in POINTS[4:8]]
    np.testing.assert_allclose(stabilise.follow(tracks, range(5)), VIEWS, atol=1e-9)


@pytest.mark.parametrize(("fourth", "reached"), [(range(3), 3), (range(1, 5), 0)])
def test_following_stops_where_fewer_than_four_tracks_reach(fourth, reached):
    tracks = [*(track(point, range(5)) for point in POINTS[:3]), track(POINTS[3], fourth)]
    assert len(stabilise.follow(tracks, range(5))) == reached


def test_the_extent_holds_every_frame():
    assert stabilise.extent([np.eye(3), translation(-2.5, 4)], (10, 6)) == Box(-3, 0, 10, 10)
    assert stabilise.extent([translation(1e-9, -1e-9)], (10, 6)) == Box(0, 0, 10, 6)


def test_a_warp_turns_about_the_pictures_corner_and_not_a_pixels_centre():
    picture = np.arange(12, dtype=np.float32).reshape(3, 4)
    np.testing.assert_allclose(stabilise.warp(picture, camera(90, 1, 3, 0), (3, 4)), np.rot90(picture, -1), atol=1e-4)


def test_what_a_warp_uncovers_is_zero():
    assert stabilise.warp(np.ones((1, 3), np.float32), translation(1.5, 0), (4, 1)).tolist() == [[0, 0.5, 1, 1]]
