"""Between the sliders of Threshold and Soft Alpha, and the values of a shot file."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from .nodes import Node

DECADES = (-46, 29)
"""The ends of a log slider. In float32 the lower one is 0, and the upper one is still below a hinted pixel."""

_DENSITIES = {"warn": "useWarn", "back": "useBack", "fore": "useFore"}


def read(node: Node, frames: range) -> dict[str, Any]:
    """What moves gets a key on every frame: Natron's curves bend, and a shot file's lines do not."""
    values: dict[str, Any] = {}
    for name in (*_DENSITIES, "low", "high"):
        slider = node.getParam(name)
        if slider is None:
            continue
        if name in _DENSITIES and not node.getParam(_DENSITIES[name]).get():
            values[name] = 0 if name == "warn" else "off"
            continue
        keys = {str(frame): slider.getValueAtTime(frame) for frame in frames}
        if name in _DENSITIES:
            keys = {frame: 10**log for frame, log in keys.items()}
        values[name] = keys if len(set(keys.values())) > 1 else keys[str(frames[0])]
    return values


def write(node: Node, values: Mapping[str, Any]) -> None:
    """Both "off" and 0 switch a density off. A slider with keys or an expression is the artist's work, and is left."""
    for name, value in values.items():
        slider = node.getParam(name)
        if slider.getIsAnimated() or slider.getExpression(0)[0]:
            continue
        if name not in _DENSITIES:
            slider.set(value)
            continue
        node.getParam(_DENSITIES[name]).set(value not in (0, "off"))
        if value not in (0, "off"):
            slider.set(math.log10(value))
