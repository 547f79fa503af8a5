"""The script that the second Blender runs: render what feeds one input of a classifier, in a copy of the scene."""

import json
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import bpy


def main(order_file: Path) -> None:
    versions = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("versions.py"))))
    order = json.loads(order_file.read_bytes())
    bpy.ops.wm.open_mainfile(filepath=str(order_file.with_name("scene.blend")), load_ui=False)
    scene = bpy.data.scenes[order["scene"]]
    tree = bpy.data.node_groups[order["tree"]] if order["tree"] else scene.node_tree
    wanted = tree.nodes[order["node"]].inputs[order["socket"]].links[0].from_socket
    if order["is_on_top"]:
        versions.use_only(scene, tree)
    else:
        tree.interface.new_socket("Baked", in_out="OUTPUT", socket_type="NodeSocketColor")
        tree.links.new(wanted, tree.nodes.new("NodeGroupOutput").inputs["Baked"])
        for end in [node for node in tree.nodes if node.type == "GROUP_OUTPUT"][:-1]:
            tree.nodes.remove(end)
        holder = versions.ensure_tree(scene).nodes.new("CompositorNodeGroup")
        holder.node_tree, tree = tree, holder.id_data
        wanted = holder.outputs["Baked"]
    for node in [node for node in tree.nodes if node.type == "COMPOSITE"]:
        tree.nodes.remove(node)
    end = versions.output_socket(tree)
    tree.links.new(wanted, end)
    _keep_only(tree, end.node)
    for group in bpy.data.node_groups:
        # These would write over the artist's own renders.
        for node in [node for node in group.nodes if node.type == "OUTPUT_FILE"]:
            group.nodes.remove(node)

    render = scene.render
    (render.resolution_x, render.resolution_y), render.resolution_percentage = order["size"], 100
    render.use_compositing, render.compositor_device = True, "CPU"
    render.use_sequencer = render.use_border = render.use_stamp = render.use_multiview = False
    versions.write_half_exr(scene)
    for number, frame, path in order["frames"]:
        scene.frame_set(frame)
        bpy.ops.render.render(scene=scene.name)
        bpy.data.images["Render Result"].save_render(path, scene=scene)
        print(f"\nbaked frame {number}", flush=True)


def _keep_only(tree: bpy.types.NodeTree, end: bpy.types.Node) -> None:
    """A Render Layers node that leads nowhere would still have the 3D scene rendered."""
    needed = [end]
    for node in needed:
        needed += {link.from_node for socket in node.inputs for link in socket.links} - set(needed)
    for node in set(tree.nodes) - set(needed):
        tree.nodes.remove(node)


if __name__ == "__main__":
    main(Path(sys.argv[-1]))
