import numpy as np
import pytest

from gpvision.learn.fuzzy import c_means


@pytest.mark.parametrize("fuzziness", [1.5, 2])
def test_agrees_with_scikit_fuzzy(fuzziness):
    peer = pytest.importorskip("skfuzzy")
    points = np.random.default_rng(0).normal(size=(300, 2)) + np.repeat(
        [[0, 0], [4, 1], [8, -3]], 100, axis=0
    )
    centres, memberships = c_means(points, 3, fuzziness)
    expected, shares, *_ = peer.cmeans(points.T, 3, fuzziness, error=1e-9, maxiter=1000, seed=0)
    order = expected[:, 0].argsort()
    np.testing.assert_allclose(centres, expected[order], atol=1e-4)
    np.testing.assert_allclose(memberships, shares[order].T, atol=1e-4)


def test_fewer_distinct_points_than_clusters():
    centres, memberships = c_means(np.array([[1.0], [1.0], [5.0]]), 3)
    np.testing.assert_allclose(centres, [[1], [5]])
    np.testing.assert_allclose(memberships, [[1, 0], [1, 0], [0, 1]], atol=1e-12)
