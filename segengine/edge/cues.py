"""What the edge network is shown: each pixel against the foreground and the background around it."""

from typing import Final, NamedTuple

import cv2
import numpy as np

from segengine.arrays import FOREGROUND, UNKNOWN, Alpha, Floats, Hint, Linear
from segengine.edge.spread import spread
from segengine.jit import inlined, kernel
from segengine.network import CUE_SCALE, Cues

COUNT: Final = 16
COARSER: Final = 4
"""The surroundings are estimated at this fraction of the size."""

_F = np.float32
_BINS = 24
_RUN = 256


class Surroundings(NamedTuple):
    """The pure foreground and the pure background, as near as the prior's surest parts can tell."""

    fore: Linear
    back: Linear
    odds: Floats
    """For each bin of colour, the log-odds that it is foreground anywhere in the picture. They find small holes."""


def surroundings(small: Linear, prior: Alpha, gain: float) -> Surroundings:
    weights = [np.square(np.maximum(7 * side - 6, 0)) + 1e-6 * side for side in (prior, 1 - prior)]
    counts = _count(np.ascontiguousarray(small).reshape(-1), weights[0].ravel(), weights[1].ravel(), _F(gain))
    for shape, size in (((-1, _BINS), (3, 3)), ((2 * _BINS, -1), (1, 3))):
        counts = cv2.GaussianBlur(counts.reshape(shape), size, 0.7)
    fore, back = (one / _F(one.sum() + 1) + _F(2e-5) for one in counts.reshape(2, -1))
    return Surroundings(spread(small, weights[0]), spread(small, weights[1]), (np.log(fore / back) / 2).clip(-3.9, 3.9))


def describe(
    picture: Linear, around: Surroundings, plate: Linear | None, prior: Alpha, hint: Hint, gain: float
) -> Cues:
    """All of one size. `plate` is negative where it is not known, and `gain` leads to a middling exposure."""
    cues = np.empty((COUNT, *prior.shape), np.int8)
    if plate is None:
        plate = np.full(picture.shape, -1, np.float32)
    fore, back, odds = around
    _describe(
        picture.ravel(),
        fore.ravel(),
        back.ravel(),
        odds,
        plate.ravel(),
        prior.ravel(),
        hint.ravel(),
        _F(gain),
        cues.reshape(-1),
    )
    return cues


@inlined
def _bin(colour: tuple[_F, _F, _F]) -> np.int32:
    """Lightness, and two ratios that shading does not change."""
    r, g, b = np.sqrt(colour[0]), np.sqrt(colour[1]), np.sqrt(colour[2])
    total, last = r + g + b, _F(_BINS - 1)
    scale, middle = _F(1.5 * _BINS) / (total + _F(0.3)), _F(_BINS / 2)
    light = np.int32(min(_F(_BINS) * total / (total + _F(1.5)), last))
    warm = np.int32(min(max(middle + scale * (r - g), _F(0)), last))
    blue = np.int32(min(max(middle + scale * (b - _F(0.5) * (r + g)), _F(0)), last))
    return np.int32((light * _BINS + warm) * _BINS + blue)


@kernel
def _count(pixels: Floats, fore: Floats, back: Floats, gain: _F) -> Floats:
    counts = np.zeros((2, _BINS**3), np.float32)
    for i in range(fore.size):
        at = _bin(_colour(pixels, i, gain))
        counts[0, at] += fore[i]
        counts[1, at] += back[i]
    return counts


@inlined
def _squeezed(value: _F, knee: _F) -> _F:
    """Fine steps near 0, for faint strands, and never beyond 4."""
    return _F(3.9) * value / (abs(value) + knee)


@inlined
def _projection(i: tuple[_F, _F, _F], f: tuple[_F, _F, _F], b: tuple[_F, _F, _F]) -> tuple[_F, _F, _F]:
    """The alpha that mixes F and B nearest to I in linear light, how far F is from B, and what is left over."""
    w0, w1, w2 = _F(1) / (i[0] + _F(0.02)), _F(1) / (i[1] + _F(0.02)), _F(1) / (i[2] + _F(0.02))
    d0, d1, d2, e0, e1, e2 = f[0] - b[0], f[1] - b[1], f[2] - b[2], i[0] - b[0], i[1] - b[1], i[2] - b[2]
    span = w0 * d0 * d0 + w1 * d1 * d1 + w2 * d2 * d2
    alpha = (w0 * d0 * e0 + w1 * d1 * e1 + w2 * d2 * e2 + _F(0.001)) / (span + _F(0.002))
    alpha = min(max(alpha, _F(-0.45)), _F(1.45))
    r0, r1, r2 = e0 - alpha * d0, e1 - alpha * d1, e2 - alpha * d2
    return _F(4) * alpha - _F(2), np.sqrt(span), np.sqrt(w0 * r0 * r0 + w1 * r1 * r1 + w2 * r2 * r2)


