"""Operators that build the graph."""

from pathlib import Path

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Node

from .. import session
from ..scene import groups, subjects, upstream, versions, viewing, wiring
from . import editors
from .operator import UNDO, Browsing, OnSubject, Operator, path_property


def chosen_footage(context: Context) -> Node | None:
    """The active node, or else the only footage there is."""
    space = context.space_data
    trees = [space.edit_tree] if getattr(space, "edit_tree", None) else versions.compositor_trees(context.scene)
    for tree in trees:
        found = [node for node in tree.nodes if upstream.is_footage(node) and groups.ROLE not in tree]
        if tree.nodes.active in found:
            return tree.nodes.active
        if len(found) == 1:
            return found[0]
    return None


class SEGENGINE_OT_set_up(Operator):
    """Add a classifier, five thresholds and soft alpha after this footage, with a mask for the subject's shapes"""

    bl_idname, bl_label, bl_options = "segengine.set_up", "Cut Out a Subject", UNDO

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select an Image or Movie Clip node that has footage")
        return bool(getattr(context.space_data, "clip", None) or chosen_footage(context))

    def run(self, context: Context) -> None:
        scene, clip = context.scene, getattr(context.space_data, "clip", None)
        subject = wiring.set_up(scene, wiring.clip_node(scene, clip) if clip else chosen_footage(context))
        scene.segengine.view, context.window_manager.segengine.kind = "PLATE", "outer"
        viewing.connect(subject, "PLATE")
        session.refresh()
        editors.open_frame(context, fit=True)
        editors.show_selected_nodes(context)
        session.warm_up()


class SEGENGINE_OT_add_node(Operator):
    """Add one of segengine's nodes"""

    bl_idname, bl_label, bl_options = "segengine.add_node", "Add Node", UNDO

    role: EnumProperty(items=[(role, role, "") for role in (groups.CLASSIFIER, groups.THRESHOLDS, groups.SOFT_ALPHA)])

    def run(self, context: Context) -> None:
        tree = getattr(context.space_data, "edit_tree", None) or versions.ensure_tree(context.scene)
        node = tree.nodes.active = wiring.add_node(context.scene, tree, self.role)
        for other in tree.nodes:
            other.select = other == node

    def invoke(self, context: Context, event: Event) -> set[str]:
        result = self.execute(context)
        if "FINISHED" in result and context.region.type == "WINDOW":
            space = context.space_data
            space.cursor_location_from_region(event.mouse_region_x, event.mouse_region_y)
            space.edit_tree.nodes.active.location = space.cursor_location
            bpy.ops.node.translate_attach_remove_on_cancel("INVOKE_DEFAULT")
        return result


class SEGENGINE_OT_choose(Operator):
    """Work on this subject"""

    bl_idname, bl_label, bl_options = "segengine.choose", "Choose Subject", UNDO

    uid: StringProperty()

    def run(self, context: Context) -> None:
        context.scene.segengine.active = self.uid
        for area in context.screen.areas:
            if area.type == "IMAGE_EDITOR" and viewing.is_viewer(area.spaces.active.image):
                area.spaces.active.mask = subjects.find(self.uid).data.mask


class SEGENGINE_OT_match_scene(OnSubject):
    """Give the scene the clip's size, pixel aspect, rate and frames, and the Standard view transform"""

    bl_idname, bl_label, bl_options = "segengine.match_scene", "Match Scene to Clip", UNDO

    def run(self, context: Context) -> None:
        _match(self.subject(context))


class SEGENGINE_OT_add_background(Browsing):
    """Put a picture or a movie behind the subject, and match the scene to the clip"""

    bl_idname, bl_label, bl_options = "segengine.add_background", "Add Background", UNDO

    filepath: path_property()
    filter_image: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    filter_movie: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: bpy.props.BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def description(cls, _context: Context, properties: bpy.types.OperatorProperties) -> str:
        return "Put a plain colour behind the subject" if properties.is_property_set("filepath") else ""

    def run(self, context: Context) -> None:
        subject = self.subject(context)
        _match(subject)
        path = Path(bpy.path.abspath(self.filepath)) if self.filepath else None
        wiring.add_background(subject, path, context.scene.frame_start)
        context.scene.segengine.view = "RESULT"


def _match(subject: subjects.Subject) -> None:
    session.refresh()
    wiring.match_scene(subject, upstream.source(subject), session.states[subject.uid].findings.description)


CLASSES = (
    SEGENGINE_OT_set_up,
    SEGENGINE_OT_add_node,
    SEGENGINE_OT_choose,
    SEGENGINE_OT_match_scene,
    SEGENGINE_OT_add_background,
)
