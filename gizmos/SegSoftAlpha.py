"""Turns SegClassify's maps into a matte: 0 where C is at most Low, 1 where it is at least High, and a ramp between.

The matte is the alpha. The colour is the plate's, unpremultiplied, or with Matte only the matte again.
"""

from segengine_natron import nodes
from segengine_natron.nodes import (
    INPUT,
    MERGE,
    OUTPUT,
    PREMULTIPLIED,
    SWITCH,
    THRESHOLD,
    UNPREMULTIPLIED,
    App,
    Builder,
    Node,
)
from segengine_natron.panel import Panel

_BELOW_ONE = 1 - 2**-24
"""The highest step. Hinted foreground has a C of 1, and must stay above it."""


def getPluginID() -> str:
    return nodes.SOFT_ALPHA


def getLabel() -> str:
    return "SegSoftAlpha"


def getVersion() -> int:
    return 1


def getGrouping() -> str:
    return "Keyer"


def getPluginDescription() -> str:
    return __doc__


def createInstance(app: App, group: Node) -> None:
    panel = Panel(group, getPluginID())
    panel.slider("low", "Low", "Alpha is 0 where C is at most this.", 0, (0, 1), (0, 1))
    panel.slider(
        "high", "High", "Alpha is 1 where C is at least this. Not above Low, it makes a step.", 1, (0, 1), (0, 1)
    )
    panel.switch("matteOnly", "Matte only", "Put the matte in all four channels, in place of the plate.", False)
    panel.finish()

    graph = Builder(app, group)
    maps, plate = graph.add(INPUT, "Maps", (0, 0)), graph.add(INPUT, "Plate", (2, 0), optional=True)
    c = graph.shuffle("C", (0, 1), maps, "B.b B.b B.b B.b", outputPremult=PREMULTIPLIED)
    # A Grade would leave the ends a rounding error away from 0 and 1. A soft Threshold compares, so they are exact.
    ramp = graph.add(THRESHOLD, "Ramp", (0, 2), c)
    middle = f"(single(low) + single(high)) / 2 if single(high) > single(low) else min(single(low), {_BELOW_ONE!r})"
    for name, formula in {"level": middle, "softness": "max(single(high) - single(low), 0.0) / 2"}.items():
        graph.drive(ramp.getParam(name), {0: formula})
    matte = graph.shuffle("Matte", (0, 3), ramp, "B.r B.r B.r B.r", outputPremult=PREMULTIPLIED)
    straight = graph.shuffle("Straight", (1, 3), ramp, "B.r B.r B.r B.r", outputPremult=UNPREMULTIPLIED)
    # With the maps' bounds, so that a missing map fails the render and does not give a plate with no alpha.
    both = graph.add(MERGE, "Both", (2, 4), straight, plate, operation="copy", bbox="b", OutputChannelsA=False)
    either = graph.add(SWITCH, "Either", (0, 5), both, matte)
    graph.drive(either.getParam("which"), {0: "int(matteOnly)"})
    graph.add(OUTPUT, "Output", (0, 6), either)
