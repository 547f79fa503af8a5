"""The values on the threshold and soft alpha nodes, to and from the shot file's terms."""

import json
import math
from collections.abc import Sequence

from bpy.types import Node, NodeSocket

from ..core.errors import ArtistError
from ..core.footage import Timing
from ..core.plan import Json
from . import versions
from .groups import KNOWN, SOFT_ALPHA, THRESHOLDS
from .subjects import Subject

UNTUNED: Json = {
    "thresholds": {"warn": 0.0, "back": "off", "fore": "off", "low": 0.0, "high": 1.0},
    "alpha": {"low": 0.0, "high": 1.0},
}
"""Under the fused method, C is the finished alpha, and colour alone must not overrule it."""


def read(node: Node, frames: Sequence[int], timing: Timing) -> Json:
    """Blender's curves are not straight, so a keyed value gets a key on every frame on which it moves."""
    found: Json = {}
    for name in UNTUNED["thresholds"]:
        if socket := node.inputs.get(name.title()):
            most = 1.0 if name in ("low", "high") else KNOWN
            values = [min(max(value, 0.0), most) for value in _sampled(socket, frames, timing)]
            if switch := node.inputs.get(f"Use {name.title()}"):
                used = _sampled(switch, frames, timing)
                values = [value if on else KNOWN for value, on in zip(values, used, strict=True)]
            if len(set(values)) == 1:
                found[name] = "off" if switch and values[0] == KNOWN else values[0]
            else:
                moving = (i for i in range(len(values)) if len(set(values[max(i - 1, 0) : i + 2])) > 1)
                found[name] = {frames[i]: values[i] for i in moving}
    return found


def write(node: Node, values: Json) -> None:
    """What the artist has keyed is left alone."""
    for name, value in values.items():
        socket, switch = node.inputs.get(name.title()), node.inputs.get(f"Use {name.title()}")
        if socket is None or is_keyed(socket) or isinstance(value, dict):
            continue
        if switch:
            switch.default_value = value != "off"
        if value != "off":
            socket.default_value = value


def adopt(subject: Subject, picked: Json, keep_tuned: bool) -> None:
    """Values that the engine has picked. One that is no longer as it was last picked has been tuned by the artist."""
    before = json.loads(subject.data.picked) if subject.data.picked else UNTUNED
    for part, role in (("thresholds", THRESHOLDS), ("alpha", SOFT_ALPHA)):
        if node := subject.follower(role):
            free = [name for name in picked[part] if not keep_tuned or _holds(node, name, before[part][name])]
            write(node, {name: picked[part][name] for name in free})
    subject.data.picked, subject.data.wants_pick = json.dumps(picked), False


def _holds(node: Node, name: str, value: float | str) -> bool:
    is_on = getattr(node.inputs.get(f"Use {name.title()}"), "default_value", True)
    if isinstance(value, str):
        return not is_on
    return is_on and math.isclose(node.inputs[name.title()].default_value, value, rel_tol=1e-6)


def is_keyed(socket: NodeSocket) -> bool:
    path = socket.path_from_id("default_value")
    return any(curve.data_path == path for curve in versions.curves(socket.id_data))


def _sampled(socket: NodeSocket, frames: Sequence[int], timing: Timing) -> list[float]:
    path, tree = socket.path_from_id("default_value"), socket.id_data
    if socket.is_linked or any(curve.data_path == path for curve in getattr(tree.animation_data, "drivers", ())):
        raise ArtistError(f"{socket.name} has a link or a driver, which the engine cannot follow. Use keyframes.")
    for curve in versions.curves(tree):
        if curve.data_path == path:
            return [curve.evaluate(frame - timing.offset) for frame in frames]
    return [float(socket.default_value)] * len(frames)
