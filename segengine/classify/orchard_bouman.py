"""A mixture model for each block, by Orchard and Bouman's colour quantisation (section 3.2)."""

import math

import numpy as np
from numpy.typing import NDArray

from segengine.arrays import Floats
from segengine.classify.sampling import BlockList, Indices
from segengine.jit import kernel
from segengine.settings import Classifier

Doubles = NDArray[np.float64]

Mixtures = Floats
"""(N, K, 10). A cluster is its mean (3), the lower triangle of L^-1 by rows (6), where L L^T is its covariance, and
its weight n / (|S| sqrt|covariance|). A cluster that was not needed has weight 0."""


def fit(known: BlockList, boxes: Indices, columns: int, settings: Classifier) -> Mixtures:
    """Cluster the colours in each box. A box with more than `settings.samples` gives an even selection of them."""
    mixtures = np.zeros((len(boxes), settings.clusters, 10), np.float32)
    _fit(known.colours, known.starts, boxes, columns, settings.samples, float(settings.covariance_floor), mixtures)
    return mixtures


@kernel
def _fit(
    colours: Floats,
    starts: NDArray[np.int64],
    boxes: Indices,
    columns: int,
    samples: int,
    floor: float,
    mixtures: Mixtures,
) -> None:
    points = np.empty((3, samples))
    clusters = mixtures.shape[1]
    spans = np.empty((clusters, 2), np.int64)
    moments = np.empty((clusters, 13))
    for i in range(len(boxes)):
        x0, y0, x1, y1 = boxes[i]
        total = 0
        for y in range(y0, y1):
            total += starts[y * columns + x1] - starts[y * columns + x0]
        count = min(total, samples)
        taken = passed = 0
        for y in range(y0, y1):
            first, last = starts[y * columns + x0], starts[y * columns + x1]
            while taken < count:
                at = first + taken * total // count - passed
                if at >= last:
                    break
                for channel in range(3):
                    points[channel, taken] = colours[at, channel]
                taken += 1
            passed += last - first
        if count:
            for k in range(_quantise(points, count, spans, moments)):
                _describe(moments[k], (spans[k, 1] - spans[k, 0]) / count, floor, mixtures[i, k])


@kernel
def _quantise(points: Doubles, count: int, spans: NDArray[np.int64], moments: Doubles) -> int:
    """Split the cluster with the largest eigenvalue across its principal axis, at its mean, until there are K."""
    spans[0, 0], spans[0, 1] = 0, count
    _measure(points, 0, count, moments[0])
    for made in range(1, len(spans)):
        k = np.argmax(moments[:made, 12])
        if moments[k, 12] < 1e-6:
            return made
        first, last = spans[k, 0], spans[k, 1]
        u, v, w = moments[k, 9], moments[k, 10], moments[k, 11]
        limit = u * moments[k, 0] + v * moments[k, 1] + w * moments[k, 2]
        middle = first
        for i in range(first, last):
            below = u * points[0, i] + v * points[1, i] + w * points[2, i] <= limit
            for channel in range(3):
                points[channel, i], points[channel, middle] = points[channel, middle], points[channel, i]
            middle += below
        if middle in (first, last):
            return made
        spans[k, 1], spans[made, 0], spans[made, 1] = middle, middle, last
        _measure(points, first, middle, moments[k])
        _measure(points, middle, last, moments[made])
    return len(spans)


@kernel
def _measure(points: Doubles, first: int, last: int, out: Doubles) -> None:
    """Mean (3), covariance xx xy yy xz yz zz (6), principal axis (3), and the scatter's eigenvalue along it."""
    n = last - first
    xs, ys, zs = points[0, first:last], points[1, first:last], points[2, first:last]
    mx = my = mz = xx = xy = yy = xz = yz = zz = 0.0
    for i in range(n):
        mx, my, mz = mx + xs[i], my + ys[i], mz + zs[i]
    mx, my, mz = mx / n, my / n, mz / n
    for i in range(n):
        x, y, z = xs[i] - mx, ys[i] - my, zs[i] - mz
        xx, xy, yy, xz, yz, zz = xx + x * x, xy + x * y, yy + y * y, xz + x * z, yz + y * z, zz + z * z
    value, u, v, w = _principal(xx, xy, yy, xz, yz, zz)
    for i, moment in enumerate((mx, my, mz, xx / n, xy / n, yy / n, xz / n, yz / n, zz / n, u, v, w, value)):
        out[i] = moment


@kernel
def _principal(xx: float, xy: float, yy: float, xz: float, yz: float, zz: float) -> tuple[float, float, float, float]:
    """The largest eigenvalue of a symmetric 3 x 3 matrix, in closed form, and an eigenvector of any length."""
    mean = (xx + yy + zz) / 3
    a, b, c = xx - mean, yy - mean, zz - mean
    spread = math.sqrt((a * a + b * b + c * c + 2 * (xy * xy + xz * xz + yz * yz)) / 6)
    if spread <= 1e-9 * mean:
        return mean, 1.0, 0.0, 0.0
    determinant = a * (b * c - yz * yz) - xy * (xy * c - yz * xz) + xz * (xy * yz - b * xz)
    angle = math.acos(min(max(determinant / (2 * spread**3), -1.0), 1.0)) / 3
    second, third = 2 * spread * math.cos(angle - 2 * math.pi / 3), 2 * spread * math.cos(angle + 2 * math.pi / 3)
    # Every column of (M - second)(M - third) lies along the eigenvector. Its largest diagonal marks the best one.
    both, product = second + third, second * third
    uu = a * a + xy * xy + xz * xz - both * a + product
    vv = xy * xy + b * b + yz * yz - both * b + product
    ww = xz * xz + yz * yz + c * c - both * c + product
    uv, uw, vw = xy * (a + b - both) + xz * yz, xz * (a + c - both) + xy * yz, yz * (b + c - both) + xy * xz
    u, v, w = (uu, uv, uw) if uu >= max(vv, ww) else (uv, vv, vw) if vv >= ww else (uw, vw, ww)
    return mean + 2 * spread * math.cos(angle), u, v, w


@kernel
def _describe(moments: Doubles, share: float, floor: float, out: Floats) -> None:
    """Invert the Cholesky factor: a distance is then a sum of squares, which rounding cannot make negative."""
    xx, xy, yy, xz, yz, zz = moments[3:9]
    a = math.sqrt(xx + floor)
    b, d = xy / a, xz / a
    c = math.sqrt(max(yy + floor - b * b, floor))
    e = (yz - b * d) / c
    f = math.sqrt(max(zz + floor - d * d - e * e, floor))
    inverse = (1 / a, -b / (a * c), 1 / c, (b * e - c * d) / (a * c * f), -e / (c * f), 1 / f)
    for i, value in enumerate((moments[0], moments[1], moments[2], *inverse, share / (a * c * f))):
        out[i] = value
