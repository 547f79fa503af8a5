"""Sequences, movies and colour: the only code that opens a picture file."""

import cv2
import OpenImageIO as oiio

from segengine.footage.data import Images, open_images
from segengine.footage.header import Header
from segengine.footage.output import Output, encode_srgb, open_output, write_srgb
from segengine.footage.plate import Picture, Plate, open_plate

__all__ = [
    "Header",
    "Images",
    "Output",
    "Picture",
    "Plate",
    "encode_srgb",
    "open_images",
    "open_output",
    "open_plate",
    "write_srgb",
]

# Frames run in parallel, so a library's own threads would only compete with ours.
cv2.setNumThreads(1)
oiio.attribute("threads", 1)
oiio.attribute("exr_threads", -1)
