import itertools

import numpy as np
import pytest

from segengine.arrays import BACKGROUND, FOREGROUND, KNOWN, UNKNOWN, Box
from segengine.classify import orchard_bouman, sampling
from segengine.classify.blocks import Grid
from segengine.classify.equations import Models, classify, classify_colours
from segengine.settings import Classifier
from tests.classify import paper

HINTED = {FOREGROUND: np.float32([KNOWN, 0, 1]), BACKGROUND: np.float32([0, KNOWN, 0])}


def colours(*shape):
    return np.random.default_rng(shape).normal((50, 0, 0), (20, 12, 6), (*shape, 3)).astype(np.float32)


def given_models(grid, sets, settings):
    """`sets` is (2, blocks, N, 3): the foreground and background samples of each block."""
    rows, columns = np.divmod(np.arange(grid.count), grid.columns)
    boxes = np.stack([columns, rows, columns + 1, rows + 1], axis=1).astype(np.int32)
    lists = (sampling.BlockList(side.reshape(-1, 3), np.arange(grid.count + 1) * side.shape[1]) for side in sets)
    mixtures = (orchard_bouman.fit(known, boxes, grid.columns, settings) for known in lists)
    return Models(grid, np.arange(grid.count), *mixtures)


def frame(width, height, size, clusters=5):
    """A frame, models that differ from block to block, and the maps that the paper gives it."""
    lab, grid = colours(height, width), Grid.over((width, height), size)
    sets, expected = colours(2, grid.count, 40), np.empty(lab.shape)
    for block, (y, x) in enumerate(itertools.product(range(0, height, size), range(0, width, size))):
        mixtures = (paper.orchard_bouman(side[block], clusters, 0.25) for side in sets)
        expected[y : y + size, x : x + size] = paper.classification(lab[y : y + size, x : x + size], *mixtures)
    return lab, given_models(grid, sets, Classifier(clusters=clusters)), expected


def with_hints(maps, hint):
    maps = maps.copy()
    for level, values in HINTED.items():
        maps[hint == level] = values
    return maps


@pytest.mark.parametrize(
    ("width", "height", "size"),
    [
        (11, 7, 1),
        (17, 9, 2),
        (36, 24, 6),
        (37, 25, 6),
        (41, 29, 6),
        (30, 20, 7),
        (32, 16, 8),
        (50, 31, 13),
        (150, 70, 64),
        (5, 3, 6),
        (8, 1, 6),
        (1, 20, 6),
    ],
)
def test_a_frame_that_is_unknown_everywhere(width, height, size):
    lab, models, expected = frame(width, height, size)
    np.testing.assert_allclose(classify(lab, np.full((height, width), UNKNOWN, np.uint8), models), expected, rtol=1e-3)


@pytest.mark.parametrize("clusters", [1, 2, 16])
def test_other_numbers_of_clusters(clusters):
    lab, models, expected = frame(21, 8, 6, clusters)
    np.testing.assert_allclose(classify(lab, np.full((8, 21), UNKNOWN, np.uint8), models), expected, rtol=1e-3)


@pytest.mark.parametrize("size", [1, 3, 6, 11])
def test_only_the_part_with_unknown_pixels_and_only_their_blocks_are_needed(size):
    lab, models, expected = frame(29, 14, size)
    random = np.random.default_rng(size)
    for box in [Box(0, 0, 29, 14), Box(4, 1, 27, 11), Box(7, 7, 8, 8), Box(13, 5, 29, 14), Box(0, 0, 9, 2)]:
        hint = random.choice(np.uint8([BACKGROUND, FOREGROUND]), (14, 29))
        hint[box.slices][random.random((box.height, box.width)) < 0.3] = UNKNOWN
        hint[box.y0, box.x0] = UNKNOWN
        used = np.unique(models.grid.blocks(hint.shape, None)[hint == UNKNOWN]).astype(np.int64)
        few = Models(models.grid, used, models.foreground[used], models.background[used])
        for given in (models, few):
            maps = classify(lab[box.slices], hint, given, box[:2])
            np.testing.assert_allclose(maps, with_hints(expected, hint), rtol=1e-3)


