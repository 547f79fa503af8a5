import numpy as np
import pytest

from segengine.arrays import BACKGROUND, FOREGROUND, UNKNOWN
from segengine.classify import sampling
from segengine.classify.blocks import Grid
from tests.classify import paper


def test_blocks_cover_a_size_that_is_no_multiple():
    grid = Grid.over((7, 4), 3)
    assert (grid.columns, grid.rows, grid.count) == (3, 2, 6)
    assert grid.blocks((4, 7), None).tolist() == [[0, 0, 0, 1, 1, 1, 2]] * 3 + [[3, 3, 3, 4, 4, 4, 5]]


def test_a_view_moves_pixels_to_other_blocks():
    view = np.array([[1.0, 0, 3], [0, 1, 2], [0, 0, 1]])
    assert Grid.over((8, 4), 2).blocks((1, 4), view).tolist() == [[5, 6, 6, 7]]


def test_the_census_counts_no_pixel_where_a_frame_does_not_reach():
    grid, hint = Grid.over((6, 2), 2), np.uint8([[FOREGROUND, BACKGROUND], [UNKNOWN, BACKGROUND]])
    view = np.array([[1.0, 0, 2], [0, 1, 0], [0, 0, 1]])
    assert grid.census(hint, grid.blocks(hint.shape, view))[:, 0].tolist() == [[0, 1, 0], [0, 2, 0], [0, 1, 0]]


@pytest.mark.parametrize(("size", "samples"), [(1, 4), (1, 30), (2, 10), (6, 40), (6, 256), (5, 4096)])
def test_each_box_stops_growing_when_it_holds_enough(size, samples):
    known = np.random.default_rng(size).random((3, 20, 27)) < np.linspace(-0.4, 0.9, 27)
    grid = Grid.over((27, 20), size)
    blocks = grid.blocks((20, 27), None)
    counts = sum(grid.census(frame * np.uint8(FOREGROUND), blocks)[0] for frame in known)
    plan = sampling.plan(counts, np.arange(grid.count), samples)
    for block, (x0, y0, x1, y1) in enumerate(plan.boxes * size):
        expected = paper.growing_box(known, *divmod(block, grid.columns), size, samples)
        assert expected.sum() == expected[:, y0:y1, x0:x1].sum() == known[:, y0:y1, x0:x1].sum()


def test_the_same_place_on_other_frames_comes_before_any_neighbour():
    assert sampling.plan(np.full((5, 5), 16), np.array([12]), 16).boxes.tolist() == [[2, 2, 3, 3]]


def test_pixels_that_no_box_uses_are_not_kept():
    rates = sampling.plan(np.full((5, 9), 10), np.array([10]), 64).rates
    assert (rates[:3, :3] == 1).all()
    assert rates.sum() == 9


def test_a_longer_shot_keeps_no_more():
    kept = [(sampling.plan(np.full((4, 4), n), np.arange(16), 256).rates * n).sum() for n in (10**3, 10**7)]
    assert kept == pytest.approx([16 * 256] * 2)


def test_past_the_limit_blocks_keep_fewer_and_boxes_grow(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_SAMPLES", 5000)
    plan = sampling.plan(np.full((10, 10), 1000), np.arange(100), 256)
    kept = plan.rates * 1000
    assert kept.sum() <= 5000
    assert all(round(kept[y0:y1, x0:x1].sum()) >= 256 for x0, y0, x1, y1 in plan.boxes)


def test_picking_keeps_its_share_of_one_level_and_other_pixels_on_each_frame():
    hint = np.full((200, 300), BACKGROUND, np.uint8)
    hint[:, :100] = FOREGROUND
    blocks, rates = np.zeros(hint.shape, np.int32), np.float32([[0.1]])
    first, again, second = (
        set(zip(*sampling.pick(hint, FOREGROUND, blocks, rates, frame), strict=True)) for frame in (-1, -1, 0)
    )
    assert first == again
    assert all(column < 100 for _, column in first)
    assert len(first) == pytest.approx(2000, rel=0.1)
    assert len(first & second) == pytest.approx(200, rel=0.3)


def test_few_samples_leave_no_box_empty():
    hint, grid = np.full((180, 180), BACKGROUND, np.uint8), Grid.over((180, 180), 6)
    blocks = grid.blocks(hint.shape, None)
    plan = sampling.plan(grid.census(hint, blocks)[1], np.arange(grid.count), 4)
    assert np.unique(blocks[sampling.pick(hint, BACKGROUND, blocks, plan.rates, 1)]).size == grid.count


def test_the_block_list_holds_each_blocks_colours_in_order_of_frame():
    colours = np.arange(12, dtype=np.float32).reshape(4, 3)
    known = sampling.BlockList.join([(np.int32([2, 0]), colours[:2]), (np.int32([0, 2]), colours[2:])], 4)
    assert known.starts.tolist() == [0, 2, 2, 4, 4]
    np.testing.assert_array_equal(known.colours, colours[[1, 2, 0, 3]])
