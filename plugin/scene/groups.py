"""The three nodes, as plain groups of stock nodes, so that a Blender without the extension renders them the same."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import Any

import bpy
from bpy.types import Node, NodeSocket, NodeTree

ROLE = "segengine_role"
CLASSIFIER, THRESHOLDS, SOFT_ALPHA = "Classifier", "Five Thresholds", "Soft Alpha"
KNOWN = 1e30
"""The P(f) or P(b) of a hinted pixel."""

_MISSING = (1.0, 0.0, 1.0, 1.0)
_TINT = (0.22, 0.0, 0.005, 1.0)

Value = Any
"""A socket, or a constant in its place."""


def role(node: Node) -> str | None:
    group = getattr(node, "node_tree", None)
    return group.get(ROLE) if group else None


def shared(name: str) -> NodeTree:
    """All subjects use one group for their thresholds and one for soft alpha. The values are on the nodes."""
    found = next((group for group in bpy.data.node_groups if group.get(ROLE) == name), None)
    return found or {THRESHOLDS: _thresholds, SOFT_ALPHA: _soft_alpha}[name]()


def classifier() -> NodeTree:
    """Reads one subject's maps. A frame without any is solid and magenta, so that it cannot pass for an empty matte."""
    g = _Group(CLASSIFIER)
    plate = g.input("Plate", "Color", (0, 0, 0, 1), "The footage, or any nodes that make it", hide_value=True)
    g.input("Hints", "Color", (0.5, 0.5, 0.5, 1), "Optional. Black is background, white foreground", hide_value=True)
    maps, cleaned = (g.node("CompositorNodeImage", name=name, label=name) for name in ("maps", "foreground"))
    p_f, p_b, c, present = g.node("CompositorNodeSeparateColor", maps.outputs[0]).outputs
    missing = g.below(present, 0.5)
    cover = cleaned.outputs[1]
    straight = g.mix(1, cleaned.outputs[0], cover, "DIVIDE")
    edge = g.all(g.below(0.002, cover), g.below(cover, 1), g.node("ShaderNodeValue", name="clean").outputs[0])
    g.output("Foreground", "Color", g.mix(g.math("MULTIPLY", missing, 0.5), g.mix(edge, plate, straight), _MISSING))
    g.output("P(f)", "Float", p_f)
    g.output("P(b)", "Float", p_b)
    g.output("C", "Float", g.any(c, missing))
    locked = g.node("ShaderNodeMath", 0, 0, operation="MAXIMUM", name="locked", label="Locked")
    g.output("Locked", "Float", locked.outputs[0])
    g.tree.nodes["clean"].outputs[0].default_value = 0
    return g.finished()


def mark_locked(group: NodeTree, spans: Iterable[tuple[int, int]]) -> None:
    """Make the classifier's Locked output 1 on these spans of scene frames."""
    text, end = repr(spans := list(spans)), group.nodes["locked"]
    if end.get("spans", "[]") == text:
        return
    for node in [node for node in group.nodes if node.name.startswith("lock span")]:
        group.nodes.remove(node)
    g, before = _Group(group), set(group.nodes.keys())
    if spans:
        frame = g.node("CompositorNodeSceneTime").outputs["Frame"]
        tests = [g.math("COMPARE", frame, (first + last) / 2, (last - first + 1) / 2) for first, last in spans]
        group.links.new(g.any(*tests), end.inputs[0])
    for index, node in enumerate([node for node in group.nodes if node.name not in before]):
        node.name, node.location = "lock span", (end.location.x - 400, end.location.y - 400 - 40 * index)
    end["spans"] = text


def spans_of(frames: Iterable[int]) -> list[tuple[int, int]]:
    runs = (list(run) for _, run in groupby(enumerate(sorted(frames)), lambda pair: pair[1] - pair[0]))
    return [(run[0][1], run[-1][1]) for run in runs]


def _thresholds() -> NodeTree:
    """Hillman and Hannah, section 4. Densities are only ever compared: 1e30 times anything may be infinite."""
    g = _Group(THRESHOLDS)
    p_f, p_b, c = (g.input(name, "Float", 0, "From the classifier", hide_value=True) for name in ("P(f)", "P(b)", "C"))
    warn = g.input("Warn", "Float", 0, "Green where P(f) + P(b) is below this", min_value=0)
    use_back = g.input("Use Back", "Bool", False, "Whether Back has any effect")
    back = g.input("Back", "Float", 1, "Background where P(b) reaches this", min_value=0)
    use_fore = g.input("Use Fore", "Bool", False, "Whether Fore has any effect")
    fore = g.input("Fore", "Float", 1, "Foreground where P(f) reaches this, and red with Back", min_value=0)
    low = g.fraction("Low", 0, "Background where C is at most this")
    high = g.fraction("High", 1, "Foreground where C is at least this")
    is_back, is_fore = g.all(use_back, g.reaches(p_b, back)), g.all(use_fore, g.reaches(p_f, fore))
    rules = [
        ("black", g.reaches(p_b, KNOWN)),
        ("white", g.reaches(p_f, KNOWN)),
        ("green", g.below(g.math("ADD", p_f, p_b), warn)),
        ("red", g.all(is_back, is_fore)),
        ("black", g.any(is_back, g.reaches(low, c))),
        ("white", g.any(is_fore, g.reaches(c, high))),
    ]
    grey, marks = 1, defaultdict(list)
    for colour, holds in rules:
        marks[colour].append(g.all(grey, holds))
        grey = g.math("SUBTRACT", grey, marks[colour][-1])
    white, (red,), (green,) = g.any(*marks["white"]), marks["red"], marks["green"]
    level = g.math("MULTIPLY_ADD", grey, 0.5, white)
    g.output("Hint", "Float", g.math("MULTIPLY_ADD", g.any(red, green), 0.5, level))
    preview = g.node("CompositorNodeCombineColor", g.any(level, red), g.any(level, green), level)
    g.output("Preview", "Color", preview.outputs[0])
    return g.finished()


