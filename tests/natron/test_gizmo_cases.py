"""Threshold and Soft Alpha in the real Natron, against the table of cases and against the engine."""

import json
import math
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
import pytest

from segengine.edge.soft_alpha import soft_alpha
from segengine.hints import thresholds
from tests.api.footage import load, load_all

pytestmark = pytest.mark.natron

COLOURS = {"black": [0, 0, 0], "white": [1, 1, 1], "grey": [0.5, 0.5, 0.5], "red": [1, 0, 0], "green": [0, 1, 0]}


def cases(name):
    return json.loads((Path(__file__).parents[1] / "cases" / f"{name}.json").read_text())["cases"]


def save_maps(folder, frames):
    (folder / "maps").mkdir()
    for frame, pixels in enumerate(frames, 1):
        image = oiio.ImageBuf(np.ascontiguousarray(pixels, np.float32))
        assert image.write(str(folder / "maps" / f"maps.{frame:04d}.exr"), oiio.FLOAT)
    return folder / "maps" / "maps.####.exr"


def rendered(folder, name):
    return load_all(sorted((folder / name).glob("*.exr")))


def test_threshold_gives_every_case(natron, tmp_path):
    table = cases("thresholds")
    natron(
        """
        import itertools, math
        node = app.createNode("segengine.Threshold")
        node.connectInput(0, read(maps))
        node.setScriptName("Renamed")
        for frame, case in enumerate(table, 1):
            for name in ("warn", "back", "fore"):
                node.getParam(name).set(math.log10(case[name]) if case[name] not in ("off", 0) else -46, frame)
            for name in ("low", "high"):
                node.getParam(name).set(case[name], frame)
        for name in ("preview", "hint"):
            node.getParam("preview").set(name == "preview")
            first = 1
            for ons, run in itertools.groupby([case["back"] != "off", case["fore"] != "off"] for case in table):
                for switch, is_on in zip(("useWarn", "useBack", "useFore"), (True, *ons)):
                    node.getParam(switch).set(is_on)
                count = len(list(run))
                write(node, name, first, first + count - 1, "RGB")
                first += count
        """,
        maps=save_maps(tmp_path, [np.full((2, 2, 3), case["maps"]) for case in table]),
        table=table,
    )
    names = [case["name"] for case in table]
    found = zip(
        rendered(tmp_path, "preview")[:, 0, 0].tolist(), rendered(tmp_path, "hint")[:, 0, 0].tolist(), strict=True
    )
    assert dict(zip(names, found, strict=True)) == {
        case["name"]: (COLOURS[case["preview"]], [case["hint"]] * 3) for case in table
    }


def test_soft_alpha_gives_every_case(natron, tmp_path):
    table = cases("soft_alpha")
    natron(
        """
        node = app.createNode("segengine.SoftAlpha")
        node.connectInput(0, read(maps))
        node.getParam("matteOnly").set(True)
        node.setScriptName("Renamed")
        for frame, case in enumerate(table, 1):
            node.getParam("low").set(case["low"], frame)
            node.getParam("high").set(case["high"], frame)
        write(node, "matte", 1, len(table))
        """,
        maps=save_maps(tmp_path, [np.full((2, 2, 3), (7, 9, case["c"])) for case in table]),
        table=table,
    )
    for case, pixel in zip(table, rendered(tmp_path, "matte")[:, 0, 0], strict=True):
        assert pixel == pytest.approx([case["alpha"]] * 4, abs=0 if case["alpha"] in (0, 1) else 1e-6), case["name"]


def test_between_keys_both_equal_the_engine_on_the_values_that_it_is_sent(natron, tmp_path):
    random = np.random.default_rng(0)
    maps = np.dstack([10 ** random.uniform(-7, 0, (64, 64, 2)), random.uniform(0, 1, (64, 64))]).astype(np.float32)
    keys = {"warn": (-6, -4), "back": (-1, -3), "fore": (-3, -0.5), "low": (0.1, 0.4), "high": (0.9, 0.5)}
    told = natron(
        """
        from segengine_natron import sliders
        source = read(maps)
        for kind in ("Threshold", "SoftAlpha"):
            node = app.createNode("segengine." + kind)
            node.connectInput(0, source)
            for name, (first, last) in keys.items():
                if node.getParam(name):
                    node.getParam(name).set(first, 1)
                    node.getParam(name).set(last, 5)
                if node.getParam("use" + name.title()):
                    node.getParam("use" + name.title()).set(True)
            write(node, kind, 1, 5)
            tell(**{kind: sliders.read(node, range(1, 6))})
        """,
        maps=save_maps(tmp_path, [maps] * 5),
        keys=keys,
    )
    assert told["Threshold"]["back"]["3"] == pytest.approx(math.sqrt(1e-1 * 1e-3))
    assert told["SoftAlpha"]["low"]["3"] == pytest.approx(0.25)
    for frame in "12345":
        limits, ramp = ({name: one[frame] for name, one in told[kind].items()} for kind in ("Threshold", "SoftAlpha"))
        preview = thresholds.preview(maps, thresholds.Thresholds(**limits))
        assert len(np.unique(preview.reshape(-1, 3), axis=0)) == len(COLOURS)
        assert np.array_equal(np.ceil(load(tmp_path / f"Threshold/Threshold.000{frame}.exr")[..., :3] * 255), preview)
        alpha = load(tmp_path / f"SoftAlpha/SoftAlpha.000{frame}.exr")[..., 3]
        assert alpha == pytest.approx(soft_alpha(maps[..., 2], **ramp), abs=1e-6)