def test_a_frame_with_no_unknown_pixel_is_its_hints():
    _, models, expected = frame(13, 7, 6)
    hint = np.random.default_rng(0).choice(np.uint8([BACKGROUND, FOREGROUND]), (7, 13))
    np.testing.assert_array_equal(classify(np.empty((0, 0, 3), np.float32), hint, models), with_hints(expected, hint))


def test_loose_colours_in_any_order():
    lab, models, expected = frame(20, 13, 6)
    places = np.unravel_index(np.random.default_rng(0).permutation(20 * 13)[:100], (13, 20))
    maps = classify_colours(lab[places], models.grid.blocks((13, 20), None)[places], models)
    np.testing.assert_allclose(maps, expected[places], rtol=1e-3)


@pytest.mark.parametrize("size", [1, 2, 6])
def test_from_a_shots_hints_to_its_maps(size):
    """With so few hints no box is thinned out, and the engine must use the very pixels that the paper does."""
    labs, grid, enough = colours(3, 13, 16), Grid.over((16, 13), size), 32
    hints = np.random.default_rng(1).choice(np.uint8([FOREGROUND, BACKGROUND, UNKNOWN]), (3, 13, 16), p=(0.1, 0.2, 0.7))
    blocks, wanted, mixtures = grid.blocks((13, 16), None), np.arange(grid.count), []
    for level, counts in zip(HINTED, sum(grid.census(hint, blocks) for hint in hints), strict=False):
        plan = sampling.plan(counts, wanted, enough)
        picks = [sampling.pick(hint, level, blocks, plan.rates, number) for number, hint in enumerate(hints)]
        parts = [(blocks[places], lab[places]) for lab, places in zip(labs, picks, strict=True)]
        known = sampling.BlockList.join(parts, grid.count)
        mixtures.append(orchard_bouman.fit(known, plan.boxes, grid.columns, Classifier()))
    maps = classify(labs[1], hints[1], Models(grid, wanted, *mixtures))
    for y, x in np.argwhere(hints[1] == UNKNOWN):
        sets = (labs[paper.growing_box(hints == level, y // size, x // size, size, enough)] for level in HINTED)
        expected = paper.classification(labs[1, y, x], *(paper.orchard_bouman(one, 5, 0.25) for one in sets))
        np.testing.assert_allclose(maps[y, x], expected, rtol=1e-3)


FLAT = np.tile(np.float32([40, 5, -5]), (20, 1))
LINE = FLAT + np.arange(20, dtype=np.float32)[:, None]
PLANE = FLAT + colours(20) * np.float32([1, 1, 0])
HIGHLIGHTS = colours(20) * 200


@pytest.mark.parametrize("floor", [0.001, 0.25])
@pytest.mark.parametrize("sets", [(FLAT, FLAT), (FLAT, FLAT + 30), (LINE, PLANE), (HIGHLIGHTS, FLAT)])
def test_singular_samples_and_pixels_on_a_mean_or_far_from_all_are_finite(sets, floor):
    models = given_models(Grid.over((12, 1), 12), np.stack(sets)[:, None], Classifier(covariance_floor=floor))
    pixels = np.concatenate([models.foreground[0, :, :3], models.background[0, :, :3], [[0, 0, 0], [1e4, -5e4, 2e4]]])
    maps = classify(np.float32(pixels[None]), np.full((1, 12), UNKNOWN, np.uint8), models)[0]
    assert ((maps[:, :2] > 0) & (maps[:, :2] < KNOWN)).all()
    np.testing.assert_allclose(maps[:, 2], maps[:, 0] / maps[:, :2].sum(axis=1), rtol=1e-5)
    assert (maps[:, 2] <= 1).all()


def test_a_pixel_on_a_mean_belongs_to_that_side():
    models = given_models(Grid.over((1, 1), 1), np.stack([FLAT, FLAT + 3])[:, None], Classifier())
    maps = classify_colours(np.stack([FLAT[0], FLAT[0] + 3, FLAT[0] + 1.5]), np.zeros(3, np.int32), models)
    assert maps[:, 2] == pytest.approx([1, 0, 0.5], abs=1e-4)
