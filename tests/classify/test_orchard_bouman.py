import numpy as np
import pytest

from segengine.classify import orchard_bouman
from segengine.classify.sampling import BlockList
from segengine.settings import Classifier
from tests.classify import paper


def fitted(colours, **settings):
    """The clusters in use, each as its mean, covariance and share of the samples."""
    known = BlockList(np.float32(colours), np.array([0, len(colours)]))
    mixture = orchard_bouman.fit(known, np.int32([[0, 0, 1, 1]]), 1, Classifier(**settings))[0].astype(float)
    assert np.isfinite(mixture).all()
    clusters = []
    for cluster in mixture[mixture[:, 9] > 0]:
        whitening = np.zeros((3, 3))
        whitening[np.tril_indices(3)] = cluster[3:9]
        clusters.append((cluster[:3], np.linalg.inv(whitening.T @ whitening), cluster[9] / np.linalg.det(whitening)))
    return sorted(clusters, key=lambda cluster: tuple(cluster[0]))


@pytest.mark.parametrize("clusters", [1, 2, 5, 16])
@pytest.mark.parametrize("count", [7, 60, 256])
def test_agrees_with_the_plain_reading(clusters, count):
    random = np.random.default_rng(clusters * count)
    centres = random.uniform(-40, 80, (4, 3))
    colours = np.float32(centres[random.integers(4, size=count)] + random.normal(size=(count, 3)) @ centres[:3] / 10)
    expected = sorted(paper.orchard_bouman(colours, clusters, 0.25), key=lambda cluster: tuple(cluster.mean))
    for (mean, covariance, share), wanted in zip(fitted(colours, clusters=clusters), expected, strict=True):
        np.testing.assert_allclose(mean, wanted.mean, atol=1e-4)
        np.testing.assert_allclose(covariance, wanted.covariance, rtol=1e-4, atol=1e-3)
        assert share == pytest.approx(wanted.size / count, rel=1e-4)


@pytest.mark.parametrize("count", [1, 100])
def test_a_flat_colour_is_one_cluster_with_the_floor_for_its_variance(count):
    [(mean, covariance, share)] = fitted([[53.1, 7.7, -20.3]] * count, covariance_floor=0.5)
    assert (*mean, share) == pytest.approx((53.1, 7.7, -20.3, 1))
    np.testing.assert_allclose(covariance, 0.5 * np.eye(3), atol=1e-6)


@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, -1, 0), (1, 1, 1)])
def test_colours_on_a_line_are_split_along_it(axis):
    clusters = fitted(np.arange(64)[:, None] * axis, clusters=4)
    assert [share for *_, share in clusters] == pytest.approx([0.25] * 4)


@pytest.mark.parametrize("axes", [2, 3])
def test_equal_eigenvalues_still_give_a_split(axes):
    star = np.concatenate([np.eye(3)[:axes], -np.eye(3)[:axes]]) * 10
    assert len(fitted(star, clusters=2)) == 2


def test_a_box_with_too_many_gives_an_even_selection_from_all_of_its_rows():
    colours = np.repeat(np.float32([[10, 0, 0], [99, 0, 0], [50, 0, 0], [99, 0, 0]]), [750, 5, 250, 5], axis=0)
    known = BlockList(colours, np.array([0, 750, 755, 1005, 1010]))
    [mixture] = orchard_bouman.fit(known, np.int32([[0, 0, 1, 2]]), 2, Classifier(samples=100))
    shares = {float(cluster[0]): cluster[9] * 0.25**1.5 for cluster in mixture if cluster[9]}
    assert shares == pytest.approx({10: 0.75, 50: 0.25})
