import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segengine.errors import SegengineError
from segengine.settings import Settings
from segengine.shot.shot_file import PlateRef, Shot, Subject, load_shot, save_shot

PAGE = (Path(__file__).parents[2] / "docs/shot-file.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1]
TRIANGLE = [[0, 0], [9, 0], [0, 9]]


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "shot.json"
    path.write_text(EXAMPLE, encoding="utf-8")
    return path


def change(file, place, value):
    """Write the example with another value at a place such as `subjects.0.name`."""
    part = document = json.loads(EXAMPLE)
    *steps, last = place.split(".")
    for step in steps:
        part = part[int(step)] if isinstance(part, list) else part.setdefault(step, {})
    part[int(last) if isinstance(part, list) else last] = value
    file.write_text(json.dumps(document), encoding="utf-8")
    return file


def complaint(file):
    with pytest.raises(SegengineError) as caught:
        load_shot(file)
    assert str(caught.value).startswith(f"{file}: ")
    assert "\n" not in str(caught.value)
    return str(caught.value).removeprefix(f"{file}: ")


def places(value, prefix=""):
    if isinstance(value, dict | list):
        for step, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield f"{prefix}{step}"
            yield from places(member, f"{prefix}{step}.")


def test_the_documented_example_means_what_it_says(file):
    shot = load_shot(file)
    (dancer,) = shot.subjects
    assert shot.plate.path == file.parent / "plate/plate.####.exr"
    assert shot.settings == Settings()
    assert dancer.shapes[0].keys[1040][0] == (320, 40)
    assert dancer.strokes[0].points == ((250, 540), (410.5, 548))
    thresholds = dancer.rounds[0].thresholds
    assert (thresholds.warn, thresholds.back, thresholds.low) == (None, "off", {1001: 0.05, 1040: 0.2})


def test_saving_loses_nothing_and_is_stable(file):
    shot = load_shot(file)
    save_shot(shot, file)
    text = file.read_text(encoding="utf-8")
    assert load_shot(file) == shot
    save_shot(load_shot(file), file)
    assert file.read_text(encoding="utf-8") == text
    assert list(file.parent.iterdir()) == [file]


def test_a_saved_file_has_a_line_for_each_key_and_states_its_defaults(file):
    save_shot(load_shot(file), file)
    lines = [line.strip(" ,") for line in file.read_text(encoding="utf-8").splitlines()]
    assert '"1001": [[200, 40], [460, 40], [460, 560], [200, 560]]' in lines
    assert '"block_size": 6' in lines


def test_paths_are_saved_relative_so_that_the_folder_can_move(tmp_path):
    shot = Shot(plate=PlateRef(path=tmp_path / "job/plate.mov"), subjects=[Subject(name="a")])
    save_shot(shot, tmp_path / "job/roto/shot.json")
    moved = (tmp_path / "job").rename(tmp_path / "moved")
    assert json.loads((moved / "roto/shot.json").read_bytes())["plate"]["path"] == "../plate.mov"
    assert load_shot(moved / "roto/shot.json").plate.path == moved / "plate.mov"


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_paths_survive_saving_through_a_linked_folder(tmp_path):
    (tmp_path / "disk/job").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "disk/job")
    shot = Shot(plate=PlateRef(path=tmp_path / "plate.mov"), subjects=[Subject(name="a")])
    save_shot(shot, tmp_path / "link/shot.json")
    assert load_shot(tmp_path / "link/shot.json") == load_shot(tmp_path / "disk/job/shot.json") == shot


def test_paths_start_at_the_file_and_may_use_backslashes(file, monkeypatch):
    change(file, "plate.path", "plate\\café.mov")
    monkeypatch.chdir(file.parent.parent)
    assert load_shot(f"{file.parent.name}/shot.json").plate.path == file.parent / "plate" / "café.mov"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(file, encoding):
    shot = load_shot(file)
    file.write_text(EXAMPLE, encoding=encoding, newline="\r\n")
    assert load_shot(file) == shot


