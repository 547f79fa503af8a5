"""The Image Editor in which the artist draws and paints."""

from contextlib import suppress
from functools import partial

import bpy
from bpy.types import Area, Context, Window

from .. import session
from ..scene import subjects, viewing

TAB = "segengine"
TOOL = "segengine.brush"


def open_frame(context: Context, mode: str = "VIEW") -> None:
    """Show the Viewer's picture with the brush, or in MASK mode with the shapes' points. It may split this editor."""
    subject = subjects.active(context.scene)
    if bpy.app.background or subject is None:
        return
    viewing.connect(subject, context.scene.segengine.view)
    areas = sorted((area for area in context.screen.areas if area.type == "IMAGE_EDITOR"), key=_rank)
    area = context.area if context.area in areas else areas[0] if areas else _split(context)
    space, image = area.spaces.active, viewing.viewer_image()
    is_new = space.image != image or image is None
    space.image, space.ui_mode, space.mask = image, mode, subject.data.mask
    if is_new:
        space.show_region_ui, space.show_region_toolbar = True, False
        bpy.app.timers.register(partial(_frame_when_ready, context.window, area, [40]), first_interval=0.2)
    plan = getattr(session.states.get(subject.uid), "plan", None)
    if image and plan:
        # Masks are stretched by it, so they then lie as they do on the clip.
        aspect = plan.source.canvas.pixel_aspect
        image.display_aspect = max(aspect, 1), max(1 / aspect, 1)
    if mode == "VIEW":
        with context.temp_override(area=area):
            bpy.ops.wm.tool_set_by_id(name=TOOL, space_type="IMAGE_EDITOR")


def has_brush(context: Context, area: Area) -> bool:
    tool = context.workspace.tools.from_space_image_mode("VIEW")
    return area.spaces.active.mode == "VIEW" and tool is not None and tool.idname == TOOL


def _rank(area: Area) -> tuple[bool, int]:
    return not viewing.is_viewer(area.spaces.active.image), -area.width * area.height


def _split(context: Context) -> Area:
    before = set(context.screen.areas)
    bpy.ops.screen.area_split(direction="VERTICAL", factor=0.36)
    (new,) = set(context.screen.areas) - before
    # The new part is the smaller one, and the picture needs the larger.
    new.spaces.active.show_region_ui = False
    if new.type == "NODE_EDITOR":
        new.spaces.active.show_backdrop = False
    context.area.type = "IMAGE_EDITOR"
    return context.area


def _frame_when_ready(window: Window, area: Area, tries: list[int]) -> float | None:
    """The sidebar has no tabs before it is first drawn, nor the picture a size before the compositor has run."""
    tries[0] -= 1
    if window not in bpy.context.window_manager.windows[:] or area not in window.screen.areas[:] or tries[0] < 0:
        return None
    regions, space = {region.type: region for region in area.regions}, area.spaces.active
    if area.type != "IMAGE_EDITOR":
        return None
    space.image = space.image or viewing.viewer_image()
    with suppress(AttributeError, TypeError):
        regions["UI"].active_panel_category = TAB
    area.tag_redraw()
    subject = subjects.active(window.scene)
    plan = subject and getattr(session.states.get(subject.uid), "plan", None)
    if not (plan and space.image and space.image.size[0] == plan.source.canvas.width):
        return 0.25
    with bpy.context.temp_override(window=window, area=area, region=regions["WINDOW"]):
        bpy.ops.image.view_all(fit_view=True)
    return None
