import numpy as np
import pytest

from segengine.fuse import colours


@pytest.mark.parametrize("shape", [(1, 1), (3, 50), (32, 48)])
def test_every_pixel_is_counted_once_in_each_palette(shape):
    random = np.random.default_rng(0)
    entries, weights = (
        random.integers(256, size=(2, *shape), dtype=np.uint8),
        random.integers(256, size=shape, dtype=np.uint8),
    )
    counts = colours.count(entries, weights, ~weights).sum(axis=(0, 1))
    for side, weight in enumerate((weights, ~weights)):
        plain = np.concatenate([np.bincount(one.ravel(), weight.ravel() / 255, 256) for one in entries])
        assert counts[side] == pytest.approx(plain, abs=1e-3)


@pytest.mark.parametrize("shape", [(1, 1), (3, 50), (32, 48)])
def test_a_table_that_is_the_same_in_every_cell_reads_as_one(shape):
    random = np.random.default_rng(0)
    entries, table = random.integers(256, size=(2, *shape), dtype=np.uint8), random.random(512, np.float32)
    plain = (table[:256][entries[0]] + table[256:][entries[1]]) / 2
    for one in (table, np.broadcast_to(table, (colours.CELLS, colours.CELLS, 512))):
        assert colours.look_up(entries, one) == pytest.approx(plain, abs=1e-5)


def test_unlike_colours_share_no_entry():
    lab = np.random.default_rng(0).integers(100, 110, (32, 32, 3), np.uint8)
    lab[:, 16:, 1] += 60
    features = colours.features(lab)
    entries = colours.Palettes([features]).entries(features)[0]
    assert not set(entries[:, :16].flat) & set(entries[:, 16:].flat)
