"""Points followed from one frame to the next, all over the picture, whatever the hints say."""

import math
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np

from segengine.arrays import Floats
from segengine.motion.proxy import Proxy

Matches: TypeAlias = Floats
"""(N, 2, 2): a point on one frame, and where it is on the next."""

_POINTS = 240
_TRACKING_AREA = 130_000
_WINDOW = 13


class Step(NamedTuple):
    """How one frame leads to the next."""

    matches: Matches
    gain: float
    """How much brighter the second frame is exposed."""
    cut: bool


def grey(proxy: Proxy) -> Floats:
    """The small picture in which points are tracked. It is the square root of light, like the proxy."""
    shrink = _shrink(proxy.shape)
    height, width = max(proxy.shape[0] // shrink, 1), max(proxy.shape[1] // shrink, 1)
    whole_blocks = cv2.cvtColor(proxy[: height * shrink, : width * shrink], cv2.COLOR_RGB2GRAY)
    return cv2.resize(whole_blocks, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)


def follow_corners(before: Floats, after: Floats, proxy_shape: tuple[int, ...]) -> Step:
    """Lucas and Kanade's method between two `grey` pictures. The matches are in the proxy's pixels."""
    # The method assumes that brightness stays the same, and exposure flickers.
    first, second = (cv2.convertScaleAbs(one, alpha=100 / (cv2.mean(one)[0] + 1)) for one in (before, after))
    starts = ends = np.empty((0, 2), np.float32)
    corners = None
    # Points can be followed into a white flash but not out of it, which would leave its gain on all later frames.
    low, high = sorted(cv2.meanStdDev(one)[1].item() for one in (first, second))
    if min(first.shape) > _WINDOW and low > high / 4:
        half = cv2.pyrDown(first)
        corners = cv2.goodFeaturesToTrack(half, _POINTS, 0.002, math.sqrt(half.size / _POINTS) * 0.7)
    if corners is not None:
        starts = corners.reshape(-1, 2) * 2
        window, enough = (_WINDOW, _WINDOW), (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.01)
        found, status, error = cv2.calcOpticalFlowPyrLK(
            first, second, starts, starts.copy(), winSize=window, maxLevel=4, criteria=enough
        )
        good = (status.ravel() == 1) & (error.ravel() < 16)
        starts, ends = starts[good], np.asarray(found, np.float32).reshape(-1, 2)[good]
    matches = (np.stack([starts, ends], axis=1) + 0.5) * _shrink(proxy_shape)
    return Step(matches.astype(np.float32), _gain(before, after, starts, ends), _is_cut(first, second, starts, ends))


def _shrink(shape: tuple[int, ...]) -> int:
    return math.ceil(math.sqrt(shape[0] * shape[1] / _TRACKING_AREA))


def _gain(before: Floats, after: Floats, starts: Floats, ends: Floats) -> float:
    if len(starts) < 8:
        return 1.0
    first, second = (
        cv2.remap(cv2.blur(picture, (7, 7)), points[None], None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]
        for picture, points in ((before, starts), (after, ends))
    )
    ratios = np.sort(np.log((second + 1) / (first + 1)))
    return math.exp(2 * float(ratios[len(ratios) // 4 : -(len(ratios) // 4)].mean()))


def _is_cut(first: np.ndarray, second: np.ndarray, starts: Floats, ends: Floats) -> bool:
    """Few points move alike, and no shift makes the pictures alike. A whip pan fails only the first test."""
    if len(starts) >= 12:
        _, agree = cv2.estimateAffinePartial2D(starts, ends, ransacReprojThreshold=2)
        if agree is not None and agree.sum() >= 12 + 0.1 * len(starts):
            return False
    one, other = (cv2.resize(picture, (48, 32), interpolation=cv2.INTER_AREA) for picture in (first, second))
    # A flash or a black frame is no cut.
    if min(one.std(), other.std()) < 4:
        return False
    return bool(cv2.matchTemplate(other, one[4:-4, 8:-8], cv2.TM_CCOEFF_NORMED).max() < 0.6)
