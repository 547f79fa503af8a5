"""Baking a classifier's input in a second Blender, so that this one stays free and its scene untouched."""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import bpy

from ..core import process
from ..core.engine import Steps
from ..core.plan import Source
from . import subjects, versions


def bake(uid: str, source: Source, socket: str, files: dict[int, Path], on_frame: Callable[[int], None]) -> Steps[None]:
    def on_line(line: str) -> None:
        if line.startswith("baked frame "):
            on_frame(int(line.split()[2]))

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        order = _write_order(Path(name), subjects.find(uid), source, socket, files)
        # Without a binary, this is the bpy module in an ordinary Python.
        blender = [bpy.app.binary_path, "--background", "--factory-startup", "--python-exit-code", "1", "--python"]
        command = [*(blender if bpy.app.binary_path else [sys.executable]), str(Path(__file__).with_name("baker.py"))]
        yield from process.run([*command, "--", str(order)], f"Blender could not bake the {socket.lower()}.", on_line)


def _write_order(folder: Path, subject: subjects.Subject, source: Source, socket: str, files: dict[int, Path]) -> Path:
    bpy.data.libraries.write(str(folder / "scene.blend"), {subject.scene}, path_remap="ABSOLUTE")
    is_on_top = subject.tree in versions.compositor_trees(subject.scene)
    order = {
        "scene": subject.scene.name,
        "tree": None if subject.tree.is_embedded_data else subject.tree.name,
        "is_on_top": is_on_top,
        "node": subject.node.name,
        "socket": socket,
        "size": [source.canvas.width, source.canvas.height],
        "frames": [[frame, frame - source.timing.offset, str(path)] for frame, path in files.items()],
    }
    (folder / "order.json").write_text(json.dumps(order), encoding="utf-8")
    return folder / "order.json"
