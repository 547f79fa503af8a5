"""Where Blender 4.5, 5.0 and 5.3 differ. The baking process loads this file too, so it imports only bpy."""

from typing import Any

import bpy
from bpy.types import Node, NodeSocket, NodeTree, Scene

_IS_4 = bpy.app.version < (5, 0)


def compositor_trees(scene: Scene) -> list[NodeTree]:
    if hasattr(scene, "compositor_effects"):
        trees = [effect.node_group for effect in scene.compositor_effects]
    else:
        trees = [scene.node_tree if _IS_4 else scene.compositing_node_group]
    return [tree for tree in trees if tree]


def ensure_tree(scene: Scene) -> NodeTree:
    if trees := compositor_trees(scene):
        if _IS_4:
            scene.use_nodes = True
        return trees[0]
    if _IS_4:
        scene.use_nodes = True
        scene.node_tree.nodes.clear()
        return scene.node_tree
    tree = bpy.data.node_groups.new("Compositor Nodes", "CompositorNodeTree")
    use_only(scene, tree)
    return tree


def use_only(scene: Scene, tree: NodeTree) -> None:
    if hasattr(scene, "compositor_effects"):
        scene.compositor_effects.clear()
        scene.compositor_effects.new("Scene Effect").node_group = tree
    elif not _IS_4:
        scene.compositing_node_group = tree


def output_socket(tree: NodeTree) -> NodeSocket:
    """What the render shows. Its node is made if there is none."""
    kind = "CompositorNodeComposite" if _IS_4 else "NodeGroupOutput"
    if not _IS_4 and not any(getattr(item, "in_out", "") == "OUTPUT" for item in tree.interface.items_tree):
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    nodes = [node for node in tree.nodes if node.bl_idname == kind] or [tree.nodes.new(kind)]
    return next((node for node in nodes if getattr(node, "is_active_output", False)), nodes[0]).inputs[0]


def alpha_over(tree: NodeTree) -> tuple[Node, NodeSocket, NodeSocket]:
    """The node, its background and its foreground."""
    node = tree.nodes.new("CompositorNodeAlphaOver")
    behind, before = (socket for socket in node.inputs if socket.type == "RGBA")
    return node, behind, before


def fill_frame(tree: NodeTree) -> Node:
    node = tree.nodes.new("CompositorNodeScale")
    if _IS_4:
        node.space, node.frame_method = "RENDER_SIZE", "CROP"
    else:
        node.inputs["Type"].default_value = "Render Size"
        node.inputs["Frame Type"].default_value = "Crop"
    return node


def curves(owner: bpy.types.ID) -> list[Any]:
    animation = getattr(owner, "animation_data", None)
    if not (animation and animation.action and animation.action_slot):
        return []
    bags = (strip.channelbag(animation.action_slot) for layer in animation.action.layers for strip in layer.strips)
    return [curve for bag in bags if bag for curve in bag.fcurves if not curve.mute]


def write_half_exr(scene: Scene) -> None:
    settings = scene.render.image_settings
    if not _IS_4:
        settings.media_type = "IMAGE"
    settings.file_format, settings.color_mode, settings.color_depth = "OPEN_EXR", "RGBA", "16"
    settings.exr_codec, settings.color_management = "PIZ", "FOLLOW_SCENE"
