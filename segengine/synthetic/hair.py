"""Hair, fur and grass: many thin strands that grow in locks."""

from dataclasses import dataclass

import numpy as np

from segengine.arrays import Floats, Points
from segengine.synthetic.materials import Colour


@dataclass(frozen=True, eq=False)
class Strands:
    """`points` (S, P, 2) from root to tip, `widths` (S, P), `colours` (S, P, 3), and each strand's `phases` (S,)."""

    points: Floats
    widths: Floats
    colours: Floats
    phases: Floats
    opacity: float
    sway: float
    sway_rate: float

    def at(self, t: float) -> Floats:
        """The points, with a wave running from root to tip."""
        if not self.sway:
            return self.points
        along = np.linspace(0, 1, self.points.shape[1], dtype=np.float32)
        bend = self.sway * along * np.sin(np.float32(self.sway_rate * t) + self.phases[:, None] - 3 * along)
        reach = self.points - self.points[:, :1]
        return self.points + np.stack([reach[..., 1] * bend, -reach[..., 0] * bend], -1)


@dataclass(frozen=True)
class Hairstyle:
    """Angles are in radians, 0 straight down and positive towards +x."""

    length: float
    width: float
    locks: int = 20
    clumping: float = 0.6
    """How far the strands of a lock close up at the tip."""
    droop: float = 0.0
    """How quickly strands turn towards `fall`."""
    fall: float = 0.0
    scatter: float = 0.2
    curl: float = 0.2
    waves: float = 1.0
    frizz: float = 0.05
    flyaways: float = 0.03
    raggedness: float = 0.4
    contrast: float = 0.3
    shine: float = 0.5
    opacity: float = 0.9
    sway: float = 0.0
    sway_rate: float = 0.3
    steps: int = 10


def grow(rng: np.random.Generator, roots: Points, headings: np.ndarray, style: Hairstyle, colour: Colour) -> Strands:
    """A strand from each root. The first few roots lead the locks, so roots must come in random order."""
    count, locks = len(roots), min(style.locks, len(roots))
    along = np.linspace(0, 1, style.steps, dtype=np.float32)
    start = (roots[:, 0] + 1j * roots[:, 1]).astype(np.complex64)
    lock = np.abs(start[:, None] - start[:locks]).argmin(axis=1)

    def bends(number: int, waves: float) -> np.ndarray:
        rate, phase = rng.random((2, number, 1), np.float32)
        return rng.standard_normal((number, 1), np.float32) * np.sin(2 * np.pi * (waves * (0.5 + rate) * along + phase))

    to_fall = (style.fall - headings[:locks, None] + np.pi) % (2 * np.pi) - np.pi
    leader = headings[:locks, None] + to_fall * (1 - np.exp(-style.droop * along))
    leader += rng.normal(0, style.scatter, (locks, 1)) + style.curl * bends(locks, style.waves)
    stray = (rng.random((count, 1)) < style.flyaways).astype(np.float32)
    angle = leader.astype(np.float32)[lock] + style.frizz * bends(count, 1.5 * style.waves)
    angle += stray * (0.6 * bends(count, 0.7) + 0.5 * bends(count, 0.1))

    lengths = (1 - style.raggedness * rng.random(locks))[lock] * (1 - style.raggedness * rng.random(count) ** 0.8)
    step = (lengths * style.length / (style.steps - 1)).astype(np.float32)[:, None]
    path = np.cumsum(step * (np.sin(angle) + 1j * np.cos(angle)), axis=1)
    path += start[:, None] - path[:, :1] + (start[lock] - start)[:, None] * (style.clumping * along * (1 - stray))

    widths = style.width * rng.uniform(0.5, 1.4, (count, 1)) * (1 - 0.85 * along**3)
    shade = style.contrast * (rng.standard_normal((count, 1)) + 0.7 * rng.standard_normal((locks, 1))[lock])
    highlight = np.cos(angle - rng.uniform(0, np.pi)) ** 8 + 0.4 * bends(locks, 1)[lock] + 0.5 * along - 0.5
    gain = np.exp(shade + style.shine * highlight).astype(np.float32)
    tint = (colour * np.exp(rng.normal(0, 0.25 * style.contrast, (locks, 1, 3)))).astype(np.float32)[lock]
    phases = rng.normal(0, 0.8, locks)[lock] + rng.normal(0, 0.15, count)
    return Strands(
        np.stack([path.real, path.imag], -1).astype(np.float32),
        widths.astype(np.float32),
        gain[..., None] * tint,
        phases.astype(np.float32),
        style.opacity,
        style.sway,
        style.sway_rate,
    )


def coat(
    rng: np.random.Generator, outline: Points, count: int, depth: float, style: Hairstyle, colour: Colour
) -> Strands:
    """Fur that points away from an outline's middle, rooted up to the share `depth` of the way in."""
    middle = outline.mean(axis=0)
    where = rng.uniform(0, len(outline), count)
    index, share = where.astype(int), (where % 1)[:, None]
    rim = outline[index - 1] * (1 - share) + outline[index] * share - middle
    outward = rim / (np.ptp(outline, axis=0) ** 2 + 1e-12)
    roots = middle + rim * (1 - depth * rng.random((count, 1)) ** 1.5)
    return grow(rng, roots, np.arctan2(outward[:, 0], outward[:, 1]), style, colour)
