"""The five thresholds, which turn SegClassify's maps into the hints of its next round.

Black is background, white foreground and grey unknown. Red is like both sides, and green like neither.
"""

from __future__ import annotations

from segengine_natron import nodes
from segengine_natron.nodes import (
    COLOR_MATRIX,
    INPUT,
    MERGE,
    OPAQUE,
    OUTPUT,
    THRESHOLD,
    App,
    Builder,
    Node,
)
from segengine_natron.panel import Panel
from segengine_natron.sliders import DECADES

_KNOWN = 1e30
_ALL = {f"NatronOfxParamProcess{channel}": True for channel in "RGBA"}

# Seven tests of a pixel, each 0 or 1, decide its colour. The first that holds wins, so each colour is a weighted sum
# of them, held against a level. A Threshold node tests `>`, so those that need `>=` are made negated.
_COLOURS = {
    #        below warn, P(b) < back, P(f) < fore, C < high | not hinted white, not hinted black, C > low | level
    "green": ((1, 0, 0, 0), (1, 1, 0, 0), 2.5),
    "red": ((-1, -1, -1, 0), (1, 1, 0, 0), 1.5),
    "white": ((-4, 4, -1, -1), (-16, 32, 4, 0), 22.5),
    "grey": ((-1, 1, 1, 1), (1, 1, 1, 0), 5.5),
}


def getPluginID() -> str:
    return nodes.FIVE_THRESHOLDS


def getLabel() -> str:
    return "SegThreshold"


def getVersion() -> int:
    return 1


def getGrouping() -> str:
    return "Keyer"


def getPluginDescription() -> str:
    return __doc__


def createInstance(app: App, group: Node) -> None:
    _lay_out(Panel(group, getPluginID()))
    graph = Builder(app, group)
    maps = graph.shuffle("RGBA", (0, 1), graph.add(INPUT, "Maps", (0, 0)), "B.r B.g B.b 1")

    def matrix(name: str, at: tuple[float, float], source: Node, *rows: tuple[float, ...]) -> Node:
        outputs = dict(zip(("outputRed", "outputGreen", "outputBlue", "outputAlpha"), rows))
        plain = {"clampBlack": False, "premult": False, "premultChanged": True}
        return graph.add(COLOR_MATRIX, name, at, source, **_ALL, **plain, **outputs)

    negated = matrix("Negated", (-1, 2), maps, (-1, -1, 0, 0), (0, -1, 0, 0), (-1, 0, 0, 0), (0, 0, -1, 0))
    below = graph.add(THRESHOLD, "Below", (-1, 3), negated, **_ALL)
    limits = (
        "-single(10 ** warn) if useWarn else 0.0",
        "-single(10 ** back) if useBack else -1e39",
        "-single(10 ** fore) if useFore else -1e39",
        "-single(high)",
    )
    graph.drive(below.getParam("level"), dict(enumerate(limits)))

    signed = matrix("Signed", (1, 2), maps, (-1, 0, 0, 0), (0, -1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 0))
    free = graph.add(THRESHOLD, "Free", (1, 3), signed, **_ALL, level=(-_KNOWN, -_KNOWN, 0, 0))
    graph.drive(free.getParam("level"), {2: "single(low)"})

    below_weights, free_weights, levels = zip(*_COLOURS.values())
    votes = matrix("BelowVotes", (-1, 4), below, *below_weights), matrix("FreeVotes", (1, 4), free, *free_weights)
    total = graph.add(MERGE, "Votes", (0, 5), *votes, operation="plus")
    colours = graph.add(THRESHOLD, "Colours", (0, 6), total, **_ALL, level=levels)
    painted = matrix("Painted", (0, 7), colours, *[(0.5, 0.5, 1, 0.5)] * 3, (0, 0, 0, 0))
    for name, green, red in (("outputRed", 0.0, 1.0), ("outputGreen", 1.0, 0.0), ("outputBlue", 0.0, 0.0)):
        graph.drive(painted.getParam(name), {0: f"{green} if preview else 0.5", 1: f"{red} if preview else 0.5"})
    opaque = graph.shuffle("Opaque", (0, 8), painted, "B.r B.g B.b 1", outputPremult=OPAQUE)
    graph.add(OUTPUT, "Output", (0, 9), opaque)


def _lay_out(panel: Panel) -> None:
    for name, default, meaning in (
        ("warn", -9, "Green where P(f) + P(b) is below this: the colour is like neither side."),
        ("back", -3, "Background where P(b) reaches this."),
        ("fore", -3, "Foreground where P(f) reaches this, and red where Back is reached too."),
    ):
        hint = f"{meaning} A power of ten: -3 is 0.001."
        panel.slider(name, f"{name.title()} (log)", hint, default, DECADES, (-12, 1))
        panel.switch(f"use{name.title()}", "On", f"Apply {name.title()}.", False, beside=True)
    panel.slider("low", "Low", "Background where C is at most this.", 0, (0, 1), (0, 1))
    panel.slider("high", "High", "Foreground where C is at least this.", 1, (0, 1), (0, 1))
    panel.switch("preview", "Red and green", "Off, they turn grey, as they do in the next round's hints.", True)
    panel.finish()
