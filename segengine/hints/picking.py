"""Thresholds picked from the shot itself, for those that the artist has not set."""

import math
from collections.abc import Sequence

import numpy as np

from segengine.arrays import KNOWN, Floats, Maps
from segengine.hints.thresholds import Thresholds

WHOLE_RAMP = (0.0, 1.0)

_FRAMES = 7
_PIXELS_A_FRAME = 20_000


def frames_to_sample(frames: Sequence[int]) -> list[int]:
    """A few, evenly spread."""
    return sorted({frames[len(frames) * (2 * i + 1) // (2 * _FRAMES)] for i in range(_FRAMES)})


def unknown_pixels(maps: Maps) -> Floats:
    """(N, 3): an even selection of the pixels that were classified."""
    classified = np.flatnonzero((maps[..., 0] < KNOWN) & (maps[..., 1] < KNOWN))
    return maps.reshape(-1, 3)[classified[:: len(classified) // _PIXELS_A_FRAME + 1]]


def pick_thresholds(samples: Floats) -> Thresholds:
    """Settle the surer part of each side, and leave the rest for the next round."""
    if _is_finished(samples):
        return Thresholds(0.0, math.inf, math.inf, 0.0, 1.0)
    p_f, p_b, c = samples.T
    subject, rest = c > 0.5, c <= 0.5
    if not subject.any() or not rest.any():
        return Thresholds(0.0, math.inf, math.inf, 0.1, 0.9)
    return Thresholds(
        warn=float(np.quantile(p_f + p_b, 0.005)),
        back=float(max(np.quantile(p_b[rest], 0.7), np.quantile(p_b[subject], 0.99))),
        fore=float(max(np.quantile(p_f[subject], 0.7), np.quantile(p_f[rest], 0.99))),
        low=float(np.quantile(c[rest], 0.6)),
        high=float(np.quantile(c[subject], 0.4)),
    )


def pick_ramp(samples: Floats) -> tuple[float, float]:
    """Soft alpha's low and high. Its middle splits C into two groups, leaning to the subject, which has fewer hints."""
    if _is_finished(samples):
        return WHOLE_RAMP
    c, middle = samples[:, 2], 0.5
    for _ in range(8):
        if not (c > middle).any() or not (c <= middle).any():
            break
        middle = float(0.6 * c[c <= middle].mean() + 0.4 * c[c > middle].mean())
    return max(middle - 0.15, 0.0), min(middle + 0.15, 1.0)


def _is_finished(samples: Floats) -> bool:
    """Whether C is the fused method's alpha and not equation 4, so that colour alone must not overrule it."""
    p_f, p_b, c = samples.T
    return not np.allclose(c * (p_f + p_b), p_f, rtol=0.01, atol=1e-6)
