import json

import cv2
import numpy as np
import pytest

import segengine
from segengine.arrays import BACKGROUND, FOREGROUND, UNKNOWN
from tests.api.footage import save, square
from tests.api.fused import CLOSE, Take, stored
from tests.fuse.reel import RADIUS, YELLOW, Reel, crossing, disc, distance, over, worst_error


@pytest.fixture
def take(tmp_path):
    return Take(Reel.of(), tmp_path)


def test_the_core_is_exactly_one_and_the_background_exactly_zero(take):
    mattes, away = take.run(), np.stack([distance(centre) for centre in crossing()])
    assert worst_error(mattes, take.reel.truth) < CLOSE
    assert (mattes[away < RADIUS - 3] == 1).all()
    assert (mattes[away > RADIUS + 4] == 0).all()
    assert ((mattes > 0) & (mattes < 1)).any(axis=(1, 2)).all()


def test_hints_are_obeyed_against_the_picture_down_to_one_pixel(tmp_path):
    reel = Reel.of()
    reel.hints[3, 23:27, 42:46] = reel.hints[4, 32, 52] = BACKGROUND
    reel.hints[3, 2:6, 88:92] = reel.hints[4, 60, 3] = reel.hints[5, 47, 59] = FOREGROUND
    mattes = Take(reel, tmp_path).run()
    assert (mattes[reel.hints == FOREGROUND] == 1).all()
    assert (mattes[reel.hints == BACKGROUND] == 0).all()


def test_hints_on_one_frame_serve_all(tmp_path):
    reel = Reel.of(crossing(12)[:8])
    reel.hints[:3] = reel.hints[4:] = UNKNOWN
    assert worst_error(Take(reel, tmp_path).run(), reel.truth) < 2 * CLOSE


def test_a_round_keeps_the_matte(take):
    assert worst_error(take.run(rounds=1), take.reel.truth) < CLOSE


def test_the_bits_do_not_depend_on_workers_or_on_the_frames_asked_for(tmp_path):
    take = Take(Reel.of(crossing(18)).keep_inner_hint_only_on(0), tmp_path, first=1042)
    whole = take.run()
    assert worst_error(whole, take.reel.truth) < CLOSE
    assert np.array_equal(whole, take.run(workers=2, cache=take.new("cache")))
    cache = take.new("cache")
    for frames in ([1059], [1051, 1043, 1050], range(1058, 1041, -3)):
        assert np.array_equal(take.run(frames=frames, cache=cache), whole[np.subtract(sorted(frames), 1042)])


def test_two_subjects_who_cross_never_claim_one_pixel(tmp_path):
    reel, places = Reel.of(), [(96 - x, y + 12) for x, y in crossing()]
    front = np.stack([disc(place) for place in places])
    reel.pictures = over(YELLOW, front, reel.pictures)
    take = Take(reel, tmp_path)

    def subject(name, centres):
        outer = {"kind": "outer", "keys": {1001: square(*centres[0], 18), 1008: square(*centres[-1], 18)}}
        inner = [{"kind": "inner", "keys": {1001 + t: square(*centres[t], 4)}} for t in (0, 7)]
        return {"name": name, "shapes": [outer, *inner]}

    shot = tmp_path / "shot.json"
    subjects = [subject("front", places), subject("back", crossing())]
    shot.write_text(json.dumps({"plate": {"path": "plate"}, "subjects": subjects}))
    yellow, red = np.split(take.run(name="{subject}.####.exr", source=shot, hints=None), 2)
    assert (yellow + red).max() < 1.001
    assert np.abs(yellow - front).sum() < 2 * CLOSE * front.sum()
    assert np.abs(red - reel.truth * (1 - front)).sum() < 2 * CLOSE * front.sum()
    assert np.array_equal(take.run(source=shot, hints=None, subject="back"), red)


def blocky_masks(take, frames):
    """The truth at a quarter of the size, and two pixels off to either side."""
    folder, masks = take.new("masks"), []
    for t in frames:
        small = cv2.resize(take.reel.truth[t], None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA) > 0.5
        masks.append(np.roll(small.repeat(4, 0).repeat(4, 1), 2 if t % 2 else -2, 1))
        save(folder / f"mask.{1001 + t}.png", masks[-1] * 255)
    return folder, np.stack(masks)


def test_a_rough_mask_gets_a_true_edge(take):
    folder, masks = blocky_masks(take, range(8))
    mattes = take.run(hints=None, mask=folder)
    assert np.abs(mattes - take.reel.truth).sum() < 0.5 * np.abs(masks - take.reel.truth).sum()


@pytest.mark.parametrize("is_black", [True, False])
def test_a_frame_that_the_mask_drops_is_filled_in(take, is_black):
    folder, masks = blocky_masks(take, [0, 1, 2, 3, 5, 6, 7])
    if is_black:
        save(folder / "mask.1005.png", masks[0] * 0)
    assert worst_error(take.run(hints=None, mask=folder), take.reel.truth) < 2 * CLOSE


def test_a_mask_on_one_frame_is_not_served_what_a_job_without_one_has_cached(take):
    take.run()
    mask, _ = blocky_masks(take, [3])
    assert np.array_equal(take.run(mask=mask), take.run(mask=mask, cache=take.new("cache")))


def test_maps_hold_the_papers_probabilities_and_the_matte(take):
    files, mattes = take.files(segengine.classify_shot), take.run()
    maps, folder = stored(files), files[0].parent
    assert np.array_equal(maps[..., :2], take.run(segengine.classify_shot, method="paper")[..., :2])
    assert np.array_equal(maps[..., 2], mattes)
    assert np.array_equal(stored(segengine.alpha(folder, take.new("alpha.####.exr")).files), mattes)
    hints = stored(segengine.threshold(folder, take.new("hint.####.exr")).files)
    assert np.array_equal(hints, np.select([mattes == 0, mattes == 1], [0, 1], 0.5))
