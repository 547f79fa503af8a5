"""A mask's keys, from a small uncompressed .blend that holds it.

Blender's Python API does not list them, and stepping through the scene to watch the points would be slow, would miss a
key that holds still, and would throw away the artist's unkeyed edit. A .blend describes its own structures, so each
field is found by its name.
"""

import math
import re
import struct
from collections.abc import Iterator

from .errors import ArtistError

Vertex = tuple[float, ...]
"""x and y of the point, of the handle before it, and of the handle after it."""

_FLOATS_A_POINT = 8


def mask_keys(blend: bytes) -> list[dict[int, list[Vertex]]]:
    """For each layer, by scene frame, the points of all its splines in order."""
    try:
        file = _Blend(blend)
        layers = file.linked(file.field(file.mask, "Mask", "masklayers", "Q"))
        return [dict(_keys(file, layer)) for layer in layers]
    except (KeyError, ValueError, struct.error) as error:
        raise ArtistError(f"This Blender stores masks in a new way ({error!r}). Update the extension.") from error


def _keys(file: "_Blend", layer: bytes) -> Iterator[tuple[int, list[Vertex]]]:
    for key in file.linked(file.field(layer, "MaskLayer", "splines_shapes", "Q")):
        count = file.field(key, "MaskLayerShape", "tot_vert", "i") * _FLOATS_A_POINT
        data = file.blocks[file.field(key, "MaskLayerShape", "data", "Q")] if count else b""
        numbers = struct.unpack_from(f"<{count}f", data)
        points = (numbers[start : start + 6] for start in range(0, count, _FLOATS_A_POINT))
        yield file.field(key, "MaskLayerShape", "frame", "i"), [(*p[2:4], *p[:2], *p[4:]) for p in points]


class _Blend:
    def __init__(self, blend: bytes) -> None:
        self.blocks: dict[int, bytes] = {}
        owner = b""
        by_code = {}
        for code, address, body in _blocks(blend):
            if code != b"DATA":
                owner, by_code[code] = code, body
            # An address is unique only within one data-block.
            elif owner == b"MS\0\0":
                self.blocks[address] = body
        self.mask = by_code[b"MS\0\0"]
        self._offsets = _offsets(by_code[b"DNA1"])

    def field(self, block: bytes, structure: str, name: str, form: str) -> int:
        return int(struct.unpack_from(f"<{form}", block, self._offsets[structure, name])[0])

    def linked(self, address: int) -> Iterator[bytes]:
        while address:
            yield self.blocks[address]
            (address,) = struct.unpack_from("<Q", self.blocks[address])


def _blocks(blend: bytes) -> Iterator[tuple[bytes, int, bytes]]:
    is_old = blend.startswith(b"BLENDER-v")
    if not is_old and not blend.startswith(b"BLENDER17-01v"):
        raise ValueError(blend[:17])
    header, at = (struct.Struct("<4siQii"), 12) if is_old else (struct.Struct("<4siQqq"), 17)
    while blend[at : at + 4] != b"ENDB":
        code, first, address, second, _ = header.unpack_from(blend, at)
        start = at + header.size
        at = start + (first if is_old else second)
        yield code, address, blend[start:at]


def _offsets(dna: bytes) -> dict[tuple[str, str], int]:
    """Of each field of the mask's structures."""
    names, at = _strings(dna, 4)
    types, at = _strings(dna, at)
    sizes = struct.unpack_from(f"<{len(types)}H", dna, at + 4)
    at += 4 + _padded(2 * len(types))
    (count,), at = struct.unpack_from("<i", dna, at + 4), at + 8
    offsets = {}
    for _ in range(count):
        kind, fields = struct.unpack_from("<HH", dna, at)
        members, at, offset = dna[at + 4 : at + 4 + 4 * fields], at + 4 + 4 * fields, 0
        for member, name in struct.iter_unpack("<HH", members) if types[kind].startswith("Mask") else ():
            offsets[types[kind], re.findall(r"\w+", names[name])[0]] = offset
            length = math.prod(map(int, re.findall(r"\[(\d+)\]", names[name])))
            offset += length * (8 if "*" in names[name] else sizes[member])
    return offsets


def _strings(dna: bytes, at: int) -> tuple[list[str], int]:
    (count,) = struct.unpack_from("<i", dna, at + 4)
    *strings, rest = dna[at + 8 :].split(b"\0", count)
    return [string.decode() for string in strings], _padded(len(dna) - len(rest))


def _padded(size: int) -> int:
    return -(-size // 4) * 4
