import numpy as np
import pytest

from segengine.edge.specks import despeckle


@pytest.fixture
def head():
    alpha = np.zeros((200, 200), np.float32)
    alpha[40:160, 20:140] = 1
    return alpha


def test_islands_pinholes_and_haze_go(head):
    spoilt = head.clip(0.005, 0.995)
    spoilt[10:12, 180:182], spoilt[100, 80] = 0.8, 0.2
    assert np.array_equal(despeckle(spoilt), head)


def test_a_faint_strand_stays_even_where_it_fades_out(head):
    head[100, 140:190] = 0.05
    head[100, 160:162] = 0
    assert np.array_equal(despeckle(head.copy()), head)


def test_a_real_hole_and_a_separate_part_stay(head):
    head[90:96, 70:76], head[10:20, 170:180] = 0, 1
    assert np.array_equal(despeckle(head.copy()), head)


@pytest.mark.parametrize("value", [0, 0.5, 1])
@pytest.mark.parametrize("shape", [(1, 1), (4, 1), (1, 4)])
def test_a_picture_so_small_that_opencv_takes_it_for_a_scalar(shape, value):
    assert (despeckle(np.full(shape, value, np.float32)) == value).all()
