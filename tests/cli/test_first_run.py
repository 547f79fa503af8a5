"""`demo` and `doctor`."""

import dataclasses

import pytest
from click.testing import CliRunner

import segengine
from segengine.api import demonstration
from segengine.cli.main import commands
from tests.api.footage import load, load_all


def run(*words):
    return CliRunner().invoke(commands, [str(word) for word in words])


def test_the_demo_mattes_its_shot_and_may_be_run_again(tmp_path, monkeypatch):
    monkeypatch.delenv("OCIO", raising=False)
    scene = dataclasses.replace(demonstration.demo_scene(), length=3)
    monkeypatch.setattr(demonstration, "demo_scene", lambda: scene)
    monkeypatch.setattr(demonstration, "_SHOWN", 1002)
    folder = tmp_path / "demo"
    result = run("demo", folder, "--cache", tmp_path / "cache")
    assert result.exit_code == 0, result.output
    mattes, truth = load_all(sorted(folder.glob("matte.*.exr"))), scene.render(1).alpha
    assert abs(mattes[1] - truth).sum() < 0.3 * truth.sum()
    assert load(folder / "demo.png").shape == (2 * truth.shape[0], 2 * truth.shape[1], 3)
    demonstration._require_free(folder)


@pytest.mark.parametrize("name", ["shot.json", "plate/a.1001.exr", "matte.0001.exr", "demo.png", "take2.1001.jpg"])
def test_the_demo_refuses_a_folder_with_someones_own_files(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(segengine.SegengineError, match="not from an earlier demo"):
        segengine.demo(tmp_path, cache=tmp_path / "cache")
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_the_doctor_passes_a_sound_installation(tmp_path, monkeypatch):
    monkeypatch.delenv("OCIO", raising=False)
    result = run("doctor", "--cache", tmp_path)
    assert result.exit_code == 0 and "test matte" in result.output and "FAILED" not in result.output


def test_the_doctor_names_each_fault_and_goes_on(tmp_path, monkeypatch):
    monkeypatch.setenv("OCIO", str(tmp_path / "missing.ocio"))
    (tmp_path / "file").touch()
    checks = {check.name: check for check in segengine.doctor(tmp_path / "file" / "cache")}
    assert not checks["colour config"].passed and "missing.ocio" in checks["colour config"].detail
    assert not checks["cache"].passed and "--cache" in checks["cache"].detail
    assert checks["numba"].passed
    assert run("doctor", "--cache", tmp_path / "file" / "cache").exit_code
