from dataclasses import replace

import cv2
import numpy as np
import pytest

from segengine.synthetic.backdrop import Flat
from segengine.synthetic.demo import demo_scene, demo_shapes
from segengine.synthetic.puppet import Puppet


@pytest.mark.parametrize("subjects", [1, 2])
def test_the_shapes_lie_around_and_inside_each_subject(subjects: int) -> None:
    scene = demo_scene((320, 180), 9, subjects)
    for subject in range(subjects):
        outer, inner = demo_shapes(scene, subject)
        assert inner
        for t in inner:
            alpha = scene.render(t).alphas[subject]
            around, inside = (
                cv2.fillPoly(np.zeros(alpha.shape, np.uint8), [shapes[t].astype(np.int32)], (1,)) > 0
                for shapes in (outer, inner)
            )
            assert alpha[~around].max() < 0.02
            assert alpha[inside].min() > 0.98


def test_a_frame_does_not_depend_on_those_rendered_before() -> None:
    scene = demo_scene((160, 90), 4)
    scene.render(0)
    assert np.array_equal(scene.render(2).plate, demo_scene((160, 90), 4).render(2).plate)


def test_blurred_scenery_may_be_wholly_out_of_view() -> None:
    scene = demo_scene((160, 90), 1)
    with_more = replace(scene, backdrop=[*scene.backdrop, Flat([Puppet()], defocus=0.01)])
    assert np.array_equal(with_more.render(0).plate, scene.render(0).plate)