def _soft_alpha() -> NodeTree:
    """Hillman and Hannah, section 5. Where High is not above Low, it is a step at Low."""
    g = _Group(SOFT_ALPHA)
    image = g.input("Foreground", "Color", (1, 1, 1, 1), "The picture to cut out", hide_value=True)
    c = g.input("C", "Float", 0, "From the classifier", hide_value=True)
    locked = g.input("Locked", "Float", 0, "On a locked frame, C is the approved matte itself", hide_value=True)
    low = g.fraction("Low", 0, "Alpha is 0 where C is at most this")
    high = g.fraction("High", 1, "Alpha is 1 where C is at least this")
    ramp = g.math("DIVIDE", g.math("SUBTRACT", c, low), g.math("SUBTRACT", high, low), use_clamp=True)
    alpha = g.choose(locked, g.choose(g.below(low, high), g.any(g.below(low, c), g.reaches(c, 1)), ramp), c)
    g.output("Image", "Color", g.node("CompositorNodeSetAlpha", image, alpha).outputs[0])
    g.output("Alpha", "Float", alpha)
    g.output("Overlay", "Color", g.mix(g.math("MULTIPLY_ADD", alpha, -0.7, 0.7), image, _TINT))
    return g.finished()


class _Group:
    """Builds a group from expressions. A truth is a float, 0 or 1."""

    def __init__(self, tree: NodeTree | str) -> None:
        self.tree = bpy.data.node_groups.new(tree, "CompositorNodeTree") if isinstance(tree, str) else tree
        if isinstance(tree, str):
            self.tree[ROLE], self.tree.color_tag, self.tree.default_group_node_width = tree, "MATTE", 180
            self._inputs, self._outputs = self.node("NodeGroupInput"), self.node("NodeGroupOutput")

    def input(self, name: str, kind: str, default: Value, description: str, **settings: Any) -> NodeSocket:
        socket = self.tree.interface.new_socket(name, description=description, socket_type=f"NodeSocket{kind}")
        for setting, value in {"default_value": default, **settings}.items():
            setattr(socket, setting, value)
        return self._inputs.outputs[name]

    def fraction(self, name: str, default: float, description: str) -> NodeSocket:
        socket = self.input(name, "Float", default, description, min_value=0, max_value=1, subtype="FACTOR")
        # A curve may overshoot its keys, and the engine takes only 0 to 1.
        return self.math("ADD", socket, 0, use_clamp=True)

    def output(self, name: str, kind: str, value: NodeSocket) -> None:
        self.tree.interface.new_socket(name, in_out="OUTPUT", socket_type=f"NodeSocket{kind}")
        self.tree.links.new(value, self._outputs.inputs[name])

    def node(self, kind: str, *values: Value, **settings: Any) -> Node:
        node = self.tree.nodes.new(kind)
        for setting, value in settings.items():
            setattr(node, setting, value)
        for socket, value in zip([socket for socket in node.inputs if socket.enabled], values, strict=False):
            if isinstance(value, NodeSocket):
                self.tree.links.new(value, socket)
            else:
                socket.default_value = value
        return node

    def math(self, operation: str, *values: Value, use_clamp: bool = False) -> NodeSocket:
        return self.node("ShaderNodeMath", *values, operation=operation, use_clamp=use_clamp, hide=True).outputs[0]

    def mix(self, share: Value, a: Value, b: Value, blend: str = "MIX") -> NodeSocket:
        node = self.node("ShaderNodeMix", share, a, b, data_type="RGBA", blend_type=blend)
        return next(socket for socket in node.outputs if socket.enabled)

    def below(self, a: Value, b: Value) -> NodeSocket:
        return self.math("LESS_THAN", a, b)

    def reaches(self, a: Value, b: Value) -> NodeSocket:
        return self.math("SUBTRACT", 1, self.below(a, b))

    def all(self, first: Value, *rest: Value) -> NodeSocket:
        return self.math("MINIMUM", first, self.all(*rest)) if rest else first

    def any(self, first: Value, *rest: Value) -> NodeSocket:
        for one in rest:
            first = self.math("MAXIMUM", first, one)
        return first

    def choose(self, truth: Value, if_not: Value, if_so: Value) -> NodeSocket:
        """Exact, which a Mix node's a + t(b - a) need not be."""
        return self.math("MULTIPLY_ADD", truth, if_so, self.math("MULTIPLY", self.math("SUBTRACT", 1, truth), if_not))

    def finished(self) -> NodeTree:
        """Laid out in columns, for whoever looks inside."""
        depths: dict[str, int] = {}
        heights: dict[int, float] = defaultdict(float)
        for node in [*(node for node in self.tree.nodes if node != self._outputs), self._outputs]:
            before = [depths[link.from_node.name] for socket in node.inputs for link in socket.links]
            depth = depths[node.name] = max(before, default=-1) + 1
            node.location, node.select = (220 * depth, heights[depth]), False
            heights[depth] -= 70 if node.hide else 300
        return self.tree
