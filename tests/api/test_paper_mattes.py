import numpy as np
import pytest

import segengine
from segengine import SegengineError, classify_shot
from segengine.arrays import KNOWN
from tests.api.footage import (
    FRAMES,
    HEIGHT,
    RED,
    WIDTH,
    area_error,
    centre,
    disc_subject,
    distance,
    load,
    load_all,
    save,
    square,
)

NOTHING_SETTLED = {"warn": 0, "back": "off", "fore": "off", "low": 0, "high": 1}


def paint_on_plate(shot, frame, where, colour):
    path = shot.plate / f"plate.{frame}.png"
    pixels = np.round(load(path) * 255)
    pixels[where] = colour
    save(path, pixels)


def test_mattes_have_the_plates_numbers_and_find_the_subject(shot, out):
    steps = []
    report = segengine.matte(
        shot.plate, out(), hints=shot.hints, method="paper", cache=shot.cache, progress=lambda *at: steps.append(at)
    )
    assert [path.name for path in report.files] == [f"out.{frame}.exr" for frame in FRAMES]
    assert sorted(report.files[0].parent.iterdir()) == list(report.files)
    assert "srgb" in report.colorspace.lower()
    assert steps[-1][1:] == (6, 6)
    assert area_error(load_all(report.files), shot.truth) < 0.02


@pytest.mark.parametrize("options", [{"rounds": 0}, {"block_size": 1, "rounds": 0}, {"block_size": 16}])
def test_other_settings_find_it_too(shot, paper, options):
    assert area_error(paper(shot.plate, hints=shot.hints, **options), shot.truth) < 0.02


def test_hints_on_two_frames_serve_all_six(shot, paper):
    for frame in FRAMES[1:-1]:
        (shot.hints / f"hint.{frame}.png").unlink()
    assert (paper(shot.plate, classify_shot, hints=shot.hints)[2] < KNOWN).all()
    assert area_error(paper(shot.plate, hints=shot.hints), shot.truth) < 0.02


def test_one_picture_pairs_with_one_hint_whatever_their_names(shot, paper):
    mattes = paper(shot.plate / "plate.1001.png", hints=(shot.hints / "hint.1001.png").rename(shot.folder / "a.png"))
    assert area_error(mattes[0], shot.truth[0]) < 0.02


def test_hints_are_obeyed_against_the_colours(shot, paper):
    hint = np.round(load(shot.hints / "hint.1003.png") * 255)
    hint[2, 2], hint[50, 62] = 255, 0
    save(shot.hints / "hint.1003.png", hint)
    matte = paper(shot.plate, hints=shot.hints)[2]
    assert (matte[2, 2], matte[50, 62]) == (1, 0)


def test_flat_colours_give_an_exact_matte(shot, paper):
    for frame, disc in zip(FRAMES, shot.truth, strict=True):
        save(shot.plate / f"plate.{frame}.png", np.where(disc[..., None], RED, 0))
    assert np.isfinite(paper(shot.plate, classify_shot, hints=shot.hints)).all()
    np.testing.assert_array_equal(paper(shot.plate, hints=shot.hints), shot.truth)


@pytest.mark.parametrize(("sampling", "kept"), [("shot", True), ("frame", False)])
def test_frame_sampling_ignores_the_foreground_of_other_frames(shot, paper, sampling, kept):
    """The subject has the set's green on one frame only, and a patch of the set has it on the next."""
    green, patch = (40, 130, 130), distance(*np.add(centre(1002), (0, 22))) < 3
    paint_on_plate(shot, 1001, shot.truth[0], green)
    paint_on_plate(shot, 1002, patch, green)
    mattes = paper(shot.plate, hints=shot.hints, sampling=sampling, rounds=0)
    assert (mattes[1][patch].mean() > 0.5) == kept
    assert mattes[1][shot.truth[1]].min() > 0.5


def test_frame_sampling_falls_back_on_the_shot_where_a_frame_has_no_foreground(shot, paper):
    whole, single = (paper(shot.shot_file(), classify_shot, sampling=sampling) for sampling in ("shot", "frame"))
    np.testing.assert_array_equal(whole[1:], single[1:])


def test_keyed_shapes_follow_the_subject(shot, paper):
    maps = paper(shot.shot_file(), classify_shot)
    for frame, one in zip(FRAMES, maps, strict=True):
        x, y = centre(frame)
        rows, columns = np.nonzero(one[..., 1] < KNOWN)
        assert (columns.min(), rows.min(), columns.max(), rows.max()) == (x - 28, y - 28, x + 27, y + 27)
    assert (maps[..., 0] >= KNOWN).sum(axis=(1, 2)).tolist() == [16 * 16, 0, 0, 0, 0, 0]
    assert area_error(paper(shot.shot_file()), shot.truth) < 0.05


def test_strokes_of_each_kind_act_on_their_own_frame(shot, paper):
    dabs = {"foreground": [10, 10], "background": [62, 50], "unknown": [150, 90]}
    strokes = [{"kind": kind, "frame": 1003, "points": [at], "radius": 2} for kind, at in dabs.items()]
    maps = paper(shot.shot_file(disc_subject(strokes=strokes)), classify_shot)
    known = [[(maps[i, y, x, :2] >= KNOWN).tolist() for x, y in dabs.values()] for i in (2, 3)]
    assert known[0] == [[True, False], [False, True], [False, False]]
    assert known[1] == [[False, True], [False, False], [False, True]]


