"""The review page: one HTML file that holds its own pictures."""

import base64
import json
import math
from collections.abc import Mapping, Sequence
from importlib import resources
from typing import Any, NamedTuple

from segengine.review.overlay import TINTS

_LONGEST_SIDE = 1280
_MOST_PIXELS = 250_000_000
"""Of all the frames together, since a browser holds the whole file in memory."""


class Pictures(NamedTuple):
    plate: bytes
    """A JPEG."""
    mattes: Sequence[bytes]
    """A grey PNG for each subject."""


def picture_size(width: float, height: float, frames: int) -> tuple[int, int]:
    """The longer the shot, the smaller its pictures."""
    scale = min(1, _LONGEST_SIDE / max(width, height), math.sqrt(_MOST_PIXELS / (frames * width * height)))
    return max(round(width * scale), 1), max(round(height * scale), 1)


def opening() -> str:
    return _template()[0]


def frame(pictures: Pictures) -> str:
    """As text that the browser neither lays out nor decodes until the frame is shown."""
    encoded = (base64.b64encode(picture).decode() for picture in (pictures.plate, *pictures.mattes))
    return f'<script type="text/plain" class="frame">{" ".join(encoded)}</script>\n'


def closing(summary: Mapping[str, Any]) -> str:
    """After the frames, so that none of them need be kept while the rest are worked out."""
    # Without a "<", no name or path can end the element that holds it.
    text = json.dumps({**summary, "tints": TINTS}, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" id="summary">{text}</script>{_template()[1]}'


def _template() -> list[str]:
    return resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8").split("<!-- frames -->")
