"""Hillman and Hannah's section 3 in plain NumPy: slow, in double precision, and with nothing from the engine."""

from typing import NamedTuple

import numpy as np

_RGB_TO_XYZ = np.array([[0.412391, 0.357584, 0.180481], [0.212639, 0.715169, 0.072192], [0.019331, 0.119195, 0.950532]])
_D65 = np.array([0.3127, 0.3290, 1 - 0.3127 - 0.3290]) / 0.3290


class Cluster(NamedTuple):
    mean: np.ndarray
    covariance: np.ndarray
    size: int


def lab(linear):
    t = linear.astype(float) @ _RGB_TO_XYZ.T / _D65
    x, y, z = np.moveaxis(np.where(t > (6 / 29) ** 3, np.cbrt(t), t / (3 * (6 / 29) ** 2) + 4 / 29), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


def growing_box(known, row, column, size, samples):
    """Section 3.1, over (frames, H, W) of known pixels: the box that grows around a block until it holds enough."""
    for radius in range(max(known.shape[1:])):
        rows, columns = (slice(max(at - radius, 0) * size, (at + radius + 1) * size) for at in (row, column))
        if known[:, rows, columns].sum() >= samples:
            break
    inside = np.zeros_like(known)
    inside[:, rows, columns] = True
    return known & inside


def orchard_bouman(colours, clusters, floor):
    """Section 3.2: split the set that is most scattered, at its mean and across its principal axis."""
    sets = [colours.astype(float)]
    while len(sets) < clusters:
        eigens = [np.linalg.eigh(len(one) * np.cov(one.T, bias=True)) for one in sets]
        widest = int(np.argmax([values[-1] for values, _ in eigens]))
        values, axes = eigens[widest]
        if values[-1] < 1e-6:
            break
        parent = sets.pop(widest)
        side = (parent - parent.mean(axis=0)) @ axes[:, -1] > 0
        sets += [parent[side], parent[~side]]
    return [Cluster(one.mean(axis=0), np.cov(one.T, bias=True) + floor * np.eye(3), len(one)) for one in sets]


def mahalanobis(pixels, mean, covariance):
    """Equation 3."""
    return np.einsum("...i,ij,...j", pixels - mean, np.linalg.inv(covariance), pixels - mean)


def probability(pixels, mixture):
    """Equations 1 and 2."""
    terms = [n / (mahalanobis(pixels, mean, sigma) * np.sqrt(np.linalg.det(sigma))) for mean, sigma, n in mixture]
    return sum(terms) / sum(cluster.size for cluster in mixture)


def classification(pixels, foreground, background):
    """Equations 1, 2 and 4, along the last axis."""
    p_f, p_b = probability(pixels, foreground), probability(pixels, background)
    return np.stack([p_f, p_b, p_f / (p_b + p_f)], axis=-1)