def test_keyed_thresholds_change_from_frame_to_frame(shot, paper):
    thresholds = NOTHING_SETTLED | {"low": {1001: 0, 1006: 0.5}}
    file = shot.shot_file(disc_subject(rounds=[{"thresholds": thresholds, "min_region": 0, "dilate": 0}]))
    before, after = paper(file, classify_shot, rounds=0), paper(file, classify_shot)
    lows = np.linspace(0, 0.5, 6, dtype=np.float32)[:, None, None]
    np.testing.assert_array_equal(after[..., 1] >= KNOWN, before[..., 2] <= lows)


def test_each_round_leaves_less_unknown_and_keeps_what_was_known(shot, paper):
    known = [paper(shot.shot_file(), classify_shot, rounds=rounds)[..., :2] >= KNOWN for rounds in range(3)]
    assert known[0].sum() < known[1].sum() <= known[2].sum()
    assert (known[0] <= known[1]).all() and (known[1] <= known[2]).all()
    wrong = np.where(shot.truth, known[2][..., 1], known[2][..., 0])
    assert wrong.sum() < 0.002 * shot.truth.sum()


def test_a_stroke_in_a_round_teaches_the_other_frames(shot, paper):
    """The subject has a patch of a colour that the set has too."""
    patches = [distance(*np.add(centre(frame), (0, 12))) < 3.5 for frame in FRAMES]
    for frame, patch in zip(FRAMES, patches, strict=True):
        paint_on_plate(shot, frame, patch, (40, 130, 130))
    stroke = {"kind": "foreground", "frame": 1002, "points": [[56, 62]], "radius": 3}
    plain, painted = (
        paper(shot.shot_file(disc_subject(rounds=[{"thresholds": NOTHING_SETTLED, "strokes": strokes}])))
        for strokes in ([], [stroke])
    )
    assert plain[4][patches[4]].mean() < 0.5 < painted[4][patches[4]].mean()


def test_the_ramp_may_be_keyed(shot, paper):
    file = shot.shot_file(disc_subject(alpha={"low": {1001: 0, 1006: 0.5}, "high": 1}))
    c, lows = paper(file, classify_shot)[..., 2], np.linspace(0, 0.5, 6)[:, None, None]
    np.testing.assert_allclose(paper(file), ((c - lows) / (1 - lows)).clip(0, 1), atol=1e-3)


@pytest.fixture
def two_subjects(shot):
    """The disc passes in front of a board, whose shapes take no notice of it."""
    board = np.zeros((HEIGHT, WIDTH), bool)
    board[30:70, 80:120] = True
    for frame, disc in zip(FRAMES, shot.truth, strict=True):
        paint_on_plate(shot, frame, board & ~disc, (240, 230, 60))
    outer = {"kind": "outer", "keys": {1001: square(100, 50, 28)}}
    inner = {"kind": "inner", "frames": [1001, 1006], "keys": {1001: square(100, 50, 19)}}
    return shot.shot_file(disc_subject(), {"name": "board", "shapes": [outer, inner]}), board


def test_a_subject_in_front_holds_out_the_one_behind(shot, paper, two_subjects):
    file, board = two_subjects
    front, behind = paper(file, name="{subject}.####.exr").reshape(2, 6, HEIGHT, WIDTH)
    assert area_error(front, shot.truth) < 0.05
    assert behind[board & ~shot.truth].mean() > 0.95
    np.testing.assert_array_equal(paper(file, subject="board"), behind)
    both = segengine.load_shot(file)
    alone = paper(both.model_copy(update={"subjects": both.subjects[1:]}))
    assert alone[shot.truth].any()
    np.testing.assert_allclose(behind, np.minimum(alone, 1 - front), atol=1e-3)


def test_two_subjects_need_two_names(paper, two_subjects):
    with pytest.raises(SegengineError, match=r"\{subject\}"):
        paper(two_subjects[0])
    with pytest.raises(SegengineError, match=r"'chair'.*'disc', 'board'"):
        paper(two_subjects[0], subject="chair")


def test_a_shot_in_memory_is_the_same_as_its_file(shot, paper):
    file = shot.shot_file()
    np.testing.assert_array_equal(paper(segengine.load_shot(file)), paper(file))


@pytest.mark.parametrize("options", [{}, {"sampling": "frame"}, {"stabilize": True}])
def test_the_bits_do_not_depend_on_workers_chunks_or_the_cache(shot, paper, options):
    def maps(cache, **split):
        return paper(
            shot.plate, classify_shot, hints=shot.hints, rounds=2, cache=shot.cache / cache, **options, **split
        )

    whole = maps("one", workers=1)
    np.testing.assert_array_equal(maps("two", workers=2), whole)
    np.testing.assert_array_equal(maps("one", workers=2), whole)
    chunks = [maps("first", frames=FRAMES[:2]), maps("rest", frames=FRAMES[2:])]
    np.testing.assert_array_equal(np.concatenate(chunks), whole)


def test_the_picked_ramp_does_not_depend_on_the_frames_asked_for(shot, paper):
    paint_on_plate(shot, 1004, distance(*centre(1004)) < 14, (120, 100, 100))
    chunk = paper(shot.plate, hints=shot.hints, frames=[1004], workers=2, cache=shot.cache / "other")
    np.testing.assert_array_equal(chunk[0], paper(shot.plate, hints=shot.hints, workers=1)[3])


def test_a_changed_hint_is_not_served_from_the_cache(shot, paper):
    before = paper(shot.plate, hints=shot.hints)
    for path in shot.hints.iterdir():
        save(path, np.round(255 - load(path) * 255))
    after = paper(shot.plate, hints=shot.hints)
    assert area_error(1 - after, before) < 0.05
