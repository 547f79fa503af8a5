import numpy as np
import pytest

from segengine.arrays import BACKGROUND as B
from segengine.arrays import FOREGROUND as F
from segengine.arrays import UNKNOWN as U
from segengine.arrays import Box
from segengine.hints.layers import Layer, flatten


def patch(level, *corners):
    box = Box(*corners)
    return Layer.of_level(level, np.ones((box.height, box.width), bool), box)


def test_no_layers_is_unknown_everywhere():
    assert flatten([], (3, 2)).tolist() == [[U, U, U], [U, U, U]]


def test_later_layers_lie_on_top():
    assert flatten([patch(B, 0, 0, 2, 1), patch(F, 1, 0, 3, 1)], (4, 1)).tolist() == [[B, F, F, U]]


def test_grey_in_an_image_shows_what_is_below():
    assert flatten([patch(F, 0, 0, 2, 1), Layer.from_image(np.uint8([[U, B]]))], (2, 1)).tolist() == [[F, B]]


def test_painted_unknown_hides_what_is_below():
    assert flatten([patch(F, 0, 0, 2, 1), patch(U, 1, 0, 2, 1)], (2, 1)).tolist() == [[F, U]]


def test_the_hint_underneath_is_not_changed():
    under = np.uint8([[B, B]])
    assert flatten([patch(F, 1, 0, 2, 1)], (2, 1), under).tolist() == [[B, F]]
    assert under.tolist() == [[B, B]]


def test_a_layer_over_the_edge_keeps_its_place():
    layer = Layer(np.uint8([[B, B, B], [B, F, B]]), np.ones((2, 3), bool), Box(-1, -1, 2, 1))
    assert flatten([layer], (3, 2)).tolist() == [[F, B, U], [U, U, U]]


@pytest.mark.parametrize("corners", [(-5, -5, -1, -1), (3, 0, 6, 2), (0, 9, 2, 11), (1, 1, 1, 1)])
def test_a_layer_off_the_canvas_does_nothing(corners):
    assert (flatten([patch(F, *corners)], (3, 2)) == U).all()
