"""Entries in Blender's own menus."""

import bpy
from bpy.types import Context, Menu

from ..scene import groups, upstream


class SEGENGINE_MT_add(Menu):
    bl_label = "segengine"

    def draw(self, _context: Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        self.layout.operator("segengine.set_up", icon="MOD_MASK")
        self.layout.separator()
        for role in (groups.CLASSIFIER, groups.THRESHOLDS, groups.SOFT_ALPHA):
            self.layout.operator("segengine.add_node", text=role).role = role


def _in_add(menu: Menu, context: Context) -> None:
    if context.space_data.tree_type == "CompositorNodeTree":
        menu.layout.menu("SEGENGINE_MT_add")


def _on_node(menu: Menu, context: Context) -> None:
    if context.space_data.tree_type == "CompositorNodeTree" and upstream.is_footage(context.active_node):
        menu.layout.operator("segengine.set_up", icon="MOD_MASK")
        menu.layout.separator()


def register() -> None:
    bpy.types.NODE_MT_add.append(_in_add)
    bpy.types.NODE_MT_context_menu.prepend(_on_node)


def unregister() -> None:
    bpy.types.NODE_MT_context_menu.remove(_on_node)
    bpy.types.NODE_MT_add.remove(_in_add)


CLASSES = (SEGENGINE_MT_add,)
