"""A few boxes that cover a band along an outline, and little else."""

from segengine.arrays import Box, Mask

_SMALLEST = 5
_LARGEST = 1600
_CALL = 40
"""What it costs to start on a box, in cells."""


def cover(cells: Mask, margin: int) -> list[Box]:
    """Halve a box wherever the halves, each with its margin, are less work than the whole."""
    return _cheapest(cells, Box.of(cells), margin)[1]


def _cheapest(cells: Mask, within: Box, margin: int) -> tuple[int, list[Box]]:
    box = Box.around(cells[within.slices]).moved(within.x0, within.y0)
    if not box.area:
        return 0, []
    whole = box.grown(margin).area + _CALL
    fits = box.area <= _LARGEST
    if fits and (max(box.width, box.height) <= _SMALLEST or box.area - cells[box.slices].sum() < 2 * _CALL):
        return whole, [box]
    if box.width > box.height:
        halves = box._replace(x1=box.x0 + box.width // 2), box._replace(x0=box.x0 + box.width // 2)
    else:
        halves = box._replace(y1=box.y0 + box.height // 2), box._replace(y0=box.y0 + box.height // 2)
    (one, first), (other, second) = (_cheapest(cells, half, margin) for half in halves)
    return (whole, [box]) if fits and whole <= one + other else (one + other, first + second)
