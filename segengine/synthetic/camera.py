"""Where the camera looks."""

from dataclasses import dataclass

from segengine.arrays import Transform
from segengine.synthetic.puppet import placement
from segengine.synthetic.waves import ONE, ZERO, Wave


@dataclass(frozen=True)
class Camera:
    """`travel` moves near things more than far ones. Panning, zooming and rolling move everything alike."""

    travel: Wave = ZERO
    pan_x: Wave = ZERO
    pan_y: Wave = ZERO
    zoom: Wave = ONE
    roll: Wave = ZERO
    shutter: float = 0.5
    """The share of a frame's time for which the shutter is open."""

    def view(self, t: float, size: tuple[int, int], nearness: float = 1.0) -> Transform:
        """From the scene to pixels, for things as near as given: the subjects are at 1, and the sky at 0."""
        scale = size[1] * self.zoom(t)
        lens = placement(size[0] / 2, size[1] / 2, self.roll(t), scale, scale)
        return lens @ placement(-self.pan_x(t) - nearness * self.travel(t), -self.pan_y(t))
