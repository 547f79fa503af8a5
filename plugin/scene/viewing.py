"""What the Viewer node shows. The artist paints on its picture, which is therefore exactly what renders."""

import bpy
from bpy.types import Image, NodeSocket

from . import groups, versions
from .subjects import Subject, feeding

VIEWS = [
    ("PLATE", "Plate", "The footage"),
    ("OVERLAY", "Overlay", "The footage, red where the matte leaves it out"),
    ("MATTE", "Matte", "The soft alpha"),
    ("PREVIEW", "Thresholds", "The next round's hints: red is like both sides, and green like neither"),
    ("RESULT", "Result", "The finished composite"),
]


def connect(subject: Subject, view: str) -> None:
    output, tree = _output(subject, view), subject.tree
    if output is None:
        return
    viewers = [node for node in tree.nodes if node.type == "VIEWER"]
    if not viewers:
        viewers = [tree.nodes.new("CompositorNodeViewer")]
        viewers[0].location, viewers[0].select = (subject.node.location.x + 520, subject.node.location.y - 260), False
    for viewer in viewers[:1] if tree.nodes.active not in viewers else [tree.nodes.active]:
        if feeding(viewer.inputs[0]) != output:
            tree.links.new(output, viewer.inputs[0])
        if len(viewers) > 1:
            # Blender shows the viewer that was active last.
            before, tree.nodes.active = tree.nodes.active, viewer
            tree.nodes.active = before


def is_viewer(image: Image | None) -> bool:
    return image is not None and image.type == "COMPOSITING"


def viewer_image() -> Image | None:
    return next(filter(is_viewer, bpy.data.images), None)


def _output(subject: Subject, view: str) -> NodeSocket | None:
    if view == "PLATE":
        return feeding(subject.node.inputs["Plate"])
    if view == "RESULT" and subject.tree in versions.compositor_trees(subject.scene):
        return feeding(versions.output_socket(subject.tree))
    node = subject.follower(groups.THRESHOLDS if view == "PREVIEW" else groups.SOFT_ALPHA)
    return node and node.outputs[{"OVERLAY": "Overlay", "MATTE": "Alpha", "PREVIEW": "Preview"}.get(view, "Image")]
