"""A subject's work folder. The path of its maps says where that is, so Blender's own tools for paths move it too."""

import os
import secrets
import shutil
from pathlib import Path

import bpy
from bpy.types import Image, NodeTree

from ..core.errors import ArtistError
from ..core.footage import Timing
from ..core.plan import Plan, file_name
from . import groups

SEQUENCES = ("maps", "foreground")


def absolute(block: bpy.types.ID) -> Path:
    return Path(os.path.normpath(bpy.path.abspath(block.filepath, library=block.library)))


def folder(group: NodeTree) -> Path:
    maps = _image(group, "maps")
    return absolute(maps).parent.parent


def attach(group: NodeTree) -> None:
    """Give it a name and a folder of its own. Until the scene is first saved, that is a temporary one."""
    data = group.segengine
    data.uid, data.is_temporary = secrets.token_hex(4), not bpy.data.filepath
    for sequence in SEQUENCES:
        image = group.nodes[sequence].image = bpy.data.images.new(f".{sequence} {data.uid}", 1, 1, float_buffer=True)
        image.source, image.use_half_precision, image.alpha_mode = "SEQUENCE", False, "PREMUL"
    data.scene_linear = _image(group, "foreground").colorspace_settings.name
    _point_at(group, f"{bpy.app.tempdir if data.is_temporary else '//'}segengine/{file_name(data.name)}-{data.uid}")
    _image(group, "maps").colorspace_settings.is_data = True


def separate(copy: NodeTree) -> None:
    """A copied group would otherwise write over the maps of its original."""
    locked = folder(copy) / "shot.work"
    attach(copy)
    copy.segengine.mask = copy.segengine.mask and copy.segengine.mask.copy()
    if locked.is_dir():
        shutil.copytree(locked, folder(copy) / locked.name)


def settle(group: NodeTree, blend: Path) -> None:
    """Bring a temporary folder to the scene that is about to be saved. A copy, as an undo may lead back to it."""
    old = folder(group)
    if old.is_dir():
        shutil.copytree(old, blend.parent / "segengine" / old.name, dirs_exist_ok=True)
    _point_at(group, f"//segengine/{old.name}")
    group.segengine.is_temporary = False


def unsettle(group: NodeTree, temporary: Path) -> None:
    _point_at(group, temporary.as_posix())
    group.segengine.is_temporary = True


def follow(group: NodeTree, plan: Plan) -> None:
    """Have the group's nodes keep time with the plate. Only what differs is set, as any change redraws the comp."""
    timing: Timing = plan.source.timing
    for sequence in SEQUENCES:
        _set(
            group.nodes[sequence],
            frame_start=timing.start,
            frame_offset=timing.first - 1,
            frame_duration=timing.length,
            use_cyclic=timing.cyclic,
            use_auto_refresh=True,
        )
    _set(group.nodes["clean"].outputs[0], default_value=float(plan.foreground))
    spans = [(first - timing.offset, last - timing.offset) for first, last in groups.spans_of(plan.locks)]
    if timing.plate_frame(timing.start + timing.length) in plan.locks:
        spans.append((timing.start + timing.length, 2**20))
    groups.mark_locked(group, spans)


def reload(group: NodeTree, plan: Plan, is_baked: bool) -> None:
    _set(_image(group, "maps").colorspace_settings, is_data=True)
    name = group.segengine.scene_linear if is_baked else plan.source.colorspace
    _set(_image(group, "foreground").colorspace_settings, name=name)
    for sequence in SEQUENCES:
        _image(group, sequence).reload()
        # Reloading alone redraws the comp only while a node editor is on screen.
        _image(group, sequence).update_tag()


def _image(group: NodeTree, sequence: str) -> Image:
    if image := getattr(group.nodes.get(sequence), "image", None):
        return image
    raise ArtistError(f"The {sequence} image inside the classifier has been removed. Undo that, or add a new one.")


def _point_at(group: NodeTree, path: str) -> None:
    for sequence in SEQUENCES:
        _image(group, sequence).filepath_raw = f"{path}/{sequence}/{sequence}.0001.exr"


def _set(owner: bpy.types.bpy_struct, **values: object) -> None:
    for name, value in values.items():
        if getattr(owner, name) != value:
            setattr(owner, name, value)
