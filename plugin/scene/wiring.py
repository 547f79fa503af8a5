"""Putting a subject's nodes into the artist's graph, and something behind it."""

from pathlib import Path

import bpy
from bpy.types import MovieClip, Node, NodeSocket, NodeTree, Scene

from ..core import footage
from ..core.errors import ArtistError
from ..core.plan import Json, Source
from . import groups, shapes, storage, subjects, upstream, versions
from .subjects import Subject, feeding

_STEP = 260


def add_node(scene: Scene, tree: NodeTree, role: str) -> Node:
    node = tree.nodes.new("CompositorNodeGroup")
    node.node_tree = groups.classifier() if role == groups.CLASSIFIER else groups.shared(role)
    node.name, node.width, node.show_options = role, 180, False
    if role == groups.CLASSIFIER:
        taken = {subject.data.name for subject in subjects.everywhere()}
        names = ("Subject", *(f"Subject {number}" for number in range(2, len(taken) + 2)))
        data = node.node_tree.segengine
        node.label = data.name = next(name for name in names if name not in taken)
        data.mask = shapes.new_mask(data.name)
        storage.attach(node.node_tree)
        scene.segengine.active = data.uid
        # The GPU's half floats cannot hold P(f) and P(b).
        scene.render.compositor_precision = "FULL"
    return node


def clip_node(scene: Scene, clip: MovieClip) -> Node:
    tree = versions.ensure_tree(scene)
    node = next((node for node in tree.nodes if node.type == "MOVIECLIP" and node.clip == clip), None)
    if node is None:
        lowest = min((node.location.y - 500 for node in tree.nodes), default=0)
        node = tree.nodes.new("CompositorNodeMovieClip")
        node.clip, node.location = clip, (-2 * _STEP, lowest)
    return node


def set_up(scene: Scene, plate: Node) -> Subject:
    """What the footage fed, the cut-out now feeds. A further subject on the same footage leaves the graph alone."""
    tree, picture, (x, y) = plate.id_data, plate.outputs[0], plate.location_absolute
    siblings = [one.node for one in subjects.in_scene(scene) if feeding(one.node.inputs["Plate"]) == picture]
    fed = [] if siblings else [link.to_socket for link in picture.links if link.to_node.type != "VIEWER"]
    if not siblings:
        _make_room(tree, x + plate.width, 2 * _STEP)
    x, y = x + plate.width + 60, min((node.location.y - 620 for node in siblings), default=y)
    roles = groups.CLASSIFIER, groups.SOFT_ALPHA, groups.THRESHOLDS
    classifier, alpha, thresholds = nodes = [add_node(scene, tree, role) for role in roles]
    classifier.location, alpha.location, thresholds.location = (x, y), (x + _STEP, y), (x + _STEP, y - 260)
    tree.links.new(picture, classifier.inputs["Plate"])
    for output in classifier.outputs:
        for node in (alpha, thresholds):
            if output.name in node.inputs:
                tree.links.new(output, node.inputs[output.name])
    if not fed and not siblings and tree in versions.compositor_trees(scene):
        end = versions.output_socket(tree)
        if _is_unused(end):
            fed, end.node.location = [end], (x + 2 * _STEP, y)
    for socket in fed:
        tree.links.new(alpha.outputs["Image"], socket)
    for node in tree.nodes:
        node.select = node in nodes
    tree.nodes.active, scene.render.use_compositing = classifier, True
    return Subject(scene, classifier)


def add_background(subject: Subject, path: Path | None, start: int) -> None:
    """A picture or a movie that fills the frame, or without `path`, a plain colour."""
    tree, alpha = subject.tree, subject.require(groups.SOFT_ALPHA)
    picture = _picture_node(tree, path, start) if path else None
    cut_out, (x, y) = alpha.outputs["Image"], alpha.location_absolute
    fed = [link.to_socket for link in cut_out.links]
    _make_room(tree, x + alpha.width, _STEP)
    over, behind, before = versions.alpha_over(tree)
    over.location, behind.default_value = (x + _STEP, y), (0.05, 0.12, 0.3, 1)
    tree.links.new(cut_out, before)
    if not fed and tree in versions.compositor_trees(subject.scene):
        # A further subject goes over the composite so far.
        fed = [versions.output_socket(tree)]
        if picture is None and not _is_unused(fed[0]):
            tree.links.new(feeding(fed[0]), behind)
    if picture:
        scale = versions.fill_frame(tree)
        picture.location, scale.location = (x - _STEP, y + 420), (x, y + 320)
        tree.links.new(picture.outputs[0], scale.inputs[0])
        tree.links.new(scale.outputs[0], behind)
    for socket in fed:
        tree.links.new(over.outputs[0], socket)


def match_scene(subject: Subject, source: Source, description: Json) -> None:
    """`description` is the engine's, if it has seen the footage. It knows tags that Blender does not read."""
    scene, render, timing, node = subject.scene, subject.scene.render, source.timing, upstream.footage_node(subject)
    render.resolution_x, render.resolution_y = source.canvas.width, source.canvas.height
    render.resolution_percentage = 100
    aspect = source.canvas.pixel_aspect if source.canvas.pixel_aspect != 1 else description.get("pixel_aspect", 1)
    render.pixel_aspect_x, render.pixel_aspect_y = max(aspect, 1), max(1 / aspect, 1)
    if timing != footage.STILL:
        scene.frame_start = max(timing.start, source.frames[0] - timing.offset)
        scene.frame_end = min(timing.start + timing.length - 1, source.frames[-1] - timing.offset)
        scene.frame_current = min(max(scene.frame_current, scene.frame_start), scene.frame_end)
    if rate := (node and _rate(node)) or description.get("rate"):
        render.fps = max(round(rate), 1)
        render.fps_base = render.fps / rate
    view = scene.view_settings
    try:
        view.view_transform, view.look, view.exposure, view.gamma = "Standard", "None", 0, 1
    except TypeError:
        print("segengine: this colour config has no Standard view, so the view transform was left as it is.")


def _is_unused(end: NodeSocket) -> bool:
    """As in a new scene."""
    output = feeding(end)
    return output is None or output.node.type in ("R_LAYERS", "GROUP_INPUT")


def _make_room(tree: NodeTree, x: float, width: float) -> None:
    for node in tree.nodes:
        if node.parent is None and node.location.x > x:
            node.location.x += width + 60


def _picture_node(tree: NodeTree, path: Path, start: int) -> Node:
    try:
        image = bpy.data.images.load(str(path))
    except RuntimeError as error:
        raise ArtistError(f"Blender cannot open {path}. Choose a picture or a movie.") from error
    if bpy.data.filepath and path.drive == Path(bpy.data.filepath).drive:
        image.filepath = bpy.path.relpath(str(path))
    node = tree.nodes.new("CompositorNodeImage")
    node.image, node.frame_start, node.use_auto_refresh = image, start, True
    if image.source == "MOVIE":
        node.frame_duration = image.frame_duration
    return node


def _rate(node: Node) -> float | None:
    if node.type == "MOVIECLIP":
        return node.clip.fps if node.clip.source == "MOVIE" else None
    if node.image.source != "MOVIE":
        return None
    clip = bpy.data.movieclips.load(str(storage.absolute(node.image)))
    rate = float(clip.fps)
    bpy.data.movieclips.remove(clip)
    return rate
