"""Timecode as a movie holds it, in text, and as an EXR does, packed by SMPTE 12M."""

import re
from fractions import Fraction

_DROP_FRAME = 0x40
_DIGITS = 0x3F7F7F3F


def packed(start: str, rate: Fraction | None, position: int) -> tuple[int, int] | None:
    """The timecode `position` frames after `start`. SMPTE 12M counts no further than 39 frames."""
    found = re.fullmatch(r"(\d+):(\d+):(\d+)([:;.])(\d+)", start)
    base = round(rate or 0)
    if not found or not 0 < base <= 40:
        return None
    hours, minutes, seconds, frames = (int(found[group]) for group in (1, 2, 3, 5))
    dropped = 2 if found[4] != ":" and base == 30 else 0
    minutes += 60 * hours
    count = (60 * minutes + seconds) * base + frames - dropped * (minutes - minutes // 10) + position
    tens, rest = divmod(count, 600 * base - 9 * dropped)
    count += dropped * (9 * tens + max(rest - dropped, 0) // (60 * base - dropped))
    seconds, frames = divmod(count, base)
    digits = f"{seconds // 3600 % 24:02d}{seconds // 60 % 60:02d}{seconds % 60:02d}{frames:02d}"
    return int(digits, 16) | (_DROP_FRAME if dropped else 0), 0


def as_text(timecode: tuple[int, int]) -> str:
    digits = f"{timecode[0] & _DIGITS:08x}"
    return f"{digits[:2]}:{digits[2:4]}:{digits[4:6]}{';' if timecode[0] & _DROP_FRAME else ':'}{digits[6:]}"
