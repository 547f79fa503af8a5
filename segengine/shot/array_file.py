"""Named arrays in one file: a line of JSON, and then their bytes.

NumPy's own files would do, but it reads their headers with `ast`, which fails now and then when threads use it at once.
"""

import json
import math
import zlib
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, np.ndarray]

_ALIGNMENT = 64


def write(file: BinaryIO, arrays: Arrays, checked: bool) -> None:
    flat = [np.ascontiguousarray(array).reshape(-1).view(np.uint8) for array in arrays.values()]
    sums = [zlib.crc32(part.data) if checked else None for part in flat]
    listing = [(name, one.dtype.str, one.shape, crc) for (name, one), crc in zip(arrays.items(), sums, strict=True)]
    for part in (memoryview(json.dumps(listing).encode() + b"\n"), *(part.data for part in flat)):
        file.write(part)
        file.write(bytes(-len(part) % _ALIGNMENT))


def read(data: NDArray[np.uint8]) -> Arrays:
    """Views of a file's bytes. A file that is cut off or damaged raises a ValueError or a TypeError."""
    line = data[:4096].tobytes().partition(b"\n")[0]
    arrays, end = {}, len(line) + 1
    for name, kind, shape, crc in json.loads(line):
        start = end + -end % _ALIGNMENT
        end = start + math.prod(shape) * np.dtype(kind).itemsize
        if crc is not None and zlib.crc32(data[start:end].data) != crc:
            raise ValueError(f"{name} is damaged")
        arrays[name] = data[start:end].view(kind).reshape(shape)
    return arrays
