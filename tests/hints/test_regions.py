import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage

from segengine.arrays import BACKGROUND, FOREGROUND, UNKNOWN
from segengine.hints.regions import dilate_unknown, remove_small_regions

# In the order that wins a tie.
LEVELS = {"?": UNKNOWN, ".": BACKGROUND, "#": FOREGROUND}

hints = arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.sampled_from([*LEVELS.values()]))
seeded = settings(derandomize=True, deadline=None, max_examples=60)


def drawn(rows):
    return np.uint8([[LEVELS[mark] for mark in row] for row in rows.split()])


def regions(hint):
    for level in LEVELS.values():
        labels, count = ndimage.label(hint == level)
        yield from (labels == label for label in range(1, count + 1))


def plain_removal(hint, min_area):
    """Section 4.1, labelling afresh after each merge. Of equal areas, the one formed last goes first."""
    hint = hint.copy()
    formed = np.arange(hint.size).reshape(hint.shape)
    while True:
        region = min(regions(hint), key=lambda region: (region.sum(), -formed[region].min()))
        if region.sum() >= min_area or region.all():
            return hint
        sides = ndimage.convolve(region.astype(int), [[0, 1, 0], [1, 0, 1], [0, 1, 0]], mode="constant") * ~region
        level = hint[region] = max(LEVELS.values(), key=lambda level: sides[hint == level].sum())
        formed[ndimage.binary_propagation(region, mask=hint == level)] = formed.max() + 1


@pytest.mark.parametrize(
    ("before", "min_area", "after"),
    [
        pytest.param("... .#. ...", 2, "... ... ...", id="a speck"),
        pytest.param("### #?# ###", 2, "### ### ###", id="an unknown hole"),
        pytest.param(".... .##. ....", 2, ".... .##. ....", id="exactly the area stays"),
        pytest.param(".... .##. ....", 3, ".... .... ....", id="one pixel short goes"),
        pytest.param(".... .#.. ..#. ....", 2, ".... .... .... ....", id="corners do not connect"),
        pytest.param("??? #.# ###", 2, "??? ### ###", id="the longer border wins"),
        pytest.param("..#??", 2, "..???", id="a tie goes to unknown"),
        pytest.param("##?..", 2, "##...", id="and then to background"),
        pytest.param("?## ###", 2, "### ###", id="the picture's edge has no vote"),
        pytest.param("....##?#", 4, "....####", id="what has grown enough stays"),
        pytest.param("## ##", 100, "## ##", id="the whole picture stays"),
        pytest.param(".#?", 0, ".#?", id="switched off"),
    ],
)
def test_small_regions_join_their_surround(before, min_area, after):
    assert np.array_equal(remove_small_regions(drawn(before), min_area), drawn(after))


@seeded
@given(hints, st.integers(0, 30))
def test_removal_agrees_with_plain_scipy(hint, min_area):
    before = hint.copy()
    assert np.array_equal(remove_small_regions(hint, min_area), plain_removal(before, min_area))
    assert np.array_equal(hint, before)


@pytest.mark.parametrize("min_area", [2, 5, 20])
def test_removal_agrees_with_plain_scipy_on_noise(min_area):
    hint = np.random.default_rng(min_area).choice(np.uint8([*LEVELS.values()]), (14, 17))
    assert np.array_equal(remove_small_regions(hint.T, min_area), plain_removal(hint.T, min_area))


def test_no_small_region_is_left_in_a_frame_of_noise():
    cleaned = remove_small_regions(np.random.default_rng(0).choice(np.uint8([*LEVELS.values()]), (576, 720)), 50)
    for level in LEVELS.values():
        assert (np.bincount(ndimage.label(cleaned == level)[0].ravel())[1:] >= 50).all()


@pytest.mark.parametrize(
    ("before", "pixels", "after"),
    [("...?###", 1, "..???##"), ("...###", 1, "..??##"), ("...###", 0, "...###"), ("### ###", 5, "### ###")],
)
def test_the_unknown_area_grows_from_every_outline_but_the_pictures(before, pixels, after):
    assert np.array_equal(dilate_unknown(drawn(before), pixels), drawn(after))


@seeded
@given(hints, st.integers(0, 4))
def test_dilation_agrees_with_a_distance_transform(hint, pixels):
    expected = hint.copy()
    for level in (BACKGROUND, FOREGROUND):
        if (hint != level).any():
            expected[(hint == level) & (ndimage.distance_transform_edt(hint == level) <= pixels)] = UNKNOWN
    assert np.array_equal(dilate_unknown(hint, pixels), expected)