@inlined
def _colour(pixels: Floats, at: int, gain: _F) -> tuple[_F, _F, _F]:
    return abs(pixels[3 * at]) * gain, abs(pixels[3 * at + 1]) * gain, abs(pixels[3 * at + 2]) * gain


@inlined
def _apart(one: tuple[_F, _F, _F], other: tuple[_F, _F, _F]) -> tuple[_F, _F, _F]:
    """Lightness and two opponent colours, of the square roots."""
    r, g, b = (
        np.sqrt(one[0]) - np.sqrt(other[0]),
        np.sqrt(one[1]) - np.sqrt(other[1]),
        np.sqrt(one[2]) - np.sqrt(other[2]),
    )
    return (r + g + b) * _F(1 / 3), r - g, (r + g) * _F(0.5) - b


@kernel
def _describe(
    picture: Floats,
    fore: Floats,
    back: Floats,
    odds: Floats,
    plate: Floats,
    prior: Floats,
    hint: Hint,
    gain: _F,
    cues: Cues,
) -> None:
    # Through a small buffer with fixed offsets, which lets the compiler see that the sixteen planes do not overlap.
    run = np.empty(COUNT * _RUN, np.float32)
    for start in range(0, prior.size, _RUN):
        count = min(_RUN, prior.size - start)
        pixels, fores, backs, plates = picture[3 * start :], fore[3 * start :], back[3 * start :], plate[3 * start :]
        priors, levels = prior[start:], hint[start:]
        for j in range(count):
            i, f, b, p = (
                _colour(pixels, j, gain),
                _colour(fores, j, gain),
                _colour(backs, j, gain),
                _colour(plates, j, gain),
            )
            from_fore, from_back, from_plate = _apart(i, f), _apart(i, b), _apart(i, p)
            alpha, span, rest = _projection(i, f, b)
            plate_alpha = _projection(i, f, p)[0]
            seen = _F(plates[3 * j] >= 0)
            run[j] = _F(1)
            run[_RUN + j] = _F(4) * priors[j] - _F(2)
            run[2 * _RUN + j] = _F(levels[j] == FOREGROUND) * _F(4) - _F(levels[j] != UNKNOWN) * _F(2)
            run[3 * _RUN + j] = _F(_bin(i))
            run[4 * _RUN + j] = _squeezed(from_fore[0], _F(0.35))
            run[5 * _RUN + j] = _squeezed(from_fore[1], _F(0.25))
            run[6 * _RUN + j] = _squeezed(from_fore[2], _F(0.25))
            run[7 * _RUN + j] = _squeezed(from_back[0], _F(0.35))
            run[8 * _RUN + j] = _squeezed(from_back[1], _F(0.25))
            run[9 * _RUN + j] = _squeezed(from_back[2], _F(0.25))
            run[10 * _RUN + j] = alpha
            run[11 * _RUN + j] = _squeezed(span, _F(0.6)) - _F(1.5)
            run[12 * _RUN + j] = _squeezed(rest, _F(0.25))
            run[13 * _RUN + j] = seen
            run[14 * _RUN + j] = seen * plate_alpha
            run[15 * _RUN + j] = seen * _squeezed(
                abs(from_plate[0]) + abs(from_plate[1]) * _F(0.5) + abs(from_plate[2]) * _F(0.5), _F(0.15)
            )
        for j in range(3 * _RUN, 3 * _RUN + count):
            run[j] = odds[np.uint32(run[j])]
        for k in range(COUNT):
            plane, out = run[k * _RUN :], cues[k * prior.size + start :]
            for j in range(count):
                out[j] = np.int8(np.int32(np.rint(plane[j] * _F(CUE_SCALE))))
