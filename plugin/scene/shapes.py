"""The inner and outer shapes: layers of an ordinary mask."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import Context, Mask, MaskLayer

from ..core import geometry
from ..core.errors import ArtistError
from ..core.geometry import Canvas, Point
from ..core.mask_keys import Vertex, mask_keys
from ..core.plan import Json, Source

_POINTS = {"outer": 20, "inner": 12}


def new_mask(name: str) -> Mask:
    mask = bpy.data.masks.new(name)
    for layer in ("Inner", "Outer"):
        mask.layers.new(name=layer)
    return mask


def kind_of(layer: MaskLayer) -> str:
    return "inner" if layer.name.lower().startswith("inner") else "outer"


def keys_of(mask: Mask) -> list[dict[int, list[Vertex]]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "mask.blend"
        bpy.data.libraries.write(str(path), {mask}, compress=False)
        return mask_keys(path.read_bytes())


def read(mask: Mask, source: Source, inner_between: bool) -> list[Json]:
    """As the shot file has them. A layer without keys holds on every frame."""
    shapes: list[Json] = []
    for layer, keys in zip(mask.layers, keys_of(mask), strict=True):
        if layer.hide_render:
            continue
        points = [point for spline in layer.splines for point in spline.points]
        if any(point.parent.id for point in points):
            raise ArtistError(
                f"Points of the mask layer {layer.name} have a parent, which shapes do not follow. Clear it, or move "
                "them to another mask and connect that, on grey, to the classifier's Hints."
            )
        keys = {frame + source.timing.offset: key for frame, key in keys.items() if len(key) == len(points)}
        if not keys or len(source.frames) == 1:
            standing = [(*point.co, *point.handle_left, *point.handle_right) for point in points]
            held = keys[max(keys)] if keys else standing
            keys, on_keys_only = dict.fromkeys((source.frames[0], source.frames[-1]), held), False
        else:
            on_keys_only = kind_of(layer) == "inner" and not inner_between
        end = 0
        for spline in layer.splines:
            start, end = end, end + len(spline.points)
            if spline.use_cyclic and end - start >= 2:
                own = {frame: [_in_pixels(one, source.canvas) for one in key[start:end]] for frame, key in keys.items()}
                parts = [{frame: key} for frame, key in own.items()] if on_keys_only else [own]
                shapes += [{"kind": kind_of(layer), "keys": part} for part in parts]
    return shapes


def draw(context: Context, mask: Mask, kind: str, loop: Sequence[Point], canvas: Canvas, add: bool) -> None:
    """Make `loop` this frame's key of the nearest shape of its kind, or with `add`, of a new one."""
    if len(loop) < 3 or abs(geometry.area(loop)) < 16:
        raise ArtistError("Drag a loop: around the subject for Outer, inside it for Inner.")
    layers = [layer for layer in mask.layers if kind_of(layer) == kind and not layer.hide_render]
    drawn = [
        (layer, spline, [canvas.from_mask(*point.co) for point in spline.points])
        for layer in layers
        for spline in layer.splines
        if len(spline.points) >= 3
    ]
    if drawn and not add:
        layer, spline, earlier = min(drawn, key=lambda one: abs(_middle(one[2]) - _middle(loop)))
        points = geometry.matched(loop, earlier)
    else:
        layer = next((layer for layer in layers if not layer.splines), None) or mask.layers.new(name=kind.title())
        spline, points = layer.splines.new(), geometry.spaced(loop, _POINTS[kind])
        spline.points.add(len(points) - len(spline.points))
        spline.use_cyclic = True
    for point, place in zip(spline.points, points, strict=True):
        point.co = canvas.to_mask(*place)
    for point in spline.points:
        point.handle_type = "AUTO"
    mask.layers.active, layer.hide, layer.hide_select = layer, False, False
    key(context, mask, layer)


def key(context: Context, mask: Mask, layer: MaskLayer) -> None:
    """Only an operator can, and it keys the selected layers of the mask that an Image Editor is editing."""
    for other in mask.layers:
        for point in (point for spline in other.splines for point in spline.points):
            point.select_control_point = point.select_left_handle = point.select_right_handle = other == layer
    space = context.space_data
    mode, space.ui_mode, space.mask = space.ui_mode, "MASK", mask
    try:
        bpy.ops.mask.shape_key_insert()
    finally:
        space.ui_mode = mode


def _middle(loop: Sequence[Point]) -> complex:
    return sum(complex(*point) for point in loop) / len(loop)


def _in_pixels(vertex: Vertex, canvas: Canvas) -> list[float]:
    return [round(value, 2) for at in (0, 2, 4) for value in canvas.from_mask(*vertex[at : at + 2])]
