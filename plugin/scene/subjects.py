"""Finding subjects. Each is a classifier's group, which holds all that the artist has said about it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Node, NodeSocket, NodeTree, Scene

from ..core.errors import ArtistError
from . import groups, versions


@dataclass(frozen=True)
class Subject:
    """Not to be kept: an undo replaces the data behind it. Keep its `uid`."""

    scene: Scene
    node: Node

    @property
    def tree(self) -> NodeTree:
        return self.node.id_data

    @property
    def group(self) -> NodeTree:
        return self.node.node_tree

    @property
    def data(self) -> Any:
        return self.group.segengine

    @property
    def uid(self) -> str:
        return str(self.data.uid)

    def follower(self, role: str) -> Node | None:
        """The thresholds or the soft alpha that this classifier feeds."""
        fed = (node for node in self.tree.nodes if groups.role(node) == role)
        return next((node for node in fed if getattr(feeding(node.inputs["C"]), "node", None) == self.node), None)

    def require(self, role: str) -> Node:
        if node := self.follower(role):
            return node
        raise ArtistError(f"Connect the classifier's C to a {role} node, from Add > segengine.")


def feeding(socket: NodeSocket) -> NodeSocket | None:
    """The output behind an input, past reroutes and muted nodes."""
    link = next((link for link in socket.links if link.is_valid and not link.is_muted), None)
    if link is None:
        return None
    node = link.from_node
    if node.type == "REROUTE":
        return feeding(node.inputs[0])
    if node.mute:
        return next(
            (feeding(one.from_socket) for one in node.internal_links if one.to_socket == link.from_socket), None
        )
    return link.from_socket


def in_scene(scene: Scene) -> list[Subject]:
    found: dict[str, Subject] = {}
    for tree in versions.compositor_trees(scene):
        for node in _classifiers(tree):
            found.setdefault(node.node_tree.name_full, Subject(scene, node))
    return list(found.values())


def everywhere() -> list[Subject]:
    """One that several scenes share is taken from the scene on screen."""
    found: dict[str, Subject] = {}
    for scene in sorted(bpy.data.scenes, key=lambda scene: scene != bpy.context.scene):
        for subject in in_scene(scene):
            found.setdefault(subject.group.name_full, subject)
    return list(found.values())


def find(uid: str) -> Subject:
    for subject in everywhere():
        if subject.uid == uid:
            return subject
    raise ArtistError("The subject's classifier has been deleted.")


def active(scene: Scene) -> Subject | None:
    subjects = in_scene(scene)
    return next((one for one in subjects if one.uid == scene.segengine.active), subjects[0] if subjects else None)


def _classifiers(tree: NodeTree) -> Iterator[Node]:
    for node in tree.nodes:
        role = groups.role(node)
        if role == groups.CLASSIFIER:
            yield node
        elif role is None and getattr(node, "node_tree", None):
            yield from _classifiers(node.node_tree)
