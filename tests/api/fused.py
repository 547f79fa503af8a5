"""Runs the fused method on a reel, through files."""

import itertools

import numpy as np
import OpenImageIO as oiio

import segengine

CLOSE = 0.15
"""An area error with room for other weights. The inner hint alone scores 0.75, and the outer one 1.9."""


class Take:
    def __init__(self, reel, folder, first=1001):
        self.reel, self.folder = reel, reel.write(folder, first)
        self.plate, self.hints = folder / "plate", folder / "hints"
        self._numbers = itertools.count()

    def new(self, name):
        """A path in a new folder."""
        return self.folder / f"new{next(self._numbers)}" / name

    def files(self, function=segengine.matte, name="out.####.exr", **options):
        options = {"hints": self.hints, "cache": self.folder / "cache", "workers": 1} | options
        return function(options.pop("source", self.plate), self.new(name), **options).files

    def run(self, *arguments, **options):
        return stored(self.files(*arguments, **options))


def stored(paths):
    """The values as the files hold them: nothing is premultiplied, and a side of one pixel keeps its axis."""
    config = oiio.ImageSpec()
    config.attribute("oiio:UnassociatedAlpha", 1)
    pixels = np.stack([oiio.ImageBuf(str(path), 0, 0, config).get_pixels(oiio.FLOAT) for path in paths])
    return pixels[..., 0] if pixels.shape[-1] == 1 else pixels
