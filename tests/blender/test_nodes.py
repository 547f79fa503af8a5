"""The rendered nodes against the engine."""

import json

import numpy as np
import pytest

from tests.blender.artist import bpy, engine, part, read
from tests.blender.filming import CASES

pytestmark = pytest.mark.blender
COLOURS = {"black": (0, 0, 0), "white": (1, 1, 1), "grey": (0.5, 0.5, 0.5), "red": (1, 0, 0), "green": (0, 1, 0)}


def on_maps(artist, name, role):
    maps = artist.image(name)
    maps.image.colorspace_settings.is_data = True
    artist.resize(*maps.image.size)
    channels = artist.tree.nodes.new("CompositorNodeSeparateColor")
    artist.tree.links.new(maps.outputs[0], channels.inputs[0])
    bpy.ops.segengine.add_node(role=role)
    node = artist.tree.nodes.active
    for channel, socket in zip(channels.outputs, ("P(f)", "P(b)", "C"), strict=False):
        if socket in node.inputs:
            artist.tree.links.new(channel, node.inputs[socket])
    return node


def cases(table):
    return enumerate(json.loads((CASES / f"{table}.json").read_bytes())["cases"])


def test_the_thresholds_pass_the_table_of_cases(artist):
    node = on_maps(artist, "thresholds.exr", "Five Thresholds")
    both = artist.tree.nodes.new("CompositorNodeCombineColor")
    channels = artist.tree.nodes.new("CompositorNodeSeparateColor")
    artist.tree.links.new(node.outputs["Preview"], channels.inputs[0])
    for source, target in zip([*channels.outputs[:3], node.outputs["Hint"]], both.inputs, strict=True):
        artist.tree.links.new(source, target)
    for column, case in cases("thresholds"):
        part("scene.values").write(node, {name: case[name] for name in ("warn", "back", "fore", "low", "high")})
        found = artist.render(1, both.outputs[0])[0, column]
        assert tuple(found) == (*COLOURS[case["preview"]], case["hint"]), case["name"]


def test_soft_alpha_passes_the_table_of_cases(artist):
    node = on_maps(artist, "soft_alpha.exr", "Soft Alpha")
    for column, case in cases("soft_alpha"):
        node.inputs["Low"].default_value, node.inputs["High"].default_value = case["low"], case["high"]
        found = artist.render(1, node.outputs["Alpha"])[0, column, 0]
        assert abs(found - case["alpha"]) <= (0 if case["alpha"] in (0, 1) else 1e-6), case["name"]


@pytest.mark.parametrize(
    ("role", "command", "output"), [("Five Thresholds", "threshold", "Hint"), ("Soft Alpha", "alpha", "Alpha")]
)
def test_between_keys_the_engine_is_told_what_blender_renders(artist, role, command, output):
    node = on_maps(artist, "random.exr", role)
    ends = {"Warn": (1e-6, 1e-3), "Back": (0.01, 2), "Fore": (1, 0.001), "Low": (0.05, 0.4), "High": (0.95, 0.6)}
    for socket in node.inputs:
        if socket.name.startswith("Use"):
            socket.default_value = True
        for frame, value in zip((1, 8), ends.get(socket.name, ()), strict=False):
            socket.default_value = value
            socket.keyframe_insert("default_value", frame=frame)
    told = part("scene.values").read(node, range(1001, 1009), part("core.footage").Timing(1, 1001, 8))
    assert 0.05 < told["low"][1003] < 0.05 + 0.35 * 2 / 7 - 0.01, "Blender eases in, so a straight line would be wrong"
    options = [text for name, keys in told.items() for text in (f"--{name}", repr(keys[1003]))]
    engine(command, artist.folder / "random.exr", "--out", artist.folder / "engine.tif", *options)
    expected = read(artist.folder / "engine.tif")[..., 0]
    found = artist.render(3, node.outputs[output])[..., 0]
    assert np.abs(found - expected).max() < (0.003 if command == "threshold" else 2e-5)