def test_keys_come_back_in_frame_order(file):
    change(file, "subjects.0.alpha.low", {"10": 0.1, "9": 0.2, "-1": 0.3})
    assert list(load_shot(file).subjects[0].alpha.low) == [-1, 9, 10]


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("version", 2, "version: is 2, but this segengine reads up to 1"),
        ("plate", {"pth": "a"}, 'plate.pth: unknown field. Did you mean "path"?'),
        ("plate", {}, "plate.path: is missing"),
        ("plate", "a.mov", 'plate: should be an object in { }, but is "a.mov"'),
        ("plate.zzz", 1, "plate.zzz: unknown field. The fields here are path, colorspace, first_frame"),
        ("plate.path", " ", "plate.path: is an empty path"),
        ("plate.path", "shots\take1.mov", "holds a control character"),
        ("settings.classifier.blocksize", 1, 'blocksize: unknown field. Did you mean "block_size"?'),
        ("settings.classifier.block_size", 0, "block_size"),
        ("settings.classifier.clusters", -1, "clusters"),
        ("settings.classifier.samples", 0, "samples"),
        ("settings.classifier.covariance_floor", 0, "covariance_floor"),
        ("settings.method", "Paper", 'Did you mean "paper"?'),
        ("tracks", [{"1": [0, 0]}] * 3, "tracks: stabilising needs four tracks or more, not 3"),
        ("subjects", [], "subjects: is empty"),
        ("subjects", [{"name": "a"}, {"name": "A"}], "subjects: two are named 'a'"),
        ("subjects.0.name", "left/right", "subjects[0].name: 'left/right' cannot be part of a file name"),
        ("subjects.0.name", "Aux", "cannot be a file name on Windows"),
        ("subjects.0.shapes.1.kind", "iner", "subjects[0].shapes[1].kind: should be 'inner' or 'outer'"),
        ("subjects.0.shapes.0.frames", [9, 1], "frames: should be [first, last], but 9 comes after 1"),
        ("subjects.0.shapes.0.keys", {}, "keys: needs at least one key"),
        ("subjects.0.shapes.0.keys", {"1.5": TRIANGLE}, 'keys["1.5"]: a key should be a whole frame number'),
        ("subjects.0.shapes.0.keys", {"1": TRIANGLE, "01": TRIANGLE}, "keys: has the same frame twice"),
        ("subjects.0.shapes.0.keys", {"1": TRIANGLE[:2]}, "keys: frame 1 encloses nothing"),
        ("subjects.0.shapes.0.keys.1040", TRIANGLE, "keys: frame 1040 has 3 points but frame 1001 has 4"),
        ("subjects.0.shapes.0.keys.1040.2", [1, 2, 3], 'keys["1040"][2]: should be [x, y] or'),
        ("subjects.0.strokes.0.points", [[1, 2, 3]], "points[0]: should hold two numbers, but holds 3"),
        ("subjects.0.strokes.0.points", [[1, float("nan")]], "points[0][1]: should be a finite number"),
        ("subjects.0.strokes.0.radius", 0, "radius: should be greater than 0"),
        ("subjects.0.strokes.0.frame", 1.5, "frame: should be a whole number, but is 1.5"),
        ("subjects.0.rounds.0.thresholds.back", False, "back: should be a number, but is false"),
        ("subjects.0.rounds.0.thresholds.back", "of", "back: should be a number, keys or 'off'"),
        ("subjects.0.rounds.0.thresholds.low", "0,5", 'low: should be a number, but is "0,5"'),
        ("subjects.0.alpha.high", {"7": 80}, 'alpha.high["7"]: should be less than or equal to 1, but is 80'),
    ],
)
def test_a_mistake_is_named_with_its_place(file, place, value, message):
    assert message in complaint(change(file, place, value))


@pytest.mark.skipif(os.name == "nt", reason="the drive may be there")
def test_a_windows_drive_is_not_taken_for_a_folder(file):
    assert "is on a Windows drive" in complaint(change(file, "plate.path", "D:\\plate.mov"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "line 1, column 1: not valid JSON"),
        (b'{\n"version": 1\n"plate": {}}', "line 3, column 1: not valid JSON"),
        (b"[]", "should be an object in { }, but is a list"),
        ('{"plate": {"path": "café"}}'.encode("cp1252"), "is not UTF-8 text"),
        (EXAMPLE.replace('"1040"', '"1001"', 1).encode(), 'keys["1001"]: is given twice'),
    ],
    ids=["empty", "no comma", "a list", "code page", "a pasted key"],
)
def test_a_damaged_file_is_named(file, content, message):
    file.write_bytes(content)
    assert message in complaint(file)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    assert complaint(tmp_path / "none.json").startswith("cannot be read")
    assert complaint(tmp_path).startswith("cannot be read")


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("1.-/ aé", max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["1", "path", "low", ""]), inner),
    max_leaves=5,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(place=st.sampled_from(list(places(json.loads(EXAMPLE)))), value=json_values)
def test_any_value_anywhere_is_either_explained_or_kept(tmp_path_factory, place, value):
    file = change(tmp_path_factory.getbasetemp() / "changed.json", place, value)
    try:
        shot = load_shot(file)
    except SegengineError:
        complaint(file)
    else:
        save_shot(shot, file)
        assert load_shot(file) == shot


def test_an_accent_apart_from_its_letter_gives_the_same_name():
    assert Subject(name="Rene\u0301").name == "Ren\u00e9"
